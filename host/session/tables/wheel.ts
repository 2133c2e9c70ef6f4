import { centre, DeskhandError, type Rect } from '../../contract/index.ts';
import { controlLabel } from '../../base/text.ts';
import type { Placed } from '../shown/window-tree.ts';
import type { Scroller } from './scroller.ts';

const MOVES_MS = 1000;
const LOOK_AGAIN_MS = 50;
const NOTCHES_TO_START = 20;
/** Further than any table goes. */
export const FAR = 1e6;

/** Scrolls a table that tells nothing of where it is. Its places are notches, counted from where it was found. */
export class Wheel {
  y = 0;
  /** Known once it has been scrolled there. */
  top = -FAR;
  readonly #scroller: Scroller;
  readonly #table: Placed;
  readonly #box: Rect;
  readonly #marks: () => Promise<string>;

  /** `marks` gives a text that changes whenever the table has moved. */
  constructor(scroller: Scroller, table: Placed, box: Rect, marks: () => Promise<string>) {
    this.#scroller = scroller;
    this.#table = table;
    this.#box = box;
    this.#marks = marks;
  }

  async moveTo(y: number): Promise<void> {
    if (y > -FAR) {
      const notches = Math.sign(y - this.y) * Math.ceil(Math.abs(y - this.y));
      if (await this.turn(0, notches)) this.y += notches;
      return;
    }
    while (await this.turn(0, -NOTCHES_TO_START)) this.y -= NOTCHES_TO_START;
    this.top = this.y;
  }

  /** False if it stays where it was. */
  async turn(dx: number, dy: number, marks = this.#marks): Promise<boolean> {
    const { step } = this.#scroller;
    const { control, holder } = this.#table;
    if (!step.may('input')) {
      const message = `Only the wheel can show all of ${controlLabel(control)}, and that needs the "input" ability.`;
      throw new DeskhandError('permission_denied', message, { facts: { needsInputIn: holder.process.app } });
    }
    const aim = { point: centre(this.#box), holder };
    let before = '';
    await this.#scroller.prepare(this.#table).input(holder, 'auto', async (sender) => {
      await sender.reach(aim);
      await sender.send([{ type: 'move', to: aim.point }], aim);
      before = await marks();
      await sender.send([{ type: 'wheel', dx, dy }], aim);
    });
    const deadline = performance.now() + MOVES_MS;
    for (let last = before; ;) {
      await step.progress.pause(LOOK_AGAIN_MS);
      const isLate = performance.now() > deadline;
      const now = await marks();
      if (now === last && (now !== before || isLate)) return now !== before;
      if (performance.now() > deadline + 5 * MOVES_MS) return true;
      last = now;
    }
  }
}
