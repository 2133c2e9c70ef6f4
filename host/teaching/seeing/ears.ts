import {
  Listeners,
  type Button,
  type HandEvent,
  type Key,
  type Modifier,
  type Point,
} from '../../contract/index.ts';
import { isModifier } from '../../keys/chord.ts';
import type { Lookout, Spot } from './lookout.ts';

export interface Release {
  time: number;
  /** The way that the pointer went while the button was down, to where it was let go. */
  path: Point[];
  spot?: Spot;
}

export interface Click {
  type: 'click';
  time: number;
  spot: Spot;
  at: Point;
  button: Button;
  modifiers: Modifier[];
  release: Promise<Release>;
  /** It has been counted with the one before it, as in a double click. */
  counted?: boolean;
}

export interface Keystroke {
  type: 'key';
  time: number;
  spot: Spot;
  key: Key;
  text: string;
  modifiers: Modifier[];
  /** The windows had changed since they were last listed. */
  isDoubtful: boolean;
}

/** Of a press outside the lesson's windows, only its time is kept. */
export type Gesture = Click | Keystroke | { type: 'away'; time: number };

/** A window gets the keyboard only a moment after the click that gives it. */
const FOCUS_FOLLOWS_MS = 1000;
const MAX_REMEMBERED = 1000;
const SILENT_KEYS = new Set(['capslock', 'numlock', 'scrolllock']);

/** Sorts what the person does into what belongs to the lesson and what does not. */
export class Ears {
  readonly gestures = new Listeners<{ time: number; gesture: Promise<Gesture> }>();
  readonly #lookout: Lookout;
  /** The latest presses, oldest first. Only a click in the lesson's windows has more than its time. */
  #presses: { time: number; click?: Click }[] = [];
  #lastClick?: { time: number; spot?: Spot };
  #held?: { path: Point[]; release(release: Release): void };

  constructor(lookout: Lookout) {
    this.#lookout = lookout;
  }

  pressAfter(time: number): { time: number; click?: Click } | undefined {
    return this.#presses.find((press) => press.time > time);
  }

  hear(event: HandEvent): void {
    const time = performance.now();
    if (event.type === 'button') {
      this.letGo(event.down ? undefined : event.at);
      if (event.down) this.#pressed(event, time);
    } else if (!isModifier(event.key) && !SILENT_KEYS.has(event.key))
      this.#tell({ time }, this.#typed(event, time));
  }

  moved(to: Point): void {
    this.#held?.path.push(to);
  }

  /** Ends the press that is in hand. With no place, its release went unheard. */
  letGo(at?: Point): void {
    const time = performance.now();
    const path = at ? [...(this.#held?.path ?? []), at] : [];
    this.#held?.release({ time, path, spot: at && this.#lookout.spotAt(at, time) });
    this.#held = undefined;
  }

  #pressed({ at, button, modifiers }: HandEvent & { type: 'button' }, time: number): void {
    const spot = this.#lookout.spotAt(at, time);
    this.#lastClick = { time, spot };
    if (!spot) return this.#tell({ time }, { type: 'away', time });
    const release = new Promise<Release>((resolve) => (this.#held = { path: [], release: resolve }));
    const click: Click = { type: 'click', time, spot, at, button, modifiers, release };
    this.#tell({ time, click }, click);
  }

  /** A key is the lesson's only if its window had the keyboard just before, and no other has it just after. */
  async #typed({ key, text, modifiers }: HandEvent & { type: 'key' }, time: number): Promise<Gesture> {
    const lookout = this.#lookout;
    const clicked = this.#lastClick;
    const isDoubtful = !lookout.isUpToDate;
    const listed = lookout.spotWithKeyboard(lookout.windowsAt(time));
    if (clicked && (clicked.spot?.watch === listed?.watch || time - clicked.time > FOCUS_FOLLOWS_MS))
      this.#lastClick = undefined;
    const spot = this.#lastClick ? this.#lastClick.spot : listed;
    if (!spot) return { type: 'away', time };
    const { all = [] } = (await lookout.desks.after(time)) ?? {};
    const isOurs = all.some(({ active }) => active) ? !!lookout.spotWithKeyboard(all) : !text;
    const hasClosed = !all.some(({ handle }) => handle === spot.holder.handle);
    const isCommand = !text || modifiers.some((modifier) => modifier !== 'shift');
    return isOurs || (hasClosed && isCommand)
      ? { type: 'key', time, spot, key, text, modifiers, isDoubtful }
      : { type: 'away', time };
  }

  #tell(press: { time: number; click?: Click }, gesture: Gesture | Promise<Gesture>): void {
    this.#presses = [...this.#presses.slice(-MAX_REMEMBERED), press];
    this.gestures.emit({ time: press.time, gesture: Promise.resolve(gesture) });
  }
}
