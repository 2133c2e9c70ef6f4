import { centre, flatten, type ControlNode } from '../../contract/index.ts';
import { lineageOf, type Lineage } from '../hit.ts';
import type { Sight } from '../seeing/sight.ts';

const isItem = ({ role }: ControlNode) => role === 'menu item';

export const opensSubmenu = (node: ControlNode): boolean => isItem(node) && node.expanded !== undefined;

/** The menus and drop-down lists that show, the first opened first. A page draws its own. */
export function menusIn({ tree, family }: Sight): ControlNode[] {
  const grabs = (node: ControlNode) => family.some((one) => one.handle === node.window && one.grabsInput);
  const depthOf = (node: ControlNode) => family.findIndex(({ handle }) => handle === node.window);
  return tree
    .nodes()
    .filter((node) => (node.window === undefined ? node.role === 'menu' && !node.offscreen : grabs(node)))
    .sort((a, b) => depthOf(b) - depthOf(a));
}

export function menusOpened(before: Sight, after: Sight | undefined): ControlNode[] {
  const had = new Set(menusIn(before).map(({ id }) => id));
  return after ? menusIn(after).filter(({ id }) => !had.has(id)) : [];
}

export function isOnMenuBar([item, ...around]: Lineage): boolean {
  return isItem(item) && around.find(({ role }) => role.startsWith('menu'))?.role === 'menu bar';
}

/** Without those of the popups that it has opened. */
function itemsOf(menu: ControlNode): ControlNode[] {
  return menu.children.flatMap((child) =>
    child.window !== undefined ? [] : isItem(child) ? child : itemsOf(child),
  );
}

export const hasCommands = (sight: Sight): boolean => menusIn(sight).flatMap(itemsOf).length > 0;

/** The item that Enter would choose. */
export function highlighted(sight: Sight): ControlNode | undefined {
  const items = menusIn(sight).flatMap(itemsOf);
  return items.findLast(({ selected, focused }) => selected || focused);
}

/** The one of `items` that opened `menu`: as its toolkit says, or else the one that it hangs from. */
function openerOf(
  { bounds: box }: ControlNode,
  items: ControlNode[],
  isBar: boolean,
): ControlNode | undefined {
  const said =
    items.find(({ expanded }) => expanded) ?? items.find(({ selected, focused }) => selected || focused);
  if (said || !box) return said;
  return items.find(({ bounds }) => {
    if (!bounds) return false;
    if (!isBar) return Math.abs(centre(bounds).y - box.y - bounds.height / 2) < bounds.height / 2;
    return (
      Math.abs(bounds.x - box.x) < bounds.width / 2 &&
      Math.abs(bounds.y + bounds.height - box.y) < bounds.height
    );
  });
}

/** The items that lead to `item`, and it. Submenus open under a resting pointer, so clicks do not tell. */
export function wayTo(sight: Sight, item: ControlNode): { items: ControlNode[]; fromBar: boolean } {
  const { root } = sight.tree;
  const popups = menusIn(sight).filter(({ window }) => window !== undefined);
  const own = popups.findIndex((popup) => itemsOf(popup).includes(item));
  const items = [item];
  for (let level = own; level > 0; level--) {
    const [menu, outer] = [popups[level], popups[level - 1]];
    const opener = menu && outer && openerOf(menu, itemsOf(outer), false);
    if (opener) items.unshift(opener);
  }
  const bars = flatten(root).filter(({ role }) => role === 'menu bar');
  const title = popups[0] && own >= 0 ? openerOf(popups[0], bars.flatMap(itemsOf), true) : undefined;
  // The menu tool works the bar of a main window only.
  const inDialog = title && lineageOf(root, (node) => node === title)?.some(({ role }) => role === 'dialog');
  return title && !inDialog ? { items: [title, ...items], fromBar: true } : { items, fromBar: false };
}
