import { DeskhandError, type ControlNode } from '../../contract/index.ts';
import { changesBetween } from '../../session/shown/changes.ts';
import type { Observation } from '../../session/shown/observations.ts';
import type { WindowPicture } from '../../image/picture.ts';
import type { Snapshot } from '../../session/queries/snapshot.ts';
import type { StepSession } from '../../session/pipeline/session.ts';
import type { Binding } from './bindings.ts';

export interface SnapshotNode {
  /** The control's ref. */
  token: string;
  control: ControlNode;
  index: number;
  depth: number;
  parent?: SnapshotNode;
  children: SnapshotNode[];
}

export interface Limits {
  maxDepth: number;
  maxNodes: number;
}

/** One snapshot, cut to its limits. */
export interface KeptSnapshot {
  id: string;
  observation: Observation;
  /** In tree order. None in pixels mode. */
  nodes: SnapshotNode[];
  root: ControlNode;
  truncated: boolean;
  pixelsOnly: boolean;
  accessible: boolean;
  picture?: WindowPicture;
  delta: { baseline: boolean; count: number; paths: string[] };
}

type TakenSnapshot = Pick<Snapshot, 'tree' | 'observation' | 'pixelsOnly' | 'picture'>;

/** These sets promise a PNG, whatever its size. */
export const AS_PNG = { maxBytes: Infinity };
const MAX_DELTA_PATHS = 8;

export function nodesOf({ refs }: StepSession, tree: Snapshot['tree'], { maxDepth, maxNodes }: Limits) {
  const nodes: SnapshotNode[] = [];
  let truncated = tree.truncated;
  const add = (control: ControlNode, depth: number, parent?: SnapshotNode) => {
    if (depth > maxDepth || nodes.length >= maxNodes) return void (truncated = true);
    const token = refs.refOf(control, tree.holderOf(control));
    const node = { token, control, index: nodes.length, depth, parent, children: [] };
    nodes.push(node);
    parent?.children.push(node);
    truncated ||= !!control.omitted;
    for (const child of control.children) add(child, depth + 1, node);
  };
  add(tree.root, 0);
  return { nodes, truncated };
}

/** Makes what was taken the session's current snapshot. */
export function keep(
  session: StepSession,
  binding: Binding,
  taken: TakenSnapshot,
  limits: Limits,
): KeptSnapshot {
  const { tree, observation, pixelsOnly, picture } = taken;
  const { nodes, truncated } = pixelsOnly ? { nodes: [], truncated: false } : nodesOf(session, tree, limits);
  const changes = binding.previous && changesBetween(binding.previous.root, tree.root);
  const changed = changes
    ? [...changes.added, ...changes.removed, ...changes.changed.map(({ now }) => now)]
    : [];
  const paths = changed.flatMap(({ id }) => nodes.find(({ control }) => control.id === id) ?? []).map(pathOf);
  const seen = {
    id: `${binding.id}:${observation.id}`,
    observation,
    nodes,
    truncated,
    pixelsOnly,
    root: tree.root,
    accessible: !tree.unavailable,
    delta: { baseline: !changes, count: changed.length, paths: paths.slice(0, MAX_DELTA_PATHS) },
  };
  binding.current = binding.previous = seen;
  return { ...seen, picture };
}

function pathOf(node: SnapshotNode): string {
  return node.parent ? `${pathOf(node.parent)}/children/${node.parent.children.indexOf(node)}` : '/root';
}

/** The current snapshot, unless the engine has let it go: for an action, Resume, a take-over or a display change. */
export function currentOf({ observations }: StepSession, { current }: Binding): KeptSnapshot | undefined {
  return current && observations.holds(current.observation) ? current : undefined;
}

export function staleSnapshot(): DeskhandError {
  return new DeskhandError(
    'stale_observation',
    'That is not the current snapshot: each one allows one action.',
    {
      hint: 'Take a new snapshot.',
    },
  );
}
