import { setImmediate as nextTurn } from 'node:timers/promises';
import { MAX_TREE_DEPTH } from '../port/index.ts';
import { Bus, BusError } from './bus.ts';
import type { Description } from './describe.ts';
import type { KeptTree } from './kept-tree.ts';
import { News } from './news.ts';
import type { Call } from './outbox.ts';
import type { Projection } from './projection.ts';
import type { Measures } from './text.ts';
import type { NativeRole, States } from './vocabulary.ts';

export const ROOT_PATH = '/org/a11y/atspi/accessible/root';
export const PROPERTIES = 'org.freedesktop.DBus.Properties';
const ABOUT = 'org.a11y.atspi.Application';

export type Toolkit = 'gtk3' | 'gtk4' | 'qt' | 'chromium' | 'other';

/** What does not change while an object lives and stays enabled or disabled. */
export interface Traits {
  role: NativeRole;
  usable: boolean;
  interfaces: string[];
  /** In lower case, by their index. */
  actions: string[];
  automationId?: string;
  labelPaths?: string[];
  attributes?: Record<string, string>;
}

/** When a question was asked, by the clock and by the count of the news. */
interface Moment {
  at: number;
  count: number;
}

/** More would only queue in the application, and building them all at once would hold up this process. */
const IN_FLIGHT = 256;
/** Time for a dialog that an action opened to be listed. */
const DIALOG_APPEARS_MS = 2000;
const ANSWER_HOLDS_MS = 20;
const REMEMBERED_OBJECTS = 20_000;

/** One application on the accessibility bus, reached by its own socket where it has one. */
export class Application {
  readonly traits = new Map<string, Traits>();
  readonly parents = new Map<string, string>();
  /** The top-level object of each X window. */
  readonly tops = new Map<number, string>();
  /** The last window that was compared with its top-level object. One step asks many times. */
  lastPlaced?: { placing: string; at: number; projection: Projection };
  /** The last control that was read by itself, until anything is done. */
  lastRead?: Moment & { id: string; found: Description & { states: States } };
  /** What was found of a field just after text was put in, until it is read or anything else is done. */
  lastMeasured?: Moment & { path: string; measures: Measures; text?: string };
  /** The questions of the last readings, oldest first. */
  readonly plans = new Map<string, Map<string, Call>>();
  readonly news = new News();
  /** By X window, oldest first. */
  readonly trees = new Map<number, KeptTree>();
  /** How many objects its last bulk read gave. */
  itemCount = 0;
  /** Hints from events, newest last. They are checked before they are believed. */
  readonly lastShown: string[] = [];
  lastFocused?: string;
  /** The X windows that an action of this application may have opened, as last seen. */
  windows: number[] = [];
  readonly #waiting: (() => void)[] = [];
  /** Each connection for actions, with the call that the application may still be inside. */
  readonly #actors = new Map<Bus, { since: number; windows: number[] } | undefined>();
  readonly #reader: Bus;
  #inFlight = 0;

  private constructor(
    readonly name: string,
    readonly pid: number,
    readonly toolkit: Toolkit,
    private readonly shared: Bus,
    private readonly ownAddress?: string,
  ) {
    this.#reader = ownAddress ? new Bus(ownAddress) : shared;
  }

  static async open(bus: Bus, name: string, pid: number, toolkit: Toolkit): Promise<Application> {
    const call = { destination: name, path: ROOT_PATH, interface: ABOUT, member: 'GetApplicationBusAddress' };
    const [address] = toolkit === 'qt' ? [] : await bus.call<[string]>(call).catch(() => []);
    // The application chooses the address, so only a local socket is followed.
    if (address && /^unix:path=[^;]+$/.test(address)) {
      const direct = new Application(name, pid, toolkit, bus, address);
      if (await direct.answers()) return direct;
    }
    return new Application(name, pid, toolkit, bus);
  }

  get moment(): Moment {
    return { at: performance.now(), count: this.news.count };
  }

  /** An answer need not be asked for again if it is this new, and nothing has been heard since. */
  holds({ at, count }: Moment): boolean {
    return count === this.news.count && performance.now() - at < ANSWER_HOLDS_MS;
  }

