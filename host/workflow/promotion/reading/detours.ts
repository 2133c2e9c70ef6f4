// What was done and then undone.
import { plainLabel, type ControlNode } from '../../../contract/index.ts';
import { changesBetween, onlyFocusChanged } from '../../../session/shown/changes.ts';
import {
  controlAfter,
  entersValue,
  inTree,
  isPassive,
  keysOf,
  overwrites,
  windowsIn,
  type LeftOut,
  type Move,
} from './move.ts';
import { isRowPart } from './rows.ts';

const backingOut = new Set(['cancel', 'no', 'close']);
/** Longer than this, it was no wrong turn. */
const MAX_DETOUR = 40;

export function backsOut(move: Move): boolean {
  const { verb, asked, control } = move;
  const keys = keysOf(move);
  return (
    (keys.length > 0 && keys.every((key) => key === 'escape')) ||
    (verb === 'window' && asked.action === 'close') ||
    (verb !== 'press' && control?.role === 'button' && backingOut.has(plainLabel(control.name)))
  );
}

/** Whether these moves opened a dialog or menu, pressed nothing in it but the way out, and left the window as it was. */
function isDetour(moves: Move[]): boolean {
  const [first, last] = [moves[0], moves.at(-1)];
  if (!first?.before || !first.after || !last?.after || first === last) return false;
  if (windowsIn(first.after).every((node) => inTree(first.before, node))) return false;
  const between = moves.slice(1, -1).filter((move) => !isPassive(move));
  // A button such as Apply may change something that the window does not show.
  if (between.some(({ verb, control }) => control?.role === 'button' || verb === 'press')) return false;
  // "No" and "Close" can also mean "go on without": they end a detour only if nothing was set on the way.
  if (between.length && last.verb !== 'press' && plainLabel(last.control?.name ?? '') !== 'cancel')
    return false;
  const { added, removed, changed } = changesBetween(first.before, last.after);
  return (
    last.after.id === first.before.id && !added.length && !removed.length && changed.every(onlyFocusChanged)
  );
}

const isPlainClick = ({ verb, asked }: Move) =>
  verb === 'click' &&
  (asked.count ?? 1) === 1 &&
  !asked.modifiers?.length &&
  (asked.button ?? 'left') === 'left';
const isTick = ({ control }: Move) => control?.role === 'check box';
const isChoice = ({ control }: Move) =>
  !!control && (isRowPart(control) || ['radio button', 'combo box'].includes(control.role));

/** It fills a form in, and sends nothing. */
function isEntry(move: Move): boolean {
  const hasKeys = !move.control?.multiline && /[\t\n]/.test(move.asked.text ?? '');
  return entersValue(move)
    ? !hasKeys && move.control?.role !== 'dialog'
    : isPlainClick(move) && (isTick(move) || isChoice(move));
}

/** The earlier entries of the same form that this one writes over. */
function correctedBy(move: Move, earlier: Move[]): Move[] {
  const { control, before, after } = move;
  if (!control || !isEntry(move) || control.multiple) return [];
  const form = earlier
    .slice(earlier.findLastIndex((other) => !isEntry(other) && !isPassive(other)) + 1)
    .filter(isEntry);
  // A choice may say which record the entries after it belong to.
  if (isChoice(move)) {
    const isUndone = (other: Move) =>
      other.control?.id === control.id
        ? overwrites(move)
        : isPlainClick(other) &&
          isPlainClick(move) &&
          other.control?.role === control.role &&
          isTaken(inTree(before, other.control)) &&
          isTaken(inTree(after, other.control)) === false;
    return form.slice(-1).filter(isUndone);
  }
  const stillHolds = (other: Move) => other === form.at(-1) || controlAfter(other)?.value === control.value;
  return overwrites(move) || isTick(move)
    ? form.filter((other) => other.control?.id === control.id && stillHolds(other))
    : [];
}

const isTaken = (node?: ControlNode) => node && !!(node.checked ?? node.selected);

export function withoutDetours(moves: Move[], leftOut: LeftOut[]): Move[] {
  const kept: Move[] = [];
  const leaveOut = (gone: Move[], why: string) => {
    for (const move of gone) kept.splice(kept.lastIndexOf(move), 1);
    leftOut.push(...gone.filter(({ verb }) => verb !== 'wait_for').map(({ step }) => ({ step, why })));
  };
  for (const move of moves) {
    leaveOut(correctedBy(move, kept), 'its value was corrected');
    kept.push(move);
    const recent = backsOut(move) ? kept.slice(-MAX_DETOUR) : [];
    const start = recent.findLastIndex((_, index) => isDetour(recent.slice(index)));
    if (start >= 0) leaveOut(recent.slice(start), 'it led nowhere');
  }
  return kept;
}
