import {
  centre,
  contains,
  flatten,
  foldToView,
  type ControlNode,
  type Tree,
  type TreeOptions,
  type WindowInfo,
} from '../port/index.ts';
import type { Setting } from './describe.ts';
import { markBehindDialogs } from './inner-dialogs.ts';
import { drawsItsChanges, recollect, type AskDrawn, type Recollection } from './kept-tree.ts';
import { settingOf } from './reading.ts';
import type { Scene, Stage } from './scene.ts';
import { roleOf, type NativeRole } from './vocabulary.ts';
import { Walk } from './walk.ts';

/** Wrappers that a view folds away do not count against `maxNodes`, but they must be read. */
const RAW_NODES_FOR_EACH = 4;
const windowRoles = { normal: 'window', shell: 'pane', dialog: 'dialog', popup: 'menu' } as const;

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

/** What the server knows better than the toolkit about a top-level object. */
export function asWindow(node: Pick<ControlNode, 'name' | 'nativeRole'>, window: WindowInfo) {
  const { role, name, bounds } = bareWindow(window);
  const ownRole = roleOf(node.nativeRole as NativeRole);
  const keepsRole = ownRole === 'dialog' || ownRole === 'tool tip';
  return { role: keepsRole ? ownRole : role, name: node.name || name, bounds, window: window.handle };
}

export async function readTree(scene: Scene, options: TreeOptions, askDrawn?: AskDrawn): Promise<Tree> {
  const { view, maxNodes, hidden = false, root: id } = options;
  const walk = new Walk({
    hidden,
    popups: scene.family.filter((window) => window.grabsInput).map(({ bounds }) => bounds),
    budget: maxNodes * (view === 'raw' ? 1 : RAW_NODES_FOR_EACH),
    elsewhere: [...scene.stages, ...scene.backstage].map(({ top }) => top.id),
  });
  const asked = scene.family.find(
    ({ handle }) => id !== undefined && [`window:${handle}`, scene.stageOf(handle)?.top.id].includes(id),
  );
  let raw: ControlNode;
  const stage = scene.stageOf(scene.window.handle);
  const isPlain = id === undefined && !hidden && scene.family.length === 1 && !scene.backstage.length;
  const past =
    isPlain && stage && askDrawn && drawsItsChanges(stage) ? await recollect(stage, askDrawn) : undefined;
  if (id === undefined || asked) raw = await readWindows(scene, walk, asked ?? scene.window, past);
  else {
    const located = await scene.locate(id);
    raw = await walk.from(located.node, await settingOf(located));
  }
  const root = foldToView(raw, view);
  if (view !== 'raw') dropEchoes(root);
  const tree: Tree = { root, truncated: prune(root, maxNodes) || walk.truncated };
  const isEmpty = !raw.children.some((child) => child.window === undefined) && !raw.omitted;
  if (past?.settled) tree.settled = true;
  if (id === undefined && isEmpty && (!stage || stage.top.app.toolkit === 'chromium'))
    tree.unavailable = UNAVAILABLE;
  return tree;
}

async function readWindows(
  scene: Scene,
  walk: Walk,
  wanted: WindowInfo,
  past?: Recollection,
): Promise<ControlNode> {
  const read = async ({ window, top, projection }: Stage) => {
    const setting: Setting = { projection, clip: window.bounds };
    const node = await walk.from(top, setting, past?.unchanged);
    if (top.app.toolkit === 'gtk4') markBehindDialogs(node);
    if (!walk.truncated) past?.keep(node);
    // GTK wraps a context menu in a window of its own.
    const [only, ...others] = node.children;
    if (window.kind === 'popup' && only?.role === 'menu' && !others.length) node.children = only.children;
    return Object.assign(node, asWindow(node, window));
  };
  const stages = scene.stageOf(scene.window.handle) ? scene.stages : [...scene.stages, ...scene.backstage];
  // A popup's items also hang under what opened it, and belong to whichever is read first.
  const trees: Awaited<ReturnType<typeof read>>[] = [];
  for (const stage of stages) trees.push(await read(stage));
  const all = trees.flatMap(flatten);
  const nodes = new Map(trees.map((tree) => [tree.window, tree as ControlNode]));
  // A submenu is above its parent, so its items are taken out first.
  for (const window of scene.family) {
    // A tool tip that tells accessibility nothing would only be noise.
    const isSilentTip = window.kind === 'popup' && !window.grabsInput;
    if (!nodes.has(window.handle) && !isSilentTip)
      nodes.set(window.handle, { ...bareWindow(window), children: takeItems(all, window) });
  }
  for (const { handle, owner } of scene.family.toReversed()) {
    const node = nodes.get(handle);
    if (node && handle !== scene.window.handle)
      (nodes.get(owner ?? 0) ?? nodes.get(scene.window.handle))?.children.push(node);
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
