import { execFile } from 'node:child_process';
import { mkdir, mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { promisify } from 'node:util';
import { findElectron } from '../../build/setup/electron.mjs';
import { startTethered, type Tethered } from '../../native/linux/tethered.ts';
import { startVirtualDesktop, type VirtualDesktopOptions } from '../../native/x11/virtual-desktop.ts';
import { GNOME, startGnome } from './gnome.ts';
import { seatPerson, type Person } from './person.ts';

export interface TestApp {
  pid: number;
  /** The handle of its first window. */
  window: number;
  /** All that it has printed to stdout. */
  output(): string;
  close(): Promise<void>;
}

export interface TestDesktop {
  env: Record<string, string>;
  /** A temporary HOME, which holds the XDG folders. */
  home: string;
  person: Person;
  /** Set under `npm run test:wayland`. */
  gnome?: Awaited<ReturnType<typeof startGnome>>;
  /** Starts a program and waits for a new window to show. It is ended at `close`. */
  launch(program: string, args?: string[], env?: Record<string, string>): Promise<TestApp>;
  /** Runs a tool such as xdotool to its end, and gives its stdout. */
  run(program: string, ...args: string[]): Promise<string>;
  close(): Promise<void>;
}

const LAUNCH_MS = 60_000;

export async function startTestDesktop(options: VirtualDesktopOptions = {}): Promise<TestDesktop> {
  const home = await mkdtemp(path.join(tmpdir(), 'deskhand-home-'));
  const folders = {
    XDG_CONFIG_HOME: path.join(home, '.config'),
    XDG_CACHE_HOME: path.join(home, '.cache'),
    XDG_DATA_HOME: path.join(home, '.local/share'),
    XDG_STATE_HOME: path.join(home, '.local/state'),
  };
  for (const folder of Object.values(folders)) await mkdir(folder, { recursive: true });
  const settings = { HOME: home, LC_ALL: 'C.UTF-8', LANGUAGE: 'en', GSETTINGS_BACKEND: 'memory' };
  // Under the temporary HOME, `deskhand` would miss the cached runtime and download another.
  const electron = findElectron();
  const runtime = electron && { ELECTRON_OVERRIDE_DIST_PATH: path.dirname(electron) };
  const isGnome = GNOME && options.gnome !== false;
  const desktop = await (isGnome ? startGnome : startVirtualDesktop)({
    ...options,
    env: { ...process.env, ...folders, ...settings, ...runtime, ...options.env },
  });
  const { env } = desktop;
  const gnome = isGnome ? desktop : undefined;
  const person = gnome?.person ?? (await seatPerson(env.DISPLAY));
  const started: Tethered[] = [];

  async function run(program: string, ...args: string[]): Promise<string> {
    return (await promisify(execFile)(program, args, { env })).stdout;
  }

  async function windows(): Promise<number[]> {
    if (gnome) return (await gnome.windows()).map(({ handle }) => handle);
    const listed =
      options.windowManager === false
        ? await run('xdotool', 'search', '--onlyvisible', '--name', '.').catch(() => '')
        : await run('xprop', '-root', '_NET_CLIENT_LIST');
    return (listed.match(/\b(0x[\da-f]+|\d+)\b/g) ?? []).map(Number);
  }

  async function describe(window: number): Promise<string> {
    if (gnome) return 'IsViewable';
    return run('xwininfo', '-id', String(window)).catch(() => '');
  }

  async function launch(program: string, args: string[] = [], more = {}): Promise<TestApp> {
    // The window manager may still list a window that has gone, and the new one may get its id.
    const listed = await windows();
    const details = await Promise.all(listed.map(describe));
    const before = listed.filter((_, index) => details[index]);
    const app = startTethered(program, args, { ...env, ...more });
    started.push(app);
    let output = '';
    app.child.stdout.setEncoding('utf8').on('data', (chunk) => (output += chunk));
    for (const deadline = Date.now() + LAUNCH_MS; Date.now() < deadline; await pause(25)) {
      const window = (await windows()).find((handle) => !before.includes(handle));
      if (window && app.child.pid && (await describe(window)).includes('IsViewable')) {
        return { pid: app.child.pid, window, output: () => output, close: app.end };
      }
      if (app.child.exitCode || app.child.signalCode) break;
    }
    throw new Error(`${program} showed no window. ${app.lastWords()}`);
  }

  let launching: Promise<unknown> = Promise.resolve();
  return {
    env,
    home,
    person,
    gnome,
    run,
    launch(...args) {
      // One at a time, so that a new window can only be this program's.
      const launched = launching.then(() => launch(...args));
      launching = launched.catch(() => undefined);
      return launched;
    },
    async close() {
      person.leave();
      await Promise.all(started.map((app) => app.end()));
      await desktop.close();
      await rm(home, { recursive: true, force: true, maxRetries: 5 });
    },
  };
}

/** The windows that show and whose title fits, as the window system has them. */
export async function windowsTitled(desktop: TestDesktop, pattern: string): Promise<number[]> {
  const all = await desktop.gnome?.windows();
  if (all) return all.filter(({ title }) => new RegExp(pattern, 'i').test(title)).map(({ handle }) => handle);
  const found = await desktop.run('xdotool', 'search', '--onlyvisible', '--name', pattern).catch(() => '');
  return found.split('\n').filter(Boolean).map(Number);
}
