import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { DeskhandError, intersection, type Frame } from '../port/index.ts';
import type { Shot } from './server/capturer.ts';
import { changedWhilePictured } from './window-gone.ts';

/** Read and converted in pieces of this many pixels, so that a Stop is heard between them. */
const PIECE = 1 << 20;
const OPAQUE = 0xff000000;
const KEEP_MS = 30_000;

interface Copy extends Pick<Shot, 'inode' | 'version'> {
  words: Int32Array;
}

/** Makes frames of the helper's shots, reading only the rows that changed since a window's last. */
export class Frames {
  readonly #windows = new Map<number, { last: Promise<Copy | undefined>; expiry?: NodeJS.Timeout }>();

  constructor(private readonly shoot: (window: number) => Promise<Shot>) {}

  async take(window: number): Promise<Frame> {
    const before = this.#windows.get(window);
    clearTimeout(before?.expiry);
    const taken = (async () => {
      const last = await before?.last;
      const shot = await this.shoot(window);
      const copy = await copyOf(shot, last);
      return { copy, frame: frameOf(shot, copy.words) };
    })();
    const turn: NonNullable<typeof before> = {
      last: taken.then(
        ({ copy }) => copy,
        () => undefined,
      ),
    };
    this.#windows.set(window, turn);
    try {
      return (await taken).frame;
    } finally {
      if (this.#windows.get(window) === turn)
        turn.expiry = setTimeout(() => this.#windows.delete(window), KEEP_MS).unref();
    }
  }
}

async function copyOf({ path, inode, version, changed, source }: Shot, last?: Copy): Promise<Copy> {
  const { width, height } = source;
  const follows = last?.inode === inode && last.version === version - 1;
  const { top, count } = follows ? changed : { top: 0, count: height };
  if (follows && !count) return { ...last, version };
  const words = new Int32Array(Buffer.allocUnsafeSlow(4 * width * height).buffer);
  if (follows && count < height) words.set(last.words);
  const file = openCanvas(path, inode);
  try {
    for (let start = top * width, end = start + count * width; start < end; start += PIECE) {
      if (start > top * width) await nextTurn();
      const piece = words.subarray(start, Math.min(end, start + PIECE));
      if (readSync(file, piece, 0, piece.byteLength, piece.byteOffset) < piece.byteLength)
        throw changedWhilePictured();
      toRgba(piece);
    }
  } finally {
    closeSync(file);
  }
  return { inode, version, words };
}

function openCanvas(path: string, inode: number): number {
  let file: number | undefined;
  try {
    file = openSync(path, 'r');
    if (fstatSync(file).ino === inode) return file;
  } catch {
    // The helper has closed it, as the window went or was resized.
  }
  if (file !== undefined) closeSync(file);
  throw changedWhilePictured();
}

function frameOf({ source, unpainted }: Shot, whole: Int32Array): Frame {
  const { width, height } = source;
  const missing = unpainted.flatMap((rect) => intersection(rect, source) ?? []);
  if (missing.reduce((sum, rect) => sum + rect.width * rect.height, 0) >= width * height) {
    throw new DeskhandError('capture_failed', 'The application does not redraw its window.', {
      hint: 'It may be busy or hung. Bring it forward, or try again.',
    });
  }
  const words = missing.length ? whole.slice() : whole;
  for (const rect of missing) {
    for (let row = rect.y - source.y; row < rect.y - source.y + rect.height; row++) {
      const start = row * width + rect.x - source.x;
      words.fill(OPAQUE, start, start + rect.width);
    }
  }
  const redactions = missing.map((rect) => ({ rect, reason: 'not redrawn by the application' }));
  const pixels = new Uint8Array(words.buffer);
  return { width, height, pixels, source, method: 'xcomposite', maybeCovered: false, redactions };
}

function toRgba(words: Int32Array): void {
  for (let index = 0; index < words.length; index++) {
    const word = words[index] ?? 0;
    words[index] = OPAQUE | ((word & 0xff) << 16) | (word & 0xff00) | ((word >> 16) & 0xff);
  }
}
