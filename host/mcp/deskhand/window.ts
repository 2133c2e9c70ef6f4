import { z } from 'zod';
import { DeskhandError } from '../../contract/index.ts';
import { operateWindow } from '../../session/actions/window.ts';
import { defineTool } from '../tool.ts';
import { acting, common, window } from './arguments.ts';
import { actionReply } from './action-reply.ts';

const place = z.int().min(-32_000).max(32_000).optional();
const length = z.int().min(1).max(32_000).optional();

export const windowTool = defineTool({
  name: 'window',
  description:
    'Activates, minimizes, maximizes, restores or closes a window; move and resize take screen pixels.',
  input: z.strictObject({
    window,
    action: z.enum(['activate', 'minimize', 'maximize', 'restore', 'close', 'move', 'resize']),
    x: place,
    y: place,
    width: length,
    height: length,
    ...acting,
  }),
  check({ action, x, y, width, height }) {
    const framed = [x, y, width, height].some((part) => part !== undefined);
    if (framed === (action === 'move' || action === 'resize')) return;
    throw new DeskhandError(
      'invalid_request',
      `${action} ${framed ? 'takes no' : 'needs'} x, y, width or height.`,
    );
  },
  async run(call, args) {
    const { x, y, width, height } = args;
    const action = args.action === 'move' || args.action === 'resize' ? 'frame' : args.action;
    const outcome = await operateWindow(call, { ...common(args), action, bounds: { x, y, width, height } });
    return actionReply(call, 'window', { ...outcome, target: args.action });
  },
});
