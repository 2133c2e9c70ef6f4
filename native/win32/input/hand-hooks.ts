import { modifiers, type Button, type Modifier, type Point } from '../../port/index.ts';
import type { HandOrders, HandReport } from '../../helper/hand-relay.ts';
import { C } from '../api/constants.ts';
import { user32 } from '../api/ffi.ts';
import { nameOf } from './keys.ts';
import { layoutOf, textOfKey } from './layout.ts';

const [FOLLOWS, CATCHES] = [0, 1];

const buttons = new Map<number, Button>([
  [C.WM_LBUTTONDOWN, 'left'],
  [C.WM_LBUTTONUP, 'left'],
  [C.WM_MBUTTONDOWN, 'middle'],
  [C.WM_MBUTTONUP, 'middle'],
  [C.WM_RBUTTONDOWN, 'right'],
  [C.WM_RBUTTONUP, 'right'],
]);

/** The hooks' thread takes no messages, so its orders lie in memory that both threads share. */
export type SharedOrders = Int32Array;

export const newSharedOrders = (): SharedOrders => new Int32Array(new SharedArrayBuffer(8));

export function giveOrders(shared: SharedOrders, { follows, catches }: HandOrders): void {
  Atomics.store(shared, FOLLOWS, Number(follows));
  Atomics.store(shared, CATCHES, Number(catches));
}

/** A virtual key that went down. Every key waits for the hook, so what it types is found out on another thread. */
interface Stroke {
  type: 'stroke';
  code: number;
  held: Modifier[];
}

export type HookReport = HandReport | Stroke;

export function reportOf(heard: HookReport): HandReport {
  if (heard.type !== 'stroke') return heard;
  const { code, held } = heard;
  const text = textOfKey(code, held, layoutOf(user32.GetForegroundWindow()));
  // AltGr arrives as Ctrl with Alt.
  const isTyped = !!text && held.includes('ctrl') && held.includes('alt');
  return {
    type: 'hand',
    event: { type: 'key', key: nameOf(code) ?? '', text, modifiers: isTyped ? [] : held },
  };
}

/** What the hooks do for a lesson. Each method says whether the event is to be kept from the applications. */
export class HandHooks {
  readonly #orders: SharedOrders;
  readonly #held: ReadonlySet<number>;
  readonly #report: (report: HookReport) => void;
  #pressed?: Point;

  /** `held` has the virtual keys that are down. */
  constructor(orders: SharedOrders, held: ReadonlySet<number>, report: (report: HookReport) => void) {
    this.#orders = orders;
    this.#held = held;
    this.#report = report;
  }

  key(code: number, down: boolean): boolean {
    const key = nameOf(code) ?? '';
    if (Atomics.load(this.#orders, CATCHES)) {
      if (key === 'escape' && !down) this.#finish();
      return key === 'escape';
    }
    if (!down || !Atomics.load(this.#orders, FOLLOWS)) return false;
    this.#report({ type: 'stroke', code, held: this.#modifiers().filter((modifier) => modifier !== key) });
    return false;
  }

  button(message: number, down: boolean, at: Point): boolean {
    const button = buttons.get(message);
    if (!button) return false;
    if (!Atomics.load(this.#orders, CATCHES)) {
      this.#pressed = undefined;
      const event = { type: 'button' as const, button, down, at, modifiers: this.#modifiers() };
      if (Atomics.load(this.#orders, FOLLOWS)) this.#report({ type: 'hand', event });
      return false;
    }
    // The release of the click that asked for this belongs to its application.
    if (!down && !this.#pressed) return false;
    if (down) this.#pressed = at;
    else this.#finish(button === 'left' ? this.#pressed : undefined);
    return true;
  }

  #modifiers(): Modifier[] {
    const names = [...this.#held].map(nameOf);
    return modifiers.filter((modifier) => names.includes(modifier));
  }

  #finish(at?: Point): void {
    this.#pressed = undefined;
    Atomics.store(this.#orders, CATCHES, 0);
    this.#report({ type: 'caught', at });
  }
}
