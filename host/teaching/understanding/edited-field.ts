// Which field took an edit's keys. They can come faster than the focus is read.
import { centre, contains, type Control, type ControlId, type ControlNode } from '../../contract/index.ts';
import type { Sight } from '../seeing/sight.ts';
import type { Deed } from './deed.ts';
import { KEY_SHOWS_MS, type Edit } from './edit.ts';
import { fieldWith, isField, takesText, valueOf } from './fields.ts';
import { holds } from './typed.ts';

/** The field that has the text counts for more than the one that was seen to have the focus. `left` is the one before. */
export async function editedField(edit: Edit, end: number, left?: ControlId): Promise<Control | undefined> {
  const { watch, typed } = edit;
  // An application may move the focus once it has its text.
  const seen = edit.focusBy(Math.min(end, edit.lastAt + 2 * KEY_SHOWS_MS)) ?? edit.focusBy(end);
  const focused = seen && isField(seen) ? seen : undefined;
  const isOutside = ({ bounds }: Control) =>
    !bounds || !edit.grid?.bounds || !contains(edit.grid.bounds, centre(bounds));
  if (edit.grid && !(focused && (focused.password || isOutside(focused)))) return undefined;
  const last = watch.before(end);
  const isListed = !!seen && !!last?.tree.find(seen.id);
  const isSure = typed.tail
    ? isListed && holds(edit.lastValue(seen, end) ?? '', typed.tail)
    : seen?.id !== left;
  if (seen && (isSure || seen === edit.clicked)) return focused;
  if (focused && isListed && focused.id !== left) return focused;

  const after = await watch.after(end);
  const takers = (edit.grid ? [] : [after, last])
    .flatMap((sight) => (sight ? takersIn(sight, edit) : []))
    .filter(({ id }) => id !== left);
  // A sheet repeats its cell in a field above it, and edits it in one that is in no tree.
  const taker = takers.find(({ cell }) => !!cell !== isListed) ?? takers[0];
  if (taker) return fieldWith(after, taker) ?? fieldWith(last, taker) ?? taker;
  const lately = typed.hasText ? watch.glances.between(edit.startedAt, after?.to ?? Infinity) : [];
  const controls = lately.map(({ focus }) => focus);
  return controls.find(({ password }) => password) ?? (seen ? focused : controls.slice(0, 1).find(isField));
}

/** The fields and cells that have changed as these keys could have changed them. */
function takersIn({ tree }: Sight, { before, typed: { tail, onlyMoves } }: Edit): ControlNode[] {
  // Arrow keys in a list may fill the text fields beside it.
  const fitsKeys = (node: Control) => (onlyMoves ? !takesText(node) : !!tail || takesText(node));
  return tree.nodes().filter((node) => {
    const was = before.tree.find(node.id)?.control;
    // An empty cell is in no tree.
    const mayTake = (isField(node) && !!was && fitsKeys(node)) || (!!tail && !!node.cell);
    return mayTake && (was && valueOf(was)) !== valueOf(node) && holds(valueOf(node), tail);
  });
}

/** The steps for the fields before `last` that passed the focus on by themselves once they were full. */
export async function passedThrough(
  edit: Edit,
  end: number,
  last: Control,
  left?: ControlId,
): Promise<Deed[]> {
  const { watch, before, startedAt: time } = edit;
  const fields = before.tree.nodes().filter(isField);
  const [glance] = watch.glances.between(time, end);
  const first = edit.clicked ?? (glance && fieldWith(before, glance.focus));
  const [from = -1, to = -1] = [first, last].map((field) => fields.findIndex(({ id }) => id === field?.id));
  const between = from < 0 || !edit.typed.hasText ? [] : fields.slice(from, Math.max(to, from + 1));
  const passed = between.filter(({ id }) => id !== last.id && id !== left);
  const after = passed.length ? await watch.after(end) : undefined;
  return passed.flatMap((control) => {
    const value = edit.lastValue(control, end) ?? valueOf(control);
    return value === valueOf(control)
      ? []
      : { act: { type: 'set_value', value }, time, before, after, control };
  });
}
