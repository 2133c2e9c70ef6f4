import { contains, DeskhandError, type Rect } from '../../../native/port/index.ts';
import type { SharedDesktop } from './shared-desktop.ts';

export interface StopCornerZone {
  area: Rect;
  holdMs: number;
}

/** Holds one session while the person keeps the pointer in a zone of that session's choosing. */
export class StopCorner {
  engaged?: DeskhandError;
  #dwell?: NodeJS.Timeout;
  readonly #unsubscribe: () => void;

  constructor(
    desktop: SharedDesktop,
    { area, holdMs }: StopCornerZone,
    halt: (reason: DeskhandError) => void,
  ) {
    const engage = () => {
      const where = `${area.x + Math.floor(area.width / 2)},${area.y + Math.floor(area.height / 2)}`;
      this.engaged = new DeskhandError('user_interrupted', `The pointer is parked at ${where}.`, {
        hint: 'Do nothing more until the person moves it away.',
      });
      halt(this.engaged);
    };
    this.#unsubscribe = desktop.events.subscribe((event) => {
      if (event.type !== 'person' || event.input.type !== 'move') return;
      if (contains(area, event.input.to)) return void (this.#dwell ??= setTimeout(engage, holdMs));
      clearTimeout(this.#dwell);
      this.#dwell = this.engaged = undefined;
    });
  }

  close(): void {
    clearTimeout(this.#dwell);
    this.#unsubscribe();
  }
}
