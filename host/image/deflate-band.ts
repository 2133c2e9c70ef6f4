// PNG's filters and RFC 1951's fixed codes in one pass. zlib takes five times as long over a window's blank parts.

/** What Adler-32 needs of some bytes: their sum, and their sum with each weighted by its distance from the end. */
export interface Checked {
  length: number;
  sum: number;
  weighted: number;
}

/** The colour in a pixel's lowest byte. Green is next. */
export type FirstColour = 'red' | 'blue';

export const ZLIB_HEADER = Buffer.of(0x78, 0x01);
export const LAST_BLOCK = [0x03, 0x00];

const FROM_LEFT = 1;
const FROM_ABOVE = 2;
const FIXED_BLOCK = 0b010;
const END_OF_BLOCK = 256;
const LONGEST_RUN = 86;
const ADLER_BASE = 65521;
/** A code is its bits, first bit lowest, above their count. */
const COUNT_BITS = 5;

function code(value: number, count: number): number {
  const reversed = [...value.toString(2).padStart(count, '0')].reverse().join('');
  return (parseInt(reversed, 2) << COUNT_BITS) | count;
}

function symbolCode(symbol: number): number {
  if (symbol < 144) return code(0x30 + symbol, 8);
  if (symbol < 256) return code(0x100 + symbol, 9);
  return symbol < 280 ? code(symbol - 256, 7) : code(0xc0 + symbol - 280, 8);
}

/** "Repeat the last pixel so many times": a length, its extra bits, and the distance 3. */
function runCode(pixels: number): number {
  const above = 3 * pixels - 3;
  const extra = above < 8 || above === 255 ? 0 : 29 - Math.clz32(above);
  const length = symbolCode(above === 255 ? 285 : 257 + 4 * extra + (above >> extra));
  const tail = (above & ((1 << extra) - 1)) | ((code(2, 5) >> COUNT_BITS) << extra);
  return length + (tail << (COUNT_BITS + (length & 31))) + extra + 5;
}

const symbolCodes = Int32Array.from({ length: 257 }, (_, symbol) => symbolCode(symbol));
const runCodes = Int32Array.from({ length: LONGEST_RUN + 1 }, (_, pixels) => pixels && runCode(pixels));

class BitWriter {
  readonly bytes: Buffer;
  length = 0;
  #bits = 0;
  #count = 0;

  constructor(capacity: number) {
    this.bytes = Buffer.allocUnsafe(capacity);
  }

  write(packed = 0): void {
    this.#bits |= (packed >> COUNT_BITS) << this.#count;
    for (this.#count += packed & 31; this.#count >= 8; this.#count -= 8) {
      this.bytes[this.length++] = this.#bits;
      this.#bits >>= 8;
    }
  }

  /** An empty stored block ends on a byte, so that any band can follow. */
  finish(): Buffer {
    this.write(3);
    this.write(-this.#count & 7);
    this.length = this.bytes.writeUInt32BE(0xffff, this.length);
    return this.bytes.subarray(0, this.length);
  }
}

/** Rows of pixels as RGB blocks that depend on no other rows. */
export function deflateBand(
  words: Int32Array,
  width: number,
  first: FirstColour,
): Checked & { data: Buffer } {
  const redAt = first === 'red' ? 0 : 16;
  const blueAt = 16 - redAt;
  const rows = words.length / width;
  const length = rows * (1 + 3 * width);
  const out = new BitWriter(length + (length >> 3) + 16);
  let sum = 0;
  let weighted = 0;
  out.write((FIXED_BLOCK << COUNT_BITS) | 3);
  for (let row = 0, left = length; row < rows; row++) {
    const filter = row ? FROM_ABOVE : FROM_LEFT;
    out.write(symbolCodes[filter]);
    sum += filter;
    weighted += filter * left--;
    const back = row ? width : 1;
    for (let index = row * width, end = index + width; index < end;) {
      const word = words[index] ?? 0;
      const other = index ? (words[index - back] ?? 0) : 0;
      const count =
        word === other ? sameFrom(words, index, end, back) : likeFrom(words, index, end, back, other);
      const red = ((word >> redAt) - (other >> redAt)) & 0xff;
      const green = ((word >> 8) - (other >> 8)) & 0xff;
      const blue = ((word >> blueAt) - (other >> blueAt)) & 0xff;
      out.write(symbolCodes[red]);
      out.write(symbolCodes[green]);
      out.write(symbolCodes[blue]);
      for (let rest = count - 1; rest > 0; rest -= LONGEST_RUN)
        out.write(runCodes[Math.min(rest, LONGEST_RUN)]);
      sum += count * (red + green + blue);
      weighted += count * ((red + green + blue) * (left - 1.5 * (count - 1)) - green - 2 * blue);
      left -= 3 * count;
      index += count;
    }
  }
  out.write(symbolCodes[END_OF_BLOCK]);
  return { data: out.finish(), length, sum, weighted };
}

/** How many pixels from `start` on equal those `back` before them. */
function sameFrom(words: Int32Array, start: number, end: number, back: number): number {
  let index = start + 1;
  while (index < end && words[index] === words[index - back]) index++;
  return index - start;
}

/** How many from `start` on are like the first, and have `other` `back` before them. */
function likeFrom(words: Int32Array, start: number, end: number, back: number, other: number): number {
  let index = start + 1;
  while (index < end && words[index] === words[start] && words[index - back] === other) index++;
  return index - start;
}

export function adler32(parts: Checked[]): number {
  let [low, high] = [1, 0];
  for (const { length, sum, weighted } of parts) {
    high = (high + length * low + weighted) % ADLER_BASE;
    low = (low + sum) % ADLER_BASE;
  }
  return high * 0x10000 + low;
}
