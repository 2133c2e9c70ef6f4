import { crc32 } from 'node:zlib';
import {
  STRIP_ROWS,
  stripsOf,
  type Frame,
  type Size,
  type Strip,
  type WindowHandle,
} from '../../native/port/index.ts';
import {
  adler32,
  deflateBand,
  LAST_BLOCK,
  ZLIB_HEADER,
  type Checked,
  type FirstColour,
} from './deflate-band.ts';

type Bitmap = Pick<Frame, 'width' | 'height' | 'pixels'>;

interface Band extends Checked {
  chunk: Buffer;
}

interface ComparedBand extends Band {
  /** A copy: a part of a frame would keep all of it in memory. */
  pixels: Buffer;
}

const SIGNATURE = Buffer.from('\x89PNG\r\n\x1a\n', 'latin1');
const RGB_8_BITS = [8, 2, 0, 0, 0];
/** More would keep this thread from hearing Stop. */
const MAX_PIXELS = 2_500_000;
const KEPT_WINDOWS = 4;
const KEEP_MS = 30_000;

const ZLIB_START = chunk('IDAT', ZLIB_HEADER);
const END = chunk('IEND', Buffer.of());

const bandsOfStrips = new WeakMap<Strip, Band>();
const encoders = new Map<WindowHandle, { encoder: BandedPng; expiry: NodeJS.Timeout }>();

/** A PNG at little more than the cost of what changed since the window's last; none where a library does better. */
export function quickPng(window: WindowHandle, frame: Frame): Buffer | undefined {
  const area = frame.width * frame.height;
  if (area > MAX_PIXELS) return undefined;
  const bands = bandsOf(frame);
  const png = bands ? joined(frame, bands) : encoderOf(window).encode(frame);
  // A photograph hardly shrinks this way.
  return png.length < area / 2 ? png : undefined;
}

/** Each strip is compressed once. Nothing for a frame that comes whole, or is too large. */
export function bandsOf(frame: Frame): Band[] | undefined {
  if (frame.width * frame.height > MAX_PIXELS) return undefined;
  return stripsOf(frame)?.map((strip) => bandOf(strip, frame.width));
}

function bandOf(strip: Strip, width: number): Band {
  const band = bandsOfStrips.get(strip) ?? compress(strip, width, 'blue');
  bandsOfStrips.set(strip, band);
  return band;
}

function encoderOf(window: WindowHandle): BandedPng {
  const { encoder = new BandedPng(), expiry } = encoders.get(window) ?? {};
  clearTimeout(expiry);
  encoders.delete(window);
  encoders.set(window, { encoder, expiry: setTimeout(() => encoders.delete(window), KEEP_MS).unref() });
  for (const oldest of encoders.keys()) if (encoders.size > KEPT_WINDOWS) encoders.delete(oldest);
  return encoder;
}

/** For frames that come whole. It compresses again only the bands of rows whose pixels differ from the last's. */
export class BandedPng {
  #width = 0;
  #bands: ComparedBand[] = [];

  encode({ width, height, pixels }: Bitmap): Buffer {
    const all = Buffer.from(pixels.buffer, pixels.byteOffset, 4 * width * height);
    const size = 4 * width * STRIP_ROWS;
    const last = width === this.#width ? this.#bands : [];
    this.#width = width;
    this.#bands = Array.from({ length: Math.ceil(height / STRIP_ROWS) }, (_, index) => {
      const rows = all.subarray(index * size, (index + 1) * size);
      const kept = last[index];
      if (kept?.pixels.equals(rows)) return kept;
      const copy = kept?.pixels.length === rows.length ? kept.pixels : Buffer.allocUnsafeSlow(rows.length);
      rows.copy(copy);
      return { ...compress(new Int32Array(copy.buffer), width, 'red'), pixels: copy };
    });
    return joined({ width, height }, this.#bands);
  }
}

function compress(words: Int32Array, width: number, first: FirstColour): Band {
  const { data, ...checked } = deflateBand(words, width, first);
  return { ...checked, chunk: chunk('IDAT', data) };
}

function joined({ width, height }: Size, bands: Band[]): Buffer {
  return Buffer.concat([
    SIGNATURE,
    chunk('IHDR', Buffer.from([...bigEndian(width), ...bigEndian(height), ...RGB_8_BITS])),
    ZLIB_START,
    ...bands.map((band) => band.chunk),
    chunk('IDAT', Buffer.from([...LAST_BLOCK, ...bigEndian(adler32(bands))])),
    END,
  ]);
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
