import { C } from '../api/constants.ts';
import { user32, type Pointer } from '../api/ffi.ts';
import { cell } from '../api/memory.ts';
import { lastWindowError } from './access.ts';

/** Sends a message from another thread. Undefined when the window is gone, refuses it, or takes too long. */
export async function askWindow(
  window: number,
  [message, wParam = 0, lParam = 0]: [message: number, wParam?: Pointer, lParam?: Pointer],
  timeoutMs: number,
): Promise<number | undefined> {
  const answer = cell();
  const sent = await user32.SendMessageTimeoutW.async(
    window,
    message,
    wParam,
    lParam,
    C.SMTO_ERRORONEXIT,
    timeoutMs,
    answer,
  );
  return sent ? answer.value : undefined;
}

export async function answers(window: number, timeoutMs: number): Promise<boolean> {
  return (await askWindow(window, [C.WM_NULL], timeoutMs)) !== undefined;
}

export function postMessage(window: number, message: number, wParam = 0, lParam = 0): void {
  if (!user32.PostMessageW(window, message, wParam, lParam)) throw lastWindowError('PostMessageW');
}

/** Two 16-bit halves in one parameter. */
export const words = (low: number, high: number): number => ((low & 0xffff) | (high << 16)) >>> 0;
