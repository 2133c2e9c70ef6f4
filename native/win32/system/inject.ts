import { DeskhandError } from '../../port/index.ts';
import { C } from '../api/constants.ts';
import { lastError } from '../api/errors.ts';
import { user32 } from '../api/ffi.ts';
import { sizeOf, struct } from '../api/memory.ts';

export type Stroke =
  | { key: { code?: number; scan: number; flags: number } }
  | { mouse: { flags?: number; x?: number; y?: number; data?: number } };

/**
 * Marks the input of this host's helpers. "Injected" alone is not enough: remote control tools and on-screen
 * keyboards inject too, and they are the person.
 */
export const OUR_MARK = Number(process.env.DESKHAND_INPUT_MARK);

function encode(stroke: Stroke): Buffer {
  if ('key' in stroke) {
    const { code, scan, flags } = stroke.key;
    return struct('INPUT', {
      type: C.INPUT_KEYBOARD,
      'ki.wVk': code,
      'ki.wScan': scan,
      'ki.dwFlags': flags,
      'ki.dwExtraInfo': OUR_MARK,
    });
  }
  const { flags, x, y, data } = stroke.mouse;
  return struct('INPUT', {
    type: C.INPUT_MOUSE,
    'mi.dx': x,
    'mi.dy': y,
    'mi.mouseData': data,
    'mi.dwFlags': flags,
    'mi.dwExtraInfo': OUR_MARK,
  });
}

/** Nothing comes between the strokes of one call. */
export function inject(strokes: readonly Stroke[]): void {
  if (!strokes.length) return;
  const sent = user32.SendInput(strokes.length, Buffer.concat(strokes.map(encode)), sizeOf('INPUT'));
  if (sent === strokes.length) return;
  throw new DeskhandError('input_failed', `Windows blocked the input. ${lastError('SendInput').message}`, {
    hint: 'A security prompt, a minimised remote desktop or a program that runs as administrator may be in front.',
    inputSent: sent ? 'yes' : 'no',
  });
}
