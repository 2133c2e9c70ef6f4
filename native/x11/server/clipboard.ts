import type { Display, Property } from './display.ts';
import { core, eventType, longs, readLongs, typeOf } from './protocol.ts';

/** Each format's atom, and the clipboard's content in it. */
export type Content = Map<number, Property>;

/** Targets that ask about the selection, or change it, and are no form of its content. */
// prettier-ignore
const NOT_CONTENT = [
  'TARGETS', 'MULTIPLE', 'TIMESTAMP', 'SAVE_TARGETS', 'DELETE', 'INSERT_SELECTION', 'INSERT_PROPERTY',
] as const;
const NEW_VALUE = 0;

/** In X the clipboard is a promise by its owner to answer, so what we put there lasts while the helper does. */
export class Clipboard {
  readonly #display: Display;
  readonly #window: number;
  readonly #loans = new Map<number, { before: Content; lent: Content }>();
  #content?: Content;
  readonly #entrust: (content: Content | undefined) => void;
  #ownedAt = 0;
  #nextLoan = 0;
  #turn: Promise<unknown> = Promise.resolve();

  /** `entrust` is given what a successor would have to put back, were this helper killed. */
  constructor(display: Display, entrust: (content: Content | undefined) => void) {
    const { x } = display;
    this.#entrust = entrust;
    this.#display = display;
    this.#window = display.ownWindow;
    x.events.subscribe((event) => {
      // It fails only once the requestor or the server has gone.
      if (typeOf(event) === eventType.selectionRequest) this.#answer(event).catch(() => undefined);
      if (typeOf(event) === eventType.selectionClear) entrust(undefined);
    });
  }

