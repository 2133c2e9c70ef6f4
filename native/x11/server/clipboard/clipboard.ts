import pLimit from 'p-limit';
import { setTimeout as pause } from 'node:timers/promises';
import { BORROWER_OUTLIVES_HOST_MS, type Entrusted } from '../../../helper/clipboard-helper.ts';
import { Listeners, untilAborted } from '../../../port/index.ts';
import { ancestorsOf } from '../../../linux/process-identity.ts';
import { ifRefused } from '../protocol/connection.ts';
import type { Display } from '../protocol/display.ts';
import { core, eventType, longs, typeOf } from '../protocol/protocol.ts';
import { answerRequest, asContent, fetchAll, fetchText, ownerOf, type Content } from './selection.ts';
import { readPid } from '../windows/window-facts.ts';

/** One paste may fetch several formats, and some applications fetch a text twice. */
const SAME_FETCH_MS = 50;
const FETCHES_AGAIN_MS = 2000;
/** If it is the person who pastes, the host hears that and says so within this. */
const SETTLES_WITHIN_MS = 200;
const MANAGER_ANSWERS_MS = 500;

/** A process that has been told to paste. Whenever it asks, it gets `lent`, and never what the person copied. */
interface Borrower {
  lent: Content;
  /** The pastes that it has not fetched yet. */
  pending: number;
  fetchedAt: number;
  release?: NodeJS.Timeout;
}

/** The X clipboard. Its owner answers each request by itself, so each process can be given what is meant for it. */
export class Clipboard {
  readonly #display: Display;
  readonly #entrust: (entrusted: Entrusted<Content> | undefined) => void;
  readonly #borrowers = new Map<number, Borrower>();
  readonly #fetches = new Listeners();
  readonly #answering = new Set<Promise<void>>();
  /** What everyone else gets, while we own the clipboard. */
  #content: Content = new Map();
  #loan?: { text: string; before: Content; pid: number; since: number };
  #ownedAt = 0;
  /** All transfers share one property of our window. */
  readonly #inTurn = pLimit(1);

