import { flatten, type ControlId, type ControlNode } from '../../../native/port/index.ts';
import { stateText } from './outline.ts';

export interface Changes {
  /** The tops of the subtrees that came and went. */
  added: ControlNode[];
  removed: ControlNode[];
  changed: { was: ControlNode; now: ControlNode }[];
}

function index(root: ControlNode): Map<ControlId, ControlNode> {
  return new Map(flatten(root).map((node) => [node.id, node]));
}

function topsMissingFrom(node: ControlNode, other: Map<ControlId, ControlNode>): ControlNode[] {
  return other.has(node.id) ? node.children.flatMap((child) => topsMissingFrom(child, other)) : [node];
}

export function appearance(node: ControlNode): string {
  return `${node.role}\n${node.name}\n${stateText({ ...node, label: undefined })}`;
}

const unworded = new Set(['bounds', 'shown', 'children', 'can', 'continues']);

/** Spares the wording of all that has not changed, which in a large window is nearly all. */
function isSameAs(was: ControlNode, now: ControlNode): boolean {
  const isKept = (key: string) =>
    was[key as keyof ControlNode] === now[key as keyof ControlNode] || unworded.has(key);
  return Object.keys(was).every(isKept) && Object.keys(now).every(isKept);
}

export function changesBetween(before: ControlNode, after: ControlNode): Changes {
  const [old, current] = [index(before), index(after)];
  const changed = [...current.values()].flatMap((now) => {
    const was = old.get(now.id);
    return was && !isSameAs(was, now) && appearance(was) !== appearance(now) ? [{ was, now }] : [];
  });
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
