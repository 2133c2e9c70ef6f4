import type { ControlNode } from '../contract/index.ts';

/** A control that a step filled in, and the value that it then had. */
export type Filled = Pick<ControlNode, 'id' | 'role' | 'value'>;

type Lookup = (id: string) => Pick<ControlNode, 'value' | 'checked'> | undefined;

/**
 * The entries of a form that a new one writes over. A drop-down or an option may say which record the fields
 * belong to, and a field that has since been given another value is another record's.
 */
export function correctedBy(entry: Filled, form: Filled[], before: Lookup, after: Lookup): Filled[] {
  return form.filter((other, at) => {
    const since = form.slice(at + 1);
    const isSame = other.id === entry.id;
    if (entry.role === 'radio button') {
      const isUndone = other.role === entry.role && (isSame || after(other.id)?.checked === false);
      return isUndone && since.every(({ id, value }) => after(id)?.value === value);
    }
    if (entry.role === 'combo box') return isSame && !since.length;
    return isSame && (!since.length || before(other.id)?.value === other.value);
  });
}
