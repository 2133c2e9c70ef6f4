import { crc32 } from 'node:zlib';
import type { Frame, WindowHandle } from '../../native/port/index.ts';
import { adler32, deflateBand, LAST_BLOCK, ZLIB_HEADER, type Checked } from './deflate-band.ts';

type Bitmap = Pick<Frame, 'width' | 'height' | 'pixels'>;

interface Band extends Checked {
  /** A copy: a part of a frame would keep all of it in memory. */
  pixels: Buffer;
  chunk: Buffer;
}

const BAND_ROWS = 16;
const SIGNATURE = Buffer.from('\x89PNG\r\n\x1a\n', 'latin1');
const RGB_8_BITS = [8, 2, 0, 0, 0];
/** More would keep this thread from hearing Stop. */
const MAX_PIXELS = 2_500_000;
const KEPT_WINDOWS = 4;
const KEEP_MS = 30_000;

const encoders = new Map<WindowHandle, { encoder: BandedPng; expiry: NodeJS.Timeout }>();

/** A PNG at little more than the cost of what changed since the window's last; none where a library does better. */
export function quickPng(window: WindowHandle, bitmap: Bitmap): Buffer | undefined {
  const area = bitmap.width * bitmap.height;
  if (area > MAX_PIXELS) return undefined;
  const { encoder = new BandedPng(), expiry } = encoders.get(window) ?? {};
  clearTimeout(expiry);
  encoders.delete(window);
  encoders.set(window, { encoder, expiry: setTimeout(() => encoders.delete(window), KEEP_MS).unref() });
  for (const oldest of encoders.keys()) if (encoders.size > KEPT_WINDOWS) encoders.delete(oldest);
  const png = encoder.encode(bitmap);
  // A photograph hardly shrinks this way.
  return png.length < area / 2 ? png : undefined;
}

/** Encodes one picture after another, compressing again only the bands of rows whose pixels differ. */
export class BandedPng {
  #width = 0;
  #bands: Band[] = [];

  encode({ width, height, pixels }: Bitmap): Buffer {
    const all = Buffer.from(pixels.buffer, pixels.byteOffset, 4 * width * height);
    const size = 4 * width * BAND_ROWS;
    const last = width === this.#width ? this.#bands : [];
    this.#width = width;
    this.#bands = Array.from({ length: Math.ceil(height / BAND_ROWS) }, (_, index) => {
      const rows = all.subarray(index * size, (index + 1) * size);
      const kept = last[index];
      return kept?.pixels.equals(rows) ? kept : compress(rows, width, kept?.pixels);
    });
    return Buffer.concat([
      SIGNATURE,
      chunk('IHDR', Buffer.of(...bigEndian(width), ...bigEndian(height), ...RGB_8_BITS)),
      chunk('IDAT', ZLIB_HEADER),
      ...this.#bands.map((band) => band.chunk),
      chunk('IDAT', Buffer.of(...LAST_BLOCK, ...bigEndian(adler32(this.#bands)))),
      chunk('IEND', Buffer.of()),
    ]);
  }
}

function compress(rows: Buffer, width: number, spare?: Buffer): Band {
  const pixels = spare?.length === rows.length ? spare : Buffer.allocUnsafeSlow(rows.length);
  rows.copy(pixels);
  const { data, ...checked } = deflateBand(new Int32Array(pixels.buffer), width);
  return { ...checked, pixels, chunk: chunk('IDAT', data) };
}

function chunk(type: string, data: Buffer): Buffer {
  const bytes = Buffer.allocUnsafe(12 + data.length);
  bytes.writeUInt32BE(data.length);
  bytes.write(type, 4, 'latin1');
  data.copy(bytes, 8);
  bytes.writeUInt32BE(crc32(bytes.subarray(4, -4)), bytes.length - 4);
  return bytes;
}

function bigEndian(value: number): number[] {
  return [24, 16, 8, 0].map((shift) => (value >>> shift) & 0xff);
}
