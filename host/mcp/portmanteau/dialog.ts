import { z } from 'zod';
import { quote } from '../../base/text.ts';
import { press } from '../../session/actions/press.ts';
import { type } from '../../session/actions/type.ts';
import { chooseWindow, pause } from '../../session/queries/choose-window.ts';
import { done, epochSeconds, needed, requestTool } from './define.ts';
import { chordNamed } from './key-names.ts';

const seconds = z.number().min(0).max(15);

export const dialogTool = requestTool({
  name: 'automation_dialog',
  description:
    'Types a path into the focused field of a file dialog (set_path), presses its key (confirm), or both. The dialog is window_handle, or else in front.',
  input: z.strictObject({
    operation: z.enum(['set_path', 'confirm', 'submit_path']),
    path: z
      .string()
      .regex(/^\P{Cc}+$/u, 'must be one line, and not empty')
      .optional(),
    use_clipboard: z.boolean().default(true),
    select_all_first: z.boolean().default(true),
    confirm_key: z.string().default('enter'),
    pause_before_confirm_s: seconds.default(0.3),
    post_confirm_pause_s: seconds.default(0),
    type_interval: z.number().min(0).default(0.02),
    window_handle: z.int().positive().optional(),
  }),
  inert: ['use_clipboard', 'type_interval'],
  async run(call, args) {
    const { operation, confirm_key, pause_before_confirm_s: pause_s, window_handle: handle } = args;
    const text = operation === 'confirm' ? undefined : (await needed(call, args, 'path')).path;
    const chords = [await chordNamed(call, [confirm_key])];
    const request = {
      window: (await chooseWindow(call, { handle })).handle,
      onlyIfInFront: handle === undefined,
    };
    const length = [...(text ?? '')].length;
    const entry = text && { method: 'type', path_length: length, characters_entered: length };
    if (text) {
      const typed = await type(call, {
        ...request,
        text,
        replace: args.select_all_first,
        route: 'foreground',
      });
      if (typed.mismatch) {
        const message = `The field does not hold ${quote(text)} after typing, so nothing was confirmed.`;
        return { ...done(operation, typed, entry), status: 'error', message };
      }
      if (operation === 'set_path' || typed.effect === 'skipped')
        return done(operation, typed, { ...entry, timestamp: epochSeconds() });
    }
    if (pause_s) await pause(call, pause_s * 1000);
    const pressed = await press(call, { ...request, chords });
    if (text && args.post_confirm_pause_s) await pause(call, args.post_confirm_pause_s * 1000);
    const submitted = entry && { ...entry, submitted: true };
    return done(operation, pressed, { ...submitted, confirm_key, pause_s, timestamp: epochSeconds() });
  },
});
