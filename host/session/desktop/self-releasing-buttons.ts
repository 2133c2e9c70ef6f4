import type { Control } from '../../../native/port/index.ts';

const SPRINGS_BACK_WITHIN_MS = 500;

/**
 * Some applications, galculator among them, make a key from a toggle button that they release a moment later. A
 * second press before then only releases it, and is lost. So a toggle that we have just pressed is not ready yet.
 */
export class SelfReleasingButtons {
  readonly #pressedAt = new Map<string, number>();

  pressed(control: Control | undefined): void {
    if (control?.role !== 'button' || control.checked !== false) return;
    const now = performance.now();
    for (const [id, at] of this.#pressedAt) if (now - at > SPRINGS_BACK_WITHIN_MS) this.#pressedAt.delete(id);
    this.#pressedAt.set(control.id, now);
  }

  isStillDown({ id, checked }: Control): boolean {
    return (
      checked === true && performance.now() - (this.#pressedAt.get(id) ?? -Infinity) < SPRINGS_BACK_WITHIN_MS
    );
  }
}
