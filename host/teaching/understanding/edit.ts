import type { Control, ControlNode } from '../../contract/index.ts';
import type { Sight } from '../seeing/sight.ts';
import type { Watch } from '../seeing/watch.ts';
import { fieldWith, isRow, valueOf } from './fields.ts';
import { Typed } from './typed.ts';

/** By then a field shows what a key has typed. */
export const KEY_SHOWS_MS = 200;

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
  /** The painted grid in which it began. Its editor is no field, since that moves from cell to cell. */
  grid?: ControlNode;
  /** The name of the option that they chose; empty if it has none. */
  chosen?: string;
  /** The options that they chose from a list that stayed open. */
  readonly several = new Set<string>();
  /** The window after their last arrow key. The row that it chose may then be scrolled out of view. */
  moved?: Sight;
  /** The windows were changing as one of its keys came, so another window may have had that. */
  isDoubtful = false;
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

  /** The drop-down in which it began, if it did. */
  #dropDown(): ControlNode | undefined {
    const focused = this.before.tree.nodes().findLast((node) => node.focused);
    const field = this.clicked ?? (focused && fieldWith(this.before, focused));
    return field?.role === 'combo box' ? field : undefined;
  }

  /** The field's value in the last reading that lay between these times. */
  lastValue(field: Control, end: number, start = this.startedAt): string | undefined {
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
