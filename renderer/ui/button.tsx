import { ChevronDown, type LucideIcon } from 'lucide-react';
import { DropdownMenu } from 'radix-ui';
import type { ComponentProps, ReactNode } from 'react';

interface ButtonProps extends ComponentProps<'button'> {
  variant?: 'plain' | 'primary' | 'quiet' | 'danger' | 'stop';
  icon?: LucideIcon;
}

export function Button({ variant = 'plain', icon: Icon, className = '', children, ...rest }: ButtonProps) {
  return (
    <button type="button" className={`button ${variant} ${className}`} {...rest}>
      {Icon && <Icon aria-hidden />}
      {children}
    </button>
  );
}

export function IconButton({ label, ...rest }: ButtonProps & { icon: LucideIcon; label: string }) {
  return <Button variant="quiet" className="icon-only" aria-label={label} title={label} {...rest} />;
}

interface MenuItem {
  label: string;
  onSelect(): unknown;
}

export function MenuButton(props: { icon?: LucideIcon; items: MenuItem[]; children: ReactNode }) {
  return (
    // Never modal: Stop has to stay within one click.
    <DropdownMenu.Root modal={false}>
      <DropdownMenu.Trigger asChild>
        <Button icon={props.icon}>
          {props.children}
          <ChevronDown aria-hidden />
        </Button>
      </DropdownMenu.Trigger>
      <DropdownMenu.Content className="popover" align="end" sideOffset={4}>
        {props.items.map(({ label, onSelect }) => (
          <DropdownMenu.Item key={label} onSelect={() => void onSelect()}>
            {label}
          </DropdownMenu.Item>
        ))}
      </DropdownMenu.Content>
    </DropdownMenu.Root>
  );
}
