import { Listeners } from '../../contract/index.ts';

/** When a reading began and ended, by `performance.now()`. */
export interface Timed {
  from: number;
  to: number;
}

/** The latest readings of one thing, taken one after another, so that what was so at some moment can be looked up. */
export class Readings<Value extends object> {
  readonly #read: () => Promise<Value | undefined>;
  readonly #keepsFrom: () => number;
  readonly #signal: AbortSignal;
  readonly #tries = new Listeners();
  #taken: (Value & Timed)[] = [];
  /** When the last try began, whether or not it gave anything. */
  #triedFrom = -Infinity;
  #again = false;
  #running = false;

  /** Of those that ended before `keepsFrom`, only the last two are kept. */
  constructor(read: () => Promise<Value | undefined>, keepsFrom: () => number, signal: AbortSignal) {
    this.#read = read;
    this.#keepsFrom = keepsFrom;
    this.#signal = signal;
  }

  refresh(): void {
    this.#again = true;
    if (!this.#running) void this.#run();
  }

  /** Those that had ended by `time`, oldest first. */
  upTo(time: number): (Value & Timed)[] {
    return this.#taken.filter(({ to }) => to <= time);
  }

  /** Those that were not over at `time`. */
  beyond(time: number): (Value & Timed)[] {
    return this.#taken.filter(({ to }) => to > time);
  }

  between(start: number, end: number): (Value & Timed)[] {
    return this.upTo(end).filter(({ from }) => from >= start);
  }

  /** The first that began at `time` or later, which is taken if need be. Nothing, if that fails. */
  async after(time: number): Promise<(Value & Timed) | undefined> {
    while (this.#triedFrom < time && !this.#signal.aborted) {
      await new Promise<void>((resolve) => {
        const unsubscribe = this.#tries.subscribe(() => resolve(unsubscribe()));
        if (!this.#running) this.refresh();
      });
    }
    return this.#taken.find(({ from }) => from >= time);
  }

  async #run(): Promise<void> {
    this.#running = true;
    while (this.#again && !this.#signal.aborted) {
      this.#again = false;
      const from = performance.now();
      // A window may close, hang or become protected at any moment. Whoever asks then finds no reading.
      const value = await this.#read().catch(() => undefined);
      this.#triedFrom = from;
      if (value) this.#taken.push({ ...value, from, to: performance.now() });
      this.#taken = this.#taken.slice(Math.max(0, this.upTo(this.#keepsFrom()).length - 2));
      this.#tries.emit();
    }
    this.#running = false;
  }
}
