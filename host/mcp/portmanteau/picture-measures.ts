import { ResizeFilterType, ResizeFit, Transformer } from '@napi-rs/image';
import { sha256 } from '../../base/home.ts';
import type { Bitmap } from '../../contract/index.ts';

export type HashAlgorithm = 'sha256' | 'dhash';

const HASH_SIDE = 8;
/** Difference hashes this near are of the same picture, give or take a caret. */
const MAX_DIFFERING_BITS = 5;

export const transformerOf = ({ pixels, width, height }: Bitmap) =>
  Transformer.fromRgbaPixels(pixels, width, height);

async function resized(picture: Bitmap, width: number, height: number): Promise<Bitmap> {
  if (picture.width === width && picture.height === height) return picture;
  const scaled = transformerOf(picture).resize(width, height, ResizeFilterType.Lanczos3, ResizeFit.Fill);
  return { width, height, pixels: await scaled.rawPixels() };
}

/** `sha256` is of the red, green and blue bytes. `dhash` has a bit for each cell that is brighter than the next. */
export async function hashOf(picture: Bitmap, algorithm: HashAlgorithm): Promise<string> {
  if (algorithm === 'sha256') {
    const colours = Buffer.alloc(picture.width * picture.height * 3);
    for (let at = 0; at < colours.length; at++) colours[at] = picture.pixels[at + Math.floor(at / 3)] ?? 0;
    return sha256(colours);
  }
  const { pixels } = await resized(picture, HASH_SIDE + 1, HASH_SIDE);
  const brightness = (cell: number) => {
    const [red = 0, green = 0, blue = 0] = pixels.subarray(cell * 4);
    return Math.round(0.299 * red + 0.587 * green + 0.114 * blue);
  };
  let hash = 0n;
  for (let bit = 0; bit < HASH_SIDE ** 2; bit++) {
    const cell = bit + Math.floor(bit / HASH_SIDE);
    if (brightness(cell) > brightness(cell + 1)) hash |= 1n << BigInt(bit);
  }
  return hash.toString(16).padStart(16, '0');
}

export function hashesAgree(one: string, other: string, algorithm: HashAlgorithm): boolean {
  if (algorithm === 'sha256') return one === other;
  const differing = (BigInt(`0x${one}`) ^ BigInt(`0x${other}`)).toString(2).replaceAll('0', '');
  return differing.length <= MAX_DIFFERING_BITS;
}

/** A pixel has changed if its colours differ by more than `threshold` on average. The mask is white there. */
export async function differenceOf(before: Bitmap, after: Bitmap, threshold: number) {
  const { width, height } = before;
  const { pixels } = await resized(after, width, height);
  const mask = { width, height, pixels: Buffer.alloc(pixels.length, Uint8Array.of(0, 0, 0, 255)) };
  const apart = (at: number) => Math.abs((before.pixels[at] ?? 0) - (pixels[at] ?? 0));
  let changed = 0;
  for (let at = 0; at < pixels.length; at += 4) {
    if (apart(at) + apart(at + 1) + apart(at + 2) <= 3 * threshold) continue;
    changed++;
    mask.pixels[at] = mask.pixels[at + 1] = mask.pixels[at + 2] = 255;
  }
  return { changed, mask };
}
