import { Progress, type ProgressOptions } from '../../base/progress.ts';
import { DeskhandError } from '../../contract/index.ts';

export const MAX_CALLS_AT_ONCE = 64;

/** The calls that one session has going. */
export class RunningCalls {
  readonly #running = new Set<Progress>();
  #idleSince = performance.now();

  /** How long there has been none. */
  get idleMs(): number {
    return this.#running.size ? 0 : performance.now() - this.#idleSince;
  }

  run<T>(options: ProgressOptions, work: (progress: Progress) => Promise<T>): Promise<T> {
    return Progress.run(options, async (progress) => {
      if (this.#running.size >= MAX_CALLS_AT_ONCE) {
        throw new DeskhandError(
          'rate_limited',
          `This session already has ${MAX_CALLS_AT_ONCE} calls going.`,
          { hint: 'Wait for their replies.' },
        );
      }
      this.#running.add(progress);
      try {
        return await work(progress);
      } finally {
        this.#running.delete(progress);
        this.#idleSince = performance.now();
      }
    });
  }

  abort(reason: DeskhandError): void {
    for (const progress of this.#running) progress.abort(reason);
  }
}