  async read<Reply extends unknown[]>(call: Call, signal: AbortSignal): Promise<Reply> {
    if (this.#inFlight >= IN_FLIGHT) await new Promise<void>((resolve) => this.#waiting.push(resolve));
    else this.#inFlight++;
    try {
      signal.throwIfAborted();
      return await this.#reader.call<Reply>(call);
    } finally {
      const next = this.#waiting.shift();
      if (next) next();
      else this.#inFlight--;
    }
  }

  /** Resolves once the application has run the call, or runs a modal dialog inside it; false if it refused. */
  async act(call: Call, signal: AbortSignal): Promise<boolean> {
    this.lastRead = this.lastMeasured = undefined;
    const writes = /^org.a11y.atspi.(Editable)?Text$/.test(call.interface);
    if (writes && (this.news.written ??= call.path) === call.path) return this.#act(call, signal);
    return this.#act(call, signal).finally(() => this.news.voidAll());
  }

  async #act(call: Call, signal: AbortSignal): Promise<boolean> {
    const bus = await this.#idleActor();
    signal.throwIfAborted();
    const reply = bus.call<[boolean?]>(call).then(
      ([done]) => {
        // DoAction alone is answered before it is run.
        if (call.member !== 'DoAction' && this.#actors.has(bus)) this.#actors.set(bus, undefined);
        return done !== false;
      },
      // An action may well end its application.
      async (error: unknown) => error instanceof BusError && !(await this.answers()),
    );
    const probed = this.answers();
    const ran = async () => {
      await this.answers();
      return Promise.race([reply, nextTurn(true)]);
    };
    if (call.member === 'DoAction') return probed.then(ran);
    return (await Promise.race([reply, probed.then(() => undefined)])) ?? Promise.race([reply, ran()]);
  }

  /** Resolves once the application has finished what it is in the middle of; false if it is gone. */
  answers(): Promise<boolean> {
    return this.#probe(this.#reader);
  }

  /** Once this resolves, every event that the application has sent so far has been heard. */
  async heardAll(signal: AbortSignal): Promise<void> {
    await this.#probe(this.shared);
    signal.throwIfAborted();
  }

  /** An object and those known to be above it, nearest first. */
  lineage(path: string): string[] {
    const paths = [];
    for (
      let link: string | undefined = path;
      link && paths.length < MAX_TREE_DEPTH;
      link = this.parents.get(link)
    )
      paths.push(link);
    return paths;
  }

  /** Keeps memory bounded in an application that makes objects without end. */
  trim(): void {
    if (this.parents.size + this.traits.size < 2 * REMEMBERED_OBJECTS) return;
    this.parents.clear();
    this.traits.clear();
    this.news.voidAll();
  }

  close(): void {
    for (const bus of [this.#reader, ...this.#actors.keys()]) if (bus !== this.shared) bus.close();
  }

  /**
   * While a GTK dialog runs inside a call, another call on that connection deadlocks the application at its
   * next key. So a connection rests until every window that came after its call has gone.
   */
  async #idleActor(): Promise<Bus> {
    if (!this.ownAddress) return this.shared;
    const now = performance.now();
    const idle = [...this.#actors].find(
      ([, last]) =>
        !last ||
        (now - last.since > DIALOG_APPEARS_MS &&
          this.windows.every((handle) => last.windows.includes(handle))),
    );
    const bus = idle?.[0] ?? new Bus(this.ownAddress);
    this.#actors.set(bus, { since: now, windows: this.windows });
    if (!idle) await this.#probe(bus);
    return bus;
  }

  /** A round trip that asks nothing of note; false if the application is gone. */
  #probe(bus: Bus): Promise<boolean> {
    const call = {
      destination: this.name,
      path: ROOT_PATH,
      interface: 'org.a11y.atspi.Accessible',
      member: 'GetRole',
    };
    return bus.call(call).then(
      () => true,
      () => false,
    );
  }
}

export async function askToolkit(bus: Bus, destination: string): Promise<Toolkit> {
  const call = { destination, path: ROOT_PATH, interface: PROPERTIES, member: 'Get', signature: 'ss' };
  const get = async (property: string) => (await bus.call<[string]>({ ...call, body: [ABOUT, property] }))[0];
  const [name, version] = [await get('ToolkitName'), await get('Version').catch(() => '')];
  if (/^(gtk|gail)$/i.test(name)) return version.startsWith('4') ? 'gtk4' : 'gtk3';
  if (/^qt$/i.test(name)) return 'qt';
  return /^chromium$/i.test(name) ? 'chromium' : 'other';
}
