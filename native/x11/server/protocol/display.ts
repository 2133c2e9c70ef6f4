import { randomInt } from 'node:crypto';
import { untilAborted, type Point, type Rect } from '../../../port/index.ts';
import { decodeCompoundText } from './compound-text.ts';
import { Connection, ifRefused, noDesktop } from './connection.ts';
import {
  core,
  eventMask,
  eventType,
  longs,
  named,
  pack,
  queryExtension,
  readLongs,
  readRect,
  typeOf,
  type Extension,
} from './protocol.ts';

// prettier-ignore
const atomNames = [
  'ATOM', 'STRING', 'UTF8_STRING', 'TEXT', 'text/plain', 'text/plain;charset=utf-8', 'CLIPBOARD', 'TARGETS',
  'INCR', 'MULTIPLE', 'TIMESTAMP', 'SAVE_TARGETS', 'DELETE', 'INSERT_SELECTION', 'INSERT_PROPERTY',
  'INTEGER', 'COMPOUND_TEXT', 'RESOURCE_MANAGER', 'AT_SPI_BUS',
  'WM_NAME', 'WM_CLASS', 'WM_TRANSIENT_FOR', 'WM_PROTOCOLS', 'WM_DELETE_WINDOW', 'WM_CHANGE_STATE',
  '_NET_CLIENT_LIST', '_NET_ACTIVE_WINDOW', '_NET_SUPPORTING_WM_CHECK', '_NET_MOVERESIZE_WINDOW',
  '_NET_RESTACK_WINDOW', '_NET_SUPPORTED', '_NET_WM_DESKTOP', '_NET_CURRENT_DESKTOP', '_DESKHAND_CLOCK',
  '_NET_WM_NAME', '_NET_WM_PING', '_NET_WM_STATE', '_NET_WM_STATE_HIDDEN', '_NET_WM_STATE_MODAL',
  '_NET_WM_STATE_MAXIMIZED_VERT', '_NET_WM_STATE_MAXIMIZED_HORZ', '_NET_WM_WINDOW_TYPE',
  '_NET_WM_WINDOW_TYPE_DESKTOP', '_NET_WM_WINDOW_TYPE_DOCK', '_NET_WM_WINDOW_TYPE_DIALOG', '_NET_WM_WINDOW_TYPE_SPLASH',
  '_NET_WM_WINDOW_TYPE_MENU', '_NET_WM_WINDOW_TYPE_DROPDOWN_MENU', '_NET_WM_WINDOW_TYPE_POPUP_MENU',
  '_NET_WM_WINDOW_TYPE_COMBO', '_NET_WM_WINDOW_TYPE_TOOLTIP', '_GTK_FRAME_EXTENTS', '_DESKHAND_SELECTION',
  'x-kde-passwordManagerHint',
] as const;

export type AtomName = (typeof atomNames)[number];

/** Each extension's name, and the request that tells the server which version we speak. */
const extensions = {
  xtest: ['XTEST', 0, pack('bbw', 2, 0, 2)],
  xinput: ['XInputExtension', 47, pack('ww', 2, 2)],
  xkb: ['XKEYBOARD', 0, pack('ww', 1, 0)],
  resource: ['X-Resource', 0, pack('bbw', 1, 2)],
  composite: ['Composite', 0, longs(0, 4)],
  damage: ['DAMAGE', 0, longs(1, 1)],
  shape: ['SHAPE', 0, longs()],
  shm: ['MIT-SHM', 0, longs()],
  randr: ['RANDR', 0, longs(1, 5)],
} as const;

type Extensions = Record<keyof typeof extensions, Extension>;

export interface Property {
  type: number;
  format: number;
  data: Buffer;
}

const WATCHED = eventMask.structure | eventMask.property | eventMask.focus;
const EVENT_MASK_ATTRIBUTE = 1 << 11;
const INPUT_ONLY = 2;
const [REPLACE, APPEND] = [0, 2];
/** Fits one request on any server. */
const PIECE = 200_000;

/** A connection with its atoms and extensions, and the small requests that every part needs. */
export class Display {
  /** Never shown. It owns the clipboard, and receives what is sent to us. */
  readonly ownWindow: number;
  #nextPing = randomInt(1, 1 << 30);

