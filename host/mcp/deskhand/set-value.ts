import { z } from 'zod';
import { setValue } from '../../session/actions/set-value.ts';
import { MAX_TEXT_LENGTH } from '../../session/actions/type.ts';
import { defineTool } from '../tool.ts';
import { acting, changes, common, requiredTarget, target, window } from './arguments.ts';
import { actionReply } from './replies.ts';

export const setValueTool = defineTool({
  name: 'set_value',
  description:
    "Sets a field's text, a slider's number, a combo box's or list's option, or a check box (true, false), and reads it back.",
  input: z.strictObject({ window, ...target, value: z.string().max(MAX_TEXT_LENGTH), changes, ...acting }),
  check: requiredTarget,
  run: async (call, args) =>
    actionReply(
      call,
      'set_value',
      await setValue(call, { ...common(args), target: requiredTarget(args), value: args.value }),
    ),
});
