import { centre, DeskhandError, type InputEvent, type Point, type WindowInfo } from '../../../port/index.ts';
import type { Display } from '../protocol/display.ts';
import { eventType, keyboardMapping, pack } from '../protocol/protocol.ts';
import { requireKeysym, strokesOf, toSteps } from './strokes.ts';

const SHIFT_MASK = 1;
const modifierMasks = new Map(
  Object.entries({ shift: SHIFT_MASK, ctrl: 4, alt: 8, super: 64 }).map(([key, mask]) => [
    requireKeysym(key),
    mask,
  ]),
);

/** Hands events straight to a window, marked as sent by a client. The real pointer and focus stay as they are. */
export async function post(
  display: Display,
  window: WindowInfo,
  events: readonly InputEvent[],
  signal: AbortSignal,
): Promise<void> {
  const { root } = display.x;
  const { handle } = window;
  const steps = events.flatMap(toSteps);
  const [strokes, { area }] = await Promise.all([
    keyboardMapping(display.x).then(strokesOf),
    display.place(handle),
  ]);
  let at: Point = centre(window.bounds);
  let state = 0;
  const event = (type: number, detail: number, held = state) =>
    pack(
      'bbwllllwwwwwb',
      type,
      detail,
      0,
      0,
      root,
      handle,
      0,
      at.x,
      at.y,
      at.x - area.x,
      at.y - area.y,
      held,
      1,
    );
  const hold = (mask: number, down: boolean) => (state = down ? state | mask : state & ~mask);

  const prepared = steps.map((step) => {
    if (step.type === 'move') {
      at = step.to;
      return event(eventType.motion, 0);
    }
    if (step.type === 'button') {
      const click = event(step.down ? eventType.buttonPress : eventType.buttonRelease, step.button);
      if (step.button <= 5) hold(0x80 << step.button, step.down);
      return click;
    }
    const stroke = strokes.get(step.keysym);
    if (!stroke) {
      throw new DeskhandError('unsupported_action', 'Background input can type only what the keymap has.', {
        hint: 'Set the text through accessibility, or type in the foreground.',
      });
    }
    const type = step.down ? eventType.keyPress : eventType.keyRelease;
    const key = event(type, stroke.keycode, stroke.shifted ? state | SHIFT_MASK : state);
    hold(modifierMasks.get(step.keysym) ?? 0, step.down);
    return key;
  });
  signal.throwIfAborted();
  for (const bytes of prepared) display.sendEvent(handle, bytes);
  await display.caughtUp(handle, signal);
}
