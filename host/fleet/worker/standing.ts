import { plural } from '../../base/text.ts';
import type { RunFailure } from '../../contract/index.ts';
import type { Entered } from '../desks/stint.ts';

const DOUBTED_FAILURES = 6;
const FIRST_REST_MS = 500;
const LONGEST_REST_MS = 8000;
const FIRST_BENCH_MS = 30_000;
const LONGEST_BENCH_MS = 15 * 60_000;

/** How one desktop has lately fared with one batch, so that a failing one cannot turn the queue into failures. */
export class Standing {
  /** How often a row must have failed before, for this desktop to put a failure down to that row. */
  failuresToBlameRow: number;
  /** Why it has given the batch up. */
  #reason?: string;
  #restsUntil = 0;
  /** The rows that have failed since its last good one, for no fault of their own. */
  readonly #failed = new Set<string>();
  #tries = 0;
  #benches = 0;
  #hasSent = false;
  readonly #maxFailures: number;

  constructor(maxFailures: number, rows: number) {
    // Until it has done a row, it is itself the likelier cause, and gives up first if the batch has rows enough.
    this.failuresToBlameRow = rows < maxFailures ? 2 : DOUBTED_FAILURES;
    this.#maxFailures = maxFailures;
  }

  get isResting(): boolean {
    return performance.now() < this.#restsUntil;
  }

  /** It stands until a row has gone well. */
  get problem(): string | undefined {
    return this.#reason;
  }

  note(entered: Entered): void {
    const { failure, endsBatch, sent, wasHalted, report } = entered;
    if (wasHalted) return;
    if (endsBatch) return this.#giveUp(endsBatch, '', Infinity);
    if (!failure) return this.#recover();
    if (failure.rejected) return;
    this.#failed.add(report.key);
    this.#hasSent ||= sent;
    // That leaves the row to the other desktops.
    if (!sent) this.#rest(Math.min(LONGEST_REST_MS, FIRST_REST_MS * 2 ** this.#tries++));
    if (this.#failed.size < this.#maxFailures) return;
    // To try again costs nothing only if the failures come before any input.
    const restMs = this.#hasSent
      ? Infinity
      : Math.min(LONGEST_BENCH_MS, FIRST_BENCH_MS * 2 ** this.#benches++);
    this.#giveUp(
      failure,
      `It gave up after ${plural(this.#failed.size, 'failure')} in a row. The last: `,
      restMs,
    );
  }

  #giveUp({ message, hint }: RunFailure, lead: string, restMs: number): void {
    const wayOn =
      restMs === Infinity ? 'It tries again after "deskhand fleet resume".' : 'It tries again by itself.';
    this.#reason = [`${lead}${message}`, hint?.includes('--resume') ? undefined : hint, wayOn]
      .filter(Boolean)
      .join('\n');
    this.#rest(restMs);
  }

  #rest(ms: number): void {
    this.#restsUntil = performance.now() + ms;
  }

  #recover(): void {
    this.failuresToBlameRow = 1;
    this.#failed.clear();
    [this.#tries, this.#benches, this.#hasSent, this.#reason] = [0, 0, false, undefined];
  }
}
