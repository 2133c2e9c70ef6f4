// The one table of faithful routes. The twin test fails where it and the table disagree.
import type { Control, PlainAction } from '../port/index.ts';
import { kindOf, type ControlKind } from './control-kinds.ts';

export type TwinToolkit = 'gtk3' | 'gtk4' | 'qt' | 'windows' | 'cdp' | 'chromium' | 'firefox';

type Cells = Partial<Record<ControlKind, readonly PlainAction[]>>;

const click = ['click'] as const;

/** What a driver's own `perform` does as a person would. What has no cell gets the pointer and keys. */
export const faithfulActions: Record<TwinToolkit, Cells> = {
  gtk3: {
    button: click,
    'menu item': click,
    tab: click,
    'column header': click,
    'toggle button': ['click', 'set_value'],
    'check box': ['click', 'set_value'],
    'radio button': ['click', 'set_value'],
    'drop-down': ['set_value'],
  },
  gtk4: { button: click, tab: click, 'toggle button': ['click', 'set_value'] },
  qt: { button: click, 'menu item': click, 'drop-down': ['set_value'] },
  // Wine proves nothing of Windows, so no result under it adds a cell here.
  windows: { button: click, 'menu item': click },

  // Pages: over the DevTools protocol, and through each browser's accessibility.
  cdp: {
    button: click,
    'toggle button': click,
    link: click,
    'menu item': click,
    tab: click,
    'column header': click,
    row: click,
    cell: click,
    'check box': ['click', 'set_value'],
    'radio button': ['click', 'set_value'],
    'one-line text': ['type', 'set_value'],
    'multi-line text': ['type', 'set_value'],
    'number box': ['set_value'],
    'date box': ['set_value'],
    slider: ['set_value'],
    'drop-down': ['set_value'],
    list: ['set_value'],
  },
  chromium: {
    button: click,
    'toggle button': click,
    link: click,
    'menu item': click,
    tab: click,
    cell: click,
    'check box': ['click', 'set_value'],
    'radio button': ['click', 'set_value'],
    slider: ['set_value'],
    'drop-down': ['set_value'],
  },
  firefox: {
    'menu item': click,
    tab: click,
    cell: click,
    'check box': ['click', 'set_value'],
    'radio button': ['click', 'set_value'],
    slider: ['set_value'],
  },
};

/** The trait for a control, to be set once all else is known of it. */
export function faithfulTrait(toolkit: TwinToolkit, control: Control): Pick<Control, 'faithful'> {
  const kind = kindOf(control);
  const faithful = kind && faithfulActions[toolkit][kind];
  return faithful ? { faithful } : {};
}
