import { DeskhandError, type Button, type Modifier, type Point } from '../../contract/index.ts';
import { runAction, type ActionRequest, type Outcome } from './run-action.ts';
import { keysDown, keysUp } from '../../keys/chord.ts';
import { orThrow } from '../desktop/shared-desktop.ts';
import { WindowReader } from '../reading/window-reader.ts';
import { Actor } from '../input/actor.ts';
import type { Call } from '../pipeline/session.ts';
import { locate, placePoint, type Located, type Target } from '../targets/targets.ts';
import { pointOf } from './aim.ts';
import { authorizePointerModifiers } from './click.ts';

export interface DragRequest extends ActionRequest {
  target: Target;
  /** The places to pass through; the button is released at the last. */
  through: readonly Target[];
  /** The least time that the way takes. */
  durationMs?: number;
  button?: Button;
  modifiers?: readonly Modifier[];
}

/** Toolkits start a drag only after several moves, and follow it only in small ones. */
const STRIDE = 24;
const MIN_MOVES = 4;

export function drag(call: Call, request: DragRequest): Promise<Outcome> {
  const { through, button = 'left', modifiers = [], route = 'auto' } = request;
  return runAction(call, request, {
    verb: 'drag',
    anyOf: ['input'],
    async perform(step, start) {
      if (!start || !through.length)
        throw new DeskhandError('invalid_request', 'A drag needs a start and an end.');
      const stops: Located[] = [];
      for (const stop of through) {
        if ('pixel' in stop || 'screen' in stop) stops.push(placePoint(step, stop));
        else {
          await step.need('see');
          stops.push(orThrow(await locate(step, stop, await new WindowReader(step).treeBeforeActing())));
        }
      }
      await authorizePointerModifiers(step, modifiers);
      const actor = new Actor(step, { action: `Drag ${step.record.target}`, located: start, through: stops });
      const used = await actor.input(start.holder, route, async (sender) => {
        const from = await pointOf(step, actor, start);
        const corners = [from];
        for (const stop of stops) corners.push(await pointOf(step, actor, stop));
        step.record.point = from;
        step.record.arguments.points = corners;
        const path = interpolate(corners);
        // The whole way is checked before the button goes down: a drag that is cut short drops where it is.
        await sender.reach({ point: from, holder: start.holder });
        for (const point of path) await sender.reach({ point });
        await sender.send(
          [{ type: 'move', to: from }, ...keysDown(modifiers), { type: 'button', button, down: true }],
          {
            point: from,
            holder: start.holder,
          },
        );
        for (const point of path) {
          await sender.send([{ type: 'move', to: point }], { point });
          if (request.durationMs) await sender.hold(request.durationMs / path.length);
        }
        await sender.send([{ type: 'button', button, down: false }, ...keysUp(modifiers)], {
          point: path.at(-1) ?? from,
        });
      });
      return { route: used, evidence: 'movement' };
    },
  });
}

/** The points after the first, close enough together, and with every corner among them. */
function interpolate(corners: readonly Point[]): Point[] {
  const fewest = Math.ceil(MIN_MOVES / (corners.length - 1));
  return corners.slice(1).flatMap((to, index) => {
    const from = corners[index] ?? to;
    const moves = Math.max(fewest, Math.ceil(Math.hypot(to.x - from.x, to.y - from.y) / STRIDE));
    return Array.from({ length: moves }, (_, move) => ({
      x: Math.round(from.x + ((to.x - from.x) * (move + 1)) / moves),
      y: Math.round(from.y + ((to.y - from.y) * (move + 1)) / moves),
    }));
  });
}
