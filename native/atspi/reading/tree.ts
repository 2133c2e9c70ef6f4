import {
  centre,
  contains,
  flatten,
  foldToView,
  isOnScreen,
  type ControlNode,
  type Tree,
  type TreeOptions,
  type WindowInfo,
} from '../../port/index.ts';
import { secondsRunning } from '../../linux/process-identity.ts';
import type { Surroundings } from './describe.ts';
import { markBehindDialogs } from './inner-dialogs.ts';
import { isBrowser } from './pages.ts';
import { surroundingsOf } from './read-control.ts';
import type { WindowFamily, MatchedWindow } from './window-family.ts';
import { roleOf, type NativeRole } from '../objects/vocabulary.ts';
import { Walk } from './walk.ts';

/** Wrappers that a view folds away do not count against `maxNodes`, but they must be read. */
const RAW_NODES_FOR_EACH = 4;
const windowRoles = { normal: 'window', shell: 'pane', dialog: 'dialog', popup: 'menu' } as const;

const STARTING_SECONDS = 20;
const UNAVAILABLE =
  'The application shows no controls to the accessibility bus. If it is a Chromium, Electron or Qt application, ' +
  'start it through Deskhand, or with ACCESSIBILITY_ENABLED=1 and QT_LINUX_ACCESSIBILITY_ALWAYS_ON=1. ' +
  'Until then, work it by its picture.';

/** A window as a node, where the toolkit has no object for it. */
export function bareWindow(window: WindowInfo): ControlNode {
  return {
    id: `window:${window.handle}`,
    role: window.kind === 'popup' && !window.grabsInput ? 'pane' : windowRoles[window.kind],
    nativeRole: 'window',
    name: window.kind === 'popup' ? '' : window.title,
    bounds: window.bounds,
    enabled: true,
    focused: false,
    offscreen: false,
    can: [],
    window: window.handle,
    children: [],
  };
}

/** What the window system knows better than the toolkit about a top-level object. */
export function asWindow(node: Pick<ControlNode, 'name' | 'nativeRole'>, window: WindowInfo) {
  const { role, name, bounds } = bareWindow(window);
  const ownRole = roleOf(node.nativeRole as NativeRole);
  const keepsRole = ownRole === 'dialog' || ownRole === 'tool tip';
  return { role: keepsRole ? ownRole : role, name: node.name || name, bounds, window: window.handle };
}

/** What has not been read when `patience` ends is left out. */
export async function readTree(
  family: WindowFamily,
  options: TreeOptions,
  patience?: AbortSignal,
): Promise<Tree> {
  const { view, maxNodes, hidden = false, skipDocuments, root: id } = options;
  const walk = new Walk({
    hidden,
    skipDocuments,
    patience,
    popups: family.windows.filter((window) => window.grabsInput).map(({ bounds }) => bounds),
    budget: maxNodes * (view === 'raw' ? 1 : RAW_NODES_FOR_EACH),
    elsewhere: [...family.matches, ...family.owners].map(({ top }) => top.id),
  });
  const asked = family.windows.find(
    ({ handle }) => id !== undefined && [`window:${handle}`, family.matchOf(handle)?.top.id].includes(id),
  );
  let raw: ControlNode;
  const match = family.matchOf(family.window.handle);
  if (id === undefined || asked) raw = await readWindows(family, walk, asked ?? family.window);
  else {
    const located = await family.locate(id);
    raw = await walk.from(located.node, await surroundingsOf(located));
  }
  const root = foldToView(raw, view);
  if (view !== 'raw') dropEchoes(root);
  const tree: Tree = { root, truncated: prune(root, maxNodes) || walk.truncated };
  if (walk.slow) tree.slow = true;
  const announced = match?.top.app.messages.in(family.windows.map(({ handle }) => handle));
  if (match && !isBrowser(match.top)) tree.announced = announced;
  const isEmpty = !raw.children.some((child) => child.window === undefined) && !raw.omitted;
  if (id === undefined && isEmpty && (!match || match.top.app.toolkit === 'chromium'))
    tree.unavailable = whyUnavailable(family.window);
  return tree;
}

function whyUnavailable({ splash, process }: WindowInfo): string {
  if (splash)
    return 'This is a splash screen: the application is still starting. Wait for its window with wait_for.';
  const isNew = secondsRunning(process) < STARTING_SECONDS;
  return isNew ? `It may still be starting, so look again in a moment. ${UNAVAILABLE}` : UNAVAILABLE;
}

