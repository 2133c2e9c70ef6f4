import type { Rect, WindowOperation } from '../../port/index.ts';
import { C } from '../api/constants.ts';
import { kernel32, user32 } from '../api/ffi.ts';
import { inject } from './inject.ts';
import { waitFor } from '../wait-for.ts';
import { lastWindowError, requireWindow } from './access.ts';
import { answers, postMessage } from './messages.ts';
import { extendedStyleOf, outerRect, ownersOf, threadOf, visibleRect } from './window-facts.ts';

const PROMPT_ANSWER_MS = 200;
const RESTORE_MS = 2000;
const STAYS_NORMAL_MS = 150;
const TELL_AGAIN_MS = 200;
const QUIETLY = C.SWP_NOACTIVATE | C.SWP_ASYNCWINDOWPOS;

/** Windows lets only the process that made the last input, or a thread tied to the one in front, do this. */
async function takeForeground(window: number): Promise<void> {
  if (user32.SetForegroundWindow(window)) return;
  inject([{ mouse: {} }]);
  if (user32.SetForegroundWindow(window)) return;
  const front = user32.GetForegroundWindow();
  // Tying our input to a hung thread would hang ours.
  const awake = await Promise.all([front, window].map((other) => answers(other, PROMPT_ANSWER_MS)));
  if (awake.includes(false)) return;
  const threads = [kernel32.GetCurrentThreadId(), threadOf(front)] as const;
  user32.AttachThreadInput(...threads, 1);
  user32.SetForegroundWindow(window);
  user32.AttachThreadInput(...threads, 0);
}

function putAfter(window: number, other: number): void {
  if (!user32.SetWindowPos(window, other, 0, 0, 0, 0, C.SWP_NOMOVE | C.SWP_NOSIZE | QUIETLY))
    throw lastWindowError('SetWindowPos');
}

async function activate(window: number): Promise<void> {
  if (user32.IsIconic(window)) user32.ShowWindowAsync(window, C.SW_RESTORE);
  // A window behind its modal dialog would take the foreground and drop every key. Only the last owner knows that dialog.
  const target = user32.IsWindowEnabled(window)
    ? window
    : user32.GetLastActivePopup(ownersOf(window).at(-1) ?? window);
  await takeForeground(target);
  putAfter(target, C.HWND_TOP);
}

const isTopmost = (window: number) => (extendedStyleOf(window) & C.WS_EX_TOPMOST) !== 0;

/**
 * Puts the window just under `below`, or else on top of its own kind, and leaves the keyboard where it is. An
 * earlier request may be half done, so a window that reads as "always on top" is never told to be so.
 */
export function restack(window: number, below?: number): void {
  requireWindow(window);
  // Among windows that are always on top, an ordinary one would become one of them.
  if (below && (!isTopmost(below) || isTopmost(window))) return putAfter(window, below);
  if (isTopmost(window)) return putAfter(window, C.HWND_TOP);
  // A background process cannot lift a window over the one in front, except by way of "always on top".
  putAfter(window, C.HWND_TOPMOST);
  putAfter(window, C.HWND_NOTOPMOST);
}

const isNormal = (window: number) => !user32.IsIconic(window) && !user32.IsZoomed(window);

/**
 * A window that was minimised while maximised comes back maximised, and so is told again. Under Wine it can look
 * normal for a moment first, until the X window manager has answered.
 */
async function makeNormal(window: number, command: number, signal: AbortSignal): Promise<void> {
  const staysMs = user32.IsIconic(window) ? STAYS_NORMAL_MS : 0;
  let toldAt = -Infinity;
  let abnormalAt = -Infinity;
  await waitFor(RESTORE_MS, signal, () => {
    const now = performance.now();
    if (isNormal(window)) return now - abnormalAt >= staysMs || undefined;
    abnormalAt = now;
    if (now - toldAt < TELL_AGAIN_MS) return undefined;
    toldAt = now;
    return void user32.ShowWindowAsync(window, command);
  });
}

async function place(window: number, bounds: Rect, signal: AbortSignal): Promise<void> {
  // The invisible border has another width once the window is restored.
  await makeNormal(window, C.SW_SHOWNOACTIVATE, signal);
  const [outer, visible] = [outerRect(window), visibleRect(window)];
  const placed = user32.SetWindowPos(
    window,
    null,
    bounds.x + outer.x - visible.x,
    bounds.y + outer.y - visible.y,
    bounds.width + outer.width - visible.width,
    bounds.height + outer.height - visible.height,
    C.SWP_NOZORDER | QUIETLY,
  );
  if (!placed) throw lastWindowError('SetWindowPos');
}

export async function operate(
  window: number,
  operation: WindowOperation,
  signal: AbortSignal,
): Promise<void> {
  requireWindow(window);
  switch (operation.type) {
    case 'activate':
      return activate(window);
    case 'frame':
      return place(window, operation.bounds, signal);
    case 'close':
      return postMessage(window, C.WM_CLOSE);
    case 'restore':
      return makeNormal(window, C.SW_RESTORE, signal);
    case 'minimize':
      return void user32.ShowWindowAsync(window, C.SW_MINIMIZE);
    case 'maximize':
      return void user32.ShowWindowAsync(window, C.SW_MAXIMIZE);
  }
}
