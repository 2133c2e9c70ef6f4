import {
  browserApps,
  browserFamily,
  DeskhandError,
  type Desktop,
  type TabInfo,
  type WindowHandle,
  type WindowInfo,
} from '../../contract/index.ts';
import { launch } from '../actions/launch.ts';
import { orThrow } from '../desktop/shared-desktop.ts';
import { WindowReader } from '../reading/window-reader.ts';
import { runStep } from '../pipeline/pipeline.ts';
import type { Call } from '../pipeline/session.ts';
import type { Step } from '../pipeline/step.ts';
import { withKnownTitles } from '../reading/titles.ts';
import { hasPage } from '../actions/start-browser.ts';

export interface TabRequest {
  window: WindowHandle;
  /** The one that is showing, by default. */
  tab?: string;
}

const IDLE_MS = 500;

export function listTabs(call: Call, window: WindowHandle): Promise<TabInfo[]> {
  return runStep(call, { verb: 'browser tabs', window }, (step) => new WindowReader(step).tabs());
}

export function waitForTab(
  call: Call,
  {
    window,
    fits,
    description,
    timeoutMs,
  }: { window: WindowHandle; fits(tab: TabInfo): boolean; description: string; timeoutMs: number },
): Promise<TabInfo> {
  return runStep(call, { verb: 'browser tabs', window }, async (step) => {
    step.endTurn();
    const missing = new DeskhandError('not_found', `No tab fits ${description}.`);
    const find = async () =>
      (await new WindowReader(step).tabs()).find((tab) => !tab.withheld && fits(tab)) ?? missing;
    return orThrow(await step.until(timeoutMs, find));
  });
}

export async function tabOf(step: Step, id: string | undefined): Promise<TabInfo> {
  const tab = (await new WindowReader(step).tabs()).find((one) => (id ? one.id === id : one.showing));
  if (tab) return tab;
  throw new DeskhandError('not_found', 'This window has no such tab.', { hint: 'List its tabs.' });
}

/** The main frame's markup as it is now, without the values of password fields. */
export function pageHtml(call: Call, { window, tab }: TabRequest): Promise<string> {
  return runStep(call, { verb: 'browser html', window, arguments: { tab } }, async (step) => {
    const { id } = await tabOf(step, tab);
    return new WindowReader(step).inBrowser((tabs, signal) => tabs.html(id, signal));
  });
}

/** Waits for the page to load, and with `quietMs` for its requests to end too. Gives the obstacle if they do not. */
export function whenLoaded(step: Step, tab: string, timeoutMs: number, quietMs = 0) {
  return step.until(timeoutMs, async () => {
    const now = await new WindowReader(step).inBrowser((tabs, signal) => tabs.activity(tab, signal));
    if (!now.loading && now.quietMs >= quietMs) return undefined;
    const state = now.loading ? 'is still loading' : 'still has requests open';
    return new DeskhandError('timeout', `The page ${state}.`, { hint: 'Wait for a control with wait_for.' });
  });
}

export function waitForNetworkIdle(call: Call, request: TabRequest & { timeoutMs: number }): Promise<void> {
  const { window, tab, timeoutMs } = request;
  return runStep(call, { verb: 'browser idle', window, arguments: { tab } }, async (step) => {
    step.endTurn();
    orThrow(await whenLoaded(step, (await tabOf(step, tab)).id, timeoutMs, IDLE_MS));
  });
}

/** The installed browser of `wanted`'s kind; with none named, the first that is installed. */
async function installedBrowser(
  desktop: Desktop,
  signal: AbortSignal,
  wanted?: string,
): Promise<string | undefined> {
  const installed = (await desktop.processes.installed(signal)).map(({ app }) => app);
  return browserApps.find(
    (app) => installed.includes(app) && (!wanted || browserFamily(app) === browserFamily(wanted)),
  );
}

/** The open browser windows that can be reached by the protocol, the topmost first. */
export async function reachableBrowsers(call: Call, app?: string): Promise<WindowInfo[]> {
  const { desktop, permissions } = call.session;
  const { signal } = call.progress;
  const all = await desktop.windows(signal);
  const seeable = (window: WindowInfo) => permissions.allows(window, all, 'see');
  const candidates = permissions.unprotected(all).filter((window) => {
    const family = browserFamily(window.process.app);
    const fits = app ? app === window.process.app || (family && family === browserFamily(app)) : family;
    return fits && window.kind === 'normal';
  });
  const reachable = [];
  for (const window of candidates) {
    if (
      (seeable(window) || call.session.options.askOnFirstTouch) &&
      (await hasPage(desktop.native, window, signal))
    )
      reachable.push(window);
  }
  return withKnownTitles(call, reachable, all, signal);
}

/** One of those, or else a new one. Nothing in a dry run. */
export async function ensureBrowser(call: Call, app?: string): Promise<WindowInfo | undefined> {
  const [open] = await reachableBrowsers(call, app);
  if (open) return open;
  const name = (await installedBrowser(call.session.desktop.native, call.progress.signal, app)) ?? app;
  if (!name) throw new DeskhandError('not_found', 'Neither Edge, Chrome nor Chromium is installed.');
  return (await launch(call, { app: name })).window;
}
