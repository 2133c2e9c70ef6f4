import { intersection, type Point, type Rect, type Size } from '../../port/index.ts';

const BLACK = 0xff000000;

/** Pixels as Windows gives them: blue, green, red and a byte of no use, in rows `stride` bytes apart. */
export interface Bitmap extends Size {
  data: Uint8Array;
  stride: number;
}

/** `area` of the bitmap as opaque RGBA. What lies outside the bitmap is black. */
export function toRgba({ data, stride, width, height }: Bitmap, area: Rect): Uint8Array {
  const pixels = new Uint32Array(area.width * area.height).fill(BLACK);
  const part = intersection(area, { x: 0, y: 0, width, height });
  const source = new DataView(data.buffer, data.byteOffset, data.byteLength);
  for (let y = part?.y ?? 0; part && y < part.y + part.height; y++) {
    let to = (y - area.y) * area.width + part.x - area.x;
    // Read from the other end, BGRx is RGB shifted up by a byte.
    for (let x = part.x; x < part.x + part.width; x++)
      pixels[to++] = (source.getUint32(y * stride + x * 4) >>> 8) | BLACK;
  }
  return new Uint8Array(pixels.buffer);
}

export const relativeTo = (origin: Point, rect: Rect): Rect => ({
  ...rect,
  x: rect.x - origin.x,
  y: rect.y - origin.y,
});

/** The rows of `rect` in an RGBA picture of `source`. Both are places on the screen. */
function* rowsOf(pixels: Uint8Array, source: Rect, rect: Rect): Generator<Uint32Array> {
  const words = new Uint32Array(pixels.buffer, pixels.byteOffset, pixels.length / 4);
  const shared = intersection(source, rect);
  if (!shared) return;
  const { x, y, width, height } = relativeTo(source, shared);
  for (let row = y; row < y + height; row++)
    yield words.subarray(row * source.width + x, row * source.width + x + width);
}

export function blackOut(pixels: Uint8Array, source: Rect, rect: Rect): void {
  for (const row of rowsOf(pixels, source, rect)) row.fill(BLACK);
}

/** `black` or `plain` if all of `rect` has one colour. */
export function blankness(
  pixels: Uint8Array,
  source: Rect,
  rect: Rect = source,
): 'black' | 'plain' | undefined {
  let colour: number | undefined;
  for (const row of rowsOf(pixels, source, rect)) {
    colour ??= row[0];
    if (row.some((pixel) => pixel !== colour)) return undefined;
  }
  return colour === undefined ? undefined : colour === BLACK ? 'black' : 'plain';
}
