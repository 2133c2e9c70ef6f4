import { DeskhandError, type ControlNode, type Point, type WindowInfo } from '../../contract/index.ts';
import { operateWindow } from '../../session/actions/window.ts';
import { chooseWindow, namesAWindow, type WindowMatch } from '../../session/queries/choose-window.ts';
import { listWindows } from '../../session/queries/windows.ts';
import type { Call } from '../../session/pipeline/session.ts';
import type { Target } from '../../session/targets/targets.ts';
import type { PointArguments, TargetArguments, ViewArguments } from './arguments.ts';
import { misuse } from './define.ts';
import { isShowing } from './nodes.ts';
import { checkOrRefuse } from '../compat/refusals.ts';

export function matchOf({
  nativeWindowHandle: handle,
  windowTitle,
  processId,
}: TargetArguments): WindowMatch {
  return handle ? { handle } : { title: windowTitle?.trim() ? windowTitle : undefined, pid: processId };
}

export const hasTarget = (args: TargetArguments): boolean => namesAWindow(matchOf(args));

export function requireTarget(args: TargetArguments): void {
  if (!hasTarget(args)) throw misuse('Provide windowTitle, processId, or nativeWindowHandle.');
}

/** The window to look at. Looking renews what its title means and where it is. */
export async function observedWindow(call: Call, args: TargetArguments): Promise<WindowInfo> {
  const window = await activated(call, await chooseWindow(call, matchOf(args)), args);
  call.session.landmarks.note(window, matchOf(args).title);
  return window;
}

/** The window to act on, which must be the one that its title meant before. */
export async function guardedWindow(call: Call, args: TargetArguments, point?: Point): Promise<WindowInfo> {
  const match = matchOf(args);
  const window = await chooseWindow(call, match, point);
  const { title } = match;
  if (title !== undefined) await checkOrRefuse(call, () => call.session.landmarks.requireSame(title, window));
  return activated(call, window, args);
}

async function activated(call: Call, window: WindowInfo, args: TargetArguments): Promise<WindowInfo> {
  if (!args.activate) return window;
  requireTarget(args);
  if (window.active) return window;
  await operateWindow(call, { window: window.handle, action: 'activate', unwatched: true });
  return chooseWindow(call, { handle: window.handle });
}

interface Aim {
  window: number;
  target: Target;
}

export async function elementAim(
  call: Call,
  elementId: string,
  args: TargetArguments & ViewArguments,
): Promise<Aim> {
  if (!elementId.trim()) throw misuse('elementId is required.');
  const [, form, rest = ''] = /^uia:(rt:|active|root)(.*)$/s.exec(elementId) ?? [];
  if (!form) throw misuse(`Unsupported element id '${elementId}'.`);
  if (form === 'rt:') {
    const [, holder, ref] = /^(\d+)-(\d+)(?:-\d+)*$/.exec(rest) ?? [];
    if (!holder) throw misuse(`Malformed runtime element id '${elementId}'.`);
    const { handle } = await guardedWindow(
      call,
      hasTarget(args) ? args : { ...args, nativeWindowHandle: Number(holder) },
    ).catch((error: DeskhandError) => {
      throw error.code === 'missing_window' && !hasTarget(args)
        ? new DeskhandError('stale_observation', 'Its window has closed.')
        : error;
    });
    return { window: handle, target: ref === '0' ? byPath([], args) : { ref: `e${ref}` } };
  }
  if (!/^(\.\d+)*$/.test(rest)) throw misuse(`Unsupported element id '${elementId}'.`);
  const path = rest.split('.').slice(1).map(Number);
  if (form === 'active')
    return { window: (await guardedWindow(call, args)).handle, target: byPath(path, args) };
  const top = (await listWindows(call))[path[0] ?? -1];
  if (!top) throw misuse(`Element path '${elementId}' is stale or out of range.`);
  return { window: top.handle, target: byPath(path.slice(1), args) };
}

function byPath(path: number[], { viewMode, includeOffscreen }: ViewArguments): Target {
  return {
    description: `the path ${path.join('.')}`,
    async pick(_tree, reader) {
      const tree = await reader.tree({ view: viewMode, hidden: includeOffscreen });
      const child = (node: ControlNode | undefined, index: number) =>
        node?.children.filter((one) => includeOffscreen || isShowing(one))[index];
      const control = path.reduce(child, tree.root);
      return control && { control, holder: tree.holderOf(control) };
    },
  };
}

/** A screen point, moved with its window where the caller named one. */
export function homed(call: Call, window: WindowInfo, args: TargetArguments, { x, y }: Point) {
  const shift = hasTarget(args) ? call.session.landmarks.shiftOf(window) : { x: 0, y: 0 };
  const moved = shift.x !== 0 || shift.y !== 0;
  return {
    screen: { x: x + shift.x, y: y + shift.y },
    homed: moved ? { dx: shift.x, dy: shift.y } : undefined,
  };
}

export async function pointAim(call: Call, args: PointArguments & TargetArguments & ViewArguments) {
  const { elementId, x, y } = args;
  if (elementId) return { ...(await elementAim(call, elementId, args)), homed: undefined };
  if (x === undefined || y === undefined) throw misuse('Provide either elementId or x and y.');
  const window = await guardedWindow(call, args, { x, y });
  const { screen, homed: shift } = homed(call, window, args, { x, y });
  return { window: window.handle, target: { screen }, homed: shift };
}
