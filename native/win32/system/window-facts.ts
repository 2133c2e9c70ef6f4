// What Windows knows of a window by itself. Nothing here waits for the window's application.
import { intersection, type Monitor, type Point, type Rect } from '../../port/index.ts';
import { C } from '../api/constants.ts';
import { callback, dwmapi, shcore, user32 } from '../api/ffi.ts';
import { cell, fieldsOf, pointByValue, rectOf, sizeOf, struct, textBuffer, textIn } from '../api/memory.ts';

const LONGEST_TITLE = 1024;

let windowsFound: number[] = [];
let collectWindow: number | undefined;

function enumerate(start: (collect: number) => void): number[] {
  windowsFound = [];
  start((collectWindow ??= callback('WNDENUMPROC', (window: number) => windowsFound.push(window))));
  return windowsFound;
}

/** Topmost first. */
export const topLevelWindows = (): number[] => enumerate((collect) => user32.EnumWindows(collect, 0));

export const descendantWindows = (parent: number): number[] =>
  enumerate((collect) => user32.EnumChildWindows(parent, collect, 0));

export const rootOf = (window: number): number => user32.GetAncestor(window, C.GA_ROOT);
export const threadOf = (window: number): number => user32.GetWindowThreadProcessId(window, null);
export const styleOf = (window: number): number => user32.GetWindowLongW(window, C.GWL_STYLE);
export const extendedStyleOf = (window: number): number => user32.GetWindowLongW(window, C.GWL_EXSTYLE);

/** Its owner, that one's owner, and so on. */
export function ownersOf(window: number): number[] {
  const owner = user32.GetWindow(window, C.GW_OWNER);
  return owner ? [owner, ...ownersOf(owner)] : [];
}

export function pidOf(window: number): number {
  const pid = cell('uint');
  user32.GetWindowThreadProcessId(window, pid);
  return pid.value;
}

export function classOf(window: number): string {
  const name = textBuffer(257);
  user32.GetClassNameW(window, name, 257);
  return textIn(name);
}

export function titleOf(window: number): string {
  const title = textBuffer(LONGEST_TITLE);
  user32.InternalGetWindowText(window, title, LONGEST_TITLE);
  return textIn(title);
}

/** On another virtual desktop, or a suspended Store application. */
export function isCloaked(window: number): boolean {
  const cloaked = cell('uint');
  return dwmapi.DwmGetWindowAttribute(window, C.DWMWA_CLOAKED, cloaked, 4) >= 0 && cloaked.value !== 0;
}

/** With the invisible border by which a window is resized. */
export function outerRect(window: number): Rect {
  const rect = struct('RECT');
  user32.GetWindowRect(window, rect);
  return rectOf(rect);
}

export function visibleRect(window: number): Rect {
  const outer = outerRect(window);
  const rect = struct('RECT');
  if (dwmapi.DwmGetWindowAttribute(window, C.DWMWA_EXTENDED_FRAME_BOUNDS, rect, rect.length) < 0)
    return outer;
  return intersection(rectOf(rect), outer) ?? outer;
}

export function clientRect(window: number): Rect {
  const rect = struct('RECT');
  user32.GetClientRect(window, rect);
  // Given both corners, Windows also swaps them for a right-to-left window.
  user32.MapWindowPoints(window, null, rect, 2);
  return rectOf(rect);
}

export function displayAffinityOf(window: number): number {
  const affinity = cell('uint');
  user32.GetWindowDisplayAffinity(window, affinity);
  return affinity.value;
}

/** The focus, capture and menu of the thread that owns `window`. All are 0 where it has none. */
export function threadStateOf(window: number) {
  const info = struct('GUITHREADINFO', { cbSize: sizeOf('GUITHREADINFO') });
  const thread = threadOf(window);
  if (thread) user32.GetGUIThreadInfo(thread, info);
  return fieldsOf('GUITHREADINFO', info);
}

export function windowAt(point: Point): number | undefined {
  const window = rootOf(user32.WindowFromPoint(pointByValue(point)));
  return window && window !== user32.GetDesktopWindow() ? window : undefined;
}

export function dpiOfMonitor(monitor: number): number {
  const dpi = cell('uint', C.USER_DEFAULT_SCREEN_DPI);
  shcore.GetDpiForMonitor(monitor, C.MDT_EFFECTIVE_DPI, dpi, cell());
  return dpi.value;
}

let monitorsFound: Monitor[] = [];
let collectMonitor: number | undefined;

export function listMonitors(): Monitor[] {
  monitorsFound = [];
  collectMonitor ??= callback('MONITORENUMPROC', (monitor: number, _context: number, rect: number) =>
    monitorsFound.push({ bounds: rectOf(rect), scale: dpiOfMonitor(monitor) / C.USER_DEFAULT_SCREEN_DPI }),
  );
  user32.EnumDisplayMonitors(null, null, collectMonitor, 0);
  return monitorsFound;
}
