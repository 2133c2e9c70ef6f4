import { DeskhandError, type Check } from '../port/index.ts';
import type { RegistryLink } from '../atspi/objects/registry-link.ts';
import { applicationChecks } from '../linux/application-checks.ts';
import { isWayland } from '../linux/session-kind.ts';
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
  accessibility: RegistryLink,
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
      fix: 'Give each agent a desktop of its own, on the Live or Connect page: that is the way to work on Wayland without GNOME.',
    });
  }
  return [...checks, await accessibility.check(signal), ...(await applicationChecks(env, signal))];
}

const WAYLAND =
  'This is a Wayland session: only XWayland windows show, such as those that Deskhand launches, and the Stop key is heard only in them.';
