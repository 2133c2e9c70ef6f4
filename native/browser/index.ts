import { existsSync } from 'node:fs';
import path from 'node:path';
import {
  browserApps,
  Listeners,
  untilAborted,
  type Desktop,
  type DesktopEvent,
  type Reach,
  type WindowDriver,
  type WindowInfo,
} from '../port/index.ts';
import { Browser } from './browser.ts';
import { Connection, ignore } from './connection.ts';
import { browserDriver } from './driver.ts';
import { WindowPages } from './window-pages.ts';

/** A process that had no debugging port is asked again after this long. */
const RECHECK_MS = 2000;
const FIND_TIMEOUT_MS = 10_000;

const everything: Reach = { refusal: () => undefined, pageOnly: false };

/** Whether each program that has been asked about carries Chromium's files. */
const embedders = new Map<string, boolean>();

/** Other programs' ports are never spoken to. */
function isChromium({ className, process: { app, executable } }: WindowInfo): boolean {
  if (browserApps.includes(app) || className.startsWith('Chrome_WidgetWin')) return true;
  const embeds =
    embedders.get(executable) ??
    (path.isAbsolute(executable) && existsSync(path.join(path.dirname(executable), 'resources.pak')));
  embedders.set(executable, embeds);
  return embeds;
}

/** `desktop`, with the browser driver for each window whose own process has a debugging port. */
export function withBrowsers(desktop: Desktop): Desktop {
  const events = new Listeners<DesktopEvent>();
  const browsers = new Map<string, Promise<Browser | undefined>>();

  async function connect(pid: number): Promise<Browser | undefined> {
    const ports = () => desktop.processes.listening(pid, AbortSignal.timeout(FIND_TIMEOUT_MS));
    for (const candidate of await ports()) {
      const connection = await Connection.open(candidate);
      if (!connection) continue;
      // The port could have changed hands between the look and the connection.
      const owned = await ports().catch(() => []);
      if (owned.some(({ host, port }) => host === candidate.host && port === candidate.port)) {
        const browser = new Browser(connection);
        browser.changes.subscribe(() => events.emit({ type: 'controls', pid, change: 'structure' }));
        return browser;
      }
      connection.close();
    }
    return undefined;
  }

  function browserOf({ process: { pid, started } }: WindowInfo): Promise<Browser | undefined> {
    const key = `${pid}/${started}`;
    const known = browsers.get(key);
    if (known) return known;
    const found = connect(pid);
    const forget = () => void browsers.delete(key);
    browsers.set(key, found);
    found.then(
      (browser) =>
        browser ? browser.connection.closes.subscribe(forget) : setTimeout(forget, RECHECK_MS).unref(),
      forget,
    );
    return found;
  }

  async function driverFor(window: WindowInfo, native: WindowDriver, reach: Reach): Promise<WindowDriver> {
    const browser = await browserOf(window);
    if (!browser) return native;
    // The developer tools run scripts in any page, and their pixels and keys are the window's.
    const tools = !reach.pageOnly && reach.refusal('devtools:');
    if (tools && (await browser.targets()).some(({ url }) => url.startsWith('devtools:'))) throw tools;
    const pages = window.kind === 'normal' ? await browser.pagesOf(window) : [];
    return pages.length ? browserDriver(new WindowPages({ browser, window, reach }, pages), native) : native;
  }

  return {
    ...desktop,
    async driverFor(window, signal, reach = everything) {
      const native = await desktop.driverFor(window, signal);
      return isChromium(window) ? untilAborted(driverFor(window, native, reach), signal) : native;
    },
    subscribe(listener) {
      const stops = [desktop.subscribe(listener), events.subscribe(listener)];
      return () => stops.forEach((stop) => stop());
    },
    async close() {
      for (const browser of browsers.values()) browser.then((open) => open?.connection.close()).catch(ignore);
      await desktop.close();
    },
  };
}
