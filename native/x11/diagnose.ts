import { DeskhandError, messageOf, untilAborted, type Check } from '../port/index.ts';
import { desktopEntries } from './desktop-entries.ts';
import { SNAP_FOLDER_CURE, type Sandbox } from '../linux/sandboxes.ts';
import type { XServer } from './x-server.ts';

/** What stops working without each extension. The others have fallbacks. */
const neededFor: Record<string, string> = {
  XTEST: 'input',
  XInputExtension: 'the Stop key',
  XKEYBOARD: 'typing',
  'X-Resource': 'telling whose a window is',
  Composite: 'pictures',
  DAMAGE: 'pictures',
  SHAPE: 'overlays',
};

export async function diagnose(
  server: XServer,
  connectAccessibility: () => Promise<unknown>,
  env: NodeJS.ProcessEnv,
  signal: AbortSignal,
): Promise<Check[]> {
  const checks: Check[] = [];
  try {
    const { missingExtensions, windowManager } = await server.report(signal);
    checks.push({ name: 'Display', status: 'ok', detail: `X server ${env.DISPLAY}` });
    const lacks = missingExtensions
      .filter((name) => neededFor[name])
      .map((name) => `${name} (for ${neededFor[name]})`);
    checks.push(
      lacks.length
        ? {
            name: 'X extensions',
            status: 'failed',
            detail: `Missing: ${lacks.join(', ')}`,
            fix: 'Enable them in the X server, or use --virtual.',
          }
        : { name: 'X extensions', status: 'ok', detail: 'All that Deskhand needs' },
      windowManager === undefined
        ? {
            name: 'Window manager',
            status: 'warning',
            detail: 'None: windows cannot be minimized or maximized',
            fix: 'Start one, such as openbox.',
          }
        : { name: 'Window manager', status: 'ok', detail: windowManager },
    );
  } catch (error) {
    signal.throwIfAborted();
    const { message, hint } = DeskhandError.from(error);
    checks.push({ name: 'Display', status: 'failed', detail: message, fix: hint });
  }
  if (isWayland(env)) {
    checks.push({
      name: 'Wayland',
      status: 'failed',
      detail: WAYLAND,
      fix: 'Give each agent a desktop of its own, on the Live or Connect page: that is the way to work on Wayland.',
    });
  }
  try {
    await untilAborted(connectAccessibility(), signal);
    checks.push({ name: 'Accessibility bus', status: 'ok', detail: 'Connected' });
  } catch (error) {
    signal.throwIfAborted();
    const detail = messageOf(error);
    const fix = /abstract|\0/.test(detail)
      ? 'The bus is on an abstract socket, which needs Node 22 or later.'
      : /Registry/.test(detail)
        ? 'The registry did not start, as happens with dbus-broker outside a login. Start the session with ATSPI_DBUS_IMPLEMENTATION=dbus-daemon, or use --virtual.'
        : 'Install at-spi2-core, and start Deskhand inside the desktop session.';
    checks.push({ name: 'Accessibility bus', status: 'failed', detail, fix });
  }
  return [...checks, ...(await sandboxChecks(env, signal))];
}

async function sandboxChecks(env: NodeJS.ProcessEnv, signal: AbortSignal): Promise<Check[]> {
  const name = 'Applications';
  try {
    const entries = await desktopEntries(env, signal);
    const count = (kind: Sandbox['kind']) =>
      new Set(entries.flatMap(({ sandbox }) => (sandbox?.kind === kind ? sandbox.id : []))).size;
    const detail = `${entries.length} installed; Flatpaks: ${count('flatpak')}, snaps: ${count('snap')}`;
    const limit =
      "A snap cannot open files in hidden folders, and on a virtual desktop it uses the person's session bus.";
    const snaps: Check = { name: 'Snaps', status: 'warning', detail: limit, fix: SNAP_FOLDER_CURE };
    return [{ name, status: 'ok', detail }, ...(count('snap') ? [snaps] : [])];
  } catch (error) {
    signal.throwIfAborted();
    const detail = `They cannot be listed: ${messageOf(error)}`;
    return [{ name, status: 'failed', detail, fix: 'Install GLib (libglib2.0-0).' }];
  }
}

const WAYLAND =
  'This is a Wayland session: only XWayland windows show, such as those that Deskhand launches, and the Stop key is heard only in them.';

function isWayland(env: NodeJS.ProcessEnv): boolean {
  return env.XDG_SESSION_TYPE === 'wayland' || Boolean(env.WAYLAND_DISPLAY);
}
