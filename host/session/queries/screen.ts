import {
  intersection,
  isOnScreen,
  subtract,
  union,
  type Frame,
  type Monitor,
  type Point,
  type Rect,
  type WindowHandle,
  type WindowInfo,
} from '../../contract/index.ts';
import { orThrow } from '../desktop/shared-desktop.ts';
import { WindowReader } from '../reading/window-reader.ts';
import { black, paint } from '../../image/picture.ts';
import { runStep } from '../pipeline/pipeline.ts';
import type { Call } from '../pipeline/session.ts';
import { locate, type Located, type Target } from '../targets/targets.ts';
import { chooseWindow } from './choose-window.ts';
import { listWindows } from './windows.ts';

export interface ScreenLayout {
  /** The whole virtual screen. */
  bounds: Rect;
  monitors: Monitor[];
  pointer: Point;
}

export function screenLayout(call: Call): Promise<ScreenLayout> {
  return runStep(call, { verb: 'screen' }, async ({ desktop: { native }, progress: { signal } }) => {
    const [monitors, pointer] = await Promise.all([
      native.windows.monitors(signal),
      native.input.pointer(signal),
    ]);
    return { monitors, pointer, bounds: monitors.map(({ bounds }) => bounds).reduce(union) };
  });
}

/**
 * What "the whole desktop" means for a session: the windows on screen that it may see, topmost first. With none,
 * it is the window in front, so that looking at that raises the prompt or says why not.
 */
export async function seeableWindows(call: Call): Promise<WindowInfo[]> {
  const seeable = (await listWindows(call)).filter(
    (window) => isOnScreen(window) && window.can.includes('see'),
  );
  const tops = seeable.filter(({ owner }) => !seeable.some(({ handle }) => handle === owner));
  return tops.length ? tops : [await chooseWindow(call, {})];
}

export interface WindowFrame {
  window: WindowInfo;
  frame: Frame;
  /** The parts of it that no other application's window covers. */
  uncovered: Rect[];
}

/** A window's pixels, with its dialogs and popups. */
export function windowFrame(call: Call, window: WindowHandle): Promise<WindowFrame> {
  return runStep(call, { verb: 'snapshot', window, arguments: { image: true } }, async (step) => {
    const { all, family } = step;
    const uncovered = family.filter(isOnScreen).flatMap((member) =>
      all
        .slice(0, all.indexOf(member))
        .filter((above) => isOnScreen(above) && above.kind !== 'popup' && !family.includes(above))
        .reduce((parts, above) => parts.flatMap((part) => subtract(part, above.frame)), [member.bounds]),
    );
    return { window: step.window, frame: await new WindowReader(step).frame(), uncovered };
  });
}

/** The whole screen, black but for the windows that the session may see. `window` is the topmost of those. */
export async function screenFrame(call: Call): Promise<WindowFrame> {
  const { bounds } = await screenLayout(call);
  const shown: WindowFrame[] = [];
  for (const { handle } of await seeableWindows(call)) shown.push(await windowFrame(call, handle));
  const pixels = black(bounds);
  for (const { frame, uncovered } of shown) for (const part of uncovered) paint(pixels, bounds, frame, part);
  const uncovered = shown.flatMap((one) => one.uncovered);
  const hidden = uncovered.reduce((rest, part) => rest.flatMap((rect) => subtract(rect, part)), [bounds]);
  const frame = {
    width: bounds.width,
    height: bounds.height,
    pixels,
    source: bounds,
    method: 'screen',
    maybeCovered: shown.some((one) => one.frame.maybeCovered),
    redactions: hidden.map((rect) => ({ rect, reason: 'outside the granted windows' })),
  };
  return { window: shown[0]?.window ?? (await chooseWindow(call, {})), frame, uncovered };
}

/** The part of a frame inside `area`; nothing if they do not meet. */
export function cropFrame(frame: Frame, area: Rect): Frame | undefined {
  const source = intersection(frame.source, area);
  if (!source) return undefined;
  const pixels = black(source);
  paint(pixels, source, frame);
  const redactions = frame.redactions.filter(({ rect }) => intersection(rect, source));
  return { ...frame, width: source.width, height: source.height, pixels, source, redactions };
}

/** Finds a target and reads it, waiting up to `timeoutMs` for it to be there. */
export function inspectTarget(
  call: Call,
  window: WindowHandle,
  target: Target,
  timeoutMs = 0,
): Promise<Located> {
  return runStep(call, { verb: 'find', window }, async (step) =>
    orThrow(
      await step.until(timeoutMs, async () => locate(step, target, await new WindowReader(step).tree())),
    ),
  );
}
