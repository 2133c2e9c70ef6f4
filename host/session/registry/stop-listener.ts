import { contains, union, type PersonInput, type Point, type Rect } from '../../contract/index.ts';
import { chordLabel, displayChord, parseChord } from '../../keys/chord.ts';
import type { SharedDesktop } from '../desktop/shared-desktop.ts';
import type { Settings } from '../../settings/settings.ts';
import type { Stop } from '../../authority/stop/stop.ts';

interface StopContext {
  stop: Stop;
  settings(): Settings;
  /** Whether any agent is connected. */
  attended(): boolean;
  controlledWindowInFront(): Promise<boolean>;
}

const RECENT_ACTION_MS = 10_000;
const CORNER_SIZE = 12;
export const CORNER_DWELL_MS = 500;

/** Turns the person's key, chord or parked pointer on one desktop into a Stop. */
export class StopListener {
  readonly #desktop: SharedDesktop;
  readonly #context: StopContext;
  #screen?: Promise<Rect[]>;
  #dwell?: NodeJS.Timeout;

  constructor(desktop: SharedDesktop, context: StopContext) {
    this.#desktop = desktop;
    this.#context = context;
    desktop.events.subscribe((event) => {
      if (event.type === 'display') this.#screen = undefined;
      if (event.type !== 'person') return;
      if (event.input.type === 'key' && event.input.down) void this.#keyPressed(event.input);
      if (event.input.type === 'move' && context.attended()) void this.#pointerMoved(event.input.to);
    });
  }

  close(): void {
    clearTimeout(this.#dwell);
  }

  async #keyPressed({ key, modifiers }: PersonInput & { type: 'key' }): Promise<void> {
    const { stop } = this.#context;
    const settings = this.#context.settings();
    const always = parseChord(settings.stop_chord);
    if (chordLabel({ key, modifiers }) === chordLabel(always)) {
      return stop.trigger('chord', `${displayChord(always)} was pressed.`);
    }
    // Further modifiers do not matter: the agent may be holding one.
    const single = parseChord(settings.stop_key);
    if (key !== single.key || !single.modifiers.every((modifier) => modifiers.includes(modifier))) return;
    const applies =
      performance.now() - this.#desktop.lastActionAt < RECENT_ACTION_MS ||
      (await this.#context.controlledWindowInFront().catch(() => true));
    if (applies) stop.trigger('escape', `${displayChord(single)} was pressed.`);
  }

  async #pointerMoved(to: Point): Promise<void> {
    const corner = this.#context.settings().stop_corner;
    if (corner === 'off') return;
    const monitors = await (this.#screen ??= this.#readMonitors());
    const parked = monitors.length > 0 && contains(cornerOf(monitors, corner), to);
    // Agents leave a parked pointer alone, or they could pull it out of the corner.
    this.#desktop.person.parked = parked;
    if (!parked) {
      clearTimeout(this.#dwell);
      this.#dwell = undefined;
      return;
    }
    this.#dwell ??= setTimeout(() => {
      this.#dwell = undefined;
      this.#desktop.person.parked = false;
      this.#context.stop.trigger('corner', `The pointer was parked in the ${corner} corner.`);
    }, CORNER_DWELL_MS);
  }

  async #readMonitors(): Promise<Rect[]> {
    try {
      const monitors = await this.#desktop.native.windows.monitors(AbortSignal.timeout(5000));
      return monitors.map((monitor) => monitor.bounds);
    } catch {
      this.#screen = undefined;
      return [];
    }
  }
}

/** The corner of the monitor that reaches furthest that way: the whole screen's corner may be on none. */
function cornerOf(monitors: Rect[], corner: Exclude<Settings['stop_corner'], 'off'>): Rect {
  const squareOf = ({ x, y, width, height }: Rect): Rect => ({
    x: corner.endsWith('left') ? x : x + width - CORNER_SIZE,
    y: corner.startsWith('top') ? y : y + height - CORNER_SIZE,
    width: CORNER_SIZE,
    height: CORNER_SIZE,
  });
  const ideal = squareOf(monitors.reduce(union));
  const distance = (square: Rect) => Math.hypot(square.x - ideal.x, square.y - ideal.y);
  return monitors.map(squareOf).reduce((best, square) => (distance(square) < distance(best) ? square : best));
}
