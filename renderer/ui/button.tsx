import { ChevronDown, type LucideIcon } from 'lucide-react';
import { DropdownMenu } from 'radix-ui';
import { useRef, type ComponentProps, type MouseEvent, type ReactNode } from 'react';

interface ButtonProps extends ComponentProps<'button'> {
  variant?: 'plain' | 'primary' | 'quiet' | 'danger' | 'stop';
  icon?: LucideIcon;
  /** Every click counts, however fast they come. */
  repeats?: boolean;
  onClick?(event: MouseEvent<HTMLButtonElement>): unknown;
}

/** One double click is one press, and a press is not repeated while the last one's work is under way. */
export function Button(props: ButtonProps) {
  const { variant = 'plain', icon: Icon, className = '', repeats, onClick, children, ...rest } = props;
  const working = useRef(false);
  const press = (event: MouseEvent<HTMLButtonElement>) => {
    // The count goes by time and place, so it also covers a button that has just taken another's place.
    if (!repeats && (event.detail > 1 || working.current)) return event.preventDefault();
    const work = onClick?.(event);
    if (!(work instanceof Promise)) return;
    working.current = true;
    void work.finally(() => (working.current = false));
  };
  return (
    <button type="button" className={`button ${variant} ${className}`} onClick={press} {...rest}>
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
