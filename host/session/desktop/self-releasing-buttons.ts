import type { Control } from '../../../native/port/index.ts';

const RELEASED_WITHIN_MS = 500;

/**
 * A second press of a button that has not released itself yet only releases it, and is lost. So such a button is not
 * ready while it is still down from our last press.
 */
export class SelfReleasingButtons {
  readonly #pressedAt = new Map<string, number>();

  pressed(control: Control | undefined): void {
    if (!control?.releasesItself || control.checked !== false) return;
    const now = performance.now();
    for (const [id, at] of this.#pressedAt) if (now - at > RELEASED_WITHIN_MS) this.#pressedAt.delete(id);
    this.#pressedAt.set(control.id, now);
  }

  isStillDown({ id, checked }: Control): boolean {
    return (
      checked === true && performance.now() - (this.#pressedAt.get(id) ?? -Infinity) < RELEASED_WITHIN_MS
    );
  }
}