async function readWindows(family: WindowFamily, walk: Walk, wanted: WindowInfo): Promise<ControlNode> {
  const read = async ({ window, top, projection }: MatchedWindow) => {
    const surroundings: Surroundings = { projection, clip: window.bounds };
    const node = await walk.from(top, surroundings);
    if (top.app.toolkit === 'gtk4') markBehindDialogs(node);
    if (top.app.toolkit === 'java') node.offscreen = !isOnScreen(window);
    for (const { id, role, name } of walk.readsHidden || isBrowser(top) ? [] : flatten(node))
      if (role === 'text' || role === 'status bar') top.app.messages.watch(id, window.handle, name);
    // GTK wraps a context menu in a window of its own.
    const [only, ...others] = node.children;
    if (window.kind === 'popup' && only?.role === 'menu' && !others.length) node.children = only.children;
    return Object.assign(node, asWindow(node, window));
  };
  const matches = family.matchOf(family.window.handle)
    ? family.matches
    : [...family.matches, ...family.owners];
  // A popup's items also hang under what opened it, and belong to whichever is read first.
  const trees: ControlNode[] = [];
  for (const match of matches) trees.push(await read(match));
  const all = trees.flatMap(flatten);
  const nodes = new Map(trees.map((tree) => [tree.window, tree]));
  // A submenu is above its parent, so its items are taken out first.
  for (const window of family.windows) {
    // A tool tip that tells accessibility nothing would only be noise.
    const isSilentTip = window.kind === 'popup' && !window.grabsInput;
    const node = nodes.get(window.handle);
    if (!node && !isSilentTip)
      nodes.set(window.handle, { ...bareWindow(window), children: takeItems(all, window) });
    // Chromium's window for a page's drop-down is empty, and the options stay in the page.
    else if (node && !node.children.some((child) => flatten(child).some(({ name }) => name)))
      node.children.push(...takeItems(all, window));
  }
  for (const { handle, owner } of family.windows.toReversed()) {
    const node = nodes.get(handle);
    if (node && handle !== family.window.handle)
      (nodes.get(owner ?? 0) ?? nodes.get(family.window.handle))?.children.push(node);
  }
  return nodes.get(wanted.handle) ?? bareWindow(wanted);
}

/** Toolkits hang an open menu's items under what opened it. They are moved to the popup in which they show. */
function takeItems(all: ControlNode[], popup: WindowInfo): ControlNode[] {
  if (popup.kind !== 'popup' || !popup.grabsInput) return [];
  const shows = ({ bounds, offscreen }: ControlNode) =>
    !offscreen && bounds && contains(popup.bounds, centre(bounds));
  const share = ({ children }: ControlNode) => children.filter(shows).length / (children.length || 1);
  const holders = all.flatMap((node) => {
    if (node.role === 'combo box') return node.children.filter((child) => child.role === 'list');
    return node.window === undefined && /^(popup )?menu$/.test(node.nativeRole) ? [node] : [];
  });
  const [holder] = holders.filter(share).sort((a, b) => share(b) - share(a));
  if (!holder) return [];
  const parent = holder.role === 'menu item' ? undefined : all.find((node) => node.children.includes(holder));
  if (parent) parent.children = parent.children.filter((child) => child !== holder);
  const opener = parent ?? holder;
  opener.expanded = true;
  return holder.role === 'list' ? [holder] : holder.children.splice(0);
}

/** A heading, link or cell of a page has its own name once more as its only child. */
function dropEchoes(root: ControlNode): void {
  for (const node of flatten(root)) {
    const [only, ...others] = node.children;
    const echoes = only?.role === 'text' && only.name === node.name && !only.children.length;
    if (echoes && !others.length && node.window === undefined) node.children = [];
  }
}

/** Keeps the `limit` nodes nearest the root, so that a long list cannot crowd out a dialog. */
function prune(root: ControlNode, limit: number): boolean {
  const kept = [root];
  let cut = false;
  for (const node of kept) {
    const room = Math.max(0, limit - kept.length);
    if (node.children.length > room) {
      node.omitted = (node.omitted ?? 0) + node.children.splice(room).length;
      cut = true;
    }
    for (const child of node.children) kept.push(child);
  }
  return cut;
}
