import {
  browserApps,
  browserFamily,
  DeskhandError,
  EVERY_ORIGIN,
  flatten,
  pageAddress,
  type Desktop,
  type WindowInfo,
} from '../contract/index.ts';
import { Progress } from '../base/progress.ts';
import { browserStart } from '../session/actions/start-browser.ts';
import { orThrow } from '../session/desktop/shared-desktop.ts';
import { launchForOperator } from '../session/input/delivery.ts';
import { isOfApp } from './apps.ts';
import type { TeachingServices } from './services.ts';

const START_TIMEOUT_MS = 40_000;

/**
 * Opens an address in the browser and profile that workflows use, so that a sign-in holds for them too. That is a
 * browser among `apps`, or else the first that is installed. Gives its name.
 */
export function openPage(
  { home, desktops }: TeachingServices,
  url: string,
  apps: readonly string[],
): Promise<string> {
  const desktop = desktops.main;
  return Progress.run({}, async (progress) => {
    const { signal } = progress;
    const installed = await desktop.native.processes.installed(signal);
    const named = apps.find(browserFamily);
    const [app] = browserApps
      .filter((name) => !named || browserFamily(name) === browserFamily(named))
      .flatMap((name) => installed.find((one) => one.app === name) ?? []);
    const start = app && browserStart(home, app, []);
    if (!start)
      throw new DeskhandError('not_found', 'No such browser is installed.', {
        hint: 'Install Chrome, Edge or Chromium.',
      });
    const had = (await desktop.windows(signal)).map(({ handle }) => handle);
    // The last argument is the blank page on which an agent's browser starts.
    await launchForOperator(desktop, app, start.args.with(-1, url), signal);
    const opened = async () => {
      const window = (await desktop.windows(signal)).find(
        (one) => one.kind === 'normal' && !had.includes(one.handle) && isOfApp(one, app.app),
      );
      const isReady =
        window && (await hasLoaded(desktop.native, window, signal).catch(() => progress.check()));
      return isReady
        ? (named ?? window.process.app)
        : new DeskhandError('timeout', 'The browser showed no page.');
    };
    return orThrow(await desktop.until(progress, 0, START_TIMEOUT_MS, opened));
  });
}

/** A browser shows its window before the page, whose address the lesson needs. */
async function hasLoaded(desktop: Desktop, window: WindowInfo, signal: AbortSignal): Promise<boolean> {
  const driver = await desktop.driverFor(window, signal, EVERY_ORIGIN);
  const tree = driver.tabs && (await driver.tree(window, { view: 'control', maxNodes: 1000 }, signal));
  return !!tree && flatten(tree.root).some((node) => /^(?!about:)./.test(pageAddress(node) ?? ''));
}
