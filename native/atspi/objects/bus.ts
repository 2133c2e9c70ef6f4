import dbus from 'dbus-native';
import { DeskhandError, Listeners } from '../../port/index.ts';

export interface Call {
  destination: string;
  path: string;
  interface: string;
  member: string;
  signature?: string;
  body?: unknown[];
}

export interface BusSignal {
  sender: string;
  path: string;
  interface: string;
  member: string;
  body: unknown[];
}

/** The peer answered a call with an error. */
export class BusError extends Error {
  readonly dbusName: string;

  constructor(dbusName: string, detail: string) {
    super(`${dbusName}: ${detail}`);
    this.dbusName = dbusName;
  }
}

const DISCONNECTED = 'org.freedesktop.DBus.Error.Disconnected';

const { methodCall, methodReturn, error: errorReply, signal } = dbus.messageType;

/** A connection to a message bus, or straight to one application. Calls have no timers: callers have signals. */
export class Bus {
  readonly signals = new Listeners<BusSignal>();
  readonly closes = new Listeners();
  readonly #connection: dbus.DBusConnection;
  readonly #pending = new Map<number, { resolve(body: unknown[]): void; reject(error: Error): void }>();
  #serial = 0;
  #lost?: string;

  constructor(address: string) {
    const options = { busAddress: address, authMethods: ['EXTERNAL'], plainValues: true };
    this.#connection = dbus.createConnection(options);
    this.#connection.on('message', (message) => this.#receive(message));
    this.#connection.on('error', (error) => this.close(error.message));
    this.#connection.on('end', () => this.close()).on('close', () => this.close());
  }

  static async join(address: string): Promise<Bus> {
    const bus = new Bus(address);
    await bus.askDaemon('Hello');
    return bus;
  }

  get closed(): boolean {
    return this.#lost !== undefined;
  }

  /** For another process to inherit. Given the socket itself, Node would stop reading from it here. */
  get descriptor(): number | undefined {
    return (this.#connection.stream as { _handle?: { fd: number } | null })._handle?.fd;
  }

  /** Resolves with the reply's values. */
  call<Reply extends unknown[]>(call: Call): Promise<Reply> {
    return new Promise((resolve, reject) => {
      if (this.#lost !== undefined) return reject(new BusError(DISCONNECTED, this.#lost));
      const serial = ++this.#serial;
      this.#connection.message({ ...call, type: methodCall, serial });
      this.#pending.set(serial, { resolve: resolve as (body: unknown[]) => void, reject });
    });
  }

  async askDaemon<Reply>(member: string, argument?: string): Promise<Reply> {
    const [reply] = await this.call<[Reply]>({
      destination: 'org.freedesktop.DBus',
      path: '/org/freedesktop/DBus',
      interface: 'org.freedesktop.DBus',
      member,
      ...(argument === undefined ? {} : { signature: 's', body: [argument] }),
    });
    return reply;
  }

  close(cause = 'the connection closed'): void {
    if (this.#lost !== undefined) return;
    this.#lost = cause;
    this.#connection.stream.destroy();
    for (const call of this.#pending.values()) call.reject(new BusError(DISCONNECTED, cause));
    this.#pending.clear();
    this.closes.emit();
  }

  #receive(message: dbus.Message): void {
    const { type, replySerial = 0, body = [] } = message;
    if (type === signal) return this.signals.emit({ ...message, body } as BusSignal);
    const call = this.#pending.get(replySerial);
    this.#pending.delete(replySerial);
    if (type === methodReturn) call?.resolve(body);
    else if (type === errorReply) call?.reject(new BusError(message.errorName ?? '', String(body[0])));
  }
}

/** Makes one call on a connection of its own, and gives the first value of the reply. */
export async function askSessionBus<Reply>(env: NodeJS.ProcessEnv, call: Call): Promise<Reply> {
  const address =
    env.DBUS_SESSION_BUS_ADDRESS ?? (env.XDG_RUNTIME_DIR && `unix:path=${env.XDG_RUNTIME_DIR}/bus`);
  if (!address) throw new DeskhandError('backend_unavailable', 'There is no D-Bus session bus.');
  const session = await Bus.join(address);
  try {
    return (await session.call<[Reply]>(call))[0];
  } finally {
    session.close();
  }
}

/** Asks the session bus where the accessibility bus is, which starts it if need be. */
export function accessibilityBusAddress(env: NodeJS.ProcessEnv): Promise<string> {
  const service = 'org.a11y.Bus';
  return askSessionBus(env, {
    destination: service,
    path: '/org/a11y/bus',
    interface: service,
    member: 'GetAddress',
  });
}