  private constructor(
    readonly x: Connection,
    readonly atoms: Record<AtomName, number>,
    readonly extensions: Extensions,
  ) {
    this.ownWindow = x.newId();
    x.tell([core.createWindow, 0], pack('llwwwwwwll', this.ownWindow, x.root, -1, -1, 1, 1, 0, INPUT_ONLY));
    this.watch(this.ownWindow);
    this.watch(x.root, eventMask.substructure);
  }

  static async open(name: string | undefined): Promise<Display> {
    const x = new Connection(name);
    const atoms = atomNames.map(async (atom) => {
      return [atom, (await x.ask([core.internAtom, 0], named(atom))).readUInt32LE(8)];
    });
    const found = Object.entries(extensions).map(async ([key, [extensionName, minor, version]]) => {
      const extension = await queryExtension(x, extensionName);
      if (extension.present) await x.ask(extension.op(minor), version).catch(ifRefused);
      return [key, extension];
    });
    const [atomEntries, extensionEntries] = await Promise.all([Promise.all(atoms), Promise.all(found)]);
    return new Display(x, Object.fromEntries(atomEntries), Object.fromEntries(extensionEntries));
  }

  watch(window: number, more = 0): void {
    this.x.tell([core.changeWindowAttributes, 0], longs(window, EVENT_MASK_ATTRIBUTE, WATCHED | more));
  }

  /** The window that has the keyboard. Once it resolves, all that happened before has been delivered. */
  async sync(): Promise<number> {
    return (await this.x.ask([core.getInputFocus, 0])).readUInt32LE(8);
  }

  async property(window: number, name: AtomName | number, { remove = false } = {}): Promise<Property> {
    const request = longs(window, typeof name === 'number' ? name : this.atoms[name], 0, 0, 0x1fffffff);
    const reply = await this.x.ask([core.getProperty, Number(remove)], request);
    const format = reply.readUInt8(1);
    const data = reply.subarray(32, 32 + (reply.readUInt32LE(16) * format) / 8);
    return { type: reply.readUInt32LE(8), format, data };
  }

  setProperty(window: number, name: number, { type, format, data }: Property): void {
    for (let offset = 0; offset === 0 || offset < data.length; offset += PIECE) {
      const piece = data.subarray(offset, offset + PIECE);
      const head = longs(window, name, type, format, (8 * piece.length) / format);
      this.x.tell([core.changeProperty, offset ? APPEND : REPLACE], Buffer.concat([head, piece]));
    }
  }

  /** The server's time, which selections and window managers want in place of "now". Only an event tells it. */
  async time(): Promise<number> {
    const { _DESKHAND_CLOCK, STRING } = this.atoms;
    let time = 0;
    const unsubscribe = this.x.events.subscribe((event) => {
      if (event[0] === eventType.property && event.readUInt32LE(8) === _DESKHAND_CLOCK)
        time = event.readUInt32LE(12);
    });
    try {
      this.setProperty(this.ownWindow, _DESKHAND_CLOCK, { type: STRING, format: 8, data: Buffer.alloc(0) });
      await this.sync();
      return time;
    } finally {
      unsubscribe();
    }
  }

  async numbers(window: number, name: AtomName): Promise<number[]> {
    return readLongs((await this.property(window, name)).data);
  }

  async text(window: number, name: AtomName): Promise<string> {
    return this.decode(await this.property(window, name));
  }

  decode({ type, data }: Property): string {
    const { STRING, COMPOUND_TEXT } = this.atoms;
    if (type === COMPOUND_TEXT) return decodeCompoundText(data);
    return data.toString(type === STRING ? 'latin1' : 'utf8');
  }

  /** Its children come bottom first. */
  async relatives(window: number): Promise<{ parent: number; children: number[] }> {
    const reply = await this.x.ask([core.queryTree, 0], longs(window));
    return { parent: reply.readUInt32LE(12), children: readLongs(reply.subarray(32)) };
  }

  /** The window, its parent, and so on up to a child of the root. */
  async lineage(window: number): Promise<number[]> {
    if (!window || window === this.x.root) return [];
    return [window, ...(await this.lineage((await this.relatives(window)).parent))];
  }

