import { DeskhandError, Listeners } from '../../../native/port/index.ts';
import type { Progress } from '../../base/progress.ts';

export const STALL_MS = 1000;

export interface Hold {
  /** Shows that the holder is still at work; throws if it has lost the lease. */
  renew(): void;
  /** Releases all held keys and buttons. With `linger`, its owner may come back before anyone else. */
  end(linger: boolean): Promise<void>;
}

interface Holder {
  owner: object;
  working: boolean;
  renewedAt: number;
}

/** The right to one desktop's pointer and keyboard. A stalled holder loses it to whoever is waiting. */
export class InputLease {
  readonly #changes = new Listeners();
  readonly #releaseInput: () => Promise<void>;
  readonly #queue: Holder[] = [];
  #holder?: Holder;

  constructor(releaseInput: () => Promise<void>) {
    this.#releaseInput = releaseInput;
  }

  async take(owner: object, progress: Progress): Promise<Hold> {
    const me: Holder = { owner, working: true, renewedAt: 0 };
    this.#queue.push(me);
    try {
      for (let wait = this.#waitFor(me); wait > 0; wait = this.#waitFor(me)) {
        progress.log('waiting for another agent to finish with the pointer and keyboard');
        await progress.next(this.#changes.subscribe, wait);
      }
    } catch (error) {
      this.#leaveQueue(me);
      throw error;
    }
    const stalled = this.#holder?.working;
    this.#holder = Object.assign(me, { renewedAt: performance.now() });
    this.#leaveQueue(me);
    if (stalled) await this.#releaseInput();
    return { renew: () => this.#renew(me), end: (linger) => this.#end(me, linger) };
  }

  /** Gives up a lease that `owner` was lingering on. */
  leave(owner: object): void {
    if (this.#holder?.owner !== owner || this.#holder.working) return;
    this.#holder = undefined;
    this.#changes.emit();
  }

  #waitFor(me: Holder): number {
    const holder = this.#holder;
    if (holder?.owner === me.owner && !holder.working) return 0;
    if (this.#queue[0] !== me) return STALL_MS;
    return holder ? holder.renewedAt + STALL_MS - performance.now() : 0;
  }

  #leaveQueue(me: Holder): void {
    this.#queue.splice(this.#queue.indexOf(me), 1);
    this.#changes.emit();
  }

  #renew(me: Holder): void {
    if (this.#holder !== me) {
      throw new DeskhandError(
        'focus_lost',
        'The application stalled, so another agent was given the keyboard.',
        {
          hint: 'Look at the window to see how far the input got.',
        },
      );
    }
    me.renewedAt = performance.now();
  }

  async #end(me: Holder, linger: boolean): Promise<void> {
    if (this.#holder !== me) return;
    await this.#releaseInput();
    Object.assign(me, { working: false, renewedAt: performance.now() });
    if (!linger && this.#holder === me) this.#holder = undefined;
    this.#changes.emit();
  }
}
