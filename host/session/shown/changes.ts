import { flatten, type ControlId, type ControlNode } from '../../../native/port/index.ts';
import { stateText } from './outline.ts';

export interface Changes {
  /** The tops of the subtrees that came and went. */
  added: ControlNode[];
  removed: ControlNode[];
  changed: { was: ControlNode; now: ControlNode }[];
}

const indexes = new WeakMap<ControlNode, Map<ControlId, ControlNode>>();

/** A reading never changes, and is compared several times. */
export function index(root: ControlNode): ReadonlyMap<ControlId, ControlNode> {
  let nodes = indexes.get(root);
  if (!nodes) {
    indexes.set(root, (nodes = new Map<ControlId, ControlNode>()));
    for (const node of flatten(root)) nodes.set(node.id, node);
  }
  return nodes;
}

function topsMissingFrom(
  node: ControlNode,
  other: ReadonlyMap<ControlId, ControlNode>,
  tops: ControlNode[] = [],
): ControlNode[] {
  if (other.has(node.id)) for (const child of node.children) topsMissingFrom(child, other, tops);
  else tops.push(node);
  return tops;
}

export function appearance(node: ControlNode): string {
  return `${node.role}\n${node.name}\n${stateText({ ...node, label: undefined })}`;
}

const unworded = new Set(['bounds', 'shown', 'children', 'can', 'continues']);

/** Spares the wording of all that has not changed, which in a large window is nearly all. */
function isSameAs(was: ControlNode, now: ControlNode): boolean {
  if (was === now) return true;
  type Key = keyof ControlNode;
  for (const key in was) if (was[key as Key] !== now[key as Key] && !unworded.has(key)) return false;
  for (const key in now) if (!(key in was)) return false;
  return true;
}

export function changesBetween(before: ControlNode, after: ControlNode): Changes {
  const [old, current] = [index(before), index(after)];
  const changed: Changes['changed'] = [];
  for (const now of current.values()) {
    const was = old.get(now.id);
    if (was && !isSameAs(was, now) && appearance(was) !== appearance(now)) changed.push({ was, now });
  }
  return { added: topsMissingFrom(after, old), removed: topsMissingFrom(before, current), changed };
}

export function isEmpty({ added, removed, changed }: Changes): boolean {
  return !added.length && !removed.length && !changed.length;
}

export function onlyFocusChanged({ was, now }: Changes['changed'][number]): boolean {
  return appearance({ ...was, focused: false }) === appearance({ ...now, focused: false });
}

/** The controls that have moved within the window, and the scroll bars that stand elsewhere. */
export function movedBetween(before: ControlNode, after: ControlNode): ControlId[] {
  const old = index(before);
  const [from, to] = [before.bounds, after.bounds];
  const hasMoved = (node: ControlNode) => {
    const was = old.get(node.id);
    if (was && node.role === 'scroll bar' && was.value !== node.value) return true;
    if (!was?.bounds || !node.bounds) return false;
    if (!from || !to) return !from !== !to;
    return was.bounds.x - from.x !== node.bounds.x - to.x || was.bounds.y - from.y !== node.bounds.y - to.y;
  };
  return flatten(after)
    .filter(hasMoved)
    .map(({ id }) => id);
}
