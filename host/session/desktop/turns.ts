import pLimit, { type LimitFunction } from 'p-limit';
import type { Progress } from '../../base/progress.ts';

/** First come, first served, for each key. */
export class Turns<Key> {
  readonly #queues = new Map<Key, LimitFunction>();

  /** Joins the queue before its first await. Resolves with the function that ends the turn. */
  async take(key: Key, progress: Progress): Promise<() => void> {
    const queue = this.#queues.get(key) ?? pLimit(1);
    this.#queues.set(key, queue);
    let end = (): void => undefined;
    const ended = new Promise<void>((resolve) => (end = resolve));
    const begun = new Promise<void>((begin) => {
      void queue(async () => {
        begin();
        await ended;
        if (!queue.pendingCount) this.#queues.delete(key);
      });
    });
    try {
      await progress.race(begun);
      return end;
    } catch (error) {
      end();
      throw error;
    }
  }
}
