import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import {
  browserApps,
  isBrowser,
  Listeners,
  PIPE_ARGUMENT,
  untilAborted,
  browserFamily,
  type Desktop,
  type DesktopEvent,
  type ProcessIdentity,
  type ProgramCommand,
  type Reach,
  type WindowDriver,
  type WindowInfo,
} from '../port/index.ts';
import { Browser } from './tabs/browser.ts';
import { Connection, ignore } from './connection/connection.ts';
import { browserDriver } from './driver.ts';
import { connectKept, startKept } from './connection/keepers.ts';
import { unconnectedDriver } from './unconnected.ts';
import { WindowPages } from './window-pages.ts';

/** A process that could not be reached is asked again after this long. */
const RECHECK_MS = 2000;
const FIND_TIMEOUT_MS = 10_000;
const CLOSE_TIMEOUT_MS = 1000;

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

/** `desktop`, with the browser driver for each window whose process has a pipe of ours, or a debugging port. */
export function withBrowsers(desktop: Desktop, home?: string): Desktop {
  const events = new Listeners<DesktopEvent>();
  const browsers = new Map<string, Promise<Browser | undefined>>();
  const folder = home ? path.join(home, 'browsers') : path.join(tmpdir(), `deskhand-${randomUUID()}`);
  const keepers = path.join(folder, 'keepers');

  async function connectByPort(pid: number): Promise<Connection | undefined> {
    const ports = () => desktop.processes.listening(pid, AbortSignal.timeout(FIND_TIMEOUT_MS));
    for (const candidate of await ports()) {
      const connection = await Connection.open(candidate);
      if (!connection) continue;
      // The port could have changed hands between the look and the connection.
      const owned = await ports().catch(() => []);
      if (owned.some(({ host, port }) => host === candidate.host && port === candidate.port))
        return connection;
      connection.close();
    }
    return undefined;
  }

  async function connect({ pid, app }: ProcessIdentity): Promise<Browser | undefined> {
    // An application that a browser started descends from its keeper too.
    const ancestors = browserApps.includes(app)
      ? await desktop.processes.ancestors(pid, AbortSignal.timeout(FIND_TIMEOUT_MS))
      : [];
    const kept = await connectKept(ancestors, keepers);
    const connection = kept?.connection ?? (await connectByPort(pid));
    const browser =
      connection && new Browser(connection, path.join(kept?.profile ?? folder, 'deskhand-incoming'));
    browser?.changes.subscribe(() => events.emit({ type: 'controls', pid, change: 'structure' }));
    return browser;
  }

  function browserOf({ process }: WindowInfo): Promise<Browser | undefined> {
    const key = `${process.pid}/${process.started}`;
    const known = browsers.get(key);
    if (known) return known;
    const found = connect(process);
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
    const byTree = () => {
      const isLimited =
        isBrowser(window.process.app) && window.kind === 'normal' && reach.refusal('file:///');
      return isLimited ? unconnectedDriver(window, native, reach) : native;
    };
    const browser = isChromium(window) && (await browserOf(window));
    if (!browser) return byTree();
    // The developer tools run scripts in any page, and their pixels and keys are the window's.
    const tools = !reach.pageOnly && reach.refusal('devtools:');
    if (tools && (await browser.targets()).some(({ url }) => url.startsWith('devtools:'))) throw tools;
    const pages = window.kind === 'normal' ? await browser.pagesOf(window) : [];
    return pages.length
      ? browserDriver(new WindowPages({ browser, window, reach }, pages), native)
      : byTree();
  }

  return {
    ...desktop,
    async driverFor(window, signal, reach) {
      const native = await desktop.driverFor(window, signal, reach);
      const isWeb = isChromium(window) || isBrowser(window.process.app);
      return isWeb ? untilAborted(driverFor(window, native, reach), signal) : native;
    },
    processes: {
      ...desktop.processes,
      launch(app, args, signal) {
        const start = args.includes(PIPE_ARGUMENT)
          ? (command: ProgramCommand) => startKept(command, keepers, signal)
          : undefined;
        // Edge on Windows would start itself again, without the pipe.
        const stayPut =
          start && browserFamily(app.app) === 'edge' ? ['--edge-skip-compat-layer-relaunch'] : [];
        return desktop.processes.launch(app, [...stayPut, ...args], signal, start);
      },
    },
    subscribe(listener) {
      const stops = [desktop.subscribe(listener), events.subscribe(listener)];
      return () => stops.forEach((stop) => stop());
    },
    async close() {
      const leave = async (browser: Browser | undefined) => {
        if (browser)
          await untilAborted(browser.guards.close(), AbortSignal.timeout(CLOSE_TIMEOUT_MS)).catch(ignore);
        browser?.connection.close();
      };
      const left = Promise.allSettled([...browsers.values()].map((browser) => browser.then(leave)));
      await untilAborted(left, AbortSignal.timeout(CLOSE_TIMEOUT_MS)).catch(ignore);
      await desktop.close();
    },
  };
}
