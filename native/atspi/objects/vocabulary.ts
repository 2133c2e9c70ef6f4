import type { Role } from '../../port/index.ts';

/** AtspiRole, in the order of its numbers. */
// prettier-ignore
const nativeRoles = [
  'invalid', 'accelerator label', 'alert', 'animation', 'arrow', 'calendar', 'canvas', 'check box',
  'check menu item', 'color chooser', 'column header', 'combo box', 'date editor', 'desktop icon',
  'desktop frame', 'dial', 'dialog', 'directory pane', 'drawing area', 'file chooser', 'filler',
  'focus traversable', 'font chooser', 'frame', 'glass pane', 'html container', 'icon', 'image',
  'internal frame', 'label', 'layered pane', 'list', 'list item', 'menu', 'menu bar', 'menu item',
  'option pane', 'page tab', 'page tab list', 'panel', 'password text', 'popup menu', 'progress bar',
  'push button', 'radio button', 'radio menu item', 'root pane', 'row header', 'scroll bar', 'scroll pane',
  'separator', 'slider', 'spin button', 'split pane', 'status bar', 'table', 'table cell',
  'table column header', 'table row header', 'tearoff menu item', 'terminal', 'text', 'toggle button',
  'tool bar', 'tool tip', 'tree', 'tree table', 'unknown', 'viewport', 'window', 'extended', 'header',
  'footer', 'paragraph', 'ruler', 'application', 'autocomplete', 'editbar', 'embedded', 'entry', 'chart',
  'caption', 'document frame', 'heading', 'page', 'section', 'redundant object', 'form', 'link',
  'input method window', 'table row', 'tree item', 'document spreadsheet', 'document presentation',
  'document text', 'document web', 'document email', 'comment', 'list box', 'grouping', 'image map',
  'notification', 'info bar', 'level bar', 'title bar', 'block quote', 'audio', 'video', 'definition',
  'article', 'landmark', 'log', 'marquee', 'math', 'rating', 'timer', 'static', 'math fraction', 'math root',
  'subscript', 'superscript', 'description list', 'description term', 'description value', 'footnote',
  'content deletion', 'content insertion', 'mark', 'suggestion', 'push button menu', 'switch',
] as const;

export type NativeRole = (typeof nativeRoles)[number];

export function nativeRoleOf(number: number): NativeRole {
  return nativeRoles[number] ?? 'unknown';
}

// prettier-ignore
const members: Partial<Record<Role, NativeRole[]>> = {
  button: ['push button', 'toggle button', 'push button menu'],
  calendar: ['calendar'],
  'check box': ['check box', 'switch'],
  'combo box': ['combo box'],
  custom: ['invalid', 'unknown', 'extended', 'canvas', 'drawing area', 'redundant object', 'ruler'],
  'data item': ['table cell', 'table row'],
  dialog: ['dialog', 'alert', 'file chooser', 'color chooser', 'font chooser'],
  document: [
    'document frame', 'document spreadsheet', 'document presentation', 'document text', 'document web',
    'document email', 'html container', 'terminal',
  ],
  edit: ['text', 'entry', 'password text', 'editbar', 'date editor', 'autocomplete'],
  'header item': ['column header', 'row header', 'table column header', 'table row header'],
  hyperlink: ['link'],
  image: ['image', 'icon', 'animation', 'arrow', 'desktop icon', 'image map', 'chart'],
  list: ['list', 'list box', 'description list'],
  'list item': ['list item'],
  menu: ['menu', 'popup menu'],
  'menu bar': ['menu bar'],
  'menu item': ['menu item', 'check menu item', 'radio menu item', 'tearoff menu item'],
  pane: [
    'filler', 'scroll pane', 'viewport', 'split pane', 'layered pane', 'root pane', 'glass pane',
    'option pane', 'directory pane', 'desktop frame', 'internal frame', 'application', 'embedded', 'page',
  ],
  'progress bar': ['progress bar', 'level bar'],
  'radio button': ['radio button'],
  'scroll bar': ['scroll bar'],
  separator: ['separator'],
  slider: ['slider', 'dial', 'rating'],
  spinner: ['spin button'],
  'status bar': ['status bar'],
  tab: ['page tab list'],
  'tab item': ['page tab'],
  table: ['table'],
  text: ['label', 'accelerator label', 'static', 'heading', 'caption'],
  'title bar': ['title bar'],
  'tool bar': ['tool bar'],
  'tool tip': ['tool tip'],
  tree: ['tree', 'tree table'],
  'tree item': ['tree item'],
  window: ['frame', 'window', 'input method window'],
};

const roles = new Map(
  Object.entries(members).flatMap(([role, natives]) =>
    natives.map((native) => [native, role as Role] as const),
  ),
);

export function roleOf(native: NativeRole): Role {
  return roles.get(native) ?? 'group';
}

/** The bits of AtspiStateType that matter here. */
// prettier-ignore
const stateBits = {
  active: 1, checked: 4, defunct: 6, editable: 7, enabled: 8, expandable: 9, expanded: 10, focusable: 11,
  focused: 12, horizontal: 14, multiline: 17, multiselectable: 18, pressed: 20, selectable: 22, selected: 23, sensitive: 24,
  showing: 25, vertical: 29, visible: 30, indeterminate: 32, checkable: 41, readOnly: 43,
};

export class States {
  readonly #words: number[];

  constructor(words: number[]) {
    this.#words = words;
  }

  has(state: keyof typeof stateBits): boolean {
    const bit = stateBits[state];
    return (((this.#words[bit >> 5] ?? 0) >>> (bit & 31)) & 1) === 1;
  }

  with(state: keyof typeof stateBits): States {
    const bit = stateBits[state];
    return new States(
      this.#words.map((word, index) => (index === bit >> 5 ? word | (1 << (bit & 31)) : word)),
    );
  }

  /** GTK takes `enabled` from a check box that is only mixed, and GTK 4 never sets it. */
  get usable(): boolean {
    return this.has('enabled') || this.has('sensitive');
  }
}