  /** A point of `from` as a point of `to`, and the child of `to` that takes input there. */
  async translate(from: number, to: number, { x, y }: Point): Promise<Point & { child: number }> {
    const reply = await this.x.ask([core.translateCoordinates, 0], pack('llww', from, to, x, y));
    return { child: reply.readUInt32LE(8), x: reply.readInt16LE(12), y: reply.readInt16LE(14) };
  }

  /** Where a window's inside is on the screen, and the width of the border around that. */
  async place(window: number): Promise<{ area: Rect; border: number }> {
    const [geometry, { x, y }] = await Promise.all([
      this.x.ask([core.getGeometry, 0], longs(window)),
      this.translate(window, this.x.root, { x: 0, y: 0 }),
    ]);
    return { area: { ...readRect(geometry, 12), x, y }, border: geometry.readUInt16LE(20) };
  }

  async pointer(): Promise<Point> {
    const reply = await this.x.ask([core.queryPointer, 0], longs(this.x.root));
    return { x: reply.readInt16LE(16), y: reply.readInt16LE(18) };
  }

  /** With no mask it goes to the client that made the window. */
  sendEvent(window: number, event: Buffer, mask = 0): void {
    this.x.tell([core.sendEvent, 0], Buffer.concat([longs(window, mask), event], 40));
  }

  tellWindowManager(window: number, type: AtomName, ...data: number[]): void {
    const mask = eventMask.substructure | eventMask.substructureRedirect;
    this.sendEvent(this.x.root, this.#message(window, type, data), mask);
  }

  tellClient(window: number, protocol: AtomName, ...data: number[]): void {
    this.sendEvent(window, this.#message(window, 'WM_PROTOCOLS', [this.atoms[protocol], ...data]));
  }

  /** Starts to listen, calls `cause`, and gives the first event that `wanted` accepts; none if `cause` gives false. */
  async awaitEvent(
    wanted: (event: Buffer) => boolean,
    signal: AbortSignal,
    cause?: () => Promise<boolean> | void,
  ): Promise<Buffer | undefined> {
    const stops: (() => void)[] = [];
    const heard = new Promise<Buffer | undefined>((resolve, reject) => {
      stops.push(this.x.events.subscribe((event) => wanted(event) && resolve(event)));
      stops.push(this.x.losses.subscribe(() => reject(noDesktop('The X server went away.'))));
      Promise.resolve(cause?.()).then((caused) => caused === false && resolve(undefined), reject);
    });
    try {
      return await untilAborted(heard, signal);
    } finally {
      for (const stop of stops) stop();
    }
  }

  /** Resolves once the window's application has handled all that was sent to it, is gone, or cannot be asked. */
  async caughtUp(window: number, signal: AbortSignal): Promise<void> {
    // Qt answers as it reads its events, and handles them before it reads again: only a second answer tells.
    if (await this.#ping(window, signal)) await this.#ping(window, signal);
  }

  async #ping(window: number, signal: AbortSignal): Promise<boolean> {
    const { _NET_WM_PING } = this.atoms;
    const token = this.#nextPing++;
    const isAnswer = (event: Buffer) =>
      typeOf(event) === eventType.clientMessage &&
      event.readUInt32LE(12) === _NET_WM_PING &&
      event.readUInt32LE(16) === token;
    const isEnd = (event: Buffer) => event[0] === eventType.destroy && event.readUInt32LE(8) === window;
    const event = await this.awaitEvent(
      (heard) => isAnswer(heard) || isEnd(heard),
      signal,
      async () => {
        const protocols = await this.numbers(window, 'WM_PROTOCOLS').catch(ifRefused);
        if (!protocols?.includes(_NET_WM_PING)) return false;
        this.tellClient(window, '_NET_WM_PING', token, window);
        return true;
      },
    );
    return event !== undefined && isAnswer(event);
  }

  #message(window: number, type: AtomName, data: number[]): Buffer {
    return pack('bbwlllllll', eventType.clientMessage, 32, 0, window, this.atoms[type], ...data);
  }
}
