// Several steps that were one thing to whoever made them, and one step that was several.
import { sameRect, type ControlNode } from '../../../contract/index.ts';
import { isSheetCell } from '../../../session/actions/aim.ts';
import { isPainted } from '../../../session/actions/text/painted-grid.ts';
import {
  above,
  controlAfter,
  entersValue,
  inTree,
  isPassive,
  keysOf,
  overwrites,
  showsIn,
  treeOf,
  type LeftOut,
  type Move,
} from './move.ts';
import { isRowPart, rowAround } from './rows.ts';
import { upload } from './uploads.ts';

/** What the moves from the first on come to, and how many of them that takes. */
type Gesture = (moves: Move[]) => { count: number; as: Move[] } | undefined;

const MAX_GESTURE = 60;
const EDITING_KEY = /^(shift\+)?(backspace|delete|left|right|home|end|space|.)$|^ctrl\+a$/u;

function joined(moves: Move[], meant: Pick<Move, 'verb' | 'asked' | 'control'>): ReturnType<Gesture> {
  const [first, last] = [moves[0], moves.at(-1)];
  if (!first || !last) return undefined;
  const asked = { ...meant.asked, intent: moves.map((move) => move.asked.intent).find(Boolean) };
  const doubts = moves.flatMap((move) => move.doubts);
  return {
    count: moves.length,
    as: [{ ...first, ...meant, asked, doubts, after: last.after, closed: last.closed }],
  };
}

/** The first move, and those after it up to one that `ends` it, if `mayCome` allows all between. */
function upTo(moves: Move[], ends: (move: Move) => boolean, mayCome: (move: Move) => boolean): Move[] {
  const end = moves.findIndex((move, at) => at > 0 && (ends(move) || !mayCome(move)));
  const last = moves[end];
  return last && ends(last) ? moves.slice(0, end + 1) : [];
}

function leading(moves: Move[], belongs: (move: Move) => boolean): Move[] {
  const end = moves.findIndex((move) => !belongs(move));
  return end < 0 ? moves : moves.slice(0, end);
}

const hasKeys = ({ asked }: Move) => /[\t\n]/.test(asked.text ?? '');
const isOption = ({ role }: ControlNode) => ['list item', 'menu item', 'data item', 'text'].includes(role);

/** A drop-down is opened, or typed into, and an option of it is taken. */
const choice: Gesture = (moves) => {
  const [first] = moves;
  if (!first?.control || !['click', 'expand', 'invoke', 'type'].includes(first.verb) || hasKeys(first))
    return undefined;
  const box = [first.control, ...above(first.before, first.control).slice(0, 2)].find(
    ({ role }) => role === 'combo box',
  );
  const field = box ?? (first.verb === 'type' && first.control.role === 'edit' ? first.control : undefined);
  if (!field) return undefined;
  const picks = ({ verb, control, after }: Move) =>
    ['click', 'select', 'invoke'].includes(verb) &&
    !!control &&
    isOption(control) &&
    !showsIn(first.before, control) &&
    !showsIn(after, control);
  // After typing, Enter may well send the form.
  const accepts = (move: Move) => first.verb !== 'type' && keysOf(move).at(-1) === 'enter';
  const isOnTheWay = (move: Move) =>
    isPassive(move) ||
    (move.verb === 'type' && !hasKeys(move)) ||
    (move.verb === 'press' && keysOf(move).every((key) => /^(up|down|home|end|.)$/u.test(key)));
  const run = upTo(moves, (move) => picks(move) || accepts(move), isOnTheWay);
  const last = run.at(-1);
  if (!last) return undefined;
  const held = inTree(last.after, field)?.value;
  const chosen = picks(last) ? last.control?.name : undefined;
  // A field that stayed as it was did not take the row: it searched for it.
  if (!box && (!held || !chosen?.includes(held) || (held === controlAfter(first)?.value && held !== chosen)))
    return undefined;
  const value = box && chosen && !box.can.includes('text') ? chosen : held || chosen;
  return value ? joined(run, { verb: 'set_value', control: field, asked: { value } }) : undefined;
};

/** A closed drop-down is turned by its keys, or a box is ticked by the space bar. */
const choiceByKeys: Gesture = (moves) => {
  const control = moves[0]?.control;
  const turning = control?.role === 'check box' ? /^space$/ : /^(up|down|home|end|pageup|pagedown|.)$/u;
  if (!control || !['check box', 'combo box'].includes(control.role) || control.can.includes('text'))
    return undefined;
  const run = leading(
    moves,
    (move) =>
      move.verb === 'press' &&
      move.control?.id === control.id &&
      keysOf(move).every((key) => turning.test(key)),
  );
  const [was, now] = [control, inTree(run.at(-1)?.after, control)].map(
    (node) => node?.checked ?? node?.value,
  );
  return now === undefined || now === was
    ? undefined
    : joined(run, { verb: 'set_value', control, asked: { value: String(now) } });
};

