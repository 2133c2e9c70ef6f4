import type { Capability, Control, Rect, Role } from '../../port/index.ts';
import { check, ComError, iidOf, type Com, type Scope } from '../api/com.ts';
import { C } from '../api/constants.ts';
import { oleacc, oleaut32 } from '../api/ffi.ts';
import { cell, fieldsOf, sizeOf, textBuffer, textIn } from '../api/memory.ts';
import { withEditTraits } from '../controls/accessibility.ts';
import { editTraits, isHiddenWindow } from '../controls/native-controls.ts';
import { classOf } from '../system/window-facts.ts';
import { preview } from '../text.ts';

/** An MSAA object, or one of its simple children. It is found again by the indexes below its window's client area. */
export interface Accessible {
  object: Com<'IAccessible'>;
  child: number;
  window: number;
  path: number[];
}

const roles = new Map<unknown, Role>([
  [C.ROLE_SYSTEM_BUTTONDROPDOWN, 'button'],
  [C.ROLE_SYSTEM_BUTTONMENU, 'button'],
  [C.ROLE_SYSTEM_CELL, 'data item'],
  [C.ROLE_SYSTEM_CHECKBUTTON, 'check box'],
  [C.ROLE_SYSTEM_CLIENT, 'pane'],
  [C.ROLE_SYSTEM_COLUMNHEADER, 'header item'],
  [C.ROLE_SYSTEM_COMBOBOX, 'combo box'],
  [C.ROLE_SYSTEM_DIALOG, 'pane'],
  [C.ROLE_SYSTEM_DOCUMENT, 'document'],
  [C.ROLE_SYSTEM_GRAPHIC, 'image'],
  [C.ROLE_SYSTEM_GROUPING, 'group'],
  [C.ROLE_SYSTEM_LINK, 'hyperlink'],
  [C.ROLE_SYSTEM_LIST, 'list'],
  [C.ROLE_SYSTEM_LISTITEM, 'list item'],
  [C.ROLE_SYSTEM_MENUBAR, 'menu bar'],
  [C.ROLE_SYSTEM_MENUITEM, 'menu item'],
  [C.ROLE_SYSTEM_MENUPOPUP, 'menu'],
  [C.ROLE_SYSTEM_OUTLINE, 'tree'],
  [C.ROLE_SYSTEM_OUTLINEITEM, 'tree item'],
  [C.ROLE_SYSTEM_PAGETAB, 'tab item'],
  [C.ROLE_SYSTEM_PAGETABLIST, 'tab'],
  [C.ROLE_SYSTEM_PANE, 'pane'],
  [C.ROLE_SYSTEM_PROGRESSBAR, 'progress bar'],
  [C.ROLE_SYSTEM_PUSHBUTTON, 'button'],
  [C.ROLE_SYSTEM_RADIOBUTTON, 'radio button'],
  [C.ROLE_SYSTEM_ROW, 'data item'],
  [C.ROLE_SYSTEM_SCROLLBAR, 'scroll bar'],
  [C.ROLE_SYSTEM_SEPARATOR, 'separator'],
  [C.ROLE_SYSTEM_SLIDER, 'slider'],
  [C.ROLE_SYSTEM_SPINBUTTON, 'spinner'],
  [C.ROLE_SYSTEM_SPLITBUTTON, 'split button'],
  [C.ROLE_SYSTEM_STATICTEXT, 'text'],
  [C.ROLE_SYSTEM_STATUSBAR, 'status bar'],
  [C.ROLE_SYSTEM_TABLE, 'table'],
  [C.ROLE_SYSTEM_TEXT, 'edit'],
  [C.ROLE_SYSTEM_TOOLBAR, 'tool bar'],
  [C.ROLE_SYSTEM_TOOLTIP, 'tool tip'],
]);

/** An object is free to lack any property, and says so with an error. */
export function ifPresent<T>(property: Promise<T>): Promise<T | undefined> {
  return property.catch((error) => {
    if (error instanceof ComError) return undefined;
    throw error;
  });
}

export async function clientOf(scope: Scope, window: number): Promise<Accessible> {
  const object = cell();
  check(
    'AccessibleObjectFromWindow',
    await oleacc.AccessibleObjectFromWindow.async(window, C.OBJID_CLIENT >>> 0, iidOf('IAccessible'), object),
  );
  return { object: scope.adopt('IAccessible', object.value), child: C.CHILDID_SELF, window, path: [] };
}

export async function childCountOf({ object, child }: Accessible): Promise<number> {
  return child === C.CHILDID_SELF ? ((await ifPresent(object.ask('get_accChildCount'))) ?? 0) : 0;
}

/** A child window comes as its frame, of which only the client area is of use. */
async function childObject(
  parent: Accessible,
  dispatch: Com<'IUnknown'>,
  path: number[],
): Promise<Accessible> {
  const object = dispatch.as('IAccessible');
  const role = await ifPresent(object.ask('get_accRole', C.CHILDID_SELF));
  if (role === undefined || role === C.ROLE_SYSTEM_WINDOW) {
    const window = cell();
    await oleacc.WindowFromAccessibleObject.async(object.address, window);
    if (window.value && window.value !== parent.window) return clientOf(object.scope, window.value);
  }
  return { object, child: C.CHILDID_SELF, window: parent.window, path };
}

