import { DeskhandError } from '../../contract/index.ts';
import { PERMIT_MS } from '../temporal/protocol.ts';

/** By two clocks that all processes of a machine share: one may be set back, and the other stands still in sleep. */
export interface Moment {
  wall: number;
  steady: number;
}

export const now = (): Moment => ({ wall: Date.now(), steady: Number(process.hrtime.bigint() / 1_000_000n) });

export function ageOf({ wall, steady }: Moment): number {
  const present = now();
  return Math.max(present.wall - wall, present.steady - steady);
}

export const olderOf = (a: Moment, b: Moment): Moment => (ageOf(a) > ageOf(b) ? a : b);

/** Leave to send input for one attempt. It lapses unless it is renewed, and once it has ended, it stays so. */
export class Permit {
  readonly #ended = new AbortController();
  #askedAt: Moment;
  #timer?: NodeJS.Timeout;

  constructor(askedAt: Moment) {
    this.#askedAt = askedAt;
    this.renew(askedAt);
  }

  get signal(): AbortSignal {
    return this.#ended.signal;
  }

  /** Goes by the clocks, since the timers of a process that was frozen come late. */
  obstacle(): DeskhandError | undefined {
    if (ageOf(this.#askedAt) >= PERMIT_MS) this.#lapse();
    return this.signal.reason as DeskhandError | undefined;
  }

  renew(askedAt: Moment): void {
    if (this.obstacle()) return;
    if (ageOf(askedAt) < ageOf(this.#askedAt)) this.#askedAt = askedAt;
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#lapse(), PERMIT_MS - ageOf(this.#askedAt));
  }

  end(reason = new DeskhandError('cancelled', 'The attempt is over.')): void {
    clearTimeout(this.#timer);
    this.#ended.abort(reason);
  }

  #lapse(): void {
    this.end(new DeskhandError('cancelled', 'The worker lost touch with the fleet’s server, so it halted.'));
  }
}
