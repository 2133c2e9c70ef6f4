import type { Frame } from './capture.ts';

export const STRIP_ROWS = 16;

/**
 * `STRIP_ROWS` rows of a picture, or its last few, as words of blue, green, red and a spare byte. A strip never
 * changes, and a window's next picture shares those that look the same, so what is worked out from one can be kept.
 */
export type Strip = Int32Array;

const OPAQUE = 0xff000000;

// Not a field: a copy of a frame with parts blacked out must not take them along.
const stripsOfFrames = new WeakMap<Frame, readonly Strip[]>();

/** Its `pixels` are put together only if they are asked for. */
export function frameOfStrips(about: Omit<Frame, 'pixels'>, strips: readonly Strip[]): Frame {
  let pixels: Uint8Array | undefined;
  const frame = {
    ...about,
    get pixels() {
      return (pixels ??= toRgba(strips, about.width * about.height));
    },
  };
  stripsOfFrames.set(frame, strips);
  return frame;
}

export function stripsOf(frame: Frame): readonly Strip[] | undefined {
  return stripsOfFrames.get(frame);
}

function toRgba(strips: readonly Strip[], area: number): Uint8Array {
  const words = new Int32Array(area);
  let start = 0;
  for (const strip of strips) {
    swapColours(strip, words.subarray(start));
    start += strip.length;
  }
  return new Uint8Array(words.buffer);
}

function swapColours(from: Strip, to: Int32Array): void {
  for (let index = 0; index < from.length; index++) {
    const word = from[index] ?? 0;
    to[index] = OPAQUE | ((word & 0xff) << 16) | (word & 0xff00) | ((word >> 16) & 0xff);
  }
}
