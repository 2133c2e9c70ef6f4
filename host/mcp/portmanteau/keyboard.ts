import { z } from 'zod';
import { press } from '../../session/actions/press.ts';
import { MAX_TEXT_LENGTH, type } from '../../session/actions/type.ts';
import type { Chord } from '../../keys/chord.ts';
import { chooseWindow, findWindows, pause } from '../../session/queries/choose-window.ts';
import { done, epochSeconds, needed, requestTool } from './define.ts';
import { refuse } from '../compat/refusals.ts';
import { chordNamed } from './key-names.ts';

const seconds = z.number().min(0).max(30).default(0);

export const keyboardTool = requestTool({
  name: 'automation_keyboard',
  description:
    'Types text or presses keys in window_handle, which is brought forward, or else in the window in front.',
  input: z.strictObject({
    operation: z.enum(['type', 'press', 'hotkey', 'hold', 'release']),
    text: z.string().max(MAX_TEXT_LENGTH).optional(),
    key: z.string().optional(),
    keys: z.array(z.string()).min(1).max(8).optional(),
    presses: z.int().min(1).max(500).default(1),
    interval: seconds.describe('Seconds between keys'),
    pause: seconds.describe('Seconds to wait after each press, or after the text'),
    window_handle: z.int().positive().optional(),
  }),
  async run(call, args) {
    const { operation, window_handle: handle } = args;
    if (operation === 'release')
      return refuse(call, 'release has nothing to do: no key is ever left held.', 'unsupported');
    const { handle: window, process } = await chooseWindow(call, { handle });
    const request = { window, onlyIfInFront: handle === undefined, gapMs: args.interval * 1000 };
    let result;
    const pauseMs = args.pause * 1000;
    if (operation === 'type') {
      const { text } = await needed(call, args, 'text');
      const outcome = await type(call, { ...request, text, route: 'foreground' });
      // At a first use, the title could not be seen before.
      const { title = '' } = (await findWindows(call, { handle: window }))[0] ?? {};
      const focus_metadata = {
        handle: window,
        title,
        process_id: process.pid,
        timestamp: epochSeconds(),
        engine: 'deskhand',
      };
      result = done(operation, outcome, {
        text_length: [...text].length,
        focus_metadata,
      });
    } else {
      const names =
        operation === 'press'
          ? [(await needed(call, args, 'key')).key]
          : (await needed(call, args, 'keys')).keys;
      if (operation === 'hold' && names.length < 2) return refuse(call, 'hold needs two or more keys.');
      const chords = Array<Chord>(args.presses).fill(await chordNamed(call, names));
      const gapMs = request.gapMs + (chords.length > 1 ? pauseMs : 0);
      result = done(operation, await press(call, { ...request, chords, gapMs }));
      if (chords.length > 1) return result;
    }
    if (pauseMs) await pause(call, pauseMs);
    return result;
  },
});
