import { z } from 'zod';
import { DeskhandError } from '../../contract/index.ts';
import { drag } from '../../session/actions/drag.ts';
import type { Target } from '../../session/targets/targets.ts';
import { defineTool } from '../tool.ts';
import {
  acting,
  button,
  common,
  modifiers,
  optionalTarget,
  requiredTarget,
  selector,
  target,
  window,
} from './arguments.ts';
import { actionReply } from './action-reply.ts';

const input = z.strictObject({
  window,
  ...target,
  to_ref: z.string().optional(),
  to_selector: selector.optional(),
  to_x: z.number().optional(),
  to_y: z.number().optional(),
  path: z.array(z.array(z.number()).length(2)).max(256).optional().describe('[[x, y], …] to pass through'),
  button,
  modifiers,
  ...acting,
});

export const dragTool = defineTool({
  name: 'drag',
  description: 'Drags from a target to a destination, or along a path. It must stay inside granted windows.',
  input,
  check: stopsOf,
  async run(call, args) {
    const { button, modifiers } = args;
    return actionReply(
      call,
      'drag',
      await drag(call, { ...common(args), ...stopsOf(args), button, modifiers }),
    );
  },
});

function stopsOf(args: z.output<typeof input>): { target: Target; through: Target[] } {
  const { observation, path = [] } = args;
  const [start, ...through] = [
    optionalTarget(args),
    ...path.map(([x, y]) => requiredTarget({ x, y, observation })),
    optionalTarget({ ref: args.to_ref, selector: args.to_selector, x: args.to_x, y: args.to_y, observation }),
  ].filter((stop) => stop !== undefined);
  if (start && through.length) return { target: start, through };
  throw new DeskhandError(
    'invalid_request',
    'A drag needs a target and a destination, or a path of two points or more.',
  );
}
