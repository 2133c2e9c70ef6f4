import { ifUnanswered, type Accessible, type Reference } from '../objects/accessible.ts';
import { isGrid } from './describe.ts';
import { roleOf, type NativeRole, type States } from '../objects/vocabulary.ts';
import { search } from './search.ts';

/** Their parts come and go with the view, or with a list that opens. */
const showsPartsInTurn = new Set<NativeRole>([
  'combo box',
  'table cell',
  'document text',
  'document spreadsheet',
]);
const scrollers = new Set<NativeRole>(['scroll pane', 'viewport']);
/** In GTK 3 these keep a child out of sight without hiding it. */
const foldsChildren = new Set<NativeRole>(['page tab', 'page tab list', 'menu', 'menu bar', 'tool bar']);

/** Whether the application has hidden an object or anything above it. `ancestors` are nearest first. */
export async function isHidden(node: Accessible, states: States, ancestors: Accessible[]): Promise<boolean> {
  if (!ancestors.length) return false;
  if (node.app.toolkit === 'gtk4' && (await isUnlisted([node, ...ancestors]))) return true;
  if (states.has('showing')) return false;
  const above = ancestors.slice(0, -1).map(async (outer) => hidesItself(outer, await outer.states()));
  return (await Promise.all([hidesItself(node, states), ...above])).includes(true);
}

/** Whether this is where something hidden begins, as against a closed menu, another tab or a part scrolled away. */
export async function hidesItself(node: Accessible, states: States): Promise<boolean> {
  const parent = states.has('showing') ? undefined : await node.parent();
  if (!parent || isGrid(parent, await parent.stableFacts())) return false;
  const above = await Promise.all(
    node.app.lineage(parent.path).map((path) =>
      node
        .at(path)
        .stableFacts()
        .then(({ role }) => role, ifUnanswered),
    ),
  );
  const { toolkit } = node.app;
  // GTK 3 tells of a combo box's options as it does of a menu's items.
  const isOption = toolkit === 'gtk3' && above[0] === 'menu';
  if (!isOption && above.some((role) => role && showsPartsInTurn.has(role))) return false;
  if (toolkit === 'qt') return inQt(node, states, parent);
  if (toolkit === 'gtk4') return !states.has('visible') || inGtk4(node, parent);
  if (!states.has('visible')) return !(await node.related('popupFor')).length;
  const scrolls = above.some((role) => role && scrollers.has(role));
  return toolkit === 'gtk3' && isFoldedAway(parent, scrolls);
}

/** Qt calls everything invisible that is not on the screen, whatever the cause. */
async function inQt(node: Accessible, states: States, parent: Accessible): Promise<boolean> {
  const [{ role }, outer] = await Promise.all([node.stableFacts(states), parent.stableFacts()]);
  // A command that is hidden is also disabled, and has no size even in a closed menu.
  if (roleOf(role) === 'menu item') return !states.usable && !(await node.extents());
  if (states.has('visible') || !(await parent.states()).has('visible') || role === 'popup menu') return false;
  // What is enabled has only overflowed.
  if (outer.role === 'tool bar') return !states.usable;
  return !(await qtTabOf(node));
}

/** The tab that brings this page of a tab widget forward, and all of its bar's. */
export async function qtTabOf(page: Accessible): Promise<{ own: Accessible; all: Accessible[] } | undefined> {
  const stack = await page.parent();
  if (!stack || (await stack.stableFacts()).role !== 'layered pane') return undefined;
  const withRole = async (nodes: Accessible[], role: NativeRole) => {
    const stableFacts = await Promise.all(nodes.map((node) => node.stableFacts()));
    return nodes.filter((_, index) => stableFacts[index]?.role === role);
  };
  const [bar] = await withRole((await (await stack.parent())?.children()) ?? [], 'page tab list');
  const all = await withRole((await bar?.children()) ?? [], 'page tab');
  const own = all[(await stack.children()).findIndex(({ path }) => path === page.path)];
  return own && (await own.extents()) ? { own, all } : undefined;
}

/** As the child of a revealer that is closed: it counts as visible, and its parent gives it no place. */
async function isFoldedAway(parent: Accessible, scrolls: boolean): Promise<boolean> {
  const [states, { role }] = await Promise.all([parent.states(), parent.stableFacts()]);
  if (!states.has('showing') || states.has('expandable') || foldsChildren.has(role)) return false;
  const box = await parent.extents();
  return !!box && (!scrolls || box.width === 1 || box.height === 1);
}

/** GTK 4.8 lists what has no size. That is hidden, unless it is a page that a tab or a menu's item brings forward. */
async function inGtk4(node: Accessible, parent: Accessible): Promise<boolean> {
  if (!(await parent.states()).has('showing')) return false;
  const [, page] = await node.get<Reference>('Accessible', 'Parent');
  if (page === parent.path) return true;
  const above = node.app.lineage(parent.path).map((path) => node.at(path));
  const roles = await Promise.all(above.map((outer) => outer.role().catch(ifUnanswered)));
  const top = above[roles.findLastIndex((role) => role && role !== 'application')];
  if (!top || roles.includes('menu')) return false;
  const tab = await search(
    top,
    async (other, states) =>
      (await other.stableFacts(states)).role === 'page tab' &&
      (await other.related('controllerFor')).includes(page),
  );
  return !tab;
}

/** GTK 4 leaves what is hidden out of its parent's list, yet goes on answering for it. `chain` ends at the window. */
async function isUnlisted(chain: Accessible[]): Promise<boolean> {
  const listed = chain.slice(1).map(async (parent, index) => {
    const children = await parent.children().catch(ifUnanswered);
    // GTK 4.8's stack lists a page's widget in place of the page.
    return children?.some(({ path }) => path === chain[index]?.path || path === chain[index - 1]?.path);
  });
  return (await Promise.all(listed)).includes(false);
}
