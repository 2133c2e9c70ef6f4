import type { ControlNode } from '../contract/index.ts';

/** A control that a step filled in, and the value that it then had. */
export type Filled = Pick<ControlNode, 'id' | 'role' | 'value'>;

type Lookup = (id: string) => Pick<ControlNode, 'value' | 'checked'> | undefined;

/**
 * The entries of a form that a new one writes over. A choice may say which record the entries after it belong
 * to, so it corrects only the last one, and a field that has since been given another value is another record's.
 */
export function correctedBy(entry: Filled, form: Filled[], before: Lookup, after: Lookup): Filled[] {
  const isLast = (other: Filled) => other === form.at(-1);
  return form.filter((other) => {
    const isSame = other.id === entry.id;
    if (entry.role === 'radio button')
      return isLast(other) && other.role === entry.role && (isSame || after(other.id)?.checked === false);
    if (entry.role === 'combo box') return isLast(other) && isSame;
    return isSame && (isLast(other) || before(other.id)?.value === other.value);
  });
}
