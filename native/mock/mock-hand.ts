import { HandRelay, type HandOrders } from '../helper/hand-relay.ts';
import {
  characterOf,
  modifiers,
  type Button,
  type Key,
  type PersonInput,
  type Point,
} from '../port/index.ts';
import type { InputDevice } from './input-device.ts';

/** A person whose input is heard, and also reaches the windows. */
export class MockHand extends HandRelay {
  readonly #orders: HandOrders;
  readonly #device: InputDevice;
  readonly #tell: (input: PersonInput) => void;

  constructor(device: InputDevice, tell: (input: PersonInput) => void) {
    const orders = { follows: false, catches: false };
    super(async (given) => void Object.assign(orders, given));
    this.#orders = orders;
    this.#device = device;
    this.#tell = tell;
  }

  button(at: Point, down: boolean, button: Button = 'left'): void {
    this.#tell({ type: 'move', to: at });
    this.#tell({ type: 'button', down });
    if (this.#orders.catches)
      return down ? undefined : this.hear({ type: 'caught', at: button === 'left' ? at : undefined });
    this.hear({ type: 'hand', event: { type: 'button', button, down, at, modifiers: this.#held() } });
    this.#device.deliver({ type: 'move', to: at });
    this.#device.deliver({ type: 'button', button, down });
  }

  click(at: Point, button?: Button): void {
    for (const down of [true, false]) this.button(at, down, button);
  }

  /** Holds the keys down in this order, and lets go of them. */
  press(...keys: Key[]): void {
    if (this.#orders.catches) return keys[0] === 'escape' ? this.hear({ type: 'caught' }) : undefined;
    for (const key of keys) this.#key(key, true);
    for (const key of keys.toReversed()) this.#key(key, false);
  }

  type(text: string): void {
    for (const character of text) {
      const key = character === ' ' ? 'space' : character.toLowerCase();
      this.press(...(character === character.toLowerCase() ? [key] : ['shift', key]));
    }
  }

  #key(key: Key, down: boolean): void {
    const held = this.#held();
    this.#tell({ type: 'key', key, down, modifiers: held });
    const character = key === 'space' ? ' ' : (characterOf(key) ?? '');
    const text = held.includes('shift') ? character.toUpperCase() : character;
    if (down) this.hear({ type: 'hand', event: { type: 'key', key, text, modifiers: held } });
    this.#device.deliver({ type: 'key', key, down });
  }

  #held() {
    return modifiers.filter((modifier) => this.#device.keys.has(modifier));
  }
}
