import { randomInt } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import { DeskhandError, isOnScreen, Listeners, type Rect } from '../../port/index.ts';
import { atMost } from '../../port/at-most.ts';
import { changedWhilePictured } from '../../port/window-gone.ts';
import { Backing } from './backing.ts';
import { Canvas, type CanvasState, type Edition } from './canvas.ts';
import { ifRefused } from './connection.ts';
import type { Display } from './display.ts';
import { Drawings } from './drawings.ts';
import { eventType } from './protocol.ts';
import type { WindowFacts } from './window-facts.ts';
import type { WindowList } from './window-list.ts';

const FRESH_MS = 1000;
const KEEP_MS = 60_000;

export interface Shot extends CanvasState {
  source: Rect;
  /** Parts of the screen for which the window has no pixels of its own yet. */
  unpainted: Rect[];
}

export interface DrawnRequest {
  window: number;
  /** The `mark` of the last answer. */
  since?: number;
  /** How long to wait if nothing has been drawn yet. */
  waitMs: number;
}

export interface Drawn {
  mark: number;
  /** On the screen. Absent where it is not known what was drawn since that mark. */
  rects?: Rect[];
}

interface Kept {
  backing: Backing;
  ready: Promise<void>;
  expiry: NodeJS.Timeout;
  canvas?: Canvas;
  watch?: { drawings: Drawings; mark: number };
}

/** What windows have drawn, covered or not. A window stays redirected for a minute after the last question. */
export class Capturer {
  /** A window has been drawn on since its last shot. */
  readonly drawings = new Listeners<number>();
  readonly #display: Display;
  readonly #windows: WindowList;
  readonly #local: boolean;
  readonly #kept = new Map<number, Kept>();
  /** So that a mark from before a restart fits nothing. */
  #lastMark = randomInt(2 ** 40);

  constructor(display: Display, windows: WindowList, local: boolean) {
    this.#display = display;
    this.#windows = windows;
    this.#local = local;
    display.x.events.subscribe((event) => {
      if (event[0] === eventType.unmap || event[0] === eventType.destroy) this.#drop(event.readUInt32LE(8));
    });
    display.x.losses.subscribe(() => [...this.#kept.keys()].forEach((top) => this.#drop(top)));
  }

  /** The shots that nothing has been drawn on since. */
  get still(): Edition[] {
    return [...this.#kept.values()].flatMap(({ canvas }) => canvas?.still ?? []);
  }

  /** One at a time for each window: the next overwrites this one's pixels. */
  async capture(handle: number): Promise<Shot> {
    const facts = await this.#windows.find(handle);
    const { info, area } = facts;
    if (info.state === 'minimized' || info.state === 'hidden') {
      const why = info.state === 'minimized' ? 'is minimized' : 'is on another workspace';
      throw new DeskhandError('target_minimized', `The window ${why}, so it has no picture.`, {
        hint: 'Restore or activate it first.',
      });
    }
    const kept = this.#keep(facts);
    const state = await kept.ready.then(() => this.#update(kept, facts)).catch(ifRefused);
    if (!state) {
      if (this.#kept.get(facts.top) === kept) this.#drop(facts.top);
      await this.#windows.find(handle);
      throw changedWhilePictured();
    }
    return { ...state, source: info.bounds, unpainted: kept.backing.unpainted.map(onScreen(area)) };
  }

  /** It never waits for the application, beyond `waitMs`. */
  async drawn({ window, since, waitMs }: DrawnRequest, signal: AbortSignal): Promise<Drawn> {
    const facts = await this.#windows.find(window);
    const { composite, damage } = this.#display.extensions;
    const mark = ++this.#lastMark;
    if (!isOnScreen(facts.info) || !composite.present || !damage.present) return { mark };
    const kept = this.#keep(facts);
    // Until it is redirected, what a window draws where it is covered goes unreported.
    if (!kept.backing.redirected) return { mark };
    const watch = (kept.watch ??= { drawings: new Drawings(this.#display, window), mark });
    const follows = watch.mark === since;
    watch.mark = mark;
    if (follows && waitMs) await atMost(waitMs, signal, (limit) => watch.drawings.any(limit));
    const rects = await watch.drawings.take();
    const unbroken = follows && watch.mark === mark && this.#kept.get(facts.top) === kept;
    return unbroken ? { mark, rects: rects.map(onScreen(facts.area)) } : { mark };
  }

  async #update(kept: Kept, facts: WindowFacts): Promise<CanvasState | undefined> {
    const { info, area, top } = facts;
    if (this.#kept.get(top) !== kept) return undefined;
    const part = { ...info.bounds, x: info.bounds.x - area.x, y: info.bounds.y - area.y };
    if (!isDeepStrictEqual(kept.canvas?.part, part)) dropCanvas(kept);
    kept.canvas ??= new Canvas(this.#display, info.handle, part, this.#local, () =>
      this.drawings.emit(info.handle),
    );
    return kept.canvas.update(facts).catch((error: unknown) => {
      dropCanvas(kept);
      throw error;
    });
  }

  #keep(facts: WindowFacts): Kept {
    const { top, area } = facts;
    let kept = this.#kept.get(top);
    const before = kept?.backing.facts.area;
    // A resized window gets a new pixmap, which again starts as a copy of the screen.
    const resized = before !== undefined && (before.width !== area.width || before.height !== area.height);
    if (!kept || resized) {
      this.#drop(top);
      const backing = new Backing(this.#display, facts);
      const ready = backing.start(resized || this.#windows.age(top) < FRESH_MS);
      kept = { backing, ready, expiry: setTimeout(() => this.#drop(top), KEEP_MS) };
      this.#kept.set(top, kept);
      ready.catch(() => this.#kept.get(top)?.backing === backing && this.#drop(top));
    }
    kept.expiry.refresh();
    return kept;
  }

  #drop(top: number): void {
    const kept = this.#kept.get(top);
    if (!kept) return;
    this.#kept.delete(top);
    clearTimeout(kept.expiry);
    dropCanvas(kept);
    kept.watch?.drawings.stop();
    kept.backing.stop();
  }
}

function dropCanvas(kept: Kept): void {
  kept.canvas?.close();
  kept.canvas = undefined;
}

function onScreen(area: Rect): (rect: Rect) => Rect {
  return (rect) => ({ ...rect, x: rect.x + area.x, y: rect.y + area.y });
}