/** A cell's editor is opened, filled in, and closed by Enter. */
const cellEdit: Gesture = (moves) => {
  const [first] = moves;
  const row =
    first?.verb === 'click' &&
    first.control &&
    isRowPart(first.control) &&
    rowAround(first.before, first.control);
  if (!row || !row.own?.column) return undefined;
  const run = upTo(
    moves,
    entersValue,
    (move) => isPassive(move) || /^(f2|enter|ctrl\+a)$/.test(keysOf(move).join()),
  );
  const entry = run.at(-1);
  const editor = entry?.control;
  if (
    !entry ||
    !editor ||
    showsIn(first.before, editor) ||
    !above(entry.before, editor).some(({ id }) => id === row.table.id)
  )
    return undefined;
  const value = entry.asked.value ?? entry.asked.text?.replace(/\n$/, '') ?? '';
  if (/[\t\n]/.test(value)) return undefined;
  const next = moves[run.length];
  const ends = next && keysOf(next).join() === 'enter' && showsIn(next.before, editor);
  const whole = overwrites(entry) ? value : (controlAfter(entry)?.value ?? value);
  return joined(ends ? [...run, next] : run, {
    verb: 'set_value',
    control: row.own.node,
    asked: { value: whole },
  });
};

/** A field of one line is typed into bit by bit, or a typing mistake is rubbed out. */
const fieldEdit: Gesture = (moves) => {
  const field = moves[0]?.control;
  if (!field || field.multiline || field.paragraph || !['edit', 'spinner'].includes(field.role))
    return undefined;
  const edits = (move: Move) =>
    move.control?.id === field.id &&
    // A grid may move one editor from cell to cell.
    (!field.bounds || sameRect(field.bounds, controlAfter(move)?.bounds ?? field.bounds)) &&
    (move.verb === 'type'
      ? !hasKeys(move)
      : move.verb === 'press' && keysOf(move).every((key) => EDITING_KEY.test(key)));
  const run = leading(moves, edits);
  const last = run.at(-1);
  const writes = (move: Move) =>
    move.verb === 'type' || keysOf(move).some((key) => /^(shift\+)?.$/u.test(key));
  if (!last || !run.some(writes) || (run.length === 1 && last.verb === 'type')) return undefined;
  const { value: text, valueCut } = controlAfter(last) ?? {};
  const onlyAdds =
    !!field.value &&
    !!text?.includes(field.value) &&
    !run.some(overwrites) &&
    !run.flatMap(keysOf).includes('ctrl+a');
  if (!text || valueCut || onlyAdds) return undefined;
  return joined(run, { verb: 'type', control: field, asked: { text, replace: true, route: 'foreground' } });
};

/** Rows of a sheet that were typed in one go. */
const typedRows: Gesture = ([move]) => {
  const { control, asked } = move ?? {};
  const isGrid =
    !control || isPainted(control) || isSheetCell(control) || !!control.grid || control.role === 'table';
  const rows = asked?.text?.split(/(?<=\n)/) ?? [];
  if (move?.verb !== 'type' || !isGrid || rows.length < 2 || !asked?.text?.includes('\t')) return undefined;
  const [first = [], second = []] = rows.map((row) => row.trimEnd().split('\t'));
  const isNumber = (cell: string) => /^[-+]?[\d.,]+$/.test(cell);
  const headers = !first.some(isNumber) && second.some(isNumber) ? first : undefined;
  const as = rows.map((text, at) =>
    at
      ? { ...move, asked: { text, route: asked.route }, painted: headers, doubts: [] }
      : { ...move, asked: { ...asked, text }, isFixed: !!headers },
  );
  return { count: 1, as };
};

/** A row is found by what it shows, so how far the table was scrolled to reach it says nothing. */
function reachesRow([scroll, ...later]: Move[]): boolean {
  const next = later.find((move) => !isPassive(move));
  const row = scroll?.verb === 'scroll' && next && rowAround(treeOf(next), next.control);
  return !!row && row.cells.some(({ isUnique }) => isUnique);
}

export function asGestures(moves: Move[], leftOut: LeftOut[]): Move[] {
  const meant: Move[] = [];
  for (let at = 0, move = moves[0]; move; move = moves[at]) {
    const ahead = moves.slice(at, at + MAX_GESTURE);
    const gesture =
      upload(ahead) ??
      choice(ahead) ??
      choiceByKeys(ahead) ??
      cellEdit(ahead) ??
      fieldEdit(ahead) ??
      typedRows(ahead);
    if (!gesture && reachesRow(ahead))
      leftOut.push({ step: move.step, why: 'the row is found by what it shows' });
    else meant.push(...(gesture?.as ?? [move]));
    at += gesture?.count ?? 1;
  }
  return meant;
}
