import { quote } from '../../base/text.ts';
import type { Control } from '../../contract/index.ts';
import type { Selector, SelectorStep } from '../../selector/index.ts';

const nouns: Record<string, string> = {
  edit: 'field',
  entry: 'field',
  spinner: 'number field',
  'push button': 'button',
  'combo box': 'drop-down',
  'radio button': 'option',
  hyperlink: 'link',
  label: 'text',
  'tab item': 'tab',
  'data item': 'row',
  'list item': 'item',
  'tree item': 'item',
  'data grid': 'table',
  pane: 'area',
  custom: 'control',
};
const nounOf = (role: string) => (Object.hasOwn(nouns, role) && nouns[role]) || role;

const relations = { '=': '', '~=': 'containing ', '^=': 'starting with ', '$=': 'ending in ' };

/** Stands for a value that only a run will have. */
export const placeholder = (name: string): string => `‹${name}›`;

/** In the marks of running text, with what could deceive spelt out. */
export function inQuotes(text: string): string {
  const shown = quote(text, 80)
    .slice(1, -1)
    .replace(/\\(["\\])/g, '$1');
  return /^‹[^‹›]+›$/.test(shown) ? shown : `“${shown}”`;
}

/** `the field “Customer”` */
export function controlInWords({
  role,
  name,
  label,
  help,
}: Pick<Control, 'role' | 'name' | 'label' | 'help'>) {
  const known = label ?? (name || help);
  return known ? `the ${nounOf(role)} ${inQuotes(known)}` : `a ${nounOf(role)} with no name`;
}

function nameIn({ predicates }: SelectorStep): string | undefined {
  const test =
    predicates.find(({ attribute }) => attribute === 'name') ??
    predicates.find(({ attribute }) => attribute !== 'role');
  return test && relations[test.operator] + test.values.slice(0, 4).map(inQuotes).join(' or ');
}

function stepInWords(step: SelectorStep, usual: string): string {
  const role = step.predicates.find(({ attribute }) => attribute === 'role')?.values[0];
  const rank = !step.nth ? undefined : step.nth > 0 && `no. ${step.nth + 1}`;
  const noun = `the ${step.nth === -1 ? 'last ' : ''}${role ? nounOf(role) : usual}`;
  return [noun, nameIn(step), rank].filter(Boolean).join(' ');
}

/** `the button “Save” in the dialog “Export”`. `itself` is what a step means that tests the scope. */
export function selectorInWords({ steps }: Pick<Selector, 'steps'>, itself = 'window'): string {
  const last = steps.at(-1);
  if (!last) return `the ${itself}`;
  const own = stepInWords(last, last.combinator ? 'control' : itself);
  if (last.climb) return `what holds ${own}`;
  const landmark = steps.slice(0, -1).findLast(nameIn);
  return landmark
    ? `${own} ${landmark.toRow ? 'in the row of' : landmark.climb ? 'beside' : 'in'} ${stepInWords(landmark, 'area')}`
    : own;
}

export const capitalized = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);
