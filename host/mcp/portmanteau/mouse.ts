import { z } from 'zod';
import type { Point } from '../../contract/index.ts';
import { click } from '../../session/actions/click.ts';
import { drag } from '../../session/actions/drag.ts';
import { scroll } from '../../session/actions/scroll.ts';
import { chooseWindow, pause } from '../../session/queries/choose-window.ts';
import { screenLayout } from '../../session/queries/screen.ts';
import type { Call } from '../../session/pipeline/session.ts';
import { done, epochSeconds, needed, requestTool, success } from './define.ts';
import { monitorArea, monitorAt, monitorList, offsetBy, rectOf } from './shapes.ts';
import { refuse } from '../compat/refusals.ts';
import { operationIn } from './unused-arguments.ts';

const MAX_CLICKS = 100;
const seconds = z.number().min(0).max(30);

const input = z.strictObject({
  operation: z.enum([
    'position',
    'move',
    'move_relative',
    'click',
    'double_click',
    'right_click',
    'scroll',
    'drag',
    'hover',
    'telemetry',
  ]),
  x: z.int().optional(),
  y: z.int().optional(),
  monitor_index: z.int().min(0).optional(),
  target_x: z.int().optional(),
  target_y: z.int().optional(),
  x2: z.int().optional(),
  y2: z.int().optional(),
  button: z.enum(['left', 'right', 'middle']).default('left'),
  amount: z.int().min(-500).max(500).default(1).describe('Clicks, or wheel notches: positive is up or right'),
  clicks: z.int().min(-500).max(500).default(1),
  horizontal: z.boolean().default(false),
  duration: seconds.default(0).describe('Seconds that the operation takes at least'),
  hover_duration: seconds.default(0.5),
  telemetry_duration: z.int().default(10),
  capture_keys: z.boolean().default(false),
});

async function aimAt(call: Call, screen: Point) {
  return { window: (await chooseWindow(call, {}, screen)).handle, target: { screen } };
}

export const mouseTool = requestTool({
  name: 'automation_mouse',
  description: 'Moves, clicks, drags and scrolls at screen pixels, inside granted windows.',
  input,
  onlyLooks: operationIn(['position']),
  inert: ['telemetry_duration'],
  async run(call, args) {
    const { operation, button } = args;
    if (operation === 'telemetry' || args.capture_keys) {
      return refuse(
        call,
        `${args.capture_keys ? 'capture_keys' : 'telemetry'} is not offered: Deskhand never logs the person's input.`,
        'unsupported',
      );
    }
    const layout = await screenLayout(call);
    const origin = await monitorArea(call, args.monitor_index);
    if (operation === 'position') {
      const metadata = {
        screen: rectOf(layout.bounds),
        virtual_screen: `${layout.bounds.width}x${layout.bounds.height}`,
        monitor_count: layout.monitors.length,
        monitors: monitorList(layout),
        timestamp: epochSeconds(),
        input_backend: 'deskhand',
      };
      return success("Read the pointer's position.", {
        ...layout.pointer,
        ...monitorAt(layout, layout.pointer),
        metadata,
      });
    }
    const atPointer = args.x === undefined && args.y === undefined && /click|scroll/.test(operation);
    const at = atPointer
      ? layout.pointer
      : offsetBy(operation === 'move_relative' ? layout.pointer : origin, await needed(call, args, 'x', 'y'));
    const amount = args.amount === 1 ? args.clicks : args.amount;
    const began = performance.now();
    const outcome = await act();
    const restMs =
      (args.duration + (operation === 'hover' ? args.hover_duration : 0)) * 1000 -
      (performance.now() - began);
    if (restMs > 0 && outcome.effect !== 'skipped') await pause(call, restMs);
    return done(
      operation,
      outcome,
      operation.startsWith('move') ? { ...at, ...monitorAt(layout, at) } : null,
    );

    async function act() {
      if (operation === 'drag') {
        const ends = { operation, target_x: args.target_x ?? args.x2, target_y: args.target_y ?? args.y2 };
        const { target_x: x, target_y: y } = await needed(call, ends, 'target_x', 'target_y');
        return drag(call, {
          ...(await aimAt(call, at)),
          through: [{ screen: offsetBy(origin, { x, y }) }],
          button,
        });
      }
      const aim = await aimAt(call, at);
      if (operation === 'scroll' && amount)
        return scroll(call, { ...aim, ...(args.horizontal ? { dx: amount } : { dy: -amount }) });
      if (operation === 'double_click') return click(call, { ...aim, button, count: 2 });
      if (operation === 'right_click') return click(call, { ...aim, button: 'right' });
      if (operation !== 'click') return click(call, { ...aim, count: 0, unwatched: true });
      if (amount < 1 || amount > MAX_CLICKS)
        return refuse(call, `amount cannot be ${amount} for ${operation}.`);
      return click(call, { ...aim, button, count: amount });
    }
  },
});
