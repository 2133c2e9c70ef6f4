import { setImmediate as nextTurn } from 'node:timers/promises';
import pLimit from 'p-limit';
import { MAX_TREE_DEPTH } from '../../port/index.ts';
import { Bus, BusError, type Call } from './bus.ts';
import { PassingMessages } from './passing-messages.ts';
import { SocketKeeper } from './socket-keeper.ts';
import type { NativeRole } from './vocabulary.ts';

export const ROOT_PATH = '/org/a11y/atspi/accessible/root';
export const PROPERTIES = 'org.freedesktop.DBus.Properties';
const ABOUT = 'org.a11y.atspi.Application';

export type Toolkit = 'gtk3' | 'gtk4' | 'qt' | 'chromium' | 'firefox' | 'java' | 'other';

/**
 * What seldom changes about an object. It is remembered until an event names the object, or it is enabled or
 * disabled. A control that is read by itself, as before every action, is always asked afresh.
 */
export interface StableFacts {
  role: NativeRole;
  usable: boolean;
  interfaces: string[];
  /** In lower case, by their index. */
  actions: string[];
  automationId?: string;
  labelPaths?: string[];
  attributes?: Record<string, string>;
}

/** More would only queue in the application, and building them all at once would hold up this process. */
const IN_FLIGHT = 256;
/** Time for a dialog that an action opened to be listed. */
const DIALOG_APPEARS_MS = 2000;
const REMEMBERED_OBJECTS = 20_000;

/** One application on the accessibility bus, reached by its own socket where it has one. */
export class Application {
  readonly stableFacts = new Map<string, StableFacts>();
  readonly parents = new Map<string, string>();
  /** The top-level object of each window. */
  readonly tops = new Map<number, string>();
  /** For a button that stands in for a combo box, the list that it was seen to open. */
  readonly listsOfButtons = new Map<string, string>();
  /** For each Qt tree, the objects that were last read of it. */
  readonly treeItems = new Map<string, { headers: string[]; cells: string[] }>();
  /** The spin boxes that were seen to show another number than they keep. */
  readonly boxesInOtherUnits = new Set<string>();
  readonly messages = new PassingMessages();
  /** How many objects its last bulk read gave. */
  itemCount = 0;
  /** How many questions the last reading of a tree asked. */
  questionCount = 0;
  /** Hints from events, newest last. They are checked before they are believed. */
  readonly lastShown: string[] = [];
  lastFocused?: string;
  /** Has the focus without saying so, until an event tells that the focus has moved. */
  silentFocus?: string;
  /** The windows that an action of this application may have opened, as last seen. */
  windows: number[] = [];
  /** No input can be posted to its windows. */
  dropsPosts = false;
  /** Each connection for actions, with the call that the application may still be inside. */
  readonly #actors = new Map<Bus, { since: number; windows: number[] } | undefined>();
  readonly #keeper: SocketKeeper;
  readonly #reader: Bus;
  readonly #inFlight = pLimit(IN_FLIGHT);

  private constructor(
    readonly name: string,
    readonly pid: number,
    readonly toolkit: Toolkit,
    private readonly shared: Bus,
    private readonly ownAddress?: string,
  ) {
    this.#reader = ownAddress ? new Bus(ownAddress) : shared;
    this.#keeper = new SocketKeeper(pid);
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

  /** An item that opens a menu is itself that menu, and has its items as children. */
  get itemsAreMenus(): boolean {
    return this.toolkit === 'gtk3' || this.toolkit === 'java';
  }

  read<Reply extends unknown[]>(call: Call, signal: AbortSignal): Promise<Reply> {
    return this.#inFlight(() => {
      signal.throwIfAborted();
      return this.#reader.call<Reply>(call);
    });
  }

  /** Resolves once the application has run the call, or runs a modal dialog inside it; false if it refused. */
  async act(call: Call, signal: AbortSignal): Promise<boolean> {
    const bus = await this.#idleActor();
    signal.throwIfAborted();
    if (call.member === 'DoAction' && bus !== this.shared) this.#keeper.keep(bus);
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

  knowsPasswordField(): boolean {
    for (const { role } of this.stableFacts.values()) if (role === 'password text') return true;
    return false;
  }

  /** Keeps memory bounded in an application that makes objects without end. */
  trim(): void {
    if (this.parents.size + this.stableFacts.size < 2 * REMEMBERED_OBJECTS) return;
    this.parents.clear();
    this.listsOfButtons.clear();
    this.treeItems.clear();
    this.boxesInOtherUnits.clear();
    this.stableFacts.clear();
  }

  close(): void {
    this.#keeper.leave();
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
  if (/^gecko$/i.test(name)) return 'firefox';
  if (/^J2SE/.test(name)) return 'java';
  return /^chromium$/i.test(name) ? 'chromium' : 'other';
}
