import type { LucideIcon } from 'lucide-react';
import { ToggleGroup } from 'radix-ui';
import type { ComponentProps, ReactNode } from 'react';

/** A label above the one input, select or textarea inside it. */
export function Field({
  label,
  problem,
  children,
}: {
  label: string;
  problem?: string;
  children: ReactNode;
}) {
  return (
    <div className="field">
      <label>
        <span className="label">{label}</span>
        {children}
      </label>
      <Problem>{problem}</Problem>
    </div>
  );
}

export const bringIntoView = (element: HTMLElement | null) =>
  void element?.scrollIntoView({ block: 'nearest' });

/** Why what was entered just above it cannot be used. */
export function Problem({ children }: { children?: string }) {
  return children ? (
    <p className="small problem" role="alert" ref={bringIntoView}>
      {children}
    </p>
  ) : null;
}

interface CheckboxProps extends Omit<ComponentProps<'input'>, 'onChange'> {
  onChange(checked: boolean): void;
}

export function Checkbox({ children, onChange, ...rest }: CheckboxProps) {
  return (
    <label className="check">
      <input type="checkbox" onChange={(event) => onChange(event.target.checked)} {...rest} />
      <span className="grow">{children}</span>
    </label>
  );
}

interface SegmentedProps<Value extends string> {
  label: string;
  value: Value;
  /** An option with an icon shows only that. */
  options: readonly { value: Value; label: string; icon?: LucideIcon }[];
  onChange(value: NoInfer<Value>): void;
}

/** One choice out of a few, all in view. */
export function Segmented<Value extends string>({ label, value, options, onChange }: SegmentedProps<Value>) {
  return (
    <ToggleGroup.Root
      type="single"
      className="segmented"
      aria-label={label}
      value={value}
      onValueChange={(chosen) => chosen && onChange(chosen as Value)}
    >
      {options.map(({ value, label, icon: Icon }) => (
        <ToggleGroup.Item key={value} value={value} aria-label={Icon && label} title={Icon && label}>
          {Icon ? <Icon aria-hidden /> : label}
        </ToggleGroup.Item>
      ))}
    </ToggleGroup.Root>
  );
}
