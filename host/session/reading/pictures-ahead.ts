import type { WindowHandle } from '../../contract/index.ts';
import { shoot } from '../../recording/camera.ts';
import { compressAhead } from '../../image/picture.ts';
import type { Session } from '../pipeline/session.ts';
import type { StepObserver } from '../pipeline/step-record.ts';
import type { Step } from '../pipeline/step.ts';

/** About as long as an agent thinks between two looks. */
const WATCH_MS = 10_000;
/** For a toolkit to finish a frame. */
const DRAWN_WITHIN_MS = 10;
/** A window that never stops drawing gets a tenth of the time, and may save up this much of it for a burst. */
const TIME_PER_WORK = 10;
const SAVED_MS = 200;
const LIST_TIMEOUT_MS = 2000;

/**
 * An agent that has asked for a picture soon asks for another. So what its window draws meanwhile is fetched and
 * compressed at once. That only fills caches: the next picture is still checked and taken as if this had not been.
 */
export class PicturesAhead implements StepObserver {
  readonly #watches = new WeakMap<Session, Watch>();

  ended(step: Step): void {
    const { session, record } = step;
    const pictured = record.verb === 'snapshot' && record.arguments.image && !record.error;
    if (!pictured || !record.window || step.pixels) return;
    this.#watches.get(session)?.end();
    this.#watches.set(session, new Watch(session, record.window.handle));
  }
}

class Watch {
  readonly #unsubscribe?: () => void;
  readonly #expiry = setTimeout(() => this.end(), WATCH_MS).unref();
  #next?: NodeJS.Timeout;
  #working = false;
  #restsUntil = -Infinity;

  constructor(
    private readonly session: Session,
    private readonly handle: WindowHandle,
  ) {
    this.#unsubscribe = session.desktop.native.windows.onDrawn?.((drawn) => drawn === handle && this.#plan());
  }

  end(): void {
    this.#unsubscribe?.();
    clearTimeout(this.#expiry);
    clearTimeout(this.#next);
  }

  #plan(): void {
    const waitMs = Math.max(DRAWN_WITHIN_MS, this.#restsUntil - performance.now());
    this.#next ??= setTimeout(() => void this.#prepare().catch(() => this.end()), waitMs).unref();
  }

  async #prepare(): Promise<void> {
    const { session, handle } = this;
    this.#next = undefined;
    const began = performance.now();
    // The agent's own calls come first.
    if (session.busy || this.#working || began < this.#restsUntil) return this.#plan();
    this.#working = true;
    const all = await session.desktop.windows(AbortSignal.timeout(LIST_TIMEOUT_MS));
    const window = all.find((other) => other.handle === handle);
    if (!window || session.obstacle() || !session.access.find({ window, all }, 'see')) return this.end();
    const shot = await shoot(session, window, all);
    if (!('frame' in shot) || !compressAhead(shot.frame)) return this.end();
    this.#working = false;
    this.#restsUntil =
      Math.max(this.#restsUntil, began - SAVED_MS) + TIME_PER_WORK * (performance.now() - began);
  }
}
