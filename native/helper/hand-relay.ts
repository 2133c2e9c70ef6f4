import { Listeners, type Hand, type HandEvent, type Point } from '../port/index.ts';

/** What the helper that hears the person is to do for now. */
export interface HandOrders {
  follows: boolean;
  catches: boolean;
}

export type HandReport = { type: 'hand'; event: HandEvent } | { type: 'caught'; at?: Point };

/** A `Hand` whose work is done elsewhere: it gives orders, and is given reports. */
export class HandRelay implements Hand {
  readonly #followers = new Listeners<HandEvent>();
  readonly #catchers = new Listeners<Point | undefined>();
  readonly #order: (orders: HandOrders) => Promise<void>;

  constructor(order: (orders: HandOrders) => Promise<void>) {
    this.#order = order;
  }

  follow(listener: (event: HandEvent) => void, signal: AbortSignal): Promise<void> {
    return this.#keep(this.#followers.subscribe(listener), signal);
  }

  catchClick(listener: (at: Point | undefined) => void, signal: AbortSignal): Promise<void> {
    const unsubscribe = this.#catchers.subscribe((at) => {
      unsubscribe();
      listener(at);
    });
    return this.#keep(unsubscribe, signal);
  }

  hear(report: HandReport): void {
    if (report.type === 'hand') return this.#followers.emit(report.event);
    this.#catchers.emit(report.at);
    this.#orderQuietly();
  }

  /** For a helper that has started again, and so has no orders. */
  renew(): void {
    if (this.#followers.size || this.#catchers.size) this.#orderQuietly();
  }

  async #keep(unsubscribe: () => void, signal: AbortSignal): Promise<void> {
    const end = () => {
      unsubscribe();
      this.#orderQuietly();
    };
    signal.addEventListener('abort', end, { once: true });
    try {
      signal.throwIfAborted();
      await this.#order(this.#orders);
    } catch (error) {
      end();
      throw error;
    }
  }

  get #orders(): HandOrders {
    return { follows: this.#followers.size > 0, catches: this.#catchers.size > 0 };
  }

  /** A helper that cannot be told has gone, and then hears and holds nothing. */
  #orderQuietly(): void {
    this.#order(this.#orders).catch(() => undefined);
  }
}
