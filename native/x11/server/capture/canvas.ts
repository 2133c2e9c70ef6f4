import { closeSync, fstatSync, ftruncateSync, writeSync } from 'node:fs';
import { DeskhandError, type Point, type Rect } from '../../../port/index.ts';
import { ifRefused, libc } from '../protocol/connection.ts';
import type { Display } from '../protocol/display.ts';
import { core, longs, pack } from '../protocol/protocol.ts';
import type { WindowFacts } from '../windows/window-facts.ts';

const memfdCreate = libc.func('int memfd_create(const char *, unsigned int)');
const duplicate = libc.func('int dup(int)');

const NAME_WINDOW_PIXMAP = 6;
const shm = { attachFd: 6, detach: 2, getImage: 4 };
const Z_PIXMAP = 2;
const ALL_PLANES = -1;

/** Pixels wait in a memory file for the host to read, so they never queue ahead of the person's input. */
export interface CanvasState {
  /** Holds rows of blue, green, red and a spare byte. It leads to another file once this one is closed. */
  path: string;
  /** Of the memory file. */
  inode: number;
}

/** A copy of a redirected window's pixels. */
export class Canvas {
  readonly #display: Display;
  readonly #descriptor: number = memfdCreate('deskhand-frame', 0);
  readonly #inode = fstatSync(this.#descriptor).ino;
  #segment?: number;
  #closed = false;

  /** `part` is in the window's own coordinates. Descriptors can be passed only over a `local` socket. */
  constructor(
    display: Display,
    readonly part: Rect,
    local: boolean,
  ) {
    const { x, extensions } = display;
    this.#display = display;
    ftruncateSync(this.#descriptor, 4 * part.width * part.height);
    if (!local || !extensions.shm.present) return;
    this.#segment = x.newId();
    x.tell(extensions.shm.op(shm.attachFd), longs(this.#segment, 0), duplicate(this.#descriptor));
  }

  /** After a failure the canvas is of no more use. */
  async update(facts: WindowFacts): Promise<CanvasState> {
    const { x, extensions } = this.#display;
    const corner = await this.#cornerIn(facts);
    const pixmap = x.newId();
    x.tell(extensions.composite.op(NAME_WINDOW_PIXMAP), longs(facts.top, pixmap));
    const region = pack('lwwwwl', pixmap, corner.x, corner.y, this.part.width, this.part.height, ALL_PLANES);
    const depth = await this.#fetch(region).finally(() => {
      if (!x.closed) x.tell([core.freePixmap, 0], longs(pixmap));
    });
    if (depth !== 24 && depth !== 32)
      throw new DeskhandError('capture_failed', `The window has ${depth} bits a pixel; a picture needs 24.`);
    return { path: `/proc/${process.pid}/fd/${this.#descriptor}`, inode: this.#inode };
  }

  close(): void {
    this.#closed = true;
    this.#detach();
    closeSync(this.#descriptor);
  }

  /** Where the part begins in the pixmap of the window's frame. */
  async #cornerIn({ info, top }: WindowFacts): Promise<Point> {
    const [{ x, y }, { border }] = await Promise.all([
      this.#display.translate(info.handle, top, this.part),
      this.#display.place(top),
    ]);
    return { x: x + border, y: y + border };
  }

  /** Returns the image's depth. */
  async #fetch(region: Buffer): Promise<number> {
    const { x, extensions } = this.#display;
    if (this.#segment) {
      const request = Buffer.concat([region, longs(Z_PIXMAP, this.#segment, 0)]);
      const reply = await x.ask(extensions.shm.op(shm.getImage), request).catch(ifRefused);
      if (reply) return reply.readUInt8(1);
    }
    const reply = await x.ask([core.getImage, Z_PIXMAP], region);
    // The same region worked without shared memory, so it is that which the server refuses.
    this.#detach();
    if (!this.#closed) writeSync(this.#descriptor, reply, 32, reply.length - 32, 0);
    return reply.readUInt8(1);
  }

  #detach(): void {
    const { x, extensions } = this.#display;
    if (this.#segment && !x.closed) x.tell(extensions.shm.op(shm.detach), longs(this.#segment));
    this.#segment = undefined;
  }
}
