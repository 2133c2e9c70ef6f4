// What a field was left with.
import { controlLabel } from '../../base/text.ts';
import { sameRect, type Control } from '../../contract/index.ts';
import { passwordFieldsIn, type Sight } from '../seeing/sight.ts';
import type { Deed } from './deed.ts';
import { KEY_SHOWS_MS, type Edit, type Ending } from './edit.ts';
import { valueOf, writtenOver } from './fields.ts';
import { holds } from './typed.ts';

/** The step that gives `field` its value. Nothing, if the person only put the caret there. */
export async function finalValueStep(edit: Edit, field: Control, ending: Ending): Promise<Deed | undefined> {
  const { watch, typed, startedAt: time } = edit;
  const sights = [edit.before, watch.before(ending.time), ...watch.sights.beyond(ending.time)];
  const before = sights.find((sight) => sight?.tree.find(field.id)) ?? edit.before;
  const control = before.tree.find(field.id)?.control ?? { ...field, children: [] };
  const base = { time, before, control };
  const settled = async () => (ending.commits ? watch.before(ending.time) : watch.after(ending.time));
  if (field.password) {
    const isTouched = !typed.onlyMoves || edit.chosen !== undefined;
    return isTouched ? { ...base, act: { type: 'secret' }, after: await settled() } : undefined;
  }
  if (edit.several.size > 1)
    return { ...base, act: { type: 'set_value', values: [...edit.several] }, after: await settled() };
  const value = await finalValue(edit, control, ending);
  if (value === undefined) {
    const why = `What ${controlLabel(control)} was left with could not be read.`;
    return typed.hasText || edit.chosen !== undefined ? { ...base, act: { type: 'missed', why } } : undefined;
  }
  const was = valueOf(control);
  const isSame = control.valueCut ? value.startsWith(was) && !typed.pieces.length : value === was;
  const isMeant = edit.chosen !== undefined || (!!typed.tail && holds(value, typed.tail));
  return isSame && !isMeant
    ? undefined
    : { ...base, act: { type: 'set_value', value }, after: await settled() };
}

async function finalValue(
  edit: Edit,
  field: Control,
  { time, commits }: Ending,
): Promise<string | undefined> {
  const { watch, typed, chosen } = edit;
  const wanted = field.role === 'check box' ? '' : (chosen ?? typed.tail);
  const fresh = edit.lastValue(field, time, edit.lastAt);
  if (commits && fresh !== undefined && holds(fresh, wanted)) return fresh;

  // A grid has one editor, which moves on to the next cell.
  const inPlace = (sight?: Sight) => {
    const [now, then] = [sight, watch.before(time)].map((one) => one?.tree.find(field.id)?.control);
    const hasMoved = now?.focused && now.bounds && then?.bounds && !sameRect(now.bounds, then.bounds);
    return hasMoved && !now.multiline ? undefined : now;
  };
  if (field.drawsOwnList && chosen === '') {
    const after = await watch.after(time);
    return inPlace(after)?.value || writtenOver(after, field);
  }
  const isToggled = field.role === 'check box';
  const fits = (now?: Control) =>
    !!now && (isToggled ? valueOf(now) !== valueOf(field) : !!now.valueCut || holds(valueOf(now), wanted));
  const shown = inPlace(await watch.showing(time, (sight) => fits(inPlace(sight))));
  if (shown) return shown.valueCut ? ((await watch.wholeText(shown)) ?? fresh) : valueOf(shown);
  if (chosen && field.role === 'combo box') return chosen;
  const left = inPlace(await watch.after(time));
  const isRewritten = left && !commits && valueOf(left) && valueOf(left) !== valueOf(field);
  if (isRewritten) return valueOf(left);
  return completed(edit, field, time) ?? fresh ?? (left && !commits ? valueOf(left) : undefined);
}

/** The value of a field that was emptied or closed so soon after the last key that it was never read whole. */
function completed(edit: Edit, field: Control, end: number): string | undefined {
  // Keys that were meant for a password field must never be taken for another field's text.
  if (passwordFieldsIn(edit.before).length) return undefined;
  if (edit.lastValue(field, end, edit.lastAt + KEY_SHOWS_MS) !== undefined) return undefined;
  const last = edit.lastValue(field, end) ?? valueOf(field);
  const isBegun = last !== valueOf(field) || (!last && field.id === edit.clicked?.id);
  return isBegun ? edit.typed.completing(last) : undefined;
}
