import type { ProcessIdentity, Rect, WindowInfo } from '../../../port/index.ts';
import { loadsQt } from '../../../linux/process-identity.ts';
import type { AtomName, Display } from '../protocol/display.ts';
import { core, longs } from '../protocol/protocol.ts';

export interface Attributes {
  viewable: boolean;
  /** The window manager leaves it alone: a menu, a tool tip or an overlay. */
  unmanaged: boolean;
  inputOnly: boolean;
}

export interface WindowFacts {
  info: WindowInfo;
  /** The child of the root that holds it: its frame, or itself. */
  top: number;
  /** The X window's own rectangle: `bounds` and any shadow that the application draws around them. */
  area: Rect;
  transientFor?: number;
}

/** A change of any other property leaves the list of windows as it is. */
// prettier-ignore
export const factProperties: AtomName[] = [
  '_NET_CLIENT_LIST', '_NET_ACTIVE_WINDOW', '_NET_WM_NAME', 'WM_NAME', 'WM_CLASS', 'WM_TRANSIENT_FOR',
  '_NET_WM_STATE', '_NET_WM_WINDOW_TYPE', '_GTK_FRAME_EXTENTS',
];

export async function readAttributes({ x }: Display, window: number): Promise<Attributes> {
  const reply = await x.ask([core.getWindowAttributes, 0], longs(window));
  return { viewable: reply[26] === 2, unmanaged: reply[27] === 1, inputOnly: reply.readUInt16LE(12) === 2 };
}

/** The server's word on who made the window, which unlike _NET_WM_PID the window cannot choose. */
export async function readPid({ x, extensions }: Display, window: number): Promise<number> {
  const QUERY_CLIENT_IDS = 4;
  const LOCAL_PID = 2;
  if (!extensions.resource.present) return 0;
  const reply = await x.ask(extensions.resource.op(QUERY_CLIENT_IDS), longs(1, window, LOCAL_PID));
  return reply.length >= 48 ? reply.readUInt32LE(44) : 0;
}

export async function readFacts(
  display: Display,
  handle: number,
  identity: Promise<ProcessIdentity>,
): Promise<WindowFacts> {
  const { atoms } = display;
  const [
    process,
    attributes,
    { area },
    outer,
    title,
    oldTitle,
    classes,
    [transientFor],
    states,
    types,
    shadow,
  ] = await Promise.all([
    identity,
    readAttributes(display, handle),
    display.place(handle),
    readOuter(display, handle),
    display.text(handle, '_NET_WM_NAME'),
    display.text(handle, 'WM_NAME'),
    display.text(handle, 'WM_CLASS'),
    display.numbers(handle, 'WM_TRANSIENT_FOR'),
    display.numbers(handle, '_NET_WM_STATE'),
    display.numbers(handle, '_NET_WM_WINDOW_TYPE'),
    display.numbers(handle, '_GTK_FRAME_EXTENTS'),
  ]);
  const isType = (...names: AtomName[]) => names.some((name) => types.includes(atoms[name]));
  const inState = (...names: AtomName[]) => names.every((name) => states.includes(atoms[name]));
  const modal = inState('_NET_WM_STATE_MODAL');
  const isMenu = isType(
    '_NET_WM_WINDOW_TYPE_MENU',
    '_NET_WM_WINDOW_TYPE_DROPDOWN_MENU',
    '_NET_WM_WINDOW_TYPE_POPUP_MENU',
    '_NET_WM_WINDOW_TYPE_COMBO',
  );

  // Qt gives the type of an ordinary window to a field's suggestions, and Qt 6 to a combo box's list too.
  const isQtList = () => !!transientFor && !isType('_NET_WM_WINDOW_TYPE_TOOLTIP') && loadsQt(process.pid);

  let kind: WindowInfo['kind'] = 'normal';
  if (isType('_NET_WM_WINDOW_TYPE_DESKTOP', '_NET_WM_WINDOW_TYPE_DOCK')) kind = 'shell';
  else if (attributes.unmanaged || isType('_NET_WM_WINDOW_TYPE_TOOLTIP')) kind = 'popup';
  else if (modal || transientFor || isType('_NET_WM_WINDOW_TYPE_DIALOG')) kind = 'dialog';

  let state: WindowInfo['state'] = 'normal';
  if (inState('_NET_WM_STATE_HIDDEN')) state = 'minimized';
  else if (!attributes.viewable) state = 'hidden';
  else if (inState('_NET_WM_STATE_MAXIMIZED_VERT', '_NET_WM_STATE_MAXIMIZED_HORZ')) state = 'maximized';

  const bounds = inset(area, shadow);
  const info: WindowInfo = {
    handle,
    title: title || oldTitle,
    className: classes.split('\0')[1] ?? '',
    process,
    kind,
    modal,
    ...(isType('_NET_WM_WINDOW_TYPE_SPLASH') && { splash: true }),
    grabsInput: attributes.unmanaged && (isMenu || isQtList()),
    bounds,
    frame: shadow.length ? bounds : outer.area,
    state,
    active: false,
  };
  return { info, top: outer.top, area, transientFor };
}

async function readOuter(display: Display, handle: number): Promise<{ top: number; area: Rect }> {
  const top = (await display.lineage(handle)).at(-1) ?? handle;
  const { area, border } = await display.place(top);
  return { top, area: inset(area, [-border, -border, -border, -border]) };
}

function inset({ x, y, width, height }: Rect, [left = 0, right = 0, top = 0, bottom = 0]: number[]): Rect {
  return { x: x + left, y: y + top, width: width - left - right, height: height - top - bottom };
}