  readText(signal: AbortSignal): Promise<string> {
    const { atoms } = this.#display;
    return this.#inTurn(async () => {
      const formats = await this.#formats(signal);
      const format = [
        atoms.UTF8_STRING,
        atoms['text/plain;charset=utf-8'],
        atoms.STRING,
        atoms['text/plain'],
      ].find((atom) => formats.includes(atom));
      const text = format && (await this.#fetch(format, signal));
      return text ? this.#display.decode(text) : '';
    });
  }

  writeText(text: string): Promise<void> {
    return this.#inTurn(() => this.#own(this.#asContent(text)));
  }

  /** Puts back what a killed helper held, unless something has been copied since. */
  adopt(content: Content): Promise<void> {
    return this.#inTurn(async () => {
      if (!(await this.#owner())) await this.#own(content);
    });
  }

  /** Returns the number to give to `takeBack`. */
  lend(text: string, signal: AbortSignal): Promise<number> {
    const { atoms } = this.#display;
    return this.#inTurn(async () => {
      const before: Content = new Map();
      for (const format of await this.#formats(signal)) {
        if (NOT_CONTENT.some((name) => atoms[name] === format)) continue;
        const property = await this.#fetch(format, signal);
        if (property) before.set(format, property);
      }
      const lent = this.#asContent(text);
      await this.#own(lent, [...this.#loans.values()][0]?.before ?? before);
      this.#loans.set(++this.#nextLoan, { before, lent });
      return this.#nextLoan;
    });
  }

  takeBack(number: number): Promise<void> {
    return this.#inTurn(async () => {
      const loan = this.#loans.get(number);
      this.#loans.delete(number);
      if (!loan) return;
      // A later loan saved this one's text; it must put back what was there before either.
      const later = [...this.#loans].find(([other]) => other > number)?.[1];
      if (later) return void (later.before = loan.before);
      // Whatever was copied meanwhile is newer, and stays.
      if ((await this.#owner()) !== this.#window || this.#content !== loan.lent) return;
      await this.#own(loan.before, [...this.#loans.values()][0]?.before);
      const earlier = [...this.#loans.values()].at(-1);
      if (earlier) earlier.lent = loan.before;
    });
  }

  /** All transfers share one property of our window. */
  #inTurn<T>(work: () => Promise<T>): Promise<T> {
    const result = this.#turn.then(work);
    this.#turn = result.catch(() => undefined);
    return result;
  }

  #asContent(text: string): Content {
    const { atoms } = this.#display;
    const utf8 = (type: number) => ({ type, format: 8, data: Buffer.from(text) });
    const latin1 = Buffer.from(text.replace(/[\u{100}-\u{10ffff}]/gu, '?'), 'latin1');
    return new Map([
      [atoms.UTF8_STRING, utf8(atoms.UTF8_STRING)],
      [atoms['text/plain;charset=utf-8'], utf8(atoms['text/plain;charset=utf-8'])],
      [atoms['text/plain'], utf8(atoms['text/plain'])],
      [atoms.TEXT, utf8(atoms.UTF8_STRING)],
      [atoms.STRING, { type: atoms.STRING, format: 8, data: latin1 }],
    ]);
  }

  async #owner(): Promise<number> {
    const { x, atoms } = this.#display;
    return (await x.ask([core.getSelectionOwner, 0], longs(atoms.CLIPBOARD))).readUInt32LE(8);
  }

  async #own(content: Content, lasting = content): Promise<void> {
    const { x, atoms } = this.#display;
    this.#ownedAt = await this.#display.time();
    this.#entrust(lasting);
    this.#content = content;
    x.tell(
      [core.setSelectionOwner, 0],
      longs(content.size ? this.#window : 0, atoms.CLIPBOARD, this.#ownedAt),
    );
    await this.#display.sync();
  }

  async #formats(signal: AbortSignal): Promise<number[]> {
    const targets = await this.#fetch(this.#display.atoms.TARGETS, signal);
    return targets ? readLongs(targets.data) : [];
  }

  async #fetch(format: number, signal: AbortSignal): Promise<Property | undefined> {
    const display = this.#display;
    const { CLIPBOARD, INCR, _DESKHAND_SELECTION } = display.atoms;
    const take = () => display.property(this.#window, '_DESKHAND_SELECTION', { remove: true });
    const time = await display.time();
    const notice = await display.awaitEvent(
      (event) => typeOf(event) === eventType.selectionNotify && event.readUInt32LE(16) === format,
      signal,
      () =>
        void display.x.tell(
          [core.convertSelection, 0],
          longs(this.#window, CLIPBOARD, format, _DESKHAND_SELECTION, time),
        ),
    );
    if (!notice?.readUInt32LE(20)) return undefined;

    // Large content comes in pieces: taking one asks for the next, and an empty one ends it.
    const isPiece = (event: Buffer) =>
      event[0] === eventType.property &&
      event.readUInt32LE(8) === _DESKHAND_SELECTION &&
      event[16] === NEW_VALUE;
    const pieces: Property[] = [];
    const takeAndGoOn = async () => {
      const piece = await take();
      const more = pieces.length ? piece.data.length > 0 : piece.type === INCR;
      pieces.push(piece);
      return more;
    };
    for (let more = true; more;) {
      let taken = Promise.resolve(true);
      await display.awaitEvent(isPiece, signal, () => (taken = takeAndGoOn()));
      more = await taken;
    }
    const [first, second] = pieces;
    return second ? { ...second, data: Buffer.concat(pieces.slice(1).map(({ data }) => data)) } : first;
  }

  async #answer(request: Buffer): Promise<void> {
    const [time = 0, , requestor = 0, selection = 0, target = 0, named = 0] = readLongs(
      request.subarray(4, 28),
    );
    // An old client names no property, and means the target's.
    const property = named || target;
    const given =
      target === this.#display.atoms.MULTIPLE
        ? await this.#giveEach(requestor, property)
        : this.#give(requestor, target, property);
    const notice = longs(eventType.selectionNotify, time, requestor, selection, target, given ? property : 0);
    this.#display.sendEvent(requestor, notice);
  }

  #give(requestor: number, target: number, property: number): boolean {
    const { ATOM, INTEGER, MULTIPLE, TARGETS, TIMESTAMP } = this.#display.atoms;
    const content = this.#content ?? new Map<number, Property>();
    const value = new Map([
      ...content,
      [TARGETS, { type: ATOM, format: 32, data: longs(TARGETS, MULTIPLE, TIMESTAMP, ...content.keys()) }],
      [TIMESTAMP, { type: INTEGER, format: 32, data: longs(this.#ownedAt) }],
    ]).get(target);
    if (value) this.#display.setProperty(requestor, property, value);
    return value !== undefined;
  }

  /** `list` holds pairs of a target and a property. A target that we lack is struck from it. */
  async #giveEach(requestor: number, list: number): Promise<boolean> {
    const asked = await this.#display.property(requestor, list);
    if (asked.format !== 32) return false;
    const pairs = readLongs(asked.data);
    for (let at = 0; at < pairs.length; at += 2) {
      if (!this.#give(requestor, pairs[at] ?? 0, pairs[at + 1] ?? 0)) pairs[at] = 0;
    }
    this.#display.setProperty(requestor, list, { ...asked, data: longs(...pairs) });
    return true;
  }
}
