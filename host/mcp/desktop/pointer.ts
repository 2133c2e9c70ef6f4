import { z } from 'zod';
import { centre } from '../../contract/index.ts';
import type { Outcome } from '../../session/actions/run-action.ts';
import { click } from '../../session/actions/click.ts';
import { drag } from '../../session/actions/drag.ts';
import { scroll } from '../../session/actions/scroll.ts';
import { inspectTarget } from '../../session/queries/screen.ts';
import { button, point, target, view, type PointArguments } from './arguments.ts';
import { acted, desktopTool, misuse } from './define.ts';
import { patternOf } from './nodes.ts';
import { guardedWindow, homed, pointAim } from './targets.ts';
import { semanticClick } from '../../session/input/routes.ts';

const WHEEL_UNITS_PER_NOTCH = 120;

/** The pattern that a semantic click on this target used. */
export function patternUsed({ located }: Outcome): string {
  return patternOf(located?.control && semanticClick(located.control)?.type) ?? 'Focus';
}

export const postedNote = {
  verified: false,
  note: 'It was posted to the window, which may ignore it. Look before you rely on it.',
};

function methodOf(outcome: Outcome) {
  if (outcome.route === 'semantic') return { method: `background:${patternUsed(outcome)}` };
  if (outcome.route !== 'background')
    return { method: outcome.route === 'browser' ? 'browser' : 'sendinput' };
  return { method: 'postmessage', ...postedNote };
}

/** The point as it was asked for, or else the middle of the element. */
function echo({ elementId, x, y }: PointArguments, { located }: Pick<Outcome, 'located'>) {
  const bounds = located?.control?.bounds;
  return elementId
    ? { ...(bounds ? centre(bounds) : { x: null, y: null }), elementId }
    : { x, y, elementId: null };
}

const clickTool = (name: string, count: number, description: string) =>
  desktopTool({
    name,
    description,
    input: z.strictObject({
      ...point,
      ...target,
      ...view,
      button,
      dispatch: z.enum(['auto', 'background', 'foreground']).default('auto'),
    }),
    async run(call, args) {
      const { button, dispatch } = args;
      const { homed, ...aim } = await pointAim(call, args);
      const route = dispatch === 'foreground' ? dispatch : 'auto';
      const outcome = await click(call, { ...aim, button, count, route, fallbackRoute: dispatch });
      return { ...acted(name, outcome), ...echo(args, outcome), button, homed, ...methodOf(outcome) };
    },
  });

export const pointerTools = [
  clickTool('click', 1, 'Clicks an element, by its own action where it has one, or a screen point.'),
  clickTool('double_click', 2, 'Double-clicks an element or a screen point.'),
  desktopTool({
    name: 'move',
    description: 'Moves the pointer to an element or a screen point.',
    input: z.strictObject({ ...point, ...target, ...view }),
    async run(call, args) {
      const { homed, ...aim } = await pointAim(call, args);
      const outcome = await click(call, { ...aim, count: 0 });
      return { ...acted('move', outcome), ...echo(args, outcome), homed };
    },
  }),
  desktopTool({
    name: 'drag',
    description: 'Drags along a path of screen points, inside the window.',
    input: z.strictObject({
      path: z
        .array(z.strictObject({ x: z.int(), y: z.int() }))
        .max(256)
        .meta({ minItems: 2 }),
      ...target,
      button,
    }),
    async run(call, args) {
      const { path, button } = args;
      const [first, ...rest] = path;
      if (!first || !rest.length) throw misuse('path must contain at least two points.');
      const window = await guardedWindow(call, args, first);
      const stop = (at: typeof first) => ({ screen: homed(call, window, args, at).screen });
      const outcome = await drag(call, {
        window: window.handle,
        target: stop(first),
        through: rest.map(stop),
        button,
      });
      return { ...acted('drag', outcome), points: path.length, button };
    },
  }),
  desktopTool({
    name: 'scroll',
    description:
      'Turns the wheel at an element or a screen point. 120 is one notch; positive is down or right.',
    input: z.strictObject({
      ...point,
      ...target,
      ...view,
      deltaY: z.int().min(-60_000).max(60_000).default(480),
      deltaX: z.int().min(-60_000).max(60_000).default(0),
    }),
    async run(call, args) {
      const { deltaX, deltaY } = args;
      const notches = (units: number) =>
        Math.sign(units) * Math.max(1, Math.round(Math.abs(units) / WHEEL_UNITS_PER_NOTCH));
      const { window, target } = await pointAim(call, args);
      if (!deltaX && !deltaY) {
        const located = await inspectTarget(call, window, target);
        const note = 'Both deltas are 0, so nothing was sent.';
        return { action: 'scroll', effect: 'skipped', note, ...echo(args, { located }), deltaX, deltaY };
      }
      const outcome = await scroll(call, { window, target, dx: notches(deltaX), dy: notches(deltaY) });
      return {
        ...acted('scroll', outcome),
        ...echo(args, outcome),
        ...outcome.located?.point,
        deltaX,
        deltaY,
      };
    },
  }),
];
