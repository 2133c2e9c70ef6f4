import { open } from 'node:fs/promises';
import pLimit, { type LimitFunction } from 'p-limit';
import { DeskhandError, intersection, type Frame } from '../port/index.ts';
import { changedWhilePictured } from '../port/window-gone.ts';
import type { Shot } from './server/capture/capturer.ts';

const OPAQUE_BLACK = 0xff000000;

/** Makes frames of the helper's shots. A window's next shot overwrites its last, so they take turns. */
export class Frames {
  readonly #queues = new Map<number, { limit: LimitFunction; takers: number }>();

  constructor(private readonly shoot: (window: number) => Promise<Shot>) {}

  async take(window: number): Promise<Frame> {
    const queue = this.#queues.get(window) ?? { limit: pLimit(1), takers: 0 };
    this.#queues.set(window, queue);
    queue.takers++;
    try {
      return await queue.limit(async () => frameOf(await this.shoot(window)));
    } finally {
      if (!--queue.takers) this.#queues.delete(window);
    }
  }
}

async function frameOf(shot: Shot): Promise<Frame> {
  const { source, unpainted } = shot;
  const { width, height } = source;
  const missing = unpainted.flatMap((rect) => intersection(rect, source) ?? []);
  if (missing.reduce((sum, rect) => sum + rect.width * rect.height, 0) >= width * height) {
    throw new DeskhandError('capture_failed', 'The application does not redraw its window.', {
      hint: 'It may be busy or hung. Bring it forward, or try again.',
    });
  }
  const words = await readCanvas(shot);
  turnToRgba(words);
  for (const rect of missing) {
    for (let row = rect.y - source.y; row < rect.y - source.y + rect.height; row++) {
      const start = row * width + rect.x - source.x;
      words.fill(OPAQUE_BLACK, start, start + rect.width);
    }
  }
  const redactions = missing.map((rect) => ({ rect, reason: 'not redrawn by the application' }));
  const pixels = new Uint8Array(words.buffer);
  return { width, height, pixels, source, method: 'xcomposite', maybeCovered: false, redactions };
}

/** The helper closes a canvas when its window goes or is resized, and its path may then lead to another file. */
async function readCanvas({ path, inode, source }: Shot): Promise<Int32Array> {
  const file = await open(path).catch(() => undefined);
  try {
    if (!file || (await file.stat()).ino !== inode) throw changedWhilePictured();
    const words = new Int32Array(source.width * source.height);
    const { bytesRead } = await file.read(words, 0, words.byteLength, 0);
    if (bytesRead < words.byteLength) throw changedWhilePictured();
    return words;
  } finally {
    await file?.close();
  }
}

/** From blue, green, red and a spare byte. */
function turnToRgba(words: Int32Array): void {
  for (let index = 0; index < words.length; index++) {
    const word = words[index] ?? 0;
    words[index] = OPAQUE_BLACK | ((word & 0xff) << 16) | (word & 0xff00) | ((word >> 16) & 0xff);
  }
}
