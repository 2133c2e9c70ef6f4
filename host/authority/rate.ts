import { DeskhandError } from '../../native/port/index.ts';

const MINUTE = 60_000;

/** The times of each client's actions in the last minute, whichever of its connections they came by. */
export class Rates {
  readonly #times = new Map<string, number[]>();
  #sweptAt = 0;

  /** Windows for the same client and applications count together. */
  of(client: string, apps: readonly string[] = []): RateWindow {
    const key = JSON.stringify([client, ...[...new Set(apps)].sort()]);
    return new RateWindow((now) => this.#recent(key, now));
  }

  #recent(key: string, now: number): number[] {
    if (now - this.#sweptAt > MINUTE) {
      this.#sweptAt = now;
      for (const [other, times] of this.#times)
        if (now - (times.at(-1) ?? 0) >= MINUTE) this.#times.delete(other);
    }
    const times = this.#times.get(key) ?? [];
    this.#times.set(key, times);
    while (now - (times[0] ?? now) >= MINUTE) times.shift();
    return times;
  }
}

/** Counts actions over a rolling minute, on a clock that cannot be set. */
export class RateWindow {
  /** Every action that was counted through this window, however long ago. */
  total = 0;
  readonly #recent: (now: number) => number[];

  constructor(recent: (now: number) => number[]) {
    this.#recent = recent;
  }

  count(now = performance.now()): number {
    return this.#recent(now).length;
  }

  requireRoom(limit: number, now = performance.now()): void {
    const times = this.#recent(now);
    if (times.length < limit) return;
    const seconds = Math.ceil(((times.at(-limit) ?? now) + MINUTE - now) / 1000);
    throw new DeskhandError('rate_limited', `The limit of ${limit} actions a minute is reached.`, {
      hint: `Go on in ${seconds} s. A batch counts as one action.`,
      facts: { actionsPerMinute: limit },
    });
  }

  add(now = performance.now()): void {
    this.total++;
    this.#recent(now).push(now);
  }
}
