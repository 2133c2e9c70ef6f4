import type { Protocol } from 'devtools-protocol';
import { faithfulTrait } from '../../faithful/table.ts';
import {
  VALUE_PREVIEW_LENGTH,
  type Capability,
  type Control,
  type ControlNode,
  type Role,
} from '../../port/index.ts';

export type AxNode = Protocol.Accessibility.AXNode;

/** What the accessibility tree does not tell of a node. */
export interface Facts extends Pick<Control, 'id' | 'bounds' | 'offscreen' | 'focused'> {
  tag: string;
  attributes: Record<string, string>;
  clickable: boolean;
  scrolls: boolean;
  /** What a spin button shows, which its `aria-valuenow` may not have kept up with. */
  text?: string;
}

const ariaRoles: Partial<Record<Role, string>> = {
  button: 'button togglebutton disclosuretriangle disclosuretrianglegrouped popupbutton',
  'check box': 'checkbox switch',
  'combo box': 'combobox',
  'data grid': 'grid treegrid',
  'data item': 'cell gridcell',
  dialog: 'dialog alertdialog',
  document: 'rootwebarea',
  edit: 'textbox searchbox date datetime inputtime colorwell',
  'header item': 'columnheader rowheader',
  hyperlink: 'link',
  image: 'image img canvas svgroot',
  list: 'list listbox descriptionlist',
  'list item': 'listitem option menulistoption',
  menu: 'menu',
  'menu bar': 'menubar',
  'menu item': 'menuitem menuitemcheckbox menuitemradio',
  pane: 'iframe iframepresentational tabpanel',
  'progress bar': 'progressbar meter',
  'radio button': 'radio',
  'scroll bar': 'scrollbar',
  separator: 'separator splitter',
  slider: 'slider',
  spinner: 'spinbutton',
  'status bar': 'status alert log',
  tab: 'tablist',
  'tab item': 'tab',
  table: 'table',
  text: 'statictext heading',
  'tool bar': 'toolbar',
  'tool tip': 'tooltip',
  tree: 'tree',
  'tree item': 'treeitem',
};

const roleOfAria = new Map(
  Object.entries(ariaRoles).flatMap(([role, names]) => names.split(' ').map((name) => [name, role as Role])),
);

const pressable = new Set<Role>(['button', 'hyperlink', 'menu item', 'tree item', 'header item']);

/**
 * A field whose password the page has been told to show is a password field still. A drop-down names a password only
 * to keep the browser's suggestions off its own.
 */
export const SECRET_FIELDS = 'input[type=password i], input[autocomplete*=password i]:not([role=combobox])';

export function isSecret({ tag, attributes }: Pick<Facts, 'tag' | 'attributes'>): boolean {
  const { type, role, autocomplete } = attributes;
  return tag === 'INPUT' && /password/i.test(`${type} ${role === 'combobox' ? '' : autocomplete}`);
}

/** How the fields that take no typing write their values. */
export const VALUE_EXAMPLES: Record<string, string> = {
  date: '2030-01-31',
  time: '13:45',
  'datetime-local': '2030-01-31T13:45',
  month: '2030-01',
  week: '2030-W05',
  color: '#ff8800',
};

export function takesNoTyping({ tag, attributes }: Pick<Facts, 'tag' | 'attributes'>): boolean {
  return tag === 'INPUT' && Object.hasOwn(VALUE_EXAMPLES, attributes.type?.toLowerCase() ?? '');
}

export function describe(node: AxNode | undefined, facts: Facts): ControlNode {
  const { tag, attributes, clickable, scrolls, id, bounds, offscreen, focused } = facts;
  const state: Record<string, unknown> = {};
  for (const { name, value } of node?.properties ?? []) state[name] = value.value;
  const nativeRole = String(node?.role?.value ?? 'generic');
  const password = isSecret(facts);
  const isEditor = ['', 'true', 'plaintext-only'].includes(attributes.contenteditable ?? 'false');
  const isField = !!state.editable && (tag === 'INPUT' || tag === 'TEXTAREA');
  const editable = isEditor || isField || takesNoTyping(facts);
  const known = roleOfAria.get(nativeRole.toLowerCase());
  const role = tag === '#document' ? 'document' : (known ?? (editable || password ? 'edit' : 'group'));
  const shown = tag === 'INPUT' ? facts.text : /\d/.test(facts.text ?? '') ? facts.text?.trim() : undefined;
  const value = password ? undefined : (shown ?? node?.value?.value?.toString());
  const checked = state.checked ?? state.pressed;
  const abilities: Record<Capability, unknown> = {
    invoke:
      pressable.has(role) ||
      role === 'combo box' ||
      (clickable && !editable && tag !== 'SELECT' && role !== 'document'),
    toggle: checked !== undefined && role !== 'radio button',
    select: state.selected !== undefined || role === 'radio button',
    expand: state.expanded !== undefined && tag !== 'SELECT',
    text: editable && !state.readonly && attributes.readonly === undefined,
    range: role === 'slider' && tag === 'INPUT',
    scroll: scrolls || role === 'document',
    focus: state.focusable,
  };
  const can: Capability[] = [];
  for (const name in abilities) if (abilities[name as Capability]) can.push(name as Capability);
  const name = String(node?.name?.value ?? '').trim();
  const enabled = !state.disabled;
  const control: ControlNode = {
    id,
    role,
    nativeRole,
    name,
    bounds,
    enabled,
    focused,
    offscreen,
    can,
    children: [],
  };
  const more: Partial<Control> = {
    automationId: role === 'document' ? 'RootWebArea' : attributes.id || undefined,
    className: attributes.class || undefined,
    help: node?.description?.value || attributes.placeholder || undefined,
    level: nativeRole === 'heading' ? Number(state.level) || undefined : undefined,
    address: role === 'hyperlink' ? attributes.href : undefined,
    opens: role !== 'combo box' && typeof state.hasPopup === 'string' ? state.hasPopup : undefined,
    value: value?.slice(0, VALUE_PREVIEW_LENGTH).replace(/\p{Cs}$/u, ''),
    valueCut: value?.length > VALUE_PREVIEW_LENGTH || undefined,
    range:
      role === 'slider'
        ? { min: Number(state.valuemin ?? 0), max: Number(state.valuemax ?? 100) }
        : undefined,
    inputType:
      (tag === 'INPUT' &&
        /^(date|time|month|week|color|search)/i.test(attributes.type ?? '') &&
        attributes.type?.toLowerCase()) ||
      undefined,
    password: password || undefined,
    readOnly: !!state.readonly || undefined,
    multiple: role === 'list' && nativeRole === 'listbox' ? !!state.multiselectable : undefined,
    drawsOwnList: (role === 'combo box' && attributes.role === 'combobox' && tag !== 'SELECT') || undefined,
    takesSearch: (role === 'combo box' && !!abilities.text) || undefined,
    suggests:
      (!!abilities.text && (role === 'combo box' || /list|both/.test(String(state.autocomplete)))) ||
      undefined,
    dropsTextWhenLeft: nativeRole === 'searchbox' || undefined,
    multiline: isEditor || !!state.multiline || undefined,
    checked: checked === undefined ? undefined : checked === 'mixed' ? 'mixed' : String(checked) === 'true',
    selected: state.selected as boolean | undefined,
    expanded: state.expanded as boolean | undefined,
  };
  // A tree is copied several times on its way to a reply, at a cost for each key.
  for (const key in more) {
    const fact = more[key as keyof Control];
    if (fact !== undefined) Reflect.set(control, key, fact);
  }
  return Object.assign(control, faithfulTrait('cdp', control));
}
