import type { Control } from '../port/index.ts';

// prettier-ignore
export const controlKinds = [
  'button', 'toggle button', 'check box', 'radio button', 'link', 'menu item', 'tab', 'column header',
  'one-line text', 'multi-line text', 'number box', 'date box', 'slider', 'drop-down', 'editable drop-down', 'list', 'row', 'cell',
] as const;

/** Controls of one kind, in one toolkit, take an action in the same way. */
export type ControlKind = (typeof controlKinds)[number];

/** Nothing, for a control that is of no standard kind. */
export function kindOf({ role, can, checked, multiline, inputType }: Control): ControlKind | undefined {
  switch (role) {
    case 'button':
    case 'split button':
      return checked === undefined ? 'button' : 'toggle button';
    case 'check box':
    case 'radio button':
    case 'menu item':
    case 'slider':
    case 'list':
      return role;
    case 'hyperlink':
      return 'link';
    case 'tab item':
      return 'tab';
    case 'header item':
      return 'column header';
    case 'edit':
      if (inputType && inputType !== 'search') return 'date box';
      return multiline ? 'multi-line text' : 'one-line text';
    case 'spinner':
      return 'number box';
    case 'combo box':
      return can.includes('text') ? 'editable drop-down' : 'drop-down';
    case 'list item':
    case 'tree item':
      return 'row';
    case 'data item':
      return 'cell';
    default:
      return undefined;
  }
}
