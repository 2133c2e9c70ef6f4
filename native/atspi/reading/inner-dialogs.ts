import { flatten, type ControlNode, type Rect } from '../../port/index.ts';
import { ifUnanswered, type Accessible } from '../objects/accessible.ts';

/** libadwaita keeps a window's dialogs beside its content, this near the top. */
const HOST_DEPTH = 3;

/** A dialog that is drawn over all of its parent takes all input, though it does not call itself modal. */
function isOverAll(role: string, own: Rect | undefined, parent: Rect | undefined): boolean {
  const covers = own && parent && own.width >= parent.width && own.height >= parent.height;
  return (role === 'dialog' || role === 'alert') && !!covers;
}

/** Marks what lies behind a dialog that is inside the window. */
export function markBehindDialogs(node: ControlNode, depth = HOST_DEPTH): void {
  const last = node.children.findLastIndex(
    (child) => !child.offscreen && isOverAll(child.nativeRole, child.bounds, node.bounds),
  );
  for (const behind of node.children.slice(0, Math.max(last, 0)).flatMap(flatten))
    behind.behindDialog = node.children[last]?.name;
  if (depth > 1) for (const child of node.children) markBehindDialogs(child, depth - 1);
}

/** The name of such a dialog, if one is over this object. `ancestors` are nearest first. */
export async function dialogOver(node: Accessible, ancestors: Accessible[]): Promise<string | undefined> {
  const chain = [node, ...ancestors].reverse();
  const levels = chain.slice(0, Math.min(HOST_DEPTH, ancestors.length)).map(async (parent, depth) => {
    const children = await parent.children();
    const later = children.slice(children.findIndex(({ path }) => path === chain[depth + 1]?.path) + 1);
    for (const other of later.reverse()) {
      const { role } = await other.stableFacts();
      if (role !== 'dialog' && role !== 'alert') continue;
      if (isOverAll(role, await other.extents(), await parent.extents())) return other.name();
    }
    return undefined;
  });
  return (await Promise.all(levels.map((level) => level.catch(ifUnanswered)))).find(
    (name) => name !== undefined,
  );
}
