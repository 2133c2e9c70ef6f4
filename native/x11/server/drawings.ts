import { union, type Rect } from '../../port/index.ts';
import type { Display } from './display.ts';
import { damageRequest, longs, readRect } from './protocol.ts';

/** Each part is reported once until it is taken, so an animation costs nothing meanwhile. */
const DELTA_RECTANGLES = 1;
const MAX_RECTS = 64;

/** Where a window has been drawn on, in its own coordinates. To begin with that is all of it. */
export class Drawings {
  readonly #display: Display;
  readonly #damage: number;
  readonly #unsubscribe: () => void;
  #drawn: { rect: Rect; sequence: number }[] = [];

  /** `onFirst` is told when there comes to be something to take. */
  constructor(
    display: Display,
    window: number,
    private readonly onFirst?: () => void,
  ) {
    const { x, extensions } = display;
    this.#display = display;
    this.#damage = x.newId();
    x.tell(extensions.damage.op(damageRequest.create), longs(this.#damage, window, DELTA_RECTANGLES));
    this.#unsubscribe = x.events.subscribe((event) => {
      if (!this.#isDrawing(event)) return;
      if (!this.#drawn.length) onFirst?.();
      const rect = readRect(event, 16);
      const merged = this.#drawn.length < MAX_RECTS ? [] : this.#drawn.splice(0).map((one) => one.rect);
      this.#drawn.push({ rect: merged.reduce(union, rect), sequence: event.readUInt32LE(32) });
    });
  }

  /** What the server has reported so far. */
  get known(): Rect[] {
    return this.#drawn.map(({ rect }) => rect);
  }

  /** Resolves once there is something to take. */
  async any(signal: AbortSignal): Promise<void> {
    if (!this.#drawn.length) await this.#display.awaitEvent((event) => this.#isDrawing(event), signal);
  }

  /** All that was drawn since the last time. */
  async take(): Promise<Rect[]> {
    const { x, extensions } = this.#display;
    const cleared = x.tell(extensions.damage.op(damageRequest.subtract), longs(this.#damage, 0, 0));
    await this.#display.sync();
    const drawn = this.#drawn;
    // The server will not report these parts again, however often they are drawn on from now.
    this.#drawn = drawn.filter(({ sequence }) => ((sequence - cleared) | 0) >= 0);
    if (this.#drawn.length) this.onFirst?.();
    return drawn.map(({ rect }) => rect);
  }

  stop(): void {
    const { x, extensions } = this.#display;
    this.#unsubscribe();
    if (!x.closed) x.tell(extensions.damage.op(damageRequest.destroy), longs(this.#damage));
  }

  #isDrawing(event: Buffer): boolean {
    return event[0] === this.#display.extensions.damage.firstEvent && event.readUInt32LE(8) === this.#damage;
  }
}
