import { createDriver } from '../atspi/driver.ts';
import { RegistryLink } from '../atspi/objects/registry-link.ts';
import { HandRelay } from '../helper/hand-relay.ts';
import { applicationChecks } from '../linux/application-checks.ts';
import { desktopEntries } from '../linux/installed-entries.ts';
import { linuxProcesses } from '../linux/processes.ts';
import { DeskhandError, Listeners, type Desktop, type DesktopEvent } from '../port/index.ts';
import { ShellClipboard } from './clipboard.ts';
import { Frames } from './frames.ts';
import { shellInput } from './input.ts';
import { Layout } from './layout.ts';
import { PersonListener } from './person.ts';
import { extensionCheck, shellExtension } from './set-up.ts';
import { ShellLink } from './shell-link.ts';

const OWN_CALL_MS = 5000;
const ownCall = () => AbortSignal.timeout(OWN_CALL_MS);

export async function openGnomeDesktop(env: NodeJS.ProcessEnv): Promise<Desktop> {
  const link = new ShellLink(env);
  const events = new Listeners<DesktopEvent>();
  const accessibility = new RegistryLink(env, events);
  const [layout, frames, clipboard] = [new Layout(link), new Frames(link), new ShellClipboard(link)];
  const hand = new HandRelay((orders) => link.call('hand', orders, ownCall()));
  const person = new PersonListener(link, hand, (input) => events.emit({ type: 'person', input }));
  const extension = shellExtension(env, link);
  link.events.subscribe(({ type }) => {
    if (type === 'connection' && link.hearsPerson) hand.renew();
    if (type === 'windows') events.emit({ type });
    if (type === 'display' || type === 'connection') events.emit({ type: 'display' });
  });

  const driver = createDriver(
    {
      layout: (signal, window) => layout.read(signal, window.handle),
      capture: (window, signal) => frames.take(window, signal),
      post: () => Promise.reject(noPostedInput()),
    },
    () => accessibility.open().catch(() => undefined),
  );
  // The person is heard from now on, if the extension runs.
  await link.connected().then(
    () => person.learnLayout(),
    () => undefined,
  );

  return {
    platform: 'gnome',
    capabilities: { virtualDesktops: true },
    extension,
    windows: {
      list: async (signal) =>
        (await layout.read(signal)).map(({ area, knowsNoPlace, dropsPosts, ...info }) => info),
      at: async (point, signal) =>
        (await link.call('at', { x: Math.round(point.x), y: Math.round(point.y) }, signal)) ?? undefined,
      operate: (window, operation, signal) => link.call('operate', { window, operation }, signal),
      restack: (window, below, signal) => link.call('restack', { window, below }, signal),
      monitors: (signal) => link.call('monitors', null, signal),
      markOverlay: () =>
        Promise.reject(new DeskhandError('unsupported', 'GNOME Shell draws the overlays itself.')),
      drawOverlays: (pieces, signal) => link.call('overlays', pieces, signal),
    },
    input: shellInput({
      link,
      clipboard,
      subscribe: events.subscribe,
      receiverOf: (window) => layout.receiverOf(window),
      accessibility,
    }),
    hand,
    clipboard,
    processes: linuxProcesses(env, (signal) => desktopEntries(env, signal), 'wayland'),
    driverFor: async () => driver,
    subscribe: events.subscribe,
    diagnose: async (signal) => [
      extensionCheck(await extension.status(signal)),
      await accessibility.check(signal),
      ...(await applicationChecks(env, signal)),
    ],
    async close() {
      accessibility.close();
      link.close();
    },
  };
}

function noPostedInput(): DeskhandError {
  return new DeskhandError(
    'unsupported_action',
    'Under Wayland, input reaches only the window that is in front.',
    {
      hint: 'Use the pointer and keys in the foreground.',
    },
  );
}
