import { DeskhandError } from '../../port/index.ts';
import { ComError, failedWith } from '../api/com.ts';
import { C } from '../api/constants.ts';
import { user32 } from '../api/ffi.ts';
import { accessDenied, windowGone } from '../system/access.ts';
import { ownersOf, pidOf, topLevelWindows } from '../system/window-facts.ts';
import { stale } from '../controls/accessibility.ts';
import { waitFor } from '../wait-for.ts';

/** How long a call may go on after a new window has shown before it counts as held by that window. */
const HELD_AFTER_MS = 400;

/** Puts a COM failure into plain words. */
export function explain(error: unknown, window: number): unknown {
  if (!(error instanceof ComError)) return error;
  if (!user32.IsWindow(window)) return windowGone();
  if (failedWith(error, C.E_ACCESSDENIED)) return accessDenied();
  if (failedWith(error, C.UIA_E_ELEMENTNOTAVAILABLE)) return stale();
  if (failedWith(error, C.UIA_E_TIMEOUT)) {
    return new DeskhandError('timeout', 'The application does not answer.', {
      hint: 'Wait until it is no longer busy.',
    });
  }
  if (failedWith(error, C.UIA_E_ELEMENTNOTENABLED))
    return new DeskhandError('invalid_target', 'The control is disabled.');
  if (failedWith(error, C.UIA_E_NOTSUPPORTED, C.E_NOTIMPL, C.DISP_E_MEMBERNOTFOUND)) {
    return new DeskhandError('unsupported_action', `The control does not offer this. ${error.message}`, {
      hint: 'Use the pointer or the keyboard.',
    });
  }
  return new DeskhandError('backend_error', `The application refused. ${error.message}`);
}

/** Only a refusal proves that nothing happened. */
function afterSending(error: unknown, window: number): unknown {
  const explained = explain(error, window);
  const refusals = [
    C.E_ACCESSDENIED,
    C.UIA_E_ELEMENTNOTENABLED,
    C.UIA_E_NOTSUPPORTED,
    C.E_NOTIMPL,
    C.DISP_E_MEMBERNOTFOUND,
  ];
  if (!(error instanceof ComError) || failedWith(error, ...refusals)) return explained;
  return Object.assign(DeskhandError.from(explained), { inputSent: 'unknown' });
}

function windowsAround(window: number): number[] {
  const pid = pidOf(window);
  return topLevelWindows().filter(
    (other) => user32.IsWindowVisible(other) && (pidOf(other) === pid || ownersOf(other).includes(window)),
  );
}

/**
 * Does the deed. Many toolkits answer only when the button's handler returns, which for one that shows a modal
 * dialog is when that closes. Then this gives `held`, and leaves `pending` running.
 */
export async function carryOut(
  window: number,
  deed: () => Promise<unknown>,
  { mayBeHeld, signal }: { mayBeHeld: boolean; signal: AbortSignal },
): Promise<{ outcome: 'done' | 'held'; pending: Promise<unknown> }> {
  signal.throwIfAborted();
  const before = new Set(windowsAround(window));
  const pending = deed().catch((error) => {
    // A control that closes its window may be gone before it can answer.
    if (!(error instanceof ComError && !user32.IsWindowVisible(window))) throw afterSending(error, window);
  });
  const finished = new AbortController();
  let shownAt = Infinity;
  const held = waitFor(Infinity, finished.signal, () => {
    const isNew = (other: number) => !before.has(other) && (mayBeHeld || !user32.IsWindowEnabled(window));
    shownAt = windowsAround(window).some(isNew) ? Math.min(shownAt, performance.now()) : Infinity;
    return performance.now() - shownAt > HELD_AFTER_MS || undefined;
  });
  try {
    const outcome = await Promise.race([
      pending.then(() => 'done' as const),
      held.then(() => 'held' as const),
    ]);
    return { outcome, pending };
  } finally {
    finished.abort();
  }
}
