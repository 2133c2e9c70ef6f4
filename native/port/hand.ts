import type { Point } from './geometry.ts';
import type { Button, Key, Modifier } from './input.ts';

/** One thing that the person did with a button or key. */
export type HandEvent =
  | { type: 'button'; button: Button; down: boolean; at: Point; modifiers: Modifier[] }
  /** A key went down. `text` is what it types; both it and `key` are empty where that cannot be told. */
  | { type: 'key'; key: Key; text: string; modifiers: Modifier[] };

/**
 * The person's pointer and keys in full, for a lesson. Each call resolves once it is in force, and stays in force
 * until `signal` aborts. At any other time, no click's place and no key's text leaves a driver.
 */
export interface Hand {
  /** Tells of each event in the order in which they happened, but of none that Deskhand sent or keeps back. */
  follow(listener: (event: HandEvent) => void, signal: AbortSignal): Promise<void>;
  /**
   * Keeps the person's next click from every application, and tells where it was once the button is up again. Escape,
   * or a button other than the left, tells of no place. Gives `unsupported` where clicks cannot be kept back.
   */
  catchClick(listener: (at: Point | undefined) => void, signal: AbortSignal): Promise<void>;
}
