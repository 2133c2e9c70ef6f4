import { sameRect, type Control, type ControlId, type ControlNode } from '../../contract/index.ts';
import { controlLabel } from '../../base/text.ts';
import { passwordFieldsIn, type Sight } from '../seeing/sight.ts';
import type { Watch } from '../seeing/watch.ts';
import type { Deed } from './deed.ts';
import { fieldWith, isField, isRow, paintedFocusIn, takesText, valueOf, writtenOver } from './fields.ts';
import { holds, Typed } from './typed.ts';

/** By then a field shows what a key has typed. */
const KEY_SHOWS_MS = 200;

/** How an edit ends. After what `commits`, the application may empty the field or close its window. */
export interface Ending {
  time: number;
  commits: boolean;
}

/** All that the person does in one field, from their first click or key in it until they leave it. */
export class Edit {
  readonly typed = new Typed();
  readonly watch: Watch;
  readonly before: Sight;
  readonly startedAt: number;
  /** The field that they clicked, or the drop-down that they opened by a key, if it began so. */
  readonly clicked?: ControlNode;
  /** The name of the option that they chose; empty if it has none. */
  chosen?: string;
  /** The options that they chose from a list that stayed open. */
  readonly several = new Set<string>();
  /** The window after their last arrow key. The row that it chose may then be scrolled out of view. */
  moved?: Sight;
  lastAt: number;

  constructor(watch: Watch, before: Sight, time: number, clicked?: ControlNode) {
    this.watch = watch;
    this.before = before;
    this.startedAt = this.lastAt = time;
    this.clicked = clicked;
  }

  /** The control with the keyboard, or its field, as last seen before `time`. */
  focusBy(time: number): Control | undefined {
    const glance = this.watch.glances.between(this.startedAt, time).at(-1);
    let focus = glance && (fieldWith(this.watch.before(time), glance.focus) ?? glance.focus);
    // An open drop-down gives the focus to its options.
    if (focus && (isRow(focus) || ['menu', 'menu item', 'list'].includes(focus.role)))
      focus = this.#dropDown() ?? focus;
    return this.typed.pieces.length ? (focus ?? this.clicked) : (this.clicked ?? focus);
  }

