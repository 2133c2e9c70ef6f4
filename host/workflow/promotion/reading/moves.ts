// From a recording's log to the things that were done.
import { describeIssue } from '../../../base/text.ts';
import { DeskhandError, flatten, type ControlNode, type RecordedStep } from '../../../contract/index.ts';
import type { Trajectory } from '../../../recording/index.ts';
import { isPainted } from '../../../session/actions/text/painted-grid.ts';
import { Asked, inTree, type LeftOut, type Move } from './move.ts';

/** These send nothing, and still belong in a workflow. */
const looking = new Set(['wait_for', 'read_text', 'extract_table', 'expect', 'secret']);
/** These act only so that something can be read. */
const forReading = new Set(['capture_preparation', 'scroll_through']);

const acts = ({ route, effect, error }: RecordedStep) =>
  error ? error.inputSent !== 'no' : !!(route ?? effect);

export async function readMoves(trajectory: Trajectory, leftOut: LeftOut[]): Promise<Move[]> {
  const dropped = new Set(trajectory.steps.flatMap(({ verb, action }) => (verb === 'drop' ? action?.n : [])));
  const steps = trajectory.steps.filter(({ verb }) => verb !== 'drop');
  const trees = new Trees(trajectory);
  const moves: Move[] = [];
  let grid: ControlNode | undefined;
  let doubts: string[] = [];
  let unfinished: RecordedStep[] = [];
  for (const [at, step] of steps.entries()) {
    // It still ends what was seen of the step before it, which must not be credited with its effect.
    if (dropped.has(step.n)) continue;
    if (step.by === 'operator') {
      if (step.verb === 'taken_over')
        doubts.push('The person took over before this step. What they did is not replayed.');
    } else if (step.error) {
      if (acts(step) || step.action?.withheld) leftOut.push({ step, why: 'it failed' });
      if (acts(step)) unfinished.push(step);
    } else if (
      looking.has(step.verb) ||
      (acts(step) && step.effect !== 'skipped' && !forReading.has(step.verb))
    ) {
      const move = await moveOf(step, seenAfter(steps, at), trees);
      // A painted grid does not always tell that it still has the focus.
      if (move.verb === 'type' && !move.asked.target) move.control ??= inTree(move.before, grid);
      if (move.control && isPainted(move.control)) grid = move.control;
      if (acts(step)) {
        const unmended = unfinished.filter(({ control }) => !control || control.id !== step.control?.id);
        move.doubts.push(...doubts, ...unmended.map(describeUnfinished));
        [doubts, unfinished] = [[], []];
      }
      moves.push(move);
    }
  }
  moves.at(-1)?.doubts.push(...doubts, ...unfinished.map(describeUnfinished));
  return moves;
}

const describeUnfinished = ({ n, by, verb, target, error }: RecordedStep) =>
  by === 'person'
    ? `Step ${n} of the lesson is missing here. ${error?.message}`
    : `Step ${n} of the recording (${verb} ${target}) failed after its input had gone out, and is not replayed.`;

/** The trees of its window from its end until the next action. A slow dialog shows only in the later ones. */
function seenAfter(steps: RecordedStep[], at: number): string[] {
  const [step] = steps.slice(at, at + 1);
  const seen = [step?.after?.tree];
  for (let next = at + 1, other = steps[next]; other; other = steps[++next]) {
    if (other.window?.handle === step?.window?.handle)
      seen.push((acts(other) ? other.before : other.after)?.tree);
    if (acts(other)) break;
  }
  return seen.filter((hash) => hash !== undefined);
}

async function moveOf(step: RecordedStep, seen: string[], trees: Trees): Promise<Move> {
  const { data: asked, error } = Asked.safeParse(step.action ?? {});
  if (!asked) {
    const issues = error.issues.map(describeIssue).join(' ');
    throw new DeskhandError('unsupported', `Step ${step.n} of the recording cannot be read. ${issues}`);
  }
  const handle = step.window?.handle;
  const own = {
    before: await trees.whole(handle, [step.before?.tree]),
    after: await trees.whole(handle, seen),
  };
  const isGone = !!own.before && !own.after && step.effect === 'confirmed' && !step.after?.frame;
  const owner = trees.ownerOf(handle);
  const before = own.before && trees.put(own.before, owner);
  const after = own.after
    ? trees.put(own.after, owner)
    : owner && isGone
      ? trees.remove(handle, owner)
      : undefined;
  const described = step.control && {
    nativeRole: '',
    enabled: true,
    focused: false,
    offscreen: false,
    can: [],
    children: [],
    ...step.control,
  };
  return {
    step,
    verb: step.verb === 'browser' ? `browser ${asked.action}` : step.verb,
    asked,
    window: owner ?? handle,
    dialog: owner && handle,
    before,
    after,
    control: inTree(before, step.control) ?? inTree(after, step.control) ?? described,
    closed: isGone && !owner,
    doubts: [],
  };
}

/** The latest tree of each top-level window. That of a dialog is put into its owner's, where a workflow will find it. */
class Trees {
  readonly #trajectory: Trajectory;
  readonly #read = new Map<string, Promise<ControlNode | undefined>>();
  readonly #latest = new Map<number, ControlNode>();

  constructor(trajectory: Trajectory) {
    this.#trajectory = trajectory;
  }

  /** The last of these that is of the whole window. */
  async whole(handle: number | undefined, hashes: (string | undefined)[]): Promise<ControlNode | undefined> {
    for (const hash of hashes.filter((one) => one !== undefined).reverse()) {
      const reading = this.#read.get(hash) ?? this.#trajectory.tree(hash).catch(() => undefined);
      this.#read.set(hash, reading);
      const root = await reading;
      if (root && root.window === handle) return root;
    }
    return undefined;
  }

  ownerOf(handle: number | undefined): number | undefined {
    if (handle === undefined || this.#latest.has(handle)) return undefined;
    return [...this.#latest].find(([, root]) => flatten(root).some(({ window }) => window === handle))?.[0];
  }

  put(root: ControlNode, owner: number | undefined): ControlNode | undefined {
    if (owner !== undefined) return this.#replace(owner, root.window, [root]);
    this.#latest.set(root.window ?? 0, root);
    return root;
  }

  remove(handle: number | undefined, owner: number): ControlNode | undefined {
    return this.#replace(owner, handle, []);
  }

  #replace(owner: number, handle: number | undefined, by: ControlNode[]): ControlNode | undefined {
    const copy = (node: ControlNode): ControlNode[] =>
      node.window === handle ? by : [{ ...node, children: node.children.flatMap(copy) }];
    const [root] = [this.#latest.get(owner) ?? []].flat().flatMap(copy);
    if (root) this.#latest.set(owner, root);
    return root;
  }
}
