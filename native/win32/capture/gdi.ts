import { intersection, subtract, type Rect, type Redaction, type Size } from '../../port/index.ts';
import { C } from '../api/constants.ts';
import { lastError } from '../api/errors.ts';
import { gdi32, user32 } from '../api/ffi.ts';
import { cell, copyFrom, sizeOf, struct } from '../api/memory.ts';
import { answers } from '../system/messages.ts';
import * as facts from '../system/window-facts.ts';
import { blackOut, relativeTo, toRgba, type Bitmap } from './pixels.ts';

const ANSWER_MS = 1000;

async function paint(
  { width, height }: Size,
  call: string,
  draw: (context: number) => Promise<number> | number,
): Promise<Bitmap> {
  const header = struct('BITMAPINFOHEADER', {
    biSize: sizeOf('BITMAPINFOHEADER'),
    biWidth: width,
    biHeight: -height,
    biPlanes: 1,
    biBitCount: 32,
  });
  const bits = cell();
  const context = gdi32.CreateCompatibleDC(null);
  const bitmap = gdi32.CreateDIBSection(context, header, C.DIB_RGB_COLORS, bits, null, 0);
  try {
    if (!bitmap) throw lastError(`CreateDIBSection of ${width} x ${height} pixels`);
    gdi32.SelectObject(context, bitmap);
    if (!(await draw(context))) throw new Error(`Windows refused ${call}`);
    gdi32.GdiFlush();
    return { data: copyFrom(bits.value, width * height * 4), stride: width * 4, width, height };
  } finally {
    gdi32.DeleteDC(context);
    gdi32.DeleteObject(bitmap);
  }
}

export async function printWindow(window: number, source: Rect): Promise<Uint8Array> {
  // A window that Windows stretches for its monitor is printed at its own, smaller size.
  const monitor = user32.MonitorFromWindow(window, C.MONITOR_DEFAULTTONEAREST);
  if (user32.GetDpiForWindow(window) !== facts.dpiOfMonitor(monitor))
    throw new Error('the window is scaled by Windows');
  if (user32.IsHungAppWindow(window) || !(await answers(window, ANSWER_MS)))
    throw new Error('the application does not answer');
  const outer = facts.outerRect(window);
  const bitmap = await paint(outer, 'PrintWindow', (context) =>
    user32.PrintWindow.async(window, context, C.PW_RENDERFULLCONTENT),
  );
  return toRgba(bitmap, relativeTo(outer, source));
}

/** Deskhand's border and banner lie over the window, and show nothing of any other. */
function isOwnOverlay(window: number): boolean {
  if (facts.displayAffinityOf(window) === C.WDA_EXCLUDEFROMCAPTURE) return true;
  return facts.pidOf(window) === process.ppid && (facts.extendedStyleOf(window) & C.WS_EX_TRANSPARENT) !== 0;
}

/** Both ends, and points so close that no notification fits between them. */
function probesAlong(start: number, length: number): number[] {
  const STEP = 48;
  const count = Math.ceil(length / STEP) + 1;
  return Array.from({ length: count }, (_, index) => start + Math.min(index * STEP, length - 1));
}

function windowsOver(window: number, source: Rect): number[] {
  const stack = facts.topLevelWindows();
  const place = stack.indexOf(window);
  // Start, notifications and other shell surfaces lie in bands that the list leaves out, so points are probed too.
  const probed = probesAlong(source.x, source.width).flatMap((x) =>
    probesAlong(source.y, source.height).map((y) => facts.windowAt({ x, y })),
  );
  const unlisted = probed.filter(
    (other): other is number => other !== undefined && other !== window && !stack.includes(other),
  );
  return [...new Set([...stack.slice(0, Math.max(place, 0)), ...unlisted])].filter(
    (other) =>
      user32.IsWindowVisible(other) &&
      !user32.IsIconic(other) &&
      !facts.isCloaked(other) &&
      !isOwnOverlay(other),
  );
}

function coversOf(window: number, source: Rect): Rect[] {
  return windowsOver(window, source).flatMap((other) => intersection(facts.visibleRect(other), source) ?? []);
}

function partsOffScreen(source: Rect): Rect[] {
  return uncovered(
    source,
    facts.listMonitors().map(({ bounds }) => bounds),
  );
}

function uncovered(source: Rect, covers: Rect[]): Rect[] {
  return covers.reduce((parts, cover) => parts.flatMap((part) => subtract(part, cover)), [source]);
}

/** No part of it can be seen. A window that lets clicks through, as overlays do, hides nothing. */
export function isOutOfSight(window: number, source: Rect): boolean {
  const solid = windowsOver(window, source).filter(
    (other) => !(facts.extendedStyleOf(other) & C.WS_EX_TRANSPARENT),
  );
  return !uncovered(source, [...solid.map(facts.visibleRect), ...partsOffScreen(source)]).length;
}

/** What the screen shows where the window is, with all that lies over it blacked out. */
export async function screenRegion(
  window: number,
  source: Rect,
): Promise<{ pixels: Uint8Array; redactions: Redaction[] }> {
  const before = coversOf(window, source);
  const bitmap = await paint(source, 'BitBlt', (context) => {
    const screen = user32.GetDC(null);
    const copied = gdi32.BitBlt(
      context,
      0,
      0,
      source.width,
      source.height,
      screen,
      source.x,
      source.y,
      C.SRCCOPY | C.CAPTUREBLT,
    );
    user32.ReleaseDC(null, screen);
    return copied;
  });
  const covers = new Map(
    [...before, ...coversOf(window, source)].map((rect) => [JSON.stringify(rect), rect]),
  );
  const redactions = [
    ...[...covers.values()].map((rect) => ({ rect, reason: 'covered by another window' })),
    ...partsOffScreen(source).map((rect) => ({ rect, reason: 'off the screen' })),
  ];
  const pixels = toRgba(bitmap, relativeTo(source, source));
  for (const { rect } of redactions) blackOut(pixels, source, rect);
  return { pixels, redactions };
}
