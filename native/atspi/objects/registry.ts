import { setTimeout as pause } from 'node:timers/promises';
import type { DesktopEvent, Listeners } from '../../port/index.ts';
import { loadsLibrary, loadsQt, startedWith } from '../../linux/process-identity.ts';
import { flatpakInstanceOf } from '../../linux/sandboxes.ts';
import { Accessible, ifUnanswered, type Reference } from './accessible.ts';
import { Application, askToolkit, ROOT_PATH, type Toolkit } from './application.ts';
import { Bus, type BusSignal } from './bus.ts';

type Change = (DesktopEvent & { type: 'controls' })['change'];

const REGISTRY = 'org.a11y.atspi.Registry';
/** Applications send only the events that someone has registered for. */
const wantedEvents = [
  'object:state-changed',
  'object:children-changed',
  'object:text-changed',
  'object:property-change',
  'object:selection-changed',
  'object:model-changed',
  'object:row-inserted',
  'object:row-deleted',
  'window:',
];
/** The same events, as the bus knows them: `object:row-inserted` is the signal `RowInserted`. */
const wantedSignals = wantedEvents.map((event) => {
  const [family, kind] = event
    .replace(/(?:\b|-)([a-z])/g, (_, first: string) => first.toUpperCase())
    .split(':');
  return `interface='org.a11y.atspi.Event.${family}'${kind ? `,member='${kind}'` : ''}`;
});
const SHOWN_HINTS = 8;
const JOINS_MS = 6000;
const UNLISTED_ANSWERS_MS = 300;
const LOOK_AGAIN_MS = 50;

interface Member {
  pid: number;
  /** What the bus has been asked to pass on from it. */
  matches: string[];
  opening?: Promise<Application | undefined>;
  application?: Application;
}

/** The accessibility bus: which applications are on it, and what changes in those that were asked for. */
export class Registry {
  readonly #members = new Map<string, Member>();
  /** Until when a process that is not on the bus is waited for. */
  readonly #awaited = new Map<number, number>();

  private constructor(
    readonly bus: Bus,
    private readonly events: Listeners<DesktopEvent>,
  ) {
    bus.signals.subscribe((signal) => this.#hear(signal));
    bus.closes.subscribe(() => [...this.#members.keys()].forEach((name) => this.#forget(name)));
  }

  static async open(address: string, events: Listeners<DesktopEvent>): Promise<Registry> {
    const bus = await Bus.join(address);
    const registry = new Registry(bus, events);
    const register = {
      destination: REGISTRY,
      path: '/org/a11y/atspi/registry',
      interface: REGISTRY,
      member: 'RegisterEvent',
    };
    try {
      await bus.askDaemon(
        'AddMatch',
        "type='signal',sender='org.freedesktop.DBus',member='NameOwnerChanged'",
      );
      await Promise.all(
        wantedEvents.map((event) => bus.call({ ...register, signature: 's', body: [event] })),
      );
      return registry;
    } catch (error) {
      bus.close();
      throw error;
    }
  }

  /** Resolves once the registry has answered all that it was asked before, by anyone. */
  async answers(): Promise<void> {
    await this.#askRoot('GetRole').catch(ifUnanswered);
  }

  /** Those of this process that have been opened before. */
  known(pid: number): Application[] {
    return [...this.#members.values()].flatMap((member) => (member.pid === pid && member.application) || []);
  }

  async applicationsOf(pid: number): Promise<Application[]> {
    for (;;) {
      const found = await this.#listed(pid);
      if (found.length) return found;
      const until = this.#awaited.get(pid) ?? (joinsLate(pid) ? performance.now() + JOINS_MS : 0);
      this.#awaited.set(pid, until);
      if (until < performance.now()) return [];
      await pause(LOOK_AGAIN_MS);
    }
  }

  async #listed(pid: number): Promise<Application[]> {
    const [listed] = await this.#askRoot<[Reference[]]>('GetChildren');
    const found = await this.#openAmong(
      listed.map(([name]) => name),
      pid,
    );
    if (found.length) return found;
    // Since at-spi 2.60.1 the registry leaves out an application that has missed its ping, until the next one.
    if (this.known(pid).length) return this.known(pid);
    const connected = (await this.bus.askDaemon<string[]>('ListNames')).filter((name) =>
      name.startsWith(':'),
    );
    // What is connected need not be an application, and may never answer.
    return Promise.race([this.#openAmong(connected, pid), pause(UNLISTED_ANSWERS_MS, [], { ref: false })]);
  }

  /** A process may be on the bus twice, once for each of two toolkits. No other application is asked anything. */
  async #openAmong(names: string[], pid: number): Promise<Application[]> {
    const instance = flatpakInstanceOf(pid);
    const found = names.map(async (name) => {
      const member = await this.#member(name);
      // A Flatpak is on the bus through a proxy, which is a process of its own.
      if (member && instance && !member.opening && flatpakInstanceOf(member.pid) === instance)
        member.pid = pid;
      if (member?.pid !== pid) return undefined;
      return (member.opening ??= this.#open(name, member));
    });
    return (await Promise.all(found)).filter((application) => application !== undefined);
  }

  #askRoot<Reply extends unknown[]>(member: string): Promise<Reply> {
    return this.bus.call({
      destination: REGISTRY,
      path: ROOT_PATH,
      interface: 'org.a11y.atspi.Accessible',
      member,
    });
  }

  async #member(name: string): Promise<Member | undefined> {
    if (!this.#members.has(name)) {
      const pid = await this.bus.askDaemon<number>('GetConnectionUnixProcessID', name).catch(() => 0);
      if (pid && !this.#members.has(name)) this.#members.set(name, { pid, matches: [] });
    }
    return this.#members.get(name);
  }

  async #open(name: string, member: Member): Promise<Application | undefined> {
    try {
      const toolkit = await askToolkit(this.bus, name);
      member.matches = matchesFor(name, toolkit);
      await Promise.all(member.matches.map((match) => this.bus.askDaemon('AddMatch', match)));
      return (member.application = await Application.open(this.bus, name, member.pid, toolkit));
    } catch {
      this.#forget(name);
      return undefined;
    }
  }

  #forget(name: string): void {
    const member = this.#members.get(name);
    this.#members.delete(name);
    member?.application?.close();
    for (const match of member?.matches ?? [])
      this.bus.askDaemon('RemoveMatch', match).catch(() => undefined);
  }

  #hear({ sender, path, member: kind, interface: family, body }: BusSignal): void {
    if (kind === 'NameOwnerChanged') {
      if (sender === 'org.freedesktop.DBus' && !body[2]) this.#forget(String(body[0]));
      return;
    }
    const { pid, application } = this.#members.get(sender) ?? {};
    if (!pid || !application || !family.startsWith('org.a11y.atspi.Event.')) return;
    const [detail, on] = body;
    // Objects that we only read are let go of later; that changes nothing in the window.
    if (detail === 'defunct') return;
    application.stableFacts.delete(path);
    if (detail === 'focused') void noteFocus(application, path, Boolean(on));
    if (detail === 'showing' && on && application.lastShown.push(path) > SHOWN_HINTS)
      application.lastShown.shift();
    if (detail === 'showing' && !on) application.messages.forget(sender + path);
    if (detail === 'accessible-name') void noteRenaming(application, path, body[3]);
    if (detail === 'accessible-parent') application.parents.delete(path);
    this.events.emit({ type: 'controls', pid, change: changeOf(kind, detail) });
  }
}

