import { DeskhandError, type Button, type InputEvent, type Key, type Point } from '../../../port/index.ts';
import { keysymOf } from '../../../linux/keysyms.ts';
import type { Keymap } from '../protocol/protocol.ts';

export interface Stroke {
  keycode: number;
  shifted: boolean;
}

export type Step =
  | { type: 'key'; keysym: number; down: boolean }
  | { type: 'button'; button: number; down: boolean }
  | { type: 'move'; to: Point };

const buttonNumbers: Record<Button, number> = { left: 1, middle: 2, right: 3 };

/** X tells of a wheel as clicks of buttons 4 to 7. */
function wheelClicks({ dx, dy }: { dx: number; dy: number }): number[] {
  const repeat = (button: number, notches: number) =>
    Array<number>(Math.round(Math.abs(notches))).fill(button);
  return [...repeat(dy < 0 ? 4 : 5, dy), ...repeat(dx < 0 ? 6 : 7, dx)];
}

export function requireKeysym(key: Key): number {
  const keysym = keysymOf(key);
  if (keysym) return keysym;
  throw new DeskhandError('invalid_request', `No key types ${JSON.stringify(key)}.`);
}

function keysymsOfText(text: string): number[] {
  return [...text.replaceAll('\r\n', '\n')].map(requireKeysym);
}

/** The keysyms that the first group gives with at most Shift, each on the lowest key that has it. */
export function strokesOf(keymap: Keymap): Map<number, Stroke> {
  const strokes = new Map<number, Stroke>();
  for (const [keycode, [plain, shifted]] of keymap) {
    if (plain && !strokes.has(plain)) strokes.set(plain, { keycode, shifted: false });
    // A named key's second level, such as Break on Pause, takes some other modifier than Shift.
    const isCharacter = shifted && (shifted <= 0xff || shifted >> 24 === 1);
    if (isCharacter && !strokes.has(shifted)) strokes.set(shifted, { keycode, shifted: true });
  }
  return strokes;
}

export function toSteps(event: InputEvent): Step[] {
  const downAndUp = [true, false];
  switch (event.type) {
    case 'move':
      return [{ type: 'move', to: { x: Math.round(event.to.x), y: Math.round(event.to.y) } }];
    case 'button':
      return [{ type: 'button', button: buttonNumbers[event.button], down: event.down }];
    case 'wheel':
      return wheelClicks(event).flatMap((button) =>
        downAndUp.map((down) => ({ type: 'button', button, down })),
      );
    case 'key':
      return [{ type: 'key', keysym: requireKeysym(event.key), down: event.down }];
    case 'text':
      return keysymsOfText(event.text).flatMap((keysym) =>
        downAndUp.map((down) => ({ type: 'key', keysym, down })),
      );
  }
}
