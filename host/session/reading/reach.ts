import {
  isBrowser,
  DeskhandError,
  originsWithin,
  sharedOrigins,
  type Ability,
  type Origins,
  type Reach,
  type WindowDriver,
  type WindowInfo,
} from '../../contract/index.ts';
import type { Subject } from '../../authority/access.ts';
import { quote, windowLabel } from '../../base/text.ts';
import type { StepSession } from '../pipeline/session.ts';
import type { Step } from '../pipeline/step.ts';

/** A new tab, and the browser's own page for a site that did not answer. */
const startPage =
  /^((chrome|edge|brave):\/\/(newtab|new-tab-page(-third-party)?)\/?$|chrome-error:|about:(home|newtab|welcome|privatebrowsing|neterror|certerror)([#?]|$))/;

/** The origins on which all of `abilities` hold. What is done is also read back, so `see` counts where it is given. */
function originsFor({ access }: StepSession, subject: Subject, abilities: readonly Ability[]): Origins {
  const used = access.wouldAllow(subject, 'see') ? [...abilities, 'see' as const] : abilities;
  return used.map((ability) => access.originsOf(subject, ability)).reduce(sharedOrigins, undefined);
}

/** Which documents a session may reach with these abilities. It follows the grants as they change. */
export function reachOf(session: StepSession, subject: Subject, abilities: readonly Ability[]): Reach {
  const { access, permissions } = session;
  const isApplication = 'window' in subject && !isBrowser(subject.window.process.app);
  return {
    pageOnly: !!originsFor(session, subject, abilities),
    refusal(address) {
      if (/^about:blank([#?]|$)/.test(address)) return undefined;
      const origins = originsFor(session, subject, abilities);
      const { origin = 'null', protocol = '' } = URL.canParse(address) ? new URL(address) : {};
      if (/^https?:/.test(origin)) {
        const own = permissions.consoleRefusal(origin);
        if (own || originsWithin([origin], origins)) return own;
        return notGranted(`${origin} is outside the granted origins.`);
      }
      if (origins) return denied(`A ${quote(protocol, 20)} page is outside the granted origins.`);
      // An application that is built on Chromium loads its own interface from files.
      if (startPage.test(address) || (isApplication && !/^(devtools|javascript):/.test(address)))
        return undefined;
      if (access.wouldAllow(subject, 'exec') && !access.originsOf(subject, 'exec')) return undefined;
      const what =
        protocol === 'devtools:'
          ? 'A browser with its developer tools open'
          : `A ${quote(protocol, 20)} address`;
      return notGranted(`${what} needs the "exec" ability.`);
    },
  };
}

/** The real pointer and keyboard reach the address bar and every tab. */
export function requireWholeWindow({ session, all, reliedOn }: Step, window: WindowInfo): void {
  if (!originsFor(session, { window, all }, reliedOn)) return;
  throw denied('A grant for origins allows no input outside the page.', 'Leave route at auto.');
}

function notGranted(message: string): DeskhandError {
  return new DeskhandError('permission_denied', message, {
    hint: 'Ask for it with request_access.',
    facts: { nextTool: 'request_access' },
  });
}

function denied(message: string, hint?: string): DeskhandError {
  return new DeskhandError('permission_denied', message, { hint });
}

/** The only way from a session to a window's driver. A limit to origins that cannot be checked allows nothing. */
export async function driverWithin(
  session: StepSession,
  { window, all }: { window: WindowInfo; all: readonly WindowInfo[] },
  abilities: readonly Ability[],
  signal: AbortSignal,
): Promise<WindowDriver> {
  const reach = reachOf(session, { window, all }, abilities);
  const driver = await session.desktop.native.driverFor(window, signal, reach);
  if (driver.tabs || !reach.pageOnly) return driver;
  throw denied(
    `The grant is limited to origins, and ${windowLabel(window)} shows no page whose address can be checked.`,
    'Start the browser with launch. Any other window needs a grant without origins.',
  );
}
