import { centre, DeskhandError, type Button, type Modifier, type Point } from '../../contract/index.ts';
import { runAction, type ActionRequest, type Outcome } from './run-action.ts';
import { keysDown, keysUp, tap } from '../../keys/chord.ts';
import { orThrow } from '../desktop/shared-desktop.ts';
import { WindowReader } from '../reading/window-reader.ts';
import { Actor } from '../input/actor.ts';
import type { Sender } from '../input/foreground.ts';
import type { Step } from '../pipeline/step.ts';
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
const FRAME_MS = 20;
/** GTK 4 starts no drag in the first 100 ms of a press. */
const PRESS_MS = 120;

type Way = [start: Located, ...stops: Located[]];

export function drag(call: Call, request: DragRequest): Promise<Outcome> {
  const { through, modifiers = [], route = 'auto' } = request;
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
      const used = await actor.input(start.holder, route, (sender) =>
        carry(step, actor, sender, [start, ...stops], request),
      );
      return { route: used, evidence: 'movement' };
    },
  });
}

/** The points of the places at the start of the way that show together with its first. */
async function pointsInView(step: Step, actor: Actor, [start, ...stops]: Way): Promise<[Point, ...Point[]]> {
  const from = await pointOf(step, actor, start);
  const points: Point[] = [];
  for (const stop of stops) {
    const { control, holder, point } = stop;
    if (control && !point && (await new WindowReader(step).read(holder, control.id)).offscreen) break;
    points.push(await pointOf(step, actor, stop));
  }
  // A place that showed only in part has been scrolled to, and that has moved the start.
  const again = await pointOf(step, actor, start);
  return again.x === from.x && again.y === from.y ? [from, ...points] : [again];
}

async function carry(
  step: Step,
  actor: Actor,
  sender: Sender,
  way: Way,
  request: DragRequest,
): Promise<void> {
  const { button = 'left', modifiers = [], durationMs } = request;
  const [{ holder }] = way;
  const corners = await pointsInView(step, actor, way);
  const [from] = corners;
  const outOfView = way.slice(corners.length);
  step.record.point = from;
  step.record.arguments.points = corners;
  // The drag must have begun before anything scrolls, or it would pick up what is then under the pointer.
  const begin = { x: from.x + (from.x < centre(holder.bounds).x ? STRIDE : -STRIDE), y: from.y };
  const path = interpolate(corners.length > 1 ? corners : [from, begin]);
  // All of the way that is known is checked before the button goes down: a drag that is cut short drops where it is.
  await sender.reach({ point: from, holder });
  for (const point of path) await sender.reach({ point });
  let at = from;
  const follow = async (points: Point[]) => {
    for (const [index, point] of points.entries()) {
      await sender.send([{ type: 'move', to: (at = point) }], { point });
      // Toolkits take one move for each frame, and need several to begin a drag and to enter a drop zone.
      const isAtAnEnd = index < MIN_MOVES || index >= points.length - MIN_MOVES;
      const share = (durationMs ?? 0) / points.length / (outOfView.length + 1);
      await sender.hold(Math.max(share, isAtAnEnd ? FRAME_MS : 0));
    }
  };
  await sender.send(
    [{ type: 'move', to: from }, ...keysDown(modifiers), { type: 'button', button, down: true }],
    { point: from, holder },
  );
  await sender.hold(PRESS_MS);
  await follow(path);
  for (const stop of outOfView) {
    await sender.hold(3 * FRAME_MS);
    const to = await pointOf(step, actor, stop).catch(async (error: unknown) => {
      // Escape calls a drag off.
      if (!step.progress.signal.aborted) await sender.send(tap({ modifiers: [], key: 'escape' }));
      throw error;
    });
    corners.push(to);
    await follow(interpolate([at, to]));
  }
  step.record.point = from;
  // A drop zone learns that it is meant only from a move that it has had time to answer. Under Wayland, the
  // compositor must then hear of that, and drops nothing until it has.
  for (let moves = 0; moves < MIN_MOVES; moves++) {
    await sender.send([{ type: 'move', to: at }], { point: at });
    await sender.hold(2 * FRAME_MS);
  }
  await sender.send(
    [{ type: 'move', to: at }, { type: 'button', button, down: false }, ...keysUp(modifiers)],
    {
      point: at,
    },
  );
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
