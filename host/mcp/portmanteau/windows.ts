import { z } from 'zod';
import { isOnScreen } from '../../contract/index.ts';
import { operateWindow } from '../../session/actions/window.ts';
import { findWindows, namesAWindow } from '../../session/queries/choose-window.ts';
import { screenLayout } from '../../session/queries/screen.ts';
import { readWindowState } from '../../session/queries/window-state.ts';
import { listWindows } from '../../session/queries/windows.ts';
import type { Call } from '../../session/pipeline/session.ts';
import { done, epochSeconds, needed, requestTool, success, type Result } from './define.ts';
import { monitorArea, monitorAt, offsetBy, windowOf } from './shapes.ts';
import { refuse } from '../compat/refusals.ts';
import { operationIn } from './unused-arguments.ts';

const actions = ['maximize', 'minimize', 'restore', 'close', 'activate', 'focus'] as const;
const place = z.int().min(-32_000).max(32_000).optional();
const length = z.int().min(1).max(32_000).optional();

const input = z.strictObject({
  operation: z.enum([
    'list',
    'find',
    'get_active',
    ...actions,
    'manage',
    'position',
    'title',
    'rect',
    'state',
  ]),
  handle: z.int().positive().optional(),
  title: z.string().optional(),
  process_id: z.int().optional(),
  class_name: z.string().optional(),
  partial: z.boolean().default(true),
  action: z.enum(actions).optional(),
  x: place,
  y: place,
  width: length,
  height: length,
  monitor_index: z.int().min(0).optional(),
});
type Args = z.output<typeof input>;

export const windowsTool = requestTool({
  name: 'automation_windows',
  description:
    'Lists, finds, describes, moves and manages windows. All but list, find and get_active need handle.',
  input,
  onlyLooks: operationIn(['list', 'find', 'get_active', 'title', 'rect', 'state']),
  async run(call, args) {
    const { operation } = args;
    if (operation === 'position') return position(call, args);
    const action =
      operation === 'manage'
        ? (await needed(call, args, 'action')).action
        : actions.find((one) => one === operation);
    if (!action) return describe(call, args);
    const { handle } = await needed(call, args, 'handle');
    const outcome = await operateWindow(call, {
      window: handle,
      action: action === 'focus' ? 'activate' : action,
      unwatched: true,
    });
    return done(action, outcome, { handle, [operation === 'manage' ? 'action' : 'operation']: action });
  },
});

async function position(call: Call, args: Args): Promise<Result> {
  const { handle, x, y, width, height } = await needed(call, args, 'handle', 'x', 'y', 'width', 'height');
  const corner = offsetBy(await monitorArea(call, args.monitor_index), { x, y });
  const outcome = await operateWindow(call, {
    window: handle,
    action: 'frame',
    bounds: { ...corner, width, height },
    unwatched: true,
  });
  return done('position', outcome, {
    ...corner,
    width,
    height,
    ...monitorAt(await screenLayout(call), corner),
  });
}

async function describe(call: Call, args: Args): Promise<Result> {
  const { operation, handle, title, process_id: pid, class_name: className, partial } = args;
  const [all, layout] = [await listWindows(call), await screenLayout(call)];
  const shape = (window: (typeof all)[number]) => windowOf(window, all, layout);
  const listed = (windows: typeof all) => ({ count: windows.length, windows: windows.map(shape) });
  if (operation === 'list')
    return success('Listed the visible windows.', {
      ...listed(all.filter(isOnScreen)),
      timestamp: epochSeconds(),
    });
  if (operation === 'get_active') {
    const active = all.find((window) => window.active);
    return success(active ? 'Found the active window.' : 'No window is active.', {
      window: active ? shape(active) : null,
    });
  }
  if (operation === 'find') {
    const match = { handle, title, pid, className, exact: !partial };
    if (!namesAWindow(match)) return refuse(call, 'find needs title, handle, process_id or class_name.');
    const fitting = await findWindows(call, match);
    const found = listed(
      fitting.flatMap((one) =>
        all.filter(({ handle }) => handle === one.handle).map((known) => ({ ...known, ...one })),
      ),
    );
    return success(`Found ${found.count} windows.`, found);
  }
  await needed(call, args, 'handle');
  const window =
    all.find((one) => one.handle === handle) ??
    (await refuse(call, `There is no window ${handle}.`, 'missing_window'));
  const { rect, is_visible, is_enabled, monitor_index, monitor_name } = shape(window);
  const states = {
    has_focus: window.active,
    is_minimized: window.state === 'minimized',
    is_maximized: window.state === 'maximized',
  };
  if (operation === 'title')
    return success("Read the window's title.", {
      title: (await readWindowState(call, window.handle)).window.title,
    });
  const data = operation === 'rect' ? rect : { is_visible, is_enabled, ...states };
  return success(`Read the window's ${operation}.`, { ...data, monitor_index, monitor_name });
}