/** GTK 4 and Qt join the bus only once they are idle, which may be seconds after their first window shows. */
function joinsLate(pid: number): boolean {
  return (
    loadsLibrary(pid, 'libgtk-4') || (loadsQt(pid) && startedWith(pid, 'QT_LINUX_ACCESSIBILITY_ALWAYS_ON'))
  );
}

/**
 * GTK 3 sends everyone what anyone has registered for. Beside a screen reader it tells of each control that it lays
 * out, moved or not, and every such event would pass for a change.
 */
function matchesFor(name: string, toolkit: Toolkit): string[] {
  const all = `type='signal',sender='${name}'`;
  return toolkit === 'gtk3' ? wantedSignals.map((signal) => `${all},${signal}`) : [all];
}

async function noteFocus(app: Application, path: string, gained: boolean): Promise<void> {
  const { silentFocus } = app;
  if (gained) app.lastFocused = path;
  if (path === silentFocus) app.silentFocus = undefined;
  else if (gained && silentFocus) {
    // A closed menu claims the focus as its command runs, and never has it.
    const states = await new Accessible(app, path, new AbortController().signal)
      .states()
      .catch(() => undefined);
    if (states?.has('showing') && app.silentFocus === silentFocus) app.silentFocus = undefined;
  }
}

/** Qt's event does not have the name. */
async function noteRenaming(app: Application, path: string, told: unknown): Promise<void> {
  const [node, at] = [new Accessible(app, path, new AbortController().signal), performance.now()];
  if (!app.messages.watches(node.id)) return;
  const name = typeof told === 'string' ? told : await node.name().catch(() => undefined);
  if (name !== undefined) app.messages.renamed(node.id, name, at);
}

function changeOf(kind: string, detail: unknown): Change {
  if (detail === 'focused' || kind === 'Focus') return 'focus';
  if (kind === 'StateChanged') return detail === 'showing' || detail === 'visible' ? 'structure' : 'state';
  if (kind === 'SelectionChanged') return 'state';
  return kind === 'TextChanged' || kind === 'PropertyChange' ? 'value' : 'structure';
}
