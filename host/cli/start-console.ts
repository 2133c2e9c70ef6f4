import { spawn, type ChildProcess } from 'node:child_process';
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import { packageRoot } from '../../native/helper/package-root.ts';
import { DeskhandError, messageOf } from '../../native/port/index.ts';
import { isPackaged, ownAppImage } from '../launcher.ts';

const START_TIMEOUT_MS = 30_000;
const POLL_MS = 50;

const sessionVariables =
  /^(DISPLAY|XAUTHORITY|WAYLAND_DISPLAY|DBUS_SESSION_BUS_ADDRESS|AT_SPI_BUS_ADDRESS|XDG_(RUNTIME_DIR|SESSION_TYPE|CURRENT_DESKTOP|DATA_DIRS)|LANG)=/;

/** These narrow one client's session; a host that outlives that client must not inherit them. */
const clientVariables =
  /^(DESKHAND_(KILL_SWITCH|DRY_RUN|MAX_ACTIONS_PER_MINUTE)|WINDOWS_COMPUTER_USE_MCP_.*|DRY_RUN)$/i;

function noDisplay(): DeskhandError {
  return new DeskhandError(
    'desktop_unavailable',
    'No Deskhand host is running, and there is no display to start one on.',
    {
      hint: 'Run "deskhand" on your desktop, or "deskhand serve --virtual" for a desktop of its own.',
    },
  );
}

/** MCP clients strip the display's variables from their servers, but still have them themselves. */
function displayOfAncestors(): Record<string, string> | undefined {
  try {
    for (let pid = process.ppid; pid > 1;) {
      const variables = readFileSync(`/proc/${pid}/environ`, 'utf8')
        .split('\0')
        .filter((line) => sessionVariables.test(line));
      const found = Object.fromEntries(variables.map((line) => line.split(/=(.*)/s, 2)));
      if (found.DISPLAY) return found;
      pid = Number(/^PPid:\s*(\d+)/m.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1]);
    }
  } catch {
    // Another account's process: the chain ends there.
  }
  return undefined;
}

async function electronCommand(detached: boolean): Promise<string[]> {
  // An AppImage's files go when the process that opened it does, so a console that outlives it opens its own.
  if (isPackaged) return [(detached && ownAppImage()) || process.execPath];
  if (process.versions.electron) return [process.execPath, packageRoot];
  try {
    const setUp = pathToFileURL(path.join(packageRoot, 'build', 'setup', 'electron.mjs')).href;
    const { ensureElectron } = (await import(setUp)) as { ensureElectron(): string };
    return [ensureElectron(), packageRoot];
  } catch (error) {
    throw new DeskhandError('desktop_unavailable', `The console cannot start. ${messageOf(error)}`, {
      hint: '"deskhand serve" gives the same console in a browser.',
    });
  }
}

export async function spawnConsole(args: string[], detached: boolean): Promise<ChildProcess> {
  const display = process.platform !== 'linux' || process.env.DISPLAY ? {} : displayOfAncestors();
  if (!display) throw noDisplay();
  const [program = '', ...appArgs] = await electronCommand(detached);
  const inherited = Object.entries({
    ...display,
    ...process.env,
    ...(display.DISPLAY && { DISPLAY: display.DISPLAY }),
  }).filter(([name]) => name !== 'ELECTRON_RUN_AS_NODE' && !(detached && clientVariables.test(name)));
  // Chromium's sandbox refuses to run as root.
  const sandbox = process.getuid?.() === 0 ? ['--no-sandbox'] : [];
  // In a Wayland session Electron would be a Wayland client, which can neither place an overlay nor show a
  // prompt without taking the keyboard.
  const x11 = process.platform === 'linux' ? ['--ozone-platform=x11'] : [];
  return spawn(program, [...appArgs, ...sandbox, ...x11, ...args], {
    env: Object.fromEntries(inherited),
    detached,
    stdio: detached ? 'ignore' : 'inherit',
  });
}

/** Gives what `connect` does, starting the console first if no host is running. */
export async function reachHost<T>(
  connect: () => Promise<T | undefined>,
  args = ['--background'],
): Promise<T> {
  const running = await connect();
  if (running) return running;
  const child = await spawnConsole(args, true);
  let failure: string | undefined;
  child.once('error', (error) => (failure = error.message)).unref();
  // Code 0 is a console that found another starting, and left the job to it.
  child.once('exit', (code, signal) => code !== 0 && (failure = `it ended with ${signal ?? `code ${code}`}`));
  for (
    const until = performance.now() + START_TIMEOUT_MS;
    !failure && performance.now() < until;
    await pause(POLL_MS)
  ) {
    const started = await connect();
    if (started) return started;
  }
  throw new DeskhandError(
    'desktop_unavailable',
    `The console did not start: ${failure ?? 'it took too long'}.`,
    {
      hint: 'Run "deskhand" in a terminal to see why.',
    },
  );
}
