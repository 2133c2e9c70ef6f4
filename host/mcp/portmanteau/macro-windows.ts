import { DeskhandError } from '../../contract/index.ts';
import type { Call } from '../../session/pipeline/session.ts';
import { awaitWindow, chooseWindow, findWindows } from '../../session/queries/choose-window.ts';
import { listWindows } from '../../session/queries/windows.ts';
import type { ShownWindow } from '../../session/reading/titles.ts';
import { refuse } from '../compat/refusals.ts';
import type { MacroStep } from './macro-files.ts';
import { monitorArea, offsetBy } from './shapes.ts';
import type { Request } from './unused-arguments.ts';

/** How long a window has to open after the step before. */
const WINDOW_WAIT_MS = 5000;

const toWindowInFront = new Set(['automation_keyboard', 'automation_dialog']);
const numberIn = (value: unknown) => (value === undefined || value === null ? undefined : Number(value));

/** The window that a request names, or points at, or would send its keys to. */
export function aimedWindow(call: Call, tool: string, request: Request): Promise<ShownWindow | undefined> {
  const look = async () => {
    const [handle, x, y] = [request.window_handle ?? request.handle, request.x, request.y].map(numberIn);
    if (handle !== undefined) return (await findWindows(call, { handle }))[0];
    if (toWindowInFront.has(tool)) return chooseWindow(call, {});
    if (tool !== 'automation_mouse' || request.operation === 'move_relative') return undefined;
    if (x === undefined || y === undefined) return undefined;
    return chooseWindow(
      call,
      {},
      offsetBy(await monitorArea(call, numberIn(request.monitor_index)), { x, y }),
    );
  };
  // The call itself says what is wrong with its aim.
  return look().catch(() => undefined);
}

/** The same window if it is still open, else the one window of that application with that title. */
async function findAgain(call: Call, { handle, pid, app, title }: NonNullable<MacroStep['window']>) {
  if ((await findWindows(call, { handle, pid, app })).length) return handle;
  const match = { app, title, exact: true };
  await awaitWindow(call, match, { appear: true, timeoutMs: WINDOW_WAIT_MS });
  // A new process may have been given the old handle. Listing accepts that, as it does for an agent.
  await listWindows(call);
  const [found, ...others] = await findWindows(call, match);
  if (found && !others.length) return found.handle;
  throw new DeskhandError(
    found ? 'ambiguous' : 'missing_window',
    `${found ? 'Several windows' : 'No window'} of ${app} ${found ? 'have' : 'has'} the title that this step was recorded in.`,
  );
}

/** A recorded step's request, aimed at its window as that is now. */
export async function reaimed(call: Call, tool: string, { params, window }: MacroStep): Promise<Request> {
  if (!window) return params;
  const handle = await findAgain(call, window);
  if (tool !== 'automation_mouse')
    return { ...params, [tool === 'automation_windows' ? 'handle' : 'window_handle']: handle };
  if ((await aimedWindow(call, tool, params))?.handle === handle) return params;
  return refuse(call, 'The window that this step was recorded in is not under its point.', 'invalid_target');
}
