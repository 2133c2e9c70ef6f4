import { searchTrait } from '../../faithful/search-fields.ts';
import type { Capability, Control, ControlTraits, Role } from '../../port/index.ts';
import type { StableFacts, Toolkit } from '../objects/application.ts';
import type { NativeRole, States } from '../objects/vocabulary.ts';

/** Toolkits' names for an action, best first. One that is not listed here is never run. */
const CLICK = [
  'click',
  'press',
  'jump',
  'toggle',
  'check',
  'uncheck',
  'showmenu',
  'open',
  'activate',
  'select',
  'dodefault',
];
const EXPAND = ['expand or contract', 'expand', 'collapse', 'showmenu', 'open', 'press', 'click', 'activate'];

/** On these, "activate" is Enter or a double click, and Qt's "toggle" changes the selection. */
const items = new Set<Role>(['data item', 'tree item', 'list item', 'tab item']);
// prettier-ignore
const clickables = new Set<Role>([
  'button', 'check box', 'radio button', 'menu item', 'hyperlink', 'combo box', 'header item', 'split button',
]);
const scrollers = new Set<string>(['scroll pane', 'table', 'tree', 'tree table']);

function firstOf(actions: string[], names: string[]): number | undefined {
  return names.map((name) => actions.indexOf(name)).find((index) => index >= 0);
}

export function isItem(role: Role): boolean {
  return items.has(role);
}

/** GTK's cell that shows a check box. Qt's cells have no other actions beside their "toggle". */
function isCheckCell({ role, actions }: StableFacts): boolean {
  return role === 'table cell' && actions.includes('toggle') && actions.length > 2;
}

/** The index of the action that does what a click would. */
export function clickAction(role: Role, stableFacts: StableFacts): number | undefined {
  if (clickables.has(role)) return firstOf(stableFacts.actions, CLICK);
  if (isCheckCell(stableFacts)) return firstOf(stableFacts.actions, ['toggle']);
  if (role === 'edit' || role === 'spinner' || role === 'slider') return undefined;
  return firstOf(stableFacts.actions, isItem(role) ? ['click', 'press', 'select'] : ['click']);
}

export function expandAction({ actions }: StableFacts): number | undefined {
  return firstOf(actions, EXPAND);
}

export function isCheckable(stableFacts: StableFacts, states: States): boolean {
  return (
    /^(check|radio|toggle|switch)/.test(stableFacts.role) ||
    states.has('checkable') ||
    states.has('checked') ||
    isCheckCell(stableFacts)
  );
}

export function takesText({ interfaces }: StableFacts, states: States): boolean {
  return interfaces.includes('EditableText') && states.has('editable') && !states.has('readOnly');
}

/** GTK 4's tree and icon views, and Thunar's icon view, have no objects for their items. */
export function keepsItemsBack(control: Control, parent?: NativeRole, childCount?: number): boolean {
  if (control.className === 'GtkTreeView' || control.className === 'GtkIconView') return true;
  return parent === 'directory pane' && control.nativeRole === 'panel' && childCount === 0;
}

export function capabilities(role: Role, stableFacts: StableFacts, states: States): Capability[] {
  const clicks = clickAction(role, stableFacts) !== undefined;
  const isRadio = stableFacts.role.startsWith('radio');
  const able: Record<Capability, boolean> = {
    invoke: clicks,
    toggle: clicks && !isRadio && isCheckable(stableFacts, states),
    select: isRadio ? clicks : isItem(role) && (states.has('selectable') || role === 'tab item'),
    expand: (states.has('expandable') || role === 'combo box') && expandAction(stableFacts) !== undefined,
    text: takesText(stableFacts, states),
    range: stableFacts.interfaces.includes('Value') && ['slider', 'spinner', 'scroll bar'].includes(role),
    scroll:
      scrollers.has(stableFacts.role) ||
      (stableFacts.role === 'list' && stableFacts.interfaces.includes('Table')),
    focus: states.has('focusable'),
  };
  return (Object.keys(able) as Capability[]).filter((capability) => able[capability]);
}

export function editingTraits(toolkit: Toolkit, control: Control): ControlTraits {
  if (control.role === 'combo box' && toolkit === 'qt') return { opensToChoose: true };
  if (control.role === 'edit' && !control.multiline && toolkit === 'gtk3')
    return { ...searchTrait(control), suggestsLate: true };
  return control.multiline && toolkit === 'gtk4' ? { leftByControlTab: true } : searchTrait(control);
}
