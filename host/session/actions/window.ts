import {
  DeskhandError,
  sameRect,
  type Rect,
  type WindowInfo,
  type WindowOperation,
} from '../../contract/index.ts';
import { runAction, type ActionRequest, type Outcome } from './run-action.ts';
import { Actor } from '../input/actor.ts';
import type { Call } from '../pipeline/session.ts';
import type { Step } from '../pipeline/step.ts';
import { readBack } from './read-back.ts';

export interface WindowRequest extends ActionRequest {
  action: WindowOperation['type'];
  /** For `frame`; what is left out stays as it is. */
  bounds?: Partial<Rect>;
  /** Act only if the window is still as `readWindowState` gave it under this id. */
  stateId?: string;
}

const WINDOW_TIMEOUT_MS = 2000;
const REST_MS = 250;

export function operateWindow(call: Call, request: WindowRequest): Promise<Outcome> {
  const { action, bounds = {} } = request;
  return runAction(call, request, {
    verb: 'window',
    anyOf: ['window'],
    async perform(step) {
      if (request.stateId !== undefined) step.session.observations.spendState(request.stateId, step.window);
      const old = step.window.bounds;
      const { x = old.x, y = old.y, width = old.width, height = old.height } = bounds;
      const operation =
        action === 'frame' ? { type: action, bounds: { x, y, width, height } } : { type: action };
      step.record.target = action;
      const dialogs = step.family.length;
      await new Actor(step, { action: `Window: ${action}` }).operate(operation);
      if (action === 'frame') await comesToRest(step, old, { x, y, width, height });
      const verdict = await readBack(
        step,
        async () => {
          const open = await step.stillOpen();
          if (action !== 'close')
            return open && isDone(operation, step.window, step.family) ? undefined : describe(step.window);
          // A dialog that asks about unsaved work ends the wait; it is among the changes.
          return !open || step.family.length > dialogs ? undefined : 'It is still open.';
        },
        action === 'frame' ? 0 : WINDOW_TIMEOUT_MS,
      );
      if (action !== 'close') return { route: 'semantic', ...verdict };
      if (!(await step.stillOpen())) return { route: 'semantic', evidence: 'read back' };
      return {
        route: 'semantic',
        evidence: 'not read back',
        note: 'It was asked to close, and is still open.',
      };
    },
  });
}

/** A window manager may keep a window on the screen, or to its least size: that answer is as final. */
async function comesToRest(step: Step, old: Rect, wanted: Rect): Promise<void> {
  let last = { bounds: old, until: Infinity };
  const moving = new DeskhandError('completion_unknown', 'The window has not come to rest.');
  await step
    .until(WINDOW_TIMEOUT_MS, () => {
      const { bounds } = step.window;
      if (!sameRect(bounds, last.bounds)) last = { bounds, until: performance.now() + REST_MS };
      return Promise.resolve(sameRect(bounds, wanted) || performance.now() > last.until || moving);
    })
    // Reading back tells of a window that has gone.
    .catch(() => step.progress.check());
}

function isDone(operation: WindowOperation, window: WindowInfo, family: readonly WindowInfo[]): boolean {
  switch (operation.type) {
    case 'activate':
      return family.some((member) => member.active) && window.state !== 'minimized';
    case 'frame':
      return sameRect(window.bounds, operation.bounds);
    case 'minimize':
      return window.state === 'minimized';
    case 'maximize':
      return window.state === 'maximized';
    default:
      return window.state === 'normal';
  }
}

function describe({ state, active, bounds: { x, y, width, height } }: WindowInfo): string {
  return `It is ${state}, ${active ? '' : 'not '}in front, ${width}x${height} at ${x},${y}.`;
}
