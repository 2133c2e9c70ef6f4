import { isBrowser, type WindowInfo } from '../../contract/index.ts';
import { quote } from '../../base/text.ts';
import { driverWithin, reachOf } from './reach.ts';
import type { Call, StepSession } from '../pipeline/session.ts';

/** A listing does not wait longer than this for a browser to say which page it shows. */
const PAGE_TIMEOUT_MS = 4000;

type Caller = Pick<Call, 'titlesKnown'> & { session: StepSession };

/** Whether the grants, as they are or would be on first touch, cover the window's title, whichever page it shows. */
export function maySeeTitle(session: StepSession, window: WindowInfo, all: readonly WindowInfo[]): boolean {
  return session.permissions.maySee(window, all) && !session.access.originsOf({ window, all }, 'see');
}

/** For a message: a dialog by its title, where that may be seen, and otherwise by its handle. */
export function dialogLabel(session: StepSession, dialog: WindowInfo, all: readonly WindowInfo[]): string {
  return maySeeTitle(session, dialog, all) ? `dialog ${quote(dialog.title, 80)}` : `dialog ${dialog.handle}`;
}

/** A browser's title is its page's, so it needs what that page needs. */
async function titleOf(
  session: StepSession,
  window: WindowInfo,
  all: readonly WindowInfo[],
  signal: AbortSignal,
) {
  if (!session.permissions.maySee(window, all)) return undefined;
  const reach = reachOf(session, { window, all }, ['see']);
  const showsPage = isBrowser(window.process.app) && window.kind === 'normal';
  if (!reach.pageOnly && !(showsPage && reach.refusal('file:///'))) return window.title;
  const limited = AbortSignal.any([signal, AbortSignal.timeout(PAGE_TIMEOUT_MS)]);
  try {
    const driver = await driverWithin(session, { window, all }, ['see'], limited);
    if (!driver.tabs) return await driver.focused(window, limited).then(() => window.title);
    const tab = (await driver.tabs.list(limited)).find(({ showing }) => showing);
    if (!tab || tab.withheld) return undefined;
    // The window's own title may still be that of the page before.
    return window.title.startsWith(tab.title) ? window.title : tab.title;
  } catch {
    return void signal.throwIfAborted();
  }
}

export interface ShownWindow extends WindowInfo {
  /** The caller may not see its title, which is empty here. */
  untitled?: true;
}

/** The only way by which a window that no step is bound to reaches a caller. */
export function withKnownTitles(
  { session, titlesKnown }: Caller,
  windows: readonly WindowInfo[],
  all: readonly WindowInfo[],
  signal: AbortSignal,
): Promise<ShownWindow[]> {
  const show = async (window: WindowInfo): Promise<ShownWindow> => {
    const title = titlesKnown?.(window) ? window.title : await titleOf(session, window, all, signal);
    return title === undefined ? { ...window, title: '', untitled: true } : { ...window, title };
  };
  return Promise.all(windows.map(show));
}

export async function withKnownTitle(
  call: Call,
  window: WindowInfo,
  all: readonly WindowInfo[],
): Promise<ShownWindow> {
  const [shown = { ...window, title: '' }] = await withKnownTitles(call, [window], all, call.progress.signal);
  return shown;
}
