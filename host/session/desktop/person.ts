import type { PersonInput } from '../../../native/port/index.ts';
import { isModifier } from '../../keys/chord.ts';

/** A gap between keys that is this long ends "typing". */
export const TYPING_GAP_MS = 600;

/** What the person at one desktop is doing with their own keyboard and pointer. */
export class Person {
  /** Their pointer is waiting in the Stop corner. */
  parked = false;
  #lastKeyAt = -Infinity;
  #buttonsHeld = 0;
  readonly #modifiersHeld = new Set<string>();

  hear(input: PersonInput): void {
    if (input.type === 'button') this.#buttonsHeld = Math.max(0, this.#buttonsHeld + (input.down ? 1 : -1));
    if (input.type !== 'key') return;
    this.#lastKeyAt = performance.now();
    if (!isModifier(input.key)) return;
    if (input.down) this.#modifiersHeld.add(input.key);
    else this.#modifiersHeld.delete(input.key);
  }

  /** Releases may have gone unheard while the desktop was away. */
  forget(): void {
    this.#buttonsHeld = 0;
    this.#modifiersHeld.clear();
  }

  /** Why raw input must wait for them, if it must. */
  activity(): string | undefined {
    if (this.#buttonsHeld) return 'holding a mouse button';
    if (this.#modifiersHeld.size) return 'holding a key';
    if (this.parked) return 'holding the pointer in the Stop corner';
    return performance.now() - this.#lastKeyAt < TYPING_GAP_MS ? 'typing' : undefined;
  }
}
