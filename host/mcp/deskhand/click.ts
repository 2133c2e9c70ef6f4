import { z } from 'zod';
import { DeskhandError } from '../../contract/index.ts';
import { click } from '../../session/actions/click.ts';
import { defineTool } from '../tool.ts';
import { acting, button, common, modifiers, requiredTarget, route, target, window } from './arguments.ts';
import { actionReply } from './action-reply.ts';

const MAX_SELECTED = 10_000;

export const clickTool = defineTool({
  name: 'click',
  description:
    "Clicks a target, and answers with what changed. A target, in every tool, is a ref, a selector, or x and y in an observation's image. " +
    'intent, in every tool, declares a risky step: delete, send, upload, install, sign_in, captcha or pay. route: foreground forces the real pointer or keys; semantic never uses them.',
  input: z.strictObject({
    window,
    ...target,
    button,
    count: z.int().min(0).max(3).optional().describe('0 hovers'),
    modifiers,
    select_text: z
      .string()
      .min(1)
      .max(MAX_SELECTED)
      .optional()
      .describe('Selects this text in the target, or cells as A1:B3; left or right then places the caret'),
    route,
    ...acting,
  }),
  check(args) {
    requiredTarget(args);
    if (args.select_text && (args.button ?? args.count ?? args.modifiers) !== undefined)
      throw new DeskhandError('invalid_request', 'select_text goes without button, count and modifiers.');
  },
  async run(call, args) {
    const { button, count, modifiers } = args;
    const outcome = await click(call, {
      ...common(args),
      target: requiredTarget(args),
      button,
      count,
      modifiers,
      selectText: args.select_text,
    });
    return actionReply(call, args.select_text ? 'select in' : count === 0 ? 'hover' : 'click', outcome);
  },
});
