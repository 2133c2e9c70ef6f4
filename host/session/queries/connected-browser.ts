import { DeskhandError, isOnScreen, type WindowInfo } from '../../contract/index.ts';
import type { Reach } from '../../../native/port/index.ts';
import type { Call } from '../pipeline/session.ts';
import { findWindows, type WindowMatch } from './choose-window.ts';

export interface BrowserWish {
  /** The applications that count as this browser. */
  apps: RegExp;
  /** What to call it when none of them is running. */
  name: string;
  /** The debugging port that its process must own. */
  port?: number;
}

/** No step has been authorized yet, so the driver is only looked at, and can reach no page. */
const noPage: Reach = {
  pageOnly: true,
  refusal: () => new DeskhandError('permission_denied', 'No page is in reach outside a step.'),
};

/** The topmost unprotected window that fits, of a browser whose own protocol Deskhand can speak. */
export async function findConnectedBrowser(
  call: Call,
  match: WindowMatch,
  { apps, name, port }: BrowserWish,
): Promise<WindowInfo | undefined> {
  const { desktop, permissions } = call.session;
  const { signal } = call.progress;
  const all = await desktop.windows(signal);
  const running = all.find(({ process }) => apps.test(process.app))?.process.app;
  // Only a browser's window is asked for by its title.
  const ofBrowser = match.title === undefined ? match : { ...match, app: match.app ?? running ?? name };
  const candidates = (await findWindows(call, ofBrowser))
    .filter((window) => window.kind === 'normal' && apps.test(window.process.app))
    .filter((window) => !permissions.whyProtected(window, all))
    .sort((a, b) => Number(isOnScreen(b)) - Number(isOnScreen(a)));
  for (const window of candidates) {
    const ports = port ? await desktop.native.processes.listening(window.process.pid, signal) : [];
    if (port && !ports.some((listening) => listening.port === port)) continue;
    if ((await desktop.native.driverFor(window, signal, noPage)).tabs) return window;
  }
  return undefined;
}
