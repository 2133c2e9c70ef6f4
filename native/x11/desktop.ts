import { messageOf, type Desktop, type RawInput } from '../port/index.ts';
import { accessibilityBusAddress } from '../atspi/objects/bus.ts';
import { untilQtHasKeys } from '../atspi/acting/qt-keys.ts';
import { Registry } from '../atspi/objects/registry.ts';
import { desktopEntries } from './desktop-entries.ts';
import { diagnose } from './diagnose.ts';
import { createDriver } from './driver.ts';
import { linuxProcesses } from '../linux/processes.ts';
import { XServer } from './x-server.ts';

export async function openX11Desktop(env: NodeJS.ProcessEnv): Promise<Desktop> {
  const server = new XServer(env);
  let current: Promise<Registry> | undefined;

  async function connect(): Promise<Registry> {
    // The root window names the bus of this very display, whichever session bus we were given.
    const announced = env.AT_SPI_BUS_ADDRESS || (await server.report()).accessibilityBus;
    const open = (address: string) =>
      Registry.open(address, server.events).catch((error: unknown) => {
        throw new Error(`${address} cannot be reached: ${messageOf(error)}`);
      });
    const isLocal = /^unix:[^;]+$/.test(announced);
    const opened =
      (isLocal && (await open(announced).catch(() => undefined))) ||
      (await open(await accessibilityBusAddress(env)));
    opened.bus.closes.subscribe(() => (current = undefined));
    return opened;
  }

  function registry(): Promise<Registry> {
    return (current ??= connect().catch((error: unknown) => {
      current = undefined;
      throw error;
    }));
  }

  const send: RawInput['send'] = async (events, window, signal) => {
    await server.input.send(events, window, signal);
    await untilQtHasKeys(await current?.catch(() => undefined), server.pidOf(window), events, signal);
  };

  // Without the bus, windows still have their pictures; `diagnose` says what is wrong.
  const driver = createDriver(server, () => registry().catch(() => undefined));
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
    diagnose: (signal) => diagnose(server, registry, env, signal),
    async close() {
      current?.then(({ bus }) => bus.close()).catch(() => undefined);
      await server.close();
    },
  };
}
