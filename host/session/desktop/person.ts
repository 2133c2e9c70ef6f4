import type { PersonInput } from '../../../native/port/index.ts';
import { isModifier } from '../../keys/chord.ts';

/** Real input waits until the person has left their keyboard and pointer alone for this long. */
export const PERSON_QUIET_MS = 3000;
/** For this long after their last input, they are taken to be at the desk still. */
const PRESENT_MS = 60_000;

/** What the person at one desktop is doing with their own keyboard and pointer. */
export class Person {
  /** Their pointer is waiting in the Stop corner. */
  parked = false;
  /** When a key or button of theirs last went down or up. */
  lastPressAt = -Infinity;
  #lastKeyAt = -Infinity;
  #lastInputAt = -Infinity;
  #buttonsHeld = 0;
  readonly #modifiersHeld = new Set<string>();

  hear(input: PersonInput): void {
    this.#lastInputAt = performance.now();
    if (input.type !== 'move') this.lastPressAt = this.#lastInputAt;
    if (input.type === 'button') this.#buttonsHeld = Math.max(0, this.#buttonsHeld + (input.down ? 1 : -1));
    if (input.type !== 'key') return;
    this.#lastKeyAt = this.#lastInputAt;
    if (!isModifier(input.key)) return;
    if (input.down) this.#modifiersHeld.add(input.key);
    else this.#modifiersHeld.delete(input.key);
  }

  /** They have handed the desktop back, or it was away and releases may have gone unheard. */
  forget(): void {
    this.#lastKeyAt = this.#lastInputAt = -Infinity;
    this.#buttonsHeld = 0;
    this.#modifiersHeld.clear();
  }

  get isPresent(): boolean {
    return performance.now() - this.#lastInputAt < PRESENT_MS;
  }

  get msSinceKey(): number {
    return performance.now() - this.#lastKeyAt;
  }

  get isTyping(): boolean {
    return this.msSinceKey < PERSON_QUIET_MS;
  }

  /** The earliest time at which real input could begin. */
  get quietAt(): number {
    return (this.holding() ? performance.now() : this.#lastInputAt) + PERSON_QUIET_MS;
  }

  holding(): string | undefined {
    if (this.#buttonsHeld) return 'holding a mouse button';
    if (this.#modifiersHeld.size) return 'holding a key';
    return this.parked ? 'holding the pointer in the Stop corner' : undefined;
  }

  /** Why real input must wait for them, if it must. */
  activity(): string | undefined {
    if (this.quietAt <= performance.now()) return undefined;
    return this.holding() ?? (this.isTyping ? 'typing' : 'using the pointer');
  }
}
