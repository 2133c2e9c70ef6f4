import type { Place } from '../../contract/index.ts';
import type { Change } from '../language/store.ts';
import type { Ledger } from '../ledger/ledger.ts';
import type { ProgressNotes } from './pass.ts';
import type { RunLog } from './run-log.ts';

/** Tells the ledger how far one try of a row comes, and what it may have sent on the way. */
export class TryNotes implements ProgressNotes {
  readonly #ledger: Ledger;
  readonly #log: RunLog;
  readonly #key: string;
  #hasSent = false;
  #hasSentOnce = false;

  constructor(ledger: Ledger, log: RunLog, key: string) {
    this.#ledger = ledger;
    this.#log = log;
    this.#key = key;
  }

  hasSentOnce(): boolean {
    return this.#hasSentOnce;
  }

  /** A later step's name is not worth another wait for the disk, unless it is the first of its place that is marked `once`. */
  async beforeInput(once: boolean, step: string): Promise<void> {
    if (once ? this.#hasSentOnce : this.#hasSent) return;
    await this.#ledger.add({ fact: 'input', key: this.#key, once, step: this.#log.hide(step) });
    this.#hasSent = true;
    this.#hasSentOnce ||= once;
  }

  entered(place: Place & { lines?: number }): Promise<void> {
    return this.#ledger.add({ fact: 'entered', key: this.#key, ...place });
  }

  async passed(checkpoint: boolean, changes: Change[]): Promise<void> {
    const kept = changes.map((change) =>
      change.hidesSecret ? { ...this.#log.hideIn(change), of: change.of, key: change.key } : change,
    ) as Change[];
    const fact = checkpoint ? 'checkpoint' : 'passed';
    await this.#ledger.add({ fact, key: this.#key, changes: kept.length ? kept : undefined });
    this.#hasSentOnce = false;
  }
}
