import type { Desktop, RawInput } from '../port/index.ts';
import { untilQtHasKeys } from '../atspi/acting/qt-keys.ts';
import { createDriver } from '../atspi/driver.ts';
import { RegistryLink } from '../atspi/objects/registry-link.ts';
import { assertTakesPostedInput } from './background-input.ts';
import { diagnose } from './diagnose.ts';
import { desktopEntries } from '../linux/installed-entries.ts';
import { linuxProcesses } from '../linux/processes.ts';
import { XServer } from './x-server.ts';

export async function openX11Desktop(env: NodeJS.ProcessEnv): Promise<Desktop> {
  const server = new XServer(env);
  // The root window names the bus of this very display, whichever session bus we were given.
  const accessibility = new RegistryLink(
    env,
    server.events,
    async () => (await server.report()).accessibilityBus,
  );

  const send: RawInput['send'] = async (events, window, signal) => {
    await server.input.send(events, window, signal);
    await untilQtHasKeys(await accessibility.ifOpen(), server.pidOf(window), events, signal);
  };

  // Without the bus, windows still have their pictures; `diagnose` says what is wrong.
  const driver = createDriver(
    server,
    () => accessibility.open().catch(() => undefined),
    assertTakesPostedInput,
  );
  // The person is heard from now on, if there is a display.
  await server.report().catch(() => undefined);

  return {
    platform: 'x11',
    capabilities: { altMovesWindows: true, virtualDesktops: true },
    windows: server.windows,
    input: { ...server.input, send },
    hand: server.hand,
    clipboard: server.clipboard,
    processes: linuxProcesses(env, (signal) => desktopEntries(env, signal)),
    driverFor: async () => driver,
    subscribe: server.events.subscribe,
    diagnose: (signal) => diagnose(server, accessibility, env, signal),
    async close() {
      accessibility.close();
      await server.close();
    },
  };
}
