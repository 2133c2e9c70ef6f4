import { flatten, plainLabel, type ControlNode, type RecordedStep } from '../../contract/index.ts';
import type { Trajectory } from '../../recording/index.ts';
import { changesBetween, onlyFocusChanged } from '../../session/shown/changes.ts';

/** A recorded step that is worth replaying, with its window before it and once it had settled. */
export interface Move {
  step: RecordedStep;
  asked: Record<string, unknown>;
  before?: ControlNode;
  after?: ControlNode;
  /** The window that it was aimed at was gone afterwards. */
  closed: boolean;
}

// prettier-ignore
const replayable = new Set([
  'launch', 'click', 'hover', 'type', 'press', 'set_value', 'scroll', 'drag', 'menu', 'window', 'wait_for',
  'read_text', 'invoke', 'select', 'focus', 'expand', 'collapse',
]);
const backingOut = new Set(['cancel', 'no', 'close']);

/** Its dialogs and popups, at any depth. */
export const windowsIn = (root: ControlNode): ControlNode[] =>
  flatten(root).filter((node) => node !== root && (node.role === 'dialog' || node.window !== undefined));

export async function readMoves(trajectory: Trajectory): Promise<{ moves: Move[]; leftOut: number }> {
  const steps = trajectory.steps.filter(({ by }) => by === 'agent');
  const tree = (hash?: string) => (hash ? trajectory.tree(hash).catch(() => undefined) : undefined);
  const tried = steps.filter(({ verb }) => replayable.has(verb));
  const moves: Move[] = [];
  for (const step of tried.filter(({ error, effect }) => !error && effect !== 'skipped')) {
    const later = steps.slice(steps.indexOf(step) + 1);
    const acts = ({ route, error }: RecordedStep) => !!route || (!!error && error.inputSent !== 'no');
    const untilNextAct = later.slice(0, later.some(acts) ? later.findIndex(acts) + 1 : undefined);
    // A slow dialog shows only in what was seen later.
    const seen = untilNextAct
      .filter(({ window }) => window?.handle === step.window?.handle)
      .map((other) => (acts(other) ? other.before : other.after)?.tree);
    const whole = async (hashes: (string | undefined)[]) => {
      for (const hash of hashes.filter(Boolean).reverse()) {
        const root = await tree(hash);
        if (root?.window === step.window?.handle) return root;
      }
    };
    const [before, after] = [await tree(step.before?.tree), await whole([step.after?.tree, ...seen])];
    const closed = !!before && !after && step.effect === 'confirmed' && !step.after?.frame;
    moves.push({ step, asked: step.action ?? {}, before, after, closed });
  }
  const kept = withoutDetours(moves);
  return { moves: kept, leftOut: tried.length - kept.length };
}

function backsOut({ step, asked }: Move): boolean {
  const escapes =
    step.verb === 'press' && JSON.stringify(asked.chords) === '[{"modifiers":[],"key":"escape"}]';
  return (
    escapes ||
    (step.verb === 'window' && asked.action === 'close') ||
    (step.control?.role === 'button' && backingOut.has(plainLabel(step.control.name)))
  );
}

/** Whether these moves opened a dialog or menu, pressed nothing in it but the way out, and left the window as it was. */
function isDetour(moves: Move[]): boolean {
  const [first, last] = [moves[0], moves.at(-1)];
  if (!first?.before || !first.after || !last || first === last || !backsOut(last)) return false;
  const had = new Set(windowsIn(first.before).map(({ id }) => id));
  const opened = windowsIn(first.after).find(({ id }) => !had.has(id));
  // A button such as Apply may change something that the window does not show.
  if (
    !opened ||
    moves.slice(1, -1).some(({ step }) => step.control?.role === 'button' || step.verb === 'press')
  )
    return false;
  if (last.step.window?.handle === opened.window)
    return last.closed && plainLabel(last.step.control?.name ?? '') !== 'no';
  if (!last.after || last.after.id !== first.before.id) return false;
  // "No" and "Close" can also mean "go on without": they end a detour only if nothing was set on the way.
  if (moves.length > 2 && last.step.control && plainLabel(last.step.control.name) !== 'cancel') return false;
  const { added, removed, changed } = changesBetween(first.before, last.after);
  return !added.length && !removed.length && changed.every(onlyFocusChanged);
}

const overwrites = ({ step, asked }: Move) =>
  step.verb === 'set_value' || (step.verb === 'type' && asked.replace === true);

function withoutDetours(moves: Move[]): Move[] {
  const kept: Move[] = [];
  for (const move of moves) {
    const previous = kept.at(-1);
    const corrects =
      previous &&
      overwrites(move) &&
      ['type', 'set_value'].includes(previous.step.verb) &&
      previous.step.effect === 'confirmed' &&
      !!move.step.control &&
      previous.step.control?.id === move.step.control.id;
    if (corrects) kept.pop();
    kept.push(move);
    const start = backsOut(move) ? kept.findLastIndex((_, index) => isDetour(kept.slice(index))) : -1;
    if (start >= 0) kept.length = start;
  }
  return kept;
}
