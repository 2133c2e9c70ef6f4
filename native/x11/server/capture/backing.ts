import { intersection, subtract, type Point, type Rect } from '../../../port/index.ts';
import { atMost } from '../../../port/at-most.ts';
import { changedWhilePictured } from '../../../port/window-gone.ts';
import { ifRefused } from '../protocol/connection.ts';
import type { Display } from '../protocol/display.ts';
import { core, damageRequest, eventMask, eventType, longs, pack, readRect } from '../protocol/protocol.ts';
import { readAttributes, type WindowFacts } from '../windows/window-facts.ts';

const REDIRECT_WINDOW = 1;
const UNREDIRECT_WINDOW = 3;
const REPAINT_MS = 1500;
/** A window that was all in view has its pixels already, so a busy application is not waited for long. */
const CATCH_UP_MS = 100;

/**
 * Has the server keep all of a window's pixels, covered or not. What was out of sight starts as a copy of whatever
 * covered it, so each such part counts as unpainted until the application has drawn there.
 */
export class Backing {
  readonly facts: WindowFacts;
  redirected = false;
  readonly #display: Display;
  readonly #stopped = new AbortController();
  #exposed: Rect[] = [];
  #undrawn: Rect[] = [];
  #answered = false;
  #stopWatching?: () => void;

  constructor(display: Display, facts: WindowFacts) {
    this.#display = display;
    this.facts = facts;
  }

  /** In the window's own coordinates. Until the application answers, what was drawn may be only its background. */
  get unpainted(): Rect[] {
    return this.#answered ? this.#undrawn : this.#exposed;
  }

  /** A window that has only just appeared may not have drawn itself at all; `fresh` has it draw everything. */
  async start(fresh: boolean): Promise<void> {
    const display = this.#display;
    const { x, extensions } = display;
    const { info, top, area } = this.facts;
    const shown = { ...info.bounds, x: info.bounds.x - area.x, y: info.bounds.y - area.y };
    const origins = new Map(await this.#parts(info.handle));
    const { signal } = this.#stopped;
    const damage = x.newId();
    x.tell(extensions.damage.op(damageRequest.create), longs(damage, info.handle, 0));
    // A new damage object reports the whole window, which is no drawing.
    await display.sync();
    const forgetDamage = () => x.closed || x.tell(extensions.damage.op(damageRequest.destroy), longs(damage));
    if (signal.aborted) forgetDamage();
    signal.throwIfAborted();

    const exposed: Rect[] = [];
    const drawn: Rect[] = [];
    const unsubscribe = x.events.subscribe((event) => {
      const origin = event[0] === eventType.expose && origins.get(event.readUInt32LE(4));
      if (origin) {
        const rect = readRect(event, 8);
        const part = intersection({ ...rect, x: rect.x + origin.x, y: rect.y + origin.y }, shown);
        if (part) exposed.push(part);
      } else if (event[0] === extensions.damage.firstEvent && event.readUInt32LE(8) === damage) {
        drawn.push(readRect(event, 16));
        this.#undrawn = without(this.#undrawn, [readRect(event, 16)]);
        if (this.redirected && !this.#undrawn.length) this.#stopWatching?.();
      }
    });
    this.#stopWatching = () => {
      this.#stopWatching = undefined;
      unsubscribe();
      forgetDamage();
    };

    for (const window of origins.keys()) display.watch(window, eventMask.exposure);
    x.tell(extensions.composite.op(REDIRECT_WINDOW), longs(top, 0));
    if (fresh) for (const window of origins.keys()) x.tell([core.clearArea, 1], pack('lwwww', window));
    for (const window of origins.keys()) display.watch(window);
    await display.sync();
    this.redirected = true;
    this.#exposed = exposed;
    this.#undrawn = without(exposed, drawn);
    if (!this.#undrawn.length) this.#stopWatching();

    const answer = display.caughtUp(info.handle, signal).then(
      () => (this.#answered = true),
      () => undefined,
    );
    await atMost(exposed.length ? REPAINT_MS : CATCH_UP_MS, signal, async (limit) => {
      await answer;
      if (this.unpainted.length) await display.awaitEvent(() => !this.unpainted.length, limit);
    });
  }

  stop(): void {
    const { x, extensions } = this.#display;
    this.#stopWatching?.();
    this.#stopped.abort(changedWhilePictured());
    if (!x.closed) x.tell(extensions.composite.op(UNREDIRECT_WINDOW), longs(this.facts.top, 0));
  }

  /** The window and all that shows inside it, each with its origin in the window. */
  async #parts(window: number): Promise<[number, Point][]> {
    const display = this.#display;
    const [{ viewable, inputOnly }, { children }, origin] = await Promise.all([
      readAttributes(display, window),
      display.relatives(window),
      display.translate(window, this.facts.info.handle, { x: 0, y: 0 }),
    ]);
    if (!viewable || inputOnly) return [];
    const below = await Promise.all(children.map((child) => this.#parts(child).catch(ifRefused)));
    return [[window, origin], ...below.flatMap((parts) => parts ?? [])];
  }
}

function without(rects: Rect[], holes: Rect[]): Rect[] {
  return holes.reduce((rest, hole) => rest.flatMap((rect) => subtract(rect, hole)), rects);
}
