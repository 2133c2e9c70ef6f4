import { z } from 'zod';
import { scroll } from '../../session/actions/scroll.ts';
import { defineTool } from '../tool.ts';
import { acting, common, modifiers, optionalTarget, target, window } from './arguments.ts';
import { actionReply } from './action-reply.ts';

const directions = { up: [0, -1], down: [0, 1], left: [-1, 0], right: [1, 0] } as const;
const DEFAULT_NOTCHES = 3;

export const scrollTool = defineTool({
  name: 'scroll',
  description:
    'Scrolls at a target by an amount of wheel notches. With no direction or amount, brings the target into view.',
  input: z.strictObject({
    window,
    ...target,
    direction: z.enum(['up', 'down', 'left', 'right']).optional(),
    amount: z.int().min(-500).max(500).optional(),
    modifiers,
    ...acting,
  }),
  check: optionalTarget,
  async run(call, args) {
    const { direction, amount = direction ? DEFAULT_NOTCHES : 0, modifiers } = args;
    const [x, y] = directions[direction ?? 'down'];
    const request = {
      ...common(args),
      target: optionalTarget(args),
      dx: x * amount,
      dy: y * amount,
      modifiers,
    };
    return actionReply(call, 'scroll', await scroll(call, request));
  },
});
