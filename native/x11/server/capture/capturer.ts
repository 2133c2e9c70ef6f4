import { isDeepStrictEqual } from 'node:util';
import { DeskhandError, type Rect } from '../../../port/index.ts';
import { changedWhilePictured } from '../../../port/window-gone.ts';
import { Backing } from './backing.ts';
import { Canvas, type CanvasState } from './canvas.ts';
import { ifRefused } from '../protocol/connection.ts';
import type { Display } from '../protocol/display.ts';
import { eventType } from '../protocol/protocol.ts';
import type { WindowFacts } from '../windows/window-facts.ts';
import type { WindowList } from '../windows/window-list.ts';

const FRESH_MS = 1000;
const KEEP_MS = 60_000;

export interface Shot extends CanvasState {
  source: Rect;
  /** Parts of the screen for which the window has no pixels of its own yet. */
  unpainted: Rect[];
}

interface Kept {
  backing: Backing;
  ready: Promise<void>;
  expiry: NodeJS.Timeout;
  canvas?: Canvas;
}

/** What windows have drawn, covered or not. A window stays redirected for a minute after the last question. */
export class Capturer {
  readonly #display: Display;
  readonly #windows: WindowList;
  readonly #local: boolean;
  readonly #kept = new Map<number, Kept>();

  constructor(display: Display, windows: WindowList, local: boolean) {
    this.#display = display;
    this.#windows = windows;
    this.#local = local;
    display.x.events.subscribe((event) => {
      if (event[0] === eventType.unmap || event[0] === eventType.destroy) this.#drop(event.readUInt32LE(8));
    });
    display.x.losses.subscribe(() => [...this.#kept.keys()].forEach((top) => this.#drop(top)));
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

  async #update(kept: Kept, facts: WindowFacts): Promise<CanvasState | undefined> {
    const { info, area, top } = facts;
    if (this.#kept.get(top) !== kept) return undefined;
    const part = { ...info.bounds, x: info.bounds.x - area.x, y: info.bounds.y - area.y };
    if (!isDeepStrictEqual(kept.canvas?.part, part)) dropCanvas(kept);
    kept.canvas ??= new Canvas(this.#display, part, this.#local);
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
