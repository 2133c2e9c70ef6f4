import type { BaseWindow } from 'electron';

/**
 * Windows ends a program at sign-out without `before-quit`, and as soon as `session-end` returns, which is too soon to
 * finish a recording. So `window` asks for time, and the console quits as it would otherwise.
 */
export function quitAtSignOut(window: Pick<BaseWindow, 'on'>, quit: () => void): void {
  window.on('query-session-end', (event) => {
    event.preventDefault();
    quit();
  });
}
