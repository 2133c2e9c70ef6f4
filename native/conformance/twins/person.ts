import { setTimeout as pause } from 'node:timers/promises';
import type { InputEvent, Point } from '../../port/index.ts';
import { expect } from '../expect.ts';
import { patiently } from '../form-under-test.ts';
import type { Person, TwinFixture } from './twin-case.ts';

/** A real pointer and keyboard that are not the host's. */
export type Hands = (events: InputEvent[]) => Promise<void>;

const DRAG_STEPS = 8;
/** Toolkits take the pointer's moves once for each frame. */
const FRAME_MS = 20;

export function personAt(fixture: TwinFixture, hands: Hands): Person {
  /** Asking the fixture after each stroke keeps the person to its pace. */
  const send = (...events: InputEvent[]) => hands(events).then(() => fixture.model());
  const keys = (names: string[], down: boolean) => names.map((key) => ({ type: 'key', key, down }) as const);

  /** Where a part is once it has come to rest. */
  async function find(part: string): Promise<Point> {
    let place: Point | undefined;
    const rests = async () => {
      const earlier = place;
      place = await fixture.place(part);
      return !!place && place.x === earlier?.x && place.y === earlier.y;
    };
    await expect.poll(rests, { ...patiently, message: `"${part}" shows` }).toBe(true);
    return place as Point;
  }

  return {
    see: async (part) => void (await find(part)),
    async click(part, { button = 'left', count = 1, holding } = {}) {
      const held = holding ? [holding] : [];
      await send({ type: 'move', to: await find(part) });
      const presses = Array.from({ length: 2 * count }, (_, index): InputEvent => {
        return { type: 'button', button, down: index % 2 === 0 };
      });
      await send(...keys(held, true), ...presses, ...keys(held, false));
    },
    async drag(from, to) {
      const [start, end] = [await find(from), await find(to)];
      await send({ type: 'move', to: start }, { type: 'button', button: 'left', down: true });
      for (let step = 1; step <= DRAG_STEPS; step++) {
        const along = (axis: 'x' | 'y') =>
          Math.round(start[axis] + ((end[axis] - start[axis]) * step) / DRAG_STEPS);
        await send({ type: 'move', to: { x: along('x'), y: along('y') } });
        await pause(FRAME_MS);
      }
      await send({ type: 'button', button: 'left', down: false });
    },
    async press(...chords) {
      for (const names of chords.map((chord) => chord.split('+')))
        await send(...keys(names, true), ...keys(names.toReversed(), false));
    },
    async type(text) {
      for (const character of text) await send({ type: 'text', text: character });
    },
  };
}
