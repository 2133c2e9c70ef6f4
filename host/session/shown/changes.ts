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

function appearance(node: ControlNode): string {
  return `${node.role}\n${node.name}\n${stateText(node)}`;
}

export function changesBetween(before: ControlNode, after: ControlNode): Changes {
  const [old, current] = [index(before), index(after)];
  const changed = [...current.values()].flatMap((now) => {
    const was = old.get(now.id);
    return was && appearance(was) !== appearance(now) ? [{ was, now }] : [];
  });
  return { added: topsMissingFrom(after, old), removed: topsMissingFrom(before, current), changed };
}

export function isEmpty({ added, removed, changed }: Changes): boolean {
  return !added.length && !removed.length && !changed.length;
}

export function onlyFocusChanged({ was, now }: Changes['changed'][number]): boolean {
  return appearance({ ...was, focused: false }) === appearance({ ...now, focused: false });
}

/** Less those that have a twin among `others`: LibreOffice rebuilds its side bar, just as it was, now and then. */
function unmatched(tops: ControlNode[], others: ControlNode[]): ControlNode[] {
  if (tops.length !== others.length) return tops;
  const looks = (top: ControlNode) =>
    JSON.stringify(flatten(top).map((node) => [appearance(node), node.bounds, node.window]));
  const twins = new Set(others.map(looks));
  return tops.filter((top) => !twins.has(looks(top)));
}

/**
 * Whether `changes` show that an action did something. Focus, tool tips and progress bars do not, and nor do
 * controls that `drift` shows to be changing by themselves, such as a clock.
 */
export function showsEffect(changes: Changes, drift?: Changes): boolean {
  const restless = new Set(
    drift?.changed.filter((change) => !onlyFocusChanged(change)).map(({ now }) => now.id),
  );
  const counts = (node: ControlNode) =>
    !['tool tip', 'progress bar', 'scroll bar'].includes(node.role) && !restless.has(node.id);
  const churning = !!drift && drift.added.some(counts) && drift.removed.some(counts);
  return (
    [...unmatched(changes.added, changes.removed), ...unmatched(changes.removed, changes.added)].some(
      (node) => counts(node) && (!churning || node.window !== undefined),
    ) || changes.changed.some((change) => counts(change.now) && !onlyFocusChanged(change))
  );
}

/** Whether any control has moved within the window, as scrolling and dragging do. */
export function anyMoved(before: ControlNode, after: ControlNode): boolean {
  const old = index(before);
  const offset = (node: ControlNode | undefined, { bounds }: ControlNode) =>
    node?.bounds && bounds && `${node.bounds.x - bounds.x},${node.bounds.y - bounds.y}`;
  return flatten(after).some((node) => {
    const was = old.get(node.id);
    if (was && node.role === 'scroll bar' && was.value !== node.value) return true;
    return !!was?.bounds && !!node.bounds && offset(was, before) !== offset(node, after);
  });
}
