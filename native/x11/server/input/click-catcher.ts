import { setTimeout as pause } from 'node:timers/promises';
import { DeskhandError, Listeners, type Point } from '../../../port/index.ts';
import type { Display } from '../protocol/display.ts';
import { core, eventMask, eventType, longs, named, pack } from '../protocol/protocol.ts';
import type { PersonListener } from './person-listener.ts';

const ASYNCHRONOUS = 1;
const [LEFT, LAST_BUTTON] = [1, 3];
/** Its place in the server's cursor font. */
const CROSSHAIR = 34;
/** The click that asked for this may still be held. */
const GRAB_WAIT_MS = 2000;

/** Holds the pointer and keyboard for one click, which so reaches no application. */
export class ClickCatcher {
  readonly catches = new Listeners<Point | undefined>();
  readonly #display: Display;
  #catching = false;
  #pressed?: Point;
  #cursor?: number;

  constructor(display: Display, listener: PersonListener) {
    this.#display = display;
    display.x.events.subscribe((event) => this.#catching && this.#hear(event));
    listener.inputs.subscribe((input) => {
      if (this.#catching && input.type === 'key' && input.key === 'escape' && !input.down) this.#finish();
    });
  }

  get isCatching(): boolean {
    return this.#catching;
  }

  async begin(): Promise<void> {
    if (this.#catching) return;
    this.#catching = true;
    const deadline = performance.now() + GRAB_WAIT_MS;
    while (this.#catching && !(await this.#grab())) {
      if (performance.now() < deadline) await pause(20);
      else {
        this.end();
        throw new DeskhandError('user_active', 'An application holds the pointer.', {
          hint: 'Close the menu that is open, and try again.',
        });
      }
    }
  }

  end(): void {
    if (!this.#catching) return;
    this.#catching = false;
    this.#pressed = undefined;
    for (const request of [core.ungrabPointer, core.ungrabKeyboard])
      this.#display.x.tell([request, 0], longs(0));
  }

  /** With the keyboard held too, Escape closes no dialog. */
  async #grab(): Promise<boolean> {
    const { x } = this.#display;
    const wanted = eventMask.buttonPress | eventMask.buttonRelease;
    const cursor = (this.#cursor ??= this.#makeCursor());
    const replies = await Promise.all([
      x.ask([core.grabPointer, 0], pack('lwbblll', x.root, wanted, ASYNCHRONOUS, ASYNCHRONOUS, 0, cursor)),
      x.ask([core.grabKeyboard, 0], pack('llbbw', x.root, 0, ASYNCHRONOUS, ASYNCHRONOUS)),
    ]);
    return replies.every((reply) => reply[1] === 0);
  }

  #makeCursor(): number {
    const { x } = this.#display;
    const [font, cursor] = [x.newId(), x.newId()];
    x.tell([core.openFont, 0], Buffer.concat([longs(font), named('cursor')]));
    const blackOnWhite = [0, 0, 0, 0xffff, 0xffff, 0xffff];
    x.tell(
      [core.createGlyphCursor, 0],
      pack('lllwwwwwwww', cursor, font, font, CROSSHAIR, CROSSHAIR + 1, ...blackOnWhite),
    );
    return cursor;
  }

  #hear(event: Buffer): void {
    const [type, button = 0] = event;
    if (button > LAST_BUTTON) return;
    if (type === eventType.buttonPress)
      this.#pressed = { x: event.readInt16LE(20), y: event.readInt16LE(22) };
    else if (type === eventType.buttonRelease && this.#pressed)
      this.#finish(button === LEFT ? this.#pressed : undefined);
  }

  #finish(at?: Point): void {
    this.end();
    this.catches.emit(at);
  }
}
