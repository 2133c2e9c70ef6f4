import { spawn, type ChildProcess } from 'node:child_process';
import { readFileSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { setTimeout as pause } from 'node:timers/promises';
import { DeskhandError, messageOf } from '../../native/port/index.ts';
import { consoleEnvironment, electronCommand, sandboxProblem } from '../client/console-sandbox.ts';
import { resolveHome } from '../base/home.ts';
import { launcher, ownAppImage } from '../client/launcher.ts';
import { explainBrowserConsole, openInBrowser } from './browser-console.ts';
import { emptyConsoleLog, endOfConsoleLog, openConsoleLog } from './console-log.ts';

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

/** This process's environment, with the display's variables. */
export function desktopEnvironment(): NodeJS.ProcessEnv {
  const display = process.platform !== 'linux' || process.env.DISPLAY ? {} : displayOfAncestors();
  if (!display) throw noDisplay();
  return { ...display, ...process.env, ...(display.DISPLAY && { DISPLAY: display.DISPLAY }) };
}

async function consoleCommand(): Promise<string[]> {
  const command = await electronCommand(true).catch((error: unknown) => {
    throw new DeskhandError('desktop_unavailable', `The console cannot start. ${messageOf(error)}`, {
      hint: '"deskhand serve" gives the same console in a browser.',
    });
  });
  return command ?? [];
}

export async function spawnConsole(
  args: string[],
  env: NodeJS.ProcessEnv,
  detached: boolean,
): Promise<ChildProcess> {
  const [program = '', ...appArgs] = await consoleCommand();
  // Chromium refuses to run as root with its sandbox.
  const sandbox = process.getuid?.() === 0 ? ['--no-sandbox'] : [];
  // In a Wayland session Electron would be a Wayland client, which can neither place an overlay nor show a
  // prompt without taking the keyboard.
  const x11 = process.platform === 'linux' ? ['--ozone-platform=x11'] : [];
  const output = detached ? 'ignore' : 'inherit';
  return spawn(program, [...appArgs, ...sandbox, ...x11, ...args], {
    env: consoleEnvironment(env),
    detached,
    stdio: [output, output, openConsoleLog() ?? output],
  });
}

/** For a console that is not Electron's, and for an AppImage, whose files go when the process that opened it does. */
function spawnCommand(args: string[], env: NodeJS.ProcessEnv): ChildProcess {
  const own = launcher();
  return spawn(own.command, [...own.args, ...args], {
    env: { ...env, ...own.env },
    detached: true,
    // Its standard output has the operator's token.
    stdio: ['ignore', 'ignore', openConsoleLog() ?? 'ignore'],
  });
}

/** Says why the console has ended, if it has failed. */
type Failure = () => string | undefined;

function watchForFailure(child: ChildProcess): Failure {
  let failure: string | undefined;
  child.once('error', (error) => (failure = error.message)).unref();
  // Code 0 is a console that found another starting, and left the job to it.
  child.once('exit', (code, signal) => code !== 0 && (failure = `it ended with ${signal ?? `code ${code}`}`));
  return () => failure;
}

/** On Windows, a child would end with the client, and so would every application that it has launched. */
async function startOutsideClient(args: string[], env: NodeJS.ProcessEnv): Promise<Failure> {
  const { startOutside } = await (await import('../../native/index.ts')).loadWindowsSystem();
  // A packaged client may see these files at another place than the console will.
  const [program = '', ...appArgs] = (await consoleCommand()).map((file) => realpathSync.native(file));
  const log = emptyConsoleLog();
  const { tied, exitCode } = startOutside({
    program,
    args: [...appArgs, ...args, ...(log ? [`--error-file=${log}`] : [])],
    env: { ...consoleEnvironment(env), DESKHAND_HOME: resolveHome() },
    cwd: homedir(),
  });
  if (tied)
    console.error('Deskhand may end with this client. To keep it running, start it before the client.');
  return () => (exitCode() ? `it ended with code ${exitCode()}` : undefined);
}

async function startDetachedConsole(
  args: string[],
  env: NodeJS.ProcessEnv,
  inBrowser: boolean,
): Promise<Failure> {
  if (process.platform === 'win32') return startOutsideClient(args, env);
  if (inBrowser || ownAppImage())
    return watchForFailure(spawnCommand(inBrowser ? ['--background'] : args, env));
  return watchForFailure(await spawnConsole(args, env, true));
}

/** Its output may end in a client's log, so the address that it prints holds no token. */
async function showBrowserConsole(env: NodeJS.ProcessEnv): Promise<void> {
  const host = await (await import('../client/attach.ts')).attachToHost(resolveHome());
  if (!host) return;
  try {
    await openInBrowser(host.operator, env);
    const { once } = await host.operator.call('browserConsole', {});
    console.error(`If no browser opens, run "deskhand", or use this address, which works once: ${once}`);
  } finally {
    await host.close();
  }
}

/** Gives what `connect` does, starting the console first if no host is running. */
export async function reachHost<T>(
  connect: () => Promise<T | undefined>,
  args = ['--background'],
): Promise<T> {
  const running = await connect();
  if (running) return running;
  const env = Object.fromEntries(
    Object.entries(desktopEnvironment()).filter(([name]) => !clientVariables.test(name)),
  );
  const problem = await sandboxProblem();
  if (problem) explainBrowserConsole(problem);
  const failure = await startDetachedConsole(args, env, !!problem);
  for (
    const until = performance.now() + START_TIMEOUT_MS;
    !failure() && performance.now() < until;
    await pause(POLL_MS)
  ) {
    const started = await connect();
    if (!started) continue;
    if (problem) await showBrowserConsole(env);
    return started;
  }
  // It may have failed only because another host started in the same moment.
  const other = await connect();
  if (other) return other;
  throw new DeskhandError(
    'desktop_unavailable',
    `The console did not start: ${failure() ?? 'it took too long'}.`,
    {
      hint: endOfConsoleLog(),
    },
  );
}