export async function childrenOf(parent: Accessible, start: number, count: number): Promise<Accessible[]> {
  if (count <= 0) return [];
  const size = sizeOf('VARIANT');
  const [variants, obtained] = [Buffer.alloc(count * size), cell('int')];
  await oleacc.AccessibleChildren.async(parent.object.address, start, count, variants, obtained);
  const found = Array.from({ length: obtained.value }, (_, index) => {
    const variant = variants.subarray(index * size, (index + 1) * size);
    const { vt, lVal, byref } = fieldsOf('VARIANT', variant);
    if (vt === C.VT_DISPATCH && byref) return parent.object.scope.adopt('IUnknown', byref);
    oleaut32.VariantClear(variant);
    return vt === C.VT_I4 ? lVal : undefined;
  });
  const children: Accessible[] = [];
  for (const [index, one] of found.entries()) {
    const path = [...parent.path, start + index];
    const child =
      typeof one === 'number'
        ? { ...parent, child: one, path }
        : one && (await ifPresent(childObject(parent, one, path)));
    if (child) children.push(child);
  }
  return children;
}

/** The native window that this object stands for, or 0. */
export const handleOf = ({ window, path }: Accessible): number => (path.length ? 0 : window);

async function boundsOf({ object, child }: Accessible): Promise<Rect | undefined> {
  const [x, y, width, height] = [cell('int'), cell('int'), cell('int'), cell('int')];
  await ifPresent(object.ask('accLocation', x, y, width, height, child));
  return width.value > 0 && height.value > 0
    ? { x: x.value, y: y.value, width: width.value, height: height.value }
    : undefined;
}

function roleText(role: unknown): string {
  if (typeof role !== 'number') return String(role ?? '');
  const text = textBuffer(64);
  oleacc.GetRoleTextW(role, text, 64);
  return textIn(text);
}

/** The items of a closed menu or list are invisible too, and so is all that has scrolled away in some toolkits. */
function isInvisible(role: Role, state: number): boolean {
  const isItem = ['menu', 'menu item', 'list', 'list item', 'data item', 'tree item', 'tab item'].includes(
    role,
  );
  return (
    !isItem && (state & (C.STATE_SYSTEM_INVISIBLE | C.STATE_SYSTEM_OFFSCREEN)) === C.STATE_SYSTEM_INVISIBLE
  );
}

export async function describe(accessible: Accessible): Promise<Control> {
  const { object, child, window, path } = accessible;
  const handle = handleOf(accessible);
  const nativeRole = await object.ask('get_accRole', child);
  const state = Number((await ifPresent(object.ask('get_accState', child))) ?? 0);
  const is = (flags: number) => (state & flags) !== 0;
  const traits = editTraits(handle);
  const role = traits ? 'edit' : (roles.get(nativeRole) ?? 'custom');
  const password = is(C.STATE_SYSTEM_PROTECTED) || traits?.password || undefined;
  const value = password ? undefined : await ifPresent(object.ask('get_accValue', child));
  const acts = Boolean(await ifPresent(object.ask('get_accDefaultAction', child)));
  const selectable = is(C.STATE_SYSTEM_SELECTABLE);
  const abilities: [Capability, boolean][] = [
    ['invoke', acts && !selectable],
    ['toggle', acts && role === 'check box'],
    ['select', selectable || (acts && role === 'radio button')],
    ['text', role === 'edit' && !is(C.STATE_SYSTEM_READONLY)],
    ['focus', is(C.STATE_SYSTEM_FOCUSABLE)],
  ];
  const checks = role === 'check box' || role === 'radio button';
  const control: Control = {
    id: `msaa:${window}:${path.join('.')}:${role}`,
    role,
    nativeRole: roleText(nativeRole),
    name: (await ifPresent(object.ask('get_accName', child))) ?? '',
    className: handle ? classOf(handle) : undefined,
    ...(value || role === 'edit' ? preview(value ?? '') : {}),
    bounds: await boundsOf(accessible),
    enabled: !is(C.STATE_SYSTEM_UNAVAILABLE),
    focused: is(C.STATE_SYSTEM_FOCUSED),
    offscreen: is(C.STATE_SYSTEM_INVISIBLE | C.STATE_SYSTEM_OFFSCREEN),
    hidden: isHiddenWindow(window) || isInvisible(role, state) || undefined,
    insertsByKeys: (role === 'edit' && !traits) || undefined,
    multiline: (role === 'edit' && value?.includes('\n')) || undefined,
    password,
    readOnly: role === 'edit' ? is(C.STATE_SYSTEM_READONLY) : undefined,
    checked: checks ? (is(C.STATE_SYSTEM_MIXED) ? 'mixed' : is(C.STATE_SYSTEM_CHECKED)) : undefined,
    selected: selectable ? is(C.STATE_SYSTEM_SELECTED) : undefined,
    expanded: is(C.STATE_SYSTEM_EXPANDED | C.STATE_SYSTEM_COLLAPSED)
      ? is(C.STATE_SYSTEM_EXPANDED)
      : undefined,
    can: abilities.filter(([, has]) => has).map(([can]) => can),
  };
  return withEditTraits(control, handle);
}
