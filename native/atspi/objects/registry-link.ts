import { messageOf, untilAborted, type Check, type DesktopEvent, type Listeners } from '../../port/index.ts';
import { accessibilityBusAddress } from './bus.ts';
import { Registry } from './registry.ts';

/** The registry of one desktop, opened when it is first needed and again after its bus has gone. */
export class RegistryLink {
  #current?: Promise<Registry>;

  /** `announced` gives the address that the display itself names for its bus, if any. */
  constructor(
    private readonly env: NodeJS.ProcessEnv,
    private readonly events: Listeners<DesktopEvent>,
    private readonly announced?: () => Promise<string>,
  ) {}

  open(): Promise<Registry> {
    return (this.#current ??= this.#connect().catch((error: unknown) => {
      this.#current = undefined;
      throw error;
    }));
  }

  async ifOpen(): Promise<Registry | undefined> {
    return this.#current?.catch(() => undefined);
  }

  async check(signal: AbortSignal): Promise<Check> {
    const name = 'Accessibility bus';
    try {
      await untilAborted(this.open(), signal);
      return { name, status: 'ok', detail: 'Connected' };
    } catch (error) {
      signal.throwIfAborted();
      const detail = messageOf(error);
      const fix = /abstract|\0/.test(detail)
        ? 'The bus is on an abstract socket, which needs Node 22 or later.'
        : /Registry/.test(detail)
          ? 'The registry did not start, as happens with dbus-broker outside a login. Start the session with ATSPI_DBUS_IMPLEMENTATION=dbus-daemon, or use --virtual.'
          : 'Install at-spi2-core, and start Deskhand inside the desktop session.';
      return { name, status: 'failed', detail, fix };
    }
  }

  close(): void {
    void this.ifOpen().then((registry) => registry?.bus.close());
  }

  async #connect(): Promise<Registry> {
    const announced = this.env.AT_SPI_BUS_ADDRESS || ((await this.announced?.()) ?? '');
    const open = (address: string) =>
      Registry.open(address, this.events).catch((error: unknown) => {
        throw new Error(`${address} cannot be reached: ${messageOf(error)}`);
      });
    const isLocal = /^unix:[^;]+$/.test(announced);
    const opened =
      (isLocal && (await open(announced).catch(() => undefined))) ||
      (await open(await accessibilityBusAddress(this.env)));
    opened.bus.closes.subscribe(() => (this.#current = undefined));
    return opened;
  }
}
