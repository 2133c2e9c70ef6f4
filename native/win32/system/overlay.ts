import { C } from '../api/constants.ts';
import { user32 } from '../api/ffi.ts';
import { extendedStyleOf } from './window-facts.ts';

const OPAQUE = 255;

/** Runs in the host's own process: only a window's owner may keep it out of captures. */
export function markOverlay(window: number): void {
  const passive = C.WS_EX_LAYERED | C.WS_EX_TRANSPARENT | C.WS_EX_NOACTIVATE | C.WS_EX_TOOLWINDOW;
  user32.SetWindowLongW(window, C.GWL_EXSTYLE, extendedStyleOf(window) | passive);
  // A layered window is not drawn until it has an opacity, and Electron makes it layered without one.
  user32.SetLayeredWindowAttributes(window, 0, OPAQUE, C.LWA_ALPHA);
  user32.SetWindowDisplayAffinity(window, C.WDA_EXCLUDEFROMCAPTURE);
}

/** Without a reason on one of its windows, Windows ends a program that asks for time at sign-out. */
export function explainDelayAtSignOut(window: number, reason: string): void {
  user32.ShutdownBlockReasonCreate(window, reason);
}
