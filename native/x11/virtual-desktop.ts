import { randomInt } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as pause } from 'node:timers/promises';
import { DeskhandError, messageOf } from '../port/index.ts';
import { accessibilityBusAddress } from '../atspi/objects/bus.ts';
import { findProgram, forWorkedProgram } from '../linux/programs.ts';
import { outerSession } from '../linux/sandboxes.ts';
import { admitOnly } from './server/protocol/access.ts';
import { startTethered, type Tethered } from '../linux/tethered.ts';

export interface VirtualDesktopOptions {
  width?: number;
  height?: number;
  /** `false` leaves Openbox out. */
  windowManager?: boolean;
  /** The environment to build on; this process's by default. */
  env?: NodeJS.ProcessEnv;
  /** Such as ":7"; a free one by default. */
  display?: string;
  /** If its X server ends, it is started again, empty. */
  restarts?: boolean;
}

export interface VirtualDesktop {
  /** A complete environment for programs on this desktop, with accessibility on. */
  env: Record<string, string>;
  close(): Promise<void>;
}

/** Far above the numbers that sessions and SSH count up from. */
const DISPLAYS = [200, 10_000] as const;
const DISPLAY_TRIES = 3;
const RESTART_MS = 1000;
const packages = { Xvfb: 'xvfb', 'dbus-daemon': 'dbus', openbox: 'openbox' };

/** What would lead a program back to the desktop that we were started from. */
const OUTER_SESSION = /^(XAUTHORITY|AT_SPI_BUS_ADDRESS|SESSION_MANAGER|XMODIFIERS|\w+_IM_MODULE)$/;

/** A private X server with its own buses and window manager. It ends when this process does. */
export async function startVirtualDesktop(options: VirtualDesktopOptions = {}): Promise<VirtualDesktop> {
  const { width = 1280, height = 800, windowManager = true } = options;
  const inherited = Object.entries(options.env ?? process.env).filter(([name]) => !OUTER_SESSION.test(name));
  const folder = await mkdtemp(path.join(tmpdir(), 'deskhand-desktop-'));
  const env = forWorkedProgram({
    ...Object.fromEntries(inherited),
    ...outerSession(options.env ?? process.env),
    XDG_RUNTIME_DIR: folder,
    DBUS_SESSION_BUS_ADDRESS: `unix:path=${folder}/bus`,
    // dbus-broker, which Fedora prefers, leaves it to systemd to start the registry, and that knows only the person's.
    ATSPI_DBUS_IMPLEMENTATION: 'dbus-daemon',
  });
  const running: Tethered[] = [];
  let isClosed = false;
  let starting: Promise<void>;

  /** Resolves once it has printed a line. */
  function start(program: keyof typeof packages, args: string[]): Promise<Tethered> {
    if (!findProgram(program, env)) throw missing(`${program}, which is not installed`, packages[program]);
    const started = startTethered(program, args, env);
    running.push(started);
    return new Promise((resolve, reject) => {
      createInterface(started.child.stdout).once('line', () => resolve(started));
      started.child.once('close', () =>
        reject(new DeskhandError('desktop_unavailable', `${program} did not start: ${started.lastWords()}`)),
      );
    });
  }

  function startServer(number: number): Promise<Tethered> {
    env.DISPLAY = `:${number}`;
    const screen = ['-screen', '0', `${width}x${height}x24`, '-dpi', '96'];
    return start('Xvfb', [env.DISPLAY, '-displayfd', '1', '-noreset', '-nolisten', 'tcp', ...screen]);
  }

  /** Another desktop that starts at the same moment may take the number first. */
  async function startOnFreeDisplay(tries = DISPLAY_TRIES): Promise<Tethered> {
    const server = startServer(freeDisplay());
    return tries > 1 ? server.catch(() => startOnFreeDisplay(tries - 1)) : server;
  }

  async function startAll(display?: string): Promise<void> {
    const server = await (display ? startServer(Number(display.slice(1))) : startOnFreeDisplay());
    await admitOnly(env.DISPLAY ?? '', `#${process.getuid?.()}`);
    const address = `--address=${env.DBUS_SESSION_BUS_ADDRESS}`;
    await start('dbus-daemon', ['--session', '--nofork', '--print-address', address]);
    const bus = await accessibilityBusAddress(env).catch((error: unknown) => {
      throw missing(`the accessibility bus, which did not start (${messageOf(error)})`, 'at-spi2-core');
    });
    env.DESKHAND_ACCESSIBILITY_BUS = bus.replace(/,guid=.*/, '');
    if (windowManager)
      await start('openbox', [...(await openboxSettings(folder)), '--sm-disable', '--startup', 'echo ready']);
    if (options.restarts) void server.ended.then(() => void (starting = startAgain()));
  }

  /** At the same addresses, so that those who were connected find it by themselves. */
  async function startAgain(): Promise<void> {
    while (!isClosed) {
      await endAll();
      try {
        if (!isLocked(env.DISPLAY?.slice(1) ?? '')) return await startAll(env.DISPLAY);
      } catch {
        // Calls say that the desktop is unavailable for as long as this lasts.
      }
      await pause(RESTART_MS);
    }
  }

  async function endAll(): Promise<void> {
    for (const program of running.splice(0).reverse()) await program.end();
  }

  async function close(): Promise<void> {
    isClosed = true;
    await starting.catch(() => undefined);
    await endAll();
    await rm(folder, { recursive: true, force: true, maxRetries: 3 });
  }

  try {
    await (starting = startAll(options.display));
    return { env, close };
  } catch (error) {
    await close();
    throw error;
  }
}

function isLocked(display: number | string): boolean {
  return existsSync(`/tmp/.X${display}-lock`);
}

/**
 * Left to choose, Xvfb looks only for an abstract socket. Beside a server that has none, it would replace that
 * server's socket file, and delete it at the end.
 */
function freeDisplay(): number {
  for (;;) {
    const number = randomInt(...DISPLAYS);
    if (!isLocked(number) && !existsSync(`/tmp/.X11-unix/X${number}`)) return number;
  }
}

/** Openbox binds all its keys again at each change of the keymap, which stalls it for seconds after a CJK text. */
async function openboxSettings(folder: string): Promise<string[]> {
  const stock = await readFile('/etc/xdg/openbox/rc.xml', 'utf8').catch(() => undefined);
  if (!stock) return [];
  const file = path.join(folder, 'openbox.xml');
  await writeFile(file, stock.replace('<keyboard>', '$&<rebindOnMappingNotify>no</rebindOnMappingNotify>'));
  return ['--config-file', file];
}

function missing(what: string, debianPackage: string): DeskhandError {
  return new DeskhandError('desktop_unavailable', `A virtual desktop needs ${what}.`, {
    hint: `On Debian or Ubuntu: sudo apt-get install ${debianPackage}`,
  });
}
