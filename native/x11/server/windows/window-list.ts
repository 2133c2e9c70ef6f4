import { Listeners, type Point, type ProcessIdentity, type WindowInfo } from '../../../port/index.ts';
import { guessOwner } from '../../../linux/guessed-owner.ts';
import { identify } from '../../../linux/process-identity.ts';
import { windowGone } from '../../../port/window-gone.ts';
import type { PlacedWindow } from '../../../atspi/objects/placed-window.ts';
import { ifRefused } from '../protocol/connection.ts';
import type { Display } from '../protocol/display.ts';
import { eventType, pack } from '../protocol/protocol.ts';
import { factProperties, readAttributes, readFacts, readPid, type WindowFacts } from './window-facts.ts';

const { destroy, unmap, map, reparent, configure, circulate, focusIn, focusOut } = eventType;
const changesWindows = new Set<number>([
  destroy,
  unmap,
  map,
  reparent,
  configure,
  circulate,
  focusIn,
  focusOut,
]);
const FOCUS_FOLLOWS_POINTER = 1;

/** What stays true of a window for as long as it lives. */
interface Known {
  identity: Promise<ProcessIdentity>;
  overlay?: boolean;
}

/**
 * The windows, read again only after an event says that they changed. Each question first makes one round trip,
 * which brings in every event up to that moment, so the answer is never stale.
 */
export class WindowList {
  readonly changes = new Listeners();
  readonly #display: Display;
  readonly #known = new Map<number, Known>();
  readonly #guessedOwners = new Map<number, number>();
  readonly #shownAt = new Map<number, number>();
  #facts?: Promise<WindowFacts[]>;
  #focus?: { window: number; lineage: Promise<number[] | undefined> };

  constructor(display: Display) {
    this.#display = display;
    const properties = new Set(factProperties.map((name) => display.atoms[name]));
    display.x.events.subscribe((event) => {
      const type = event.readUInt8(0);
      const subject = event.readUInt32LE(8);
      if (type === eventType.property ? !properties.has(subject) : !changesWindows.has(type)) return;
      if (type === map) this.#shownAt.set(subject, performance.now());
      if (type === destroy) this.#known.delete(subject);
      if (type === destroy || type === unmap) {
        this.#shownAt.delete(subject);
        this.#guessedOwners.delete(subject);
      }
      this.#invalidate();
    });
  }

  async layout(): Promise<PlacedWindow[]> {
    const focus = await this.#display.sync();
    const [facts, lineage] = await Promise.all([this.#current(), this.#focusLineage(focus)]);
    return facts.map(({ info, area }) => ({
      ...info,
      area,
      active: lineage?.includes(info.handle) ?? false,
    }));
  }

  async find(handle: number): Promise<WindowFacts> {
    await this.#display.sync();
    const facts = (await this.#current()).find(({ info }) => info.handle === handle);
    if (!facts) throw windowGone(handle);
    return facts;
  }

  /** The server's own hit test, which honours input shapes. */
  async at(point: Point): Promise<number | undefined> {
    const { root } = this.#display.x;
    const { child } = await this.#display.translate(root, root, point);
    return (await this.#current()).find(({ top }) => top === child)?.info.handle ?? (child || undefined);
  }

  /** How long ago it appeared, in milliseconds. */
  age(top: number): number {
    return performance.now() - (this.#shownAt.get(top) ?? -Infinity);
  }

  async markOverlay(handle: number): Promise<void> {
    const SHAPE_RECTANGLES = 1;
    const INPUT_SHAPE = 2;
    const { x, extensions } = this.#display;
    const lineage = await this.#display.lineage(handle).catch(ifRefused);
    if (!lineage) throw windowGone(handle);
    for (const window of lineage) {
      x.tell(extensions.shape.op(SHAPE_RECTANGLES), pack('bbbblww', 0, INPUT_SHAPE, 0, 0, window));
    }
    this.#know(handle).overlay = true;
    this.#invalidate();
    await this.#display.sync();
  }

  #invalidate(): void {
    this.#facts = this.#focus = undefined;
    this.changes.emit();
  }

  #current(): Promise<WindowFacts[]> {
    return (this.#facts ??= this.#read());
  }

  async #focusLineage(window: number): Promise<number[] | undefined> {
    if (window === FOCUS_FOLLOWS_POINTER) return [(await this.at(await this.#display.pointer())) ?? 0];
    if (this.#focus?.window !== window) {
      this.#focus = { window, lineage: this.#display.lineage(window).catch(ifRefused) };
    }
    return this.#focus.lineage;
  }

  #know(handle: number): Known {
    let known = this.#known.get(handle);
    if (!known) {
      this.#display.watch(handle);
      known = { identity: this.#identify(handle) };
      this.#known.set(handle, known);
    }
    return known;
  }

  async #identify(handle: number): Promise<ProcessIdentity> {
    try {
      const [pid] = await Promise.all([
        readPid(this.#display, handle),
        readAttributes(this.#display, handle),
      ]);
      return identify(pid);
    } catch {
      // It went before we watched it, so no event will say so, and its id may come again.
      this.#known.delete(handle);
      return identify(0);
    }
  }

  async #read(): Promise<WindowFacts[]> {
    const display = this.#display;
    const { root } = display.x;
    const read = (handle: number) => readFacts(display, handle, this.#know(handle).identity).catch(ifRefused);
    const [{ children: stack }, clients] = await Promise.all([
      display.relatives(root),
      display.numbers(root, '_NET_CLIENT_LIST'),
    ]);
    const [managed, attributes] = await Promise.all([
      Promise.all(clients.map(read)),
      Promise.all(stack.map((top) => readAttributes(display, top).catch(ifRefused))),
    ]);
    const frames = new Set(managed.map((facts) => facts?.top));
    const loose = stack.filter(
      (top, n) => attributes[n]?.viewable && !attributes[n].inputOnly && !frames.has(top),
    );
    const others = (await Promise.all(loose.map(read))).filter(
      (facts) => facts && isForThePerson(facts.info),
    );
    const all = [...managed, ...others]
      .filter((facts) => facts !== undefined)
      .sort((a, b) => stack.indexOf(b.top) - stack.indexOf(a.top));
    for (const facts of all) {
      if (this.#known.get(facts.info.handle)?.overlay) facts.info.grabsInput = false;
      else facts.info.owner = this.#ownerOf(facts, all);
    }
    return all;
  }

  #ownerOf({ info, transientFor }: WindowFacts, all: WindowFacts[]): number | undefined {
    if (info.kind !== 'dialog' && info.kind !== 'popup') return undefined;
    const infos = all.map((facts) => facts.info);
    if (infos.some((other) => other !== info && other.handle === transientFor)) return transientFor;
    const guess = guessOwner(info, infos, this.#guessedOwners.get(info.handle));
    if (guess) this.#guessedOwners.set(info.handle, guess);
    return guess;
  }
}

/** Toolkits and window managers also map tiny or nameless windows for their own ends. */
function isForThePerson({ kind, bounds, title, className }: WindowInfo): boolean {
  const inSight =
    bounds.width > 1 && bounds.height > 1 && bounds.x + bounds.width > 0 && bounds.y + bounds.height > 0;
  return inSight && (kind === 'popup' || Boolean(title || className));
}
