import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import { setImmediate as nextTurn } from 'node:timers/promises';
import {
  DeskhandError,
  frameOfStrips,
  intersection,
  sameRect,
  STRIP_ROWS,
  type Frame,
  type Strip,
  type WindowInfo,
} from '../port/index.ts';
import type { Edition } from './server/canvas.ts';
import type { Shot } from './server/capturer.ts';
import { changedWhilePictured } from '../port/window-gone.ts';

/** So that a Stop is heard while a large picture is read. */
const BYTES_A_TURN = 4 << 20;
const BLACK = 0;
const KEEP_MS = 30_000;

interface Turn {
  last: Promise<Copy | undefined>;
  /** Once it has been taken. */
  result?: { copy: Copy; frame: Frame };
  expiry?: NodeJS.Timeout;
}

interface Copy extends Edition {
  strips: readonly Strip[];
}

/** Makes frames of the helper's shots, reading only the strips that were drawn on since a window's last. */
export class Frames {
  readonly #windows = new Map<number, Turn>();

  constructor(private readonly shoot: (window: number) => Promise<Shot>) {}

  /** The window's last frame, if that is among those that the server says are `still` true. */
  unchanged({ handle, bounds }: WindowInfo, still: Edition[]): Frame | undefined {
    const { copy, frame } = this.#windows.get(handle)?.result ?? {};
    const holds = still.some(({ inode, version }) => inode === copy?.inode && version === copy.version);
    return holds && frame && sameRect(frame.source, bounds) && !frame.redactions.length ? frame : undefined;
  }

  async take(window: number): Promise<Frame> {
    const before = this.#windows.get(window);
    clearTimeout(before?.expiry);
    const taken = (async () => {
      const last = await before?.last;
      const shot = await this.shoot(window);
      const copy = await copyOf(shot, last);
      return { copy, frame: frameOf(shot, copy.strips) };
    })();
    const turn: Turn = {
      last: taken.then(
        ({ copy }) => copy,
        () => undefined,
      ),
    };
    this.#windows.set(window, turn);
    try {
      return (turn.result = await taken).frame;
    } finally {
      if (this.#windows.get(window) === turn)
        turn.expiry = setTimeout(() => this.#windows.delete(window), KEEP_MS).unref();
    }
  }
}

async function copyOf({ path, inode, version, changed, source }: Shot, last?: Copy): Promise<Copy> {
  const { width, height } = source;
  const old = last?.inode === inode ? last.strips : [];
  const follows = old.length > 0 && last?.version === version - 1;
  const wanted = follows ? changed : Array(Math.ceil(height / STRIP_ROWS)).keys();
  const strips = [...old];
  if (follows && !changed.length) return { inode, version, strips };
  const file = openCanvas(path, inode);
  try {
    let spare: Buffer | undefined;
    let sinceTurn = 0;
    for (const index of wanted) {
      const size = 4 * width * Math.min(STRIP_ROWS, height - index * STRIP_ROWS);
      if (spare?.length !== size) spare = Buffer.allocUnsafeSlow(size);
      if (readSync(file, spare, 0, size, 4 * width * STRIP_ROWS * index) < size) throw changedWhilePictured();
      // Toolkits draw much more than changes.
      const known = old[index];
      if (!known || !spare.equals(new Uint8Array(known.buffer))) {
        strips[index] = new Int32Array(spare.buffer);
        spare = undefined;
      }
      if ((sinceTurn += size) > BYTES_A_TURN) sinceTurn = await nextTurn(0);
    }
  } finally {
    closeSync(file);
  }
  return { inode, version, strips };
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

function frameOf({ source, unpainted }: Shot, strips: readonly Strip[]): Frame {
  const { width, height } = source;
  const missing = unpainted.flatMap((rect) => intersection(rect, source) ?? []);
  if (missing.reduce((sum, rect) => sum + rect.width * rect.height, 0) >= width * height) {
    throw new DeskhandError('capture_failed', 'The application does not redraw its window.', {
      hint: 'It may be busy or hung. Bring it forward, or try again.',
    });
  }
  const shown = missing.length ? strips.map((strip) => strip.slice()) : strips;
  for (const rect of missing) {
    for (let row = rect.y - source.y; row < rect.y - source.y + rect.height; row++) {
      const start = (row % STRIP_ROWS) * width + rect.x - source.x;
      shown[Math.floor(row / STRIP_ROWS)]?.fill(BLACK, start, start + rect.width);
    }
  }
  const redactions = missing.map((rect) => ({ rect, reason: 'not redrawn by the application' }));
  return frameOfStrips(
    { width, height, source, method: 'xcomposite', maybeCovered: false, redactions },
    shown,
  );
}