  constructor(display: Display, entrust: (entrusted: Entrusted<Content> | undefined) => void) {
    this.#display = display;
    this.#entrust = entrust;
    display.x.events.subscribe((event) => {
      if (typeOf(event) === eventType.selectionRequest) {
        // It fails only once the requestor or the server has gone.
        const answering = this.#answer(event).catch(() => undefined);
        this.#answering.add(answering);
        void answering.then(() => this.#answering.delete(answering));
      }
      if (typeOf(event) !== eventType.selectionClear) return;
      entrust(undefined);
      for (const pid of this.#borrowers.keys()) if (pid !== this.#loan?.pid) this.#forget(pid);
    });
  }

  readText(signal: AbortSignal): Promise<string> {
    return this.#inTurn(() => fetchText(this.#display, signal));
  }

  writeText(text: string): Promise<void> {
    return this.#inTurn(async () => {
      const content = asContent(this.#display, text);
      if (this.#loan) this.#loan.before = content;
      await this.#own(content);
    });
  }

  adopt({ content, borrowers }: Entrusted<Content>): Promise<void> {
    return this.#inTurn(async () => {
      if (await ownerOf(this.#display)) return;
      for (const pid of borrowers) this.#borrowers.set(pid, { lent: new Map(), pending: 1, fetchedAt: 0 });
      await this.#own(content);
    });
  }

  lend(text: string, pid: number, signal: AbortSignal): Promise<void> {
    const display = this.#display;
    return this.#inTurn(async () => {
      const before = (await this.#owns()) ? this.#content : await fetchAll(display, signal);
      const lent = asContent(display, text);
      const pending = (this.#borrowers.get(pid)?.pending ?? 0) + 1;
      this.#forget(pid);
      this.#borrowers.set(pid, { lent, pending, fetchedAt: 0 });
      this.#loan = { text, before, pid, since: performance.now() };
      // With this, clipboard managers neither keep it nor take it over.
      const passing = { type: display.atoms.STRING, format: 8, data: Buffer.from('secret') };
      await this.#own(new Map([...lent, [display.atoms['x-kde-passwordManagerHint'], passing]]));
    });
  }

  async fetched(signal: AbortSignal): Promise<void> {
    const loan = this.#loan;
    const isFetched = () => !loan || (this.#borrowers.get(loan.pid)?.fetchedAt ?? Infinity) >= loan.since;
    let stop = () => {};
    const fetching = new Promise<void>((resolve) => {
      stop = this.#fetches.subscribe(() => isFetched() && resolve());
    });
    await (isFetched() ? Promise.resolve() : untilAborted(fetching, signal)).finally(stop);
  }

  giveBack(withhold: boolean): Promise<void> {
    return this.#inTurn(async () => {
      const loan = this.#loan;
      if (!loan) return;
      // Whatever was copied meanwhile is newer, and stays. A clipboard manager's copy of our text is not.
      const copied = () =>
        fetchText(this.#display, AbortSignal.timeout(MANAGER_ANSWERS_MS)).catch(() => undefined);
      const isOurs = (await this.#owns()) || (await copied()) === loan.text;
      this.#loan = undefined;
      if (!isOurs) return this.#forget(loan.pid);
      const borrower = this.#borrowers.get(loan.pid);
      if (borrower?.pending && withhold) borrower.lent = new Map();
      this.#releaseOnceFetched(loan.pid);
      await this.#own(loan.before);
    });
  }

  /** From now on the process gets what everyone does. */
  settle(pid: number): Promise<void> {
    return this.#inTurn(async () => {
      if (!this.#borrowers.has(pid) || this.#loan?.pid === pid) return;
      this.#forget(pid);
      // Toolkits remember what an owner offered until the clipboard is taken anew.
      if (await this.#owns()) await this.#own(this.#content);
    });
  }

  /** For when the host has gone. Resolves once something else has been copied, or the server has ended. */
  async keepUntilReplaced(): Promise<void> {
    await this.giveBack(true);
    const release = () =>
      [...this.#borrowers.keys()].forEach((pid) => void this.settle(pid).catch(() => undefined));
    setTimeout(release, BORROWER_OUTLIVES_HOST_MS);
    const isReplaced = (event: Buffer) => typeOf(event) === eventType.selectionClear;
    await this.#display.awaitEvent(isReplaced, new AbortController().signal, () => this.#owns());
    // Whoever asked just before would otherwise wait for ever.
    await Promise.all(this.#answering);
    await this.#display.sync();
  }

  async #owns(): Promise<boolean> {
    return (await ownerOf(this.#display)) === this.#display.ownWindow;
  }

  async #own(content: Content): Promise<void> {
    const { x, atoms, ownWindow } = this.#display;
    this.#ownedAt = await this.#display.time();
    this.#entrust({ content: this.#loan?.before ?? content, borrowers: [...this.#borrowers.keys()] });
    this.#content = content;
    x.tell([core.setSelectionOwner, 0], longs(content.size ? ownWindow : 0, atoms.CLIPBOARD, this.#ownedAt));
    await this.#display.sync();
  }

  #forget(pid: number): void {
    clearTimeout(this.#borrowers.get(pid)?.release);
    this.#borrowers.delete(pid);
  }

  #releaseOnceFetched(pid: number): void {
    const borrower = this.#borrowers.get(pid);
    if (!borrower || borrower.pending) return;
    clearTimeout(borrower.release);
    borrower.release = setTimeout(() => void this.settle(pid).catch(() => undefined), FETCHES_AGAIN_MS);
  }

  async #answer(request: Buffer): Promise<void> {
    const display = this.#display;
    const asked = performance.now();
    const requestor = request.readUInt32LE(12);
    const mayBorrow = this.#borrowers.size > 0 && requestor !== display.ownWindow;
    const asker = mayBorrow ? await readPid(display, requestor).catch(ifRefused) : undefined;
    // An application may have a tool such as xclip fetch for it.
    const pid = asker && [asker, ...ancestorsOf(asker)].find((one) => this.#borrowers.has(one));
    const isLate = pid && pid !== this.#loan?.pid;
    if (isLate) await pause(SETTLES_WITHIN_MS);
    const borrower = pid ? this.#borrowers.get(pid) : undefined;
    const gave = await answerRequest(display, request, borrower?.lent ?? this.#content, this.#ownedAt);
    if (!pid || !borrower || !gave) return;
    if (borrower.pending && asked - borrower.fetchedAt > SAME_FETCH_MS) borrower.pending--;
    borrower.fetchedAt = performance.now();
    this.#releaseOnceFetched(pid);
    this.#fetches.emit();
  }
}
