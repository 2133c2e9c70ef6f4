import { createHash } from 'node:crypto';
import { rmSync, statSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import {
  browserFamily,
  DeskhandError,
  hasCode,
  PIPE_ARGUMENT,
  EVERY_ORIGIN,
  type Desktop,
  type InstalledApp,
  type Tabs,
  type WindowInfo,
} from '../../contract/index.ts';
import { makePrivateFolder } from '../../base/home.ts';
import type { Actor } from '../input/actor.ts';
import type { Step } from '../pipeline/step.ts';
import { reachOf } from '../reading/reach.ts';
import { pageHoldsOn } from '../page-guards/page-holds.ts';

const FIRST_PAGE_TIMEOUT_MS = 10_000;
const ANSWER_TIMEOUT_MS = 5000;
const BLANK = 'about:blank';

export interface BrowserStart {
  app: InstalledApp;
  args: string[];
  /** Opened only once the first tab is guarded: any of them may redirect, or be a download. */
  addresses: string[];
  /** For a browser that turns out to take no commands. */
  plainArgs: string[];
}

/** How a browser gets a lasting profile of Deskhand's own, and a pipe. Nothing, for other programs. */
export function browserStart(
  home: string,
  app: InstalledApp,
  given: readonly string[],
): BrowserStart | undefined {
  const family = browserFamily(app.app);
  if (!family) return undefined;
  const has = (flag: string) => given.some((argument) => argument.startsWith(flag));
  const pipe = has('--remote-debugging-') || has('--headless') ? [] : [PIPE_ARGUMENT];
  if (has('--user-data-dir'))
    return pipe.length ? { app, args: [...pipe, ...given], addresses: [], plainArgs: [] } : undefined;
  const profile = makePrivateFolder(profileFolder(home, app, family));
  keepFormsOffDisk(profile);
  const flags = [
    `--user-data-dir=${profile}`,
    '--no-first-run',
    '--no-default-browser-check',
    '--hide-crash-restore-bubble',
    '--disable-backgrounding-occluded-windows',
  ];
  const addresses = given.flatMap((argument) => {
    if (/^https?:\/\//i.test(argument)) return argument;
    return path.isAbsolute(argument) ? pathToFileURL(argument).href : [];
  });
  const own = [...flags, ...pipe, '--new-window'];
  // Any other argument needs `exec`, and may change what the addresses are for.
  if (addresses.length < given.length) return { app, args: [...own, ...given], addresses: [], plainArgs: [] };
  return { app, args: [...own, BLANK], addresses, plainArgs: [...flags, ...given] };
}

/**
 * For restoring its tabs, a browser writes down what their fields hold, and so any password that a page has shown.
 * No setting prevents that, but a file in the place of each such folder does.
 */
function keepFormsOffDisk(profile: string): void {
  const folder = makePrivateFolder(path.join(profile, 'Default'));
  for (const sessions of ['Sessions', 'Sessions_Encrypted'].map((name) => path.join(folder, name))) {
    if (statSync(sessions, { throwIfNoEntry: false })?.isFile()) continue;
    rmSync(sessions, { recursive: true, force: true });
    writeFileSync(sessions, '');
  }
}

/** A browser in a sandbox cannot reach the home, so it has a profile for each home among its own files. */
function profileFolder(home: string, { ownFolder }: InstalledApp, family: string): string {
  if (!ownFolder) return path.join(home, 'browsers', family);
  return path.join(ownFolder, 'deskhand', createHash('sha256').update(home).digest('hex').slice(0, 12));
}

export async function hasPage(desktop: Desktop, window: WindowInfo, signal: AbortSignal): Promise<boolean> {
  const driver = await desktop.driverFor(window, signal, EVERY_ORIGIN).catch(() => signal.throwIfAborted());
  return !!driver?.tabs;
}

/** Guards the new window's tab, and opens the addresses. Gives the window as it then is. */
export async function openFirstPages(
  step: Step,
  actor: Actor,
  window: WindowInfo,
  start: BrowserStart,
): Promise<WindowInfo> {
  const { desktop, progress, session } = step;
  const now = () => step.all.find((one) => one.handle === window.handle);
  const reach = reachOf(session, { window, all: step.all }, ['launch']);
  // A browser shows its window before it lists the page in it.
  const tabs = await step.until(FIRST_PAGE_TIMEOUT_MS, async () => {
    const driver = await desktop.native
      .driverFor(now() ?? window, progress.signal, EVERY_ORIGIN)
      .catch(() => progress.check());
    if (driver?.tabs || !now()) return driver?.tabs;
    return new DeskhandError(
      'timeout',
      'The browser takes no commands from Deskhand; a policy may forbid that.',
    );
  });
  if (tabs instanceof DeskhandError) {
    session.notices.add(tabs.message);
    if (start.addresses.length && !reach.pageOnly) await actor.launch(start.app, start.plainArgs);
  } else if (tabs) {
    const fresh = async () =>
      (await desktop.native.driverFor(now() ?? window, progress.signal, EVERY_ORIGIN)).tabs ?? tabs;
    const [first] = (await tabs.list(progress.signal)).filter(({ showing }) => showing);
    for (const [index, url] of start.addresses.entries()) {
      const id =
        first && !index ? first.id : await actor.change('launch', (signal) => tabs.actions.open(signal));
      const current = await fresh();
      await current.guard(id, pageHoldsOn(desktop).rulesFor(step, window), progress.signal);
      await actor.change('launch', () => load(step, current, id, url));
    }
  }
  await step.refresh();
  return now() ?? window;
}

/** The window is there whatever the site does, so a page that does not come is only reported. */
async function load(step: Step, tabs: Tabs, id: string, url: string): Promise<void> {
  const slow = () => new DeskhandError('timeout', 'The page is still loading.');
  try {
    await step.progress.limited(ANSWER_TIMEOUT_MS, slow, async (signal) => {
      await tabs.actions.navigate(id, { url }, signal);
      await step.until(ANSWER_TIMEOUT_MS, async () =>
        (await tabs.activity(id, signal)).loading ? slow() : undefined,
      );
    });
  } catch (error) {
    step.progress.check();
    if (!hasCode(error, 'timeout', 'target_unavailable', 'permission_denied', 'hard_denied')) throw error;
    step.session.notices.add(error.message);
  }
}
