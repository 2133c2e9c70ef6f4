import { closeSync, fstatSync, ftruncateSync, writeSync } from 'node:fs';
import { DeskhandError, intersection, STRIP_ROWS, type Point, type Rect } from '../../port/index.ts';
import { ifRefused, libc } from './connection.ts';
import type { Display } from './display.ts';
import { Drawings } from './drawings.ts';
import { core, longs, pack } from './protocol.ts';
import type { WindowFacts } from './window-facts.ts';

const memfdCreate = libc.func('int memfd_create(const char *, unsigned int)');
const duplicate = libc.func('int dup(int)');

const NAME_WINDOW_PIXMAP = 6;
const shm = { attachFd: 6, detach: 2, getImage: 4 };
const Z_PIXMAP = 2;
const ALL_PLANES = -1;

/** One update of one canvas. */
export interface Edition {
  /** Of its memory file. */
  inode: number;
  /** Counts the updates. */
  version: number;
}

/** Pixels wait in a memory file for the host to read, so they never queue ahead of the person's input. */
export interface CanvasState extends Edition {
  /** Holds rows of blue, green, red and a spare byte. It leads to another file once this one is closed. */
  path: string;
  /** The strips that were drawn on since the version before, by their index. */
  changed: number[];
}

/** A copy of a redirected window's pixels, of which an update fetches only the rows that were drawn on. */
export class Canvas {
  readonly #display: Display;
  readonly #drawings: Drawings;
  readonly #descriptor: number = memfdCreate('deskhand-frame', 0);
  readonly #inode = fstatSync(this.#descriptor).ino;
  #segment?: number;
  /** Any move or change of frame gives new facts. */
  #placed?: { facts: WindowFacts; corner: Point };
  #version = 0;
  #updating = false;
  #closed = false;

  /** `part` is in the window's own coordinates. Descriptors can be passed only over a `local` socket. */
  constructor(
    display: Display,
    window: number,
    readonly part: Rect,
    local: boolean,
    onDrawn: () => void,
  ) {
    const { x, extensions } = display;
    this.#display = display;
    this.#drawings = new Drawings(display, window, onDrawn);
    ftruncateSync(this.#descriptor, 4 * part.width * part.height);
    if (!local || !extensions.shm.present) return;
    this.#segment = x.newId();
    x.tell(extensions.shm.op(shm.attachFd), longs(this.#segment, 0), duplicate(this.#descriptor));
  }

  /** Which update still shows the window, as far as the server has reported. */
  get still(): Edition | undefined {
    const holds = !this.#updating && !this.#drawings.known.length;
    return holds ? { inode: this.#inode, version: this.#version } : undefined;
  }

  /** After a failure the canvas is of no more use. */
  async update(facts: WindowFacts): Promise<CanvasState> {
    const { part } = this;
    this.#updating = true;
    const corner = this.#placed?.facts === facts ? this.#placed.corner : await this.#cornerIn(facts);
    this.#placed = { facts, corner };
    // What is known to be drawn is fetched at once, behind the question of what else has been.
    const known = stripsTouched(part, this.#version ? this.#drawings.known : [part]);
    const [drawn] = await Promise.all([this.#drawings.take(), this.#fetchStrips(known, facts.top, corner)]);
    const late = stripsTouched(part, drawn).filter((strip) => !known.includes(strip));
    await this.#fetchStrips(late, facts.top, corner);
    this.#updating = false;
    const path = `/proc/${process.pid}/fd/${this.#descriptor}`;
    return { path, inode: this.#inode, version: ++this.#version, changed: [...known, ...late] };
  }

  close(): void {
    this.#closed = true;
    this.#drawings.stop();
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

  async #fetchStrips(strips: number[], top: number, corner: Point): Promise<void> {
    if (!strips.length) return;
    const { x, extensions } = this.#display;
    const { width, height } = this.part;
    const pixmap = x.newId();
    x.tell(extensions.composite.op(NAME_WINDOW_PIXMAP), longs(top, pixmap));
    const fetches = runsOf(strips).map(([first, end]) => {
      const row = first * STRIP_ROWS;
      const rows = Math.min(end * STRIP_ROWS, height) - row;
      return this.#fetch(
        pack('lwwwwl', pixmap, corner.x, corner.y + row, width, rows, ALL_PLANES),
        4 * width * row,
      );
    });
    const [depth] = await Promise.all(fetches).finally(() => {
      if (!x.closed) x.tell([core.freePixmap, 0], longs(pixmap));
    });
    if (depth !== 24 && depth !== 32)
      throw new DeskhandError('capture_failed', `The window has ${depth} bits a pixel; a picture needs 24.`);
  }

  /** Returns the image's depth. */
  async #fetch(region: Buffer, offset: number): Promise<number> {
    const { x, extensions } = this.#display;
    if (this.#segment) {
      const request = Buffer.concat([region, longs(Z_PIXMAP, this.#segment, offset)]);
      const reply = await x.ask(extensions.shm.op(shm.getImage), request).catch(ifRefused);
      if (reply) return reply.readUInt8(1);
    }
    const reply = await x.ask([core.getImage, Z_PIXMAP], region);
    // The same region worked without shared memory, so it is that which the server refuses.
    this.#detach();
    if (!this.#closed) writeSync(this.#descriptor, reply, 32, reply.length - 32, offset);
    return reply.readUInt8(1);
  }

  #detach(): void {
    const { x, extensions } = this.#display;
    if (this.#segment && !x.closed) x.tell(extensions.shm.op(shm.detach), longs(this.#segment));
    this.#segment = undefined;
  }
}

function stripsTouched(part: Rect, drawn: Rect[]): number[] {
  const strips = new Set<number>();
  for (const { y, height } of drawn.flatMap((rect) => intersection(rect, part) ?? [])) {
    const top = y - part.y;
    for (let strip = Math.floor(top / STRIP_ROWS); strip * STRIP_ROWS < top + height; strip++)
      strips.add(strip);
  }
  return [...strips].sort((a, b) => a - b);
}

/** Of rising numbers. Each run is its first, and the one after its last. */
function runsOf(numbers: number[]): [number, number][] {
  const runs: [number, number][] = [];
  for (const number of numbers) {
    const last = runs.at(-1);
    if (last?.[1] === number) last[1]++;
    else runs.push([number, number + 1]);
  }
  return runs;
}
