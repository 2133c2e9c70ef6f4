import { Listeners, untilAborted, type Clipboard, type Loan } from '../port/index.ts';
import type { ShellLink } from './shell-link.ts';

/** Some applications fetch a text twice for one paste. */
const FETCHES_AGAIN_MS = 2000;
const OWN_CALL_MS = 10_000;

interface Borrower {
  hasFetched: boolean;
  release?: NodeJS.Timeout;
}

/** The extension keeps what the person copied, and gives a borrower its text. This says for how long. */
export class ShellClipboard implements Clipboard {
  readonly #link: ShellLink;
  readonly #borrowers = new Map<number, Borrower>();
  readonly #fetches = new Listeners();
  #loanEnded: Promise<unknown> = Promise.resolve();
  #lentTo?: number;

  constructor(link: ShellLink) {
    this.#link = link;
    link.events.subscribe((event) => {
      const borrower = event.type === 'fetched' && this.#borrowers.get(event.pid);
      if (!borrower) return;
      borrower.hasFetched = true;
      this.#fetches.emit();
      if (event.pid !== this.#lentTo) this.#releaseSoon(event.pid, borrower);
    });
  }

  readText(signal: AbortSignal): Promise<string> {
    return this.#link.call('readText', null, signal);
  }

  writeText(text: string, signal: AbortSignal): Promise<void> {
    return this.#link.call('writeText', text, signal);
  }

  async lend(text: string, pid: number, signal: AbortSignal): Promise<Loan> {
    const earlier = this.#loanEnded;
    let end = () => {};
    this.#loanEnded = Promise.all([earlier, new Promise<void>((resolve) => (end = resolve))]);
    const borrower: Borrower = { hasFetched: false };
    let ending: Promise<void> | undefined;
    const giveBack = async (withhold: boolean) => {
      this.#lentTo = undefined;
      if (borrower.hasFetched) this.#releaseSoon(pid, borrower);
      else if (withhold) await this.#tell({ pid, text: '' });
      end();
    };
    await untilAborted(earlier, signal).catch((error: unknown) => {
      end();
      throw error;
    });
    clearTimeout(this.#borrowers.get(pid)?.release);
    this.#borrowers.set((this.#lentTo = pid), borrower);
    await this.#link.call('borrow', { pid, text }, signal).catch((error: unknown) => {
      // No paste follows, and the extension may have finished as it was given up.
      void giveBack(false).then(() => this.#release(pid));
      throw error;
    });
    return {
      fetched: (waiting) => this.#untilFetched(borrower, waiting),
      giveBack: ({ withhold = false } = {}) => (ending ??= giveBack(withhold)),
    };
  }

  async settle(pid: number): Promise<void> {
    if (this.#borrowers.has(pid) && this.#lentTo !== pid) await this.#release(pid);
  }

  async #untilFetched(borrower: Borrower, signal: AbortSignal): Promise<void> {
    if (borrower.hasFetched) return;
    let stop = () => {};
    const fetching = new Promise<void>(
      (resolve) => (stop = this.#fetches.subscribe(() => borrower.hasFetched && resolve())),
    );
    await untilAborted(fetching, signal).finally(stop);
  }

  #releaseSoon(pid: number, borrower: Borrower): void {
    clearTimeout(borrower.release);
    // A release renews the offer, which would cut off a paste that is under way.
    const betweenLoans = async () => {
      await this.#loanEnded;
      if (this.#borrowers.get(pid) === borrower) await this.#release(pid);
    };
    borrower.release = setTimeout(() => void betweenLoans(), FETCHES_AGAIN_MS).unref();
  }

  #release(pid: number): Promise<void> {
    clearTimeout(this.#borrowers.get(pid)?.release);
    this.#borrowers.delete(pid);
    return this.#tell({ pid });
  }

  /** An extension that cannot be told has lost its host, and withholds what was lent by itself. */
  #tell(loan: { pid: number; text?: string }): Promise<void> {
    return this.#link.call('borrow', loan, AbortSignal.timeout(OWN_CALL_MS)).catch(() => undefined);
  }
}
