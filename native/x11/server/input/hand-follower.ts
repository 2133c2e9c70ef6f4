import { Listeners, type Button, type HandEvent } from '../../../port/index.ts';
import type { Display } from '../protocol/display.ts';
import { core, longs } from '../protocol/protocol.ts';
import type { ClickCatcher } from './click-catcher.ts';
import { textOf } from '../../../linux/keysyms.ts';
import type { PersonListener, Press } from './person-listener.ts';

const buttons: Partial<Record<number, Button>> = { 1: 'left', 2: 'middle', 3: 'right' };
const [CAPS_LOCK, NUM_LOCK] = [1 << 1, 1 << 4];
const GROUP_SHIFT = 13;

/** Adds to each of the person's presses what a raw event lacks: where the pointer is, and what the key types. */
export class HandFollower {
  readonly events = new Listeners<HandEvent>();
  follows = false;
  readonly #display: Display;

  constructor(display: Display, listener: PersonListener, catcher: ClickCatcher) {
    this.#display = display;
    listener.presses.subscribe((press) => {
      // This can fail only with the server, which is told elsewhere.
      if (this.follows && !catcher.isCatching) this.#tell(press).catch(() => undefined);
    });
  }

  /** Every press asks the same two questions, so the answers keep their order. */
  async #tell(press: Press): Promise<void> {
    const { x } = this.#display;
    const [pointer, mapping] = await Promise.all([
      x.ask([core.queryPointer, 0], longs(x.root)),
      x.ask([core.getPointerMapping, 0]),
    ]);
    const { modifiers } = press;
    if (press.type === 'button') {
      // A left-handed mouse has its buttons swapped after the raw event.
      const button = buttons[mapping[31 + press.number] ?? 0];
      const at = { x: pointer.readInt16LE(16), y: pointer.readInt16LE(18) };
      return button && this.events.emit({ type: 'button', button, down: press.down, at, modifiers });
    }
    const state = pointer.readUInt16LE(24);
    const text = textOf(press.keysyms, {
      shift: modifiers.includes('shift'),
      thirdLevel: press.thirdLevel,
      capsLock: !!(state & CAPS_LOCK),
      numLock: !!(state & NUM_LOCK),
      group: (state >> GROUP_SHIFT) & 3,
    });
    this.events.emit({ type: 'key', key: press.key, text, modifiers });
  }
}
