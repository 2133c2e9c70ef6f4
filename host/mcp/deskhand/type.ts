import { z } from 'zod';
import { MAX_TEXT_LENGTH, type } from '../../session/actions/type.ts';
import { defineTool } from '../tool.ts';
import { acting, changes, common, optionalTarget, route, target, window } from './arguments.ts';
import { actionReply } from './action-reply.ts';

export const typeTool = defineTool({
  name: 'type',
  description:
    'Enters literal text at the caret of a target, or of the focused control, and reads it back. Tab and a last line break are keys.',
  input: z.strictObject({
    window,
    text: z.string().max(MAX_TEXT_LENGTH),
    ...target,
    replace: z.boolean().optional().describe('Replace what is there'),
    paste: z.boolean().optional().describe('Through the clipboard'),
    route,
    changes,
    ...acting,
  }),
  check: optionalTarget,
  async run(call, args) {
    const { text, replace, paste } = args;
    return actionReply(
      call,
      'type',
      await type(call, { ...common(args), target: optionalTarget(args), text, replace, paste }),
    );
  },
});
