import { z } from 'zod';
import { press } from '../../session/actions/press.ts';
import { parseChords } from '../../keys/chord.ts';
import { defineTool } from '../tool.ts';
import { acting, common, rawRoute, window } from './arguments.ts';
import { actionReply } from './action-reply.ts';

export const pressTool = defineTool({
  name: 'press',
  description:
    'Presses a key or chord ("enter", "ctrl+s"), or several with spaces between ("down down enter"). With profile_target, keys names one of its bindings.',
  input: z.strictObject({
    window,
    keys: z.string().max(1000),
    profile_target: z.string().optional(),
    hold_ms: z.int().min(0).max(10_000).optional(),
    route: rawRoute,
    ...acting,
  }),
  check: ({ keys, profile_target: target }) => target ?? parseChords(keys),
  async run(call, args) {
    const { keys, profile_target: target } = args;
    const outcome = await press(call, {
      ...common(args),
      ...(target === undefined
        ? { chords: parseChords(keys) }
        : { chords: [], binding: { target, action: keys } }),
      holdMs: args.hold_ms,
    });
    return actionReply(call, outcome.target ? 'press in' : 'press', outcome);
  },
});
