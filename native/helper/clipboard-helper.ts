import { DeskhandError, untilAborted, type Clipboard, type Loan } from '../port/index.ts';
import { HelperProcess } from './helper-process.ts';

/** What a successor would have to put back, were the helper killed. */
export interface Entrusted<Content> {
  content: Content;
  /** The processes that may yet fetch a lent text, and must not get this in its place. */
  borrowers: number[];
}

/** What a system's clipboard helper does for the host. One loan is open at a time. */
export interface ClipboardApi<Content> {
  readText(_: null, signal: AbortSignal): Promise<string>;
  writeText(text: string, signal: AbortSignal): Promise<void>;
  lend(loan: { text: string; borrower: number }, signal: AbortSignal): Promise<void>;
  fetched(_: null, signal: AbortSignal): Promise<void>;
  /** Does nothing if no loan is open. */
  giveBack(options: { withhold: boolean }, signal: AbortSignal): Promise<void>;
  settle(borrower: number, signal: AbortSignal): Promise<void>;
  /** Unless something has been copied since. */
  adopt(entrusted: Entrusted<Content>, signal: AbortSignal): Promise<void>;
}

/** Once the host has gone, nothing tells that the person wants to paste there. So a borrower is waited for this long. */
export const BORROWER_OUTLIVES_HOST_MS = 60_000;
const OWN_CALL_MS = 10_000;

export function ownerHasHung(owner: string): DeskhandError {
  return new DeskhandError('target_unavailable', `The clipboard cannot be read: ${owner} does not answer.`, {
    hint: 'Type without paste. The person can end that application, or copy something else.',
  });
}

/** The clipboard, through a process that outlives the host for as long as it has something of the person's. */
export class ClipboardHelper<Content> implements Clipboard {
  readonly #helper: HelperProcess<ClipboardApi<Content>, Entrusted<Content> | undefined>;
  #entrusted?: Entrusted<Content>;
  #loanEnded: Promise<unknown> = Promise.resolve();
  #endLoan?: () => Promise<void>;

  constructor(name: string, env: NodeJS.ProcessEnv) {
    this.#helper = new HelperProcess(name, { env, outlivesHost: true, stuckAfterMs: 1000 });
    this.#helper.events.subscribe((entrusted) => (this.#entrusted = entrusted));
    this.#helper.crashes.subscribe(() => {
      const entrusted = this.#entrusted;
      this.#entrusted = undefined;
      if (entrusted) this.#helper.call('adopt', entrusted, ownCall()).catch(() => undefined);
    });
  }

  readText(signal: AbortSignal): Promise<string> {
    return askingOwner(signal, (limited) => this.#helper.call('readText', null, limited));
  }

  writeText(text: string, signal: AbortSignal): Promise<void> {
    return this.#helper.call('writeText', text, signal);
  }

  async lend(text: string, borrower: number, signal: AbortSignal): Promise<Loan> {
    const earlier = this.#loanEnded;
    let end = () => {};
    this.#loanEnded = Promise.all([earlier, new Promise<void>((resolve) => (end = resolve))]);
    await untilAborted(earlier, signal).catch((error: unknown) => {
      end();
      throw error;
    });
    let ending: Promise<void> | undefined;
    const giveBack: Loan['giveBack'] = ({ withhold = false } = {}) =>
      (ending ??= this.#helper.call('giveBack', { withhold }, ownCall()).finally(end));
    this.#endLoan = () => giveBack({ withhold: true });
    try {
      await askingOwner(signal, (limited) => this.#helper.call('lend', { text, borrower }, limited));
    } catch (error) {
      // The helper may have finished as it was given up.
      void this.endLoan();
      throw error;
    }
    return { fetched: (waiting) => this.#helper.call('fetched', null, waiting), giveBack };
  }

  async settle(borrower: number, signal: AbortSignal): Promise<void> {
    if (this.#helper.pid) await this.#helper.call('settle', borrower, signal);
  }

  /** For a paste that can no longer come about. It never fails. */
  async endLoan(): Promise<void> {
    await this.#endLoan?.().catch(() => undefined);
  }

  async close(): Promise<void> {
    await this.endLoan();
    await this.#helper.close();
  }
}

function ownCall(): AbortSignal {
  return AbortSignal.timeout(OWN_CALL_MS);
}

/** A read waits for the application that filled the clipboard. */
async function askingOwner<T>(signal: AbortSignal, ask: (signal: AbortSignal) => Promise<T>): Promise<T> {
  const limit = new AbortController();
  const timer = setTimeout(() => limit.abort(ownerHasHung('the application that filled it')), OWN_CALL_MS);
  try {
    return await ask(AbortSignal.any([signal, limit.signal]));
  } finally {
    clearTimeout(timer);
  }
}
