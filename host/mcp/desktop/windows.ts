import { z } from 'zod';
import { operateWindow, type WindowRequest } from '../../session/actions/window.ts';
import { chooseWindow } from '../../session/queries/choose-window.ts';
import type { Call } from '../../session/pipeline/session.ts';
import { target, type TargetArguments } from './arguments.ts';
import { acted, desktopTool } from './define.ts';
import { windowNode } from './nodes.ts';
import { guardedWindow, observedWindow, requireTarget } from './targets.ts';

async function operate(call: Call, args: TargetArguments, request: Pick<WindowRequest, 'action' | 'bounds'>) {
  requireTarget(args);
  const activating = request.action === 'activate';
  const { handle } = await (activating
    ? observedWindow(call, { ...args, activate: false })
    : guardedWindow(call, args));
  const outcome = await operateWindow(call, { window: handle, unwatched: true, ...request });
  return { handle, outcome, done: outcome.effect === 'confirmed' };
}

export const windowTools = [
  desktopTool({
    name: 'activate_window',
    description: 'Restores a window and brings it to the front.',
    input: z.strictObject(target),
    async run(call, args) {
      const { handle, outcome, done } = await operate(call, args, { action: 'activate' });
      return {
        ...acted('activate_window', outcome),
        activated: done,
        window: windowNode(await chooseWindow(call, { handle })),
      };
    },
  }),
  desktopTool({
    name: 'move_window',
    description: "Moves a window's top-left corner to a screen point.",
    input: z.strictObject({
      x: z.int().min(-32_000).max(32_000),
      y: z.int().min(-32_000).max(32_000),
      ...target,
    }),
    async run(call, { x, y, ...args }) {
      const { outcome, done } = await operate(call, args, { action: 'frame', bounds: { x, y } });
      return { note: null, ...acted('move_window', outcome), moved: done, x, y };
    },
  }),
  desktopTool({
    name: 'close_window',
    description: 'Asks a window to close. The application may refuse.',
    input: z.strictObject(target),
    async run(call, args) {
      const { outcome } = await operate(call, args, { action: 'close' });
      return { ...acted('close_window', outcome), posted: outcome.effect !== 'skipped' };
    },
  }),
];
