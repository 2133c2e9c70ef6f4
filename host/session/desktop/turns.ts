import type { Progress } from '../../base/progress.ts';

/** First come, first served, for each key. */
export class Turns<Key> {
  readonly #last = new Map<Key, Promise<void>>();

  /** Joins the queue before its first await. Resolves with the function that ends the turn. */
  async take(key: Key, progress: Progress): Promise<() => void> {
    const ahead = this.#last.get(key);
    let end = (): void => undefined;
    const ended = new Promise<void>((resolve) => (end = resolve));
    const mine = Promise.all([ahead, ended]).then(() => {
      if (this.#last.get(key) === mine) this.#last.delete(key);
    });
    this.#last.set(key, mine);
    try {
      if (ahead) await progress.race(ahead);
      return end;
    } catch (error) {
      end();
      throw error;
    }
  }
}