  /**
   * The field that took the keys. They can come faster than the focus is read, so the field that has the text counts
   * for more than the one that was seen to have the focus. `left` is the field of the edit before.
   */
  async field({ time }: Ending, left?: ControlId): Promise<Control | undefined> {
    // An application may move the focus once it has its text.
    const seen = this.focusBy(Math.min(time, this.lastAt + 2 * KEY_SHOWS_MS)) ?? this.focusBy(time);
    const { tail, onlyMoves, hasText } = this.typed;
    const last = this.watch.before(time);
    const isListed = !!seen && !!last?.tree.find(seen.id);
    const isSure = tail ? isListed && holds(this.#lastValue(seen, time) ?? '', tail) : seen?.id !== left;
    if (seen && (isSure || seen === this.clicked)) return isField(seen) ? seen : undefined;
    const after = await this.watch.after(time);
    const fitsKeys = (node: Control) =>
      onlyMoves || tail === ' ' ? !takesText(node) : !!tail || takesText(node);
    const took = (node: ControlNode) => {
      const was = this.before.tree.find(node.id)?.control;
      // Arrow keys in a list may fill the text fields beside it, and an empty cell is in no tree.
      const mayTake = (isField(node) && !!was && fitsKeys(node)) || (!!tail && !!node.cell);
      return (
        mayTake &&
        node.id !== left &&
        (was && valueOf(was)) !== valueOf(node) &&
        holds(valueOf(node), tail.trim())
      );
    };
    const isSettled = seen && isListed && seen.id !== left && isField(seen);
    const takers =
      isSettled || paintedFocusIn(this.before)
        ? []
        : [after, last].flatMap((sight) => sight?.tree.nodes().filter(took) ?? []);
    // A sheet repeats its cell in a field above it.
    const taker =
      takers.find(({ cell }) => cell && !isListed) ?? takers.find(({ cell }) => !cell) ?? takers[0];
    if (taker) return fieldWith(after, taker) ?? fieldWith(last, taker) ?? taker;
    if (isSettled) return seen;
    const lately = this.watch.glances
      .between(this.startedAt, after?.to ?? Infinity)
      .map(({ focus }) => focus);
    const secret = hasText ? lately.find(({ password }) => password) : undefined;
    return (
      secret ??
      [seen, seen || !hasText ? undefined : lately[0]].find((control) => control && isField(control))
    );
  }

  /** The steps for the fields before `last` that passed the focus on by themselves once they were full. */
  async passedThrough({ time }: Ending, last: Control, left?: ControlId): Promise<Deed[]> {
    const { watch, before, startedAt } = this;
    const fields = before.tree.nodes().filter(isField);
    const [glance] = watch.glances.between(startedAt, time);
    const first = this.clicked ?? (glance && fieldWith(before, glance.focus));
    const [start = -1, end = -1] = [first, last].map((field) =>
      fields.findIndex(({ id }) => id === field?.id),
    );
    const between = start < 0 || !this.typed.hasText ? [] : fields.slice(start, Math.max(end, start + 1));
    const passed = between.filter(({ id }) => id !== last.id && id !== left);
    const after = passed.length ? await watch.after(time) : undefined;
    return passed.flatMap((control) => {
      const value = this.#lastValue(control, time) ?? valueOf(control);
      return value === valueOf(control)
        ? []
        : { act: { type: 'set_value', value }, time: startedAt, before, after, control };
    });
  }

  /** The step that gives `field` its value. Nothing, if the person only put the caret there. */
  async deed(field: Control, ending: Ending): Promise<Deed | undefined> {
    const { watch, typed, startedAt: time } = this;
    const sights = [this.before, watch.before(ending.time), ...watch.sights.beyond(ending.time)];
    const before = sights.find((sight) => sight?.tree.find(field.id)) ?? this.before;
    const control = before.tree.find(field.id)?.control ?? { ...field, children: [] };
    const base = { time, before, control };
    const settled = async () => (ending.commits ? watch.before(ending.time) : watch.after(ending.time));
    if (field.password) {
      const isTouched = !typed.onlyMoves || this.chosen !== undefined;
      return isTouched ? { ...base, act: { type: 'secret' }, after: await settled() } : undefined;
    }
    if (this.several.size > 1)
      return { ...base, act: { type: 'set_value', values: [...this.several] }, after: await settled() };
    const value = await this.#finalValue(control, ending);
    if (value === undefined) {
      const why = `What ${controlLabel(control)} was left with could not be read.`;
      return typed.hasText || this.chosen !== undefined
        ? { ...base, act: { type: 'missed', why } }
        : undefined;
    }
    const was = valueOf(control);
    const isSame = control.valueCut ? value.startsWith(was) && !typed.pieces.length : value === was;
    const isMeant = this.chosen !== undefined || (!!typed.tail && holds(value, typed.tail));
    return isSame && !isMeant
      ? undefined
      : { ...base, act: { type: 'set_value', value }, after: await settled() };
  }

  async #finalValue(field: Control, { time, commits }: Ending): Promise<string | undefined> {
    const { watch, typed, chosen } = this;
    const wanted = field.role === 'check box' ? '' : (chosen ?? typed.tail);
    const fresh = this.#lastValue(field, time, this.lastAt);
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
    return this.#completed(field, time) ?? fresh ?? (left && !commits ? valueOf(left) : undefined);
  }

  /** The drop-down in which it began, if it did. */
  #dropDown(): ControlNode | undefined {
    const focused = this.before.tree.nodes().findLast((node) => node.focused);
    const field = this.clicked ?? (focused && fieldWith(this.before, focused));
    return field?.role === 'combo box' ? field : undefined;
  }

  /** The value of a field that was emptied or closed so soon after the last key that it was never read whole. */
  #completed(field: Control, end: number): string | undefined {
    // Keys that were meant for a password field must never be taken for another field's text.
    if (passwordFieldsIn(this.before).length) return undefined;
    if (this.#lastValue(field, end, this.lastAt + KEY_SHOWS_MS) !== undefined) return undefined;
    const last = this.#lastValue(field, end) ?? valueOf(field);
    const isBegun = last !== valueOf(field) || (!last && field.id === this.clicked?.id);
    return isBegun ? this.typed.completing(last) : undefined;
  }

  /** The field's value in the last reading that lay between these times. */
  #lastValue(field: Control, end: number, start = this.startedAt): string | undefined {
    const { glances, sights } = this.watch;
    const readings = [
      ...glances.between(start, end).map(({ from, focus }) => ({ from, control: focus })),
      ...sights
        .between(start, end)
        .map(({ from, tree }) => ({ from, control: tree.find(field.id)?.control })),
    ];
    const [last] = readings
      .filter(({ control }) => control?.id === field.id && !control.valueCut)
      .sort((a, b) => b.from - a.from);
    return last?.control && valueOf(last.control);
  }
}
