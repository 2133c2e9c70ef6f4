import { inflateSync } from 'node:zlib';
import { Transformer } from '@napi-rs/image';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { frameOfStrips, STRIP_ROWS } from '../../native/port/index.ts';
import { BandedPng, quickPng } from './banded-png.ts';

const patch = fc.record({ start: fc.nat(), length: fc.nat(700), colour: fc.nat(0xffffff) });

function paint(pixels, patches) {
  const words = new Int32Array(pixels.buffer);
  for (const { start, length, colour } of patches)
    words.fill(0xff000000 | colour, start % words.length, (start % words.length) + length);
}

/** zlib checks the Adler-32, which the decoder of pictures does not. */
function inflated(png) {
  const parts = [];
  for (let at = 8; at < png.length; at += 12 + png.readUInt32BE(at))
    if (png.toString('latin1', at + 4, at + 8) === 'IDAT')
      parts.push(png.subarray(at + 8, at + 8 + png.readUInt32BE(at)));
  return inflateSync(Buffer.concat(parts));
}

test('each picture of a series decodes to its own pixels, though the caller draws on one array', async () => {
  const encoder = new BandedPng();
  const size = fc.record({
    width: fc.oneof(fc.constant(300), fc.integer({ min: 1, max: 300 })),
    height: fc.integer({ min: 1, max: 50 }),
  });
  const series = fc.array(fc.array(patch, { maxLength: 20 }), { minLength: 1, maxLength: 4 });
  await fc.assert(
    fc.asyncProperty(size, series, async ({ width, height }, changes) => {
      const pixels = new Uint8Array(4 * width * height).fill(255);
      for (const patches of changes) {
        paint(pixels, patches);
        const png = encoder.encode({ width, height, pixels });
        expect(inflated(png)).toHaveLength(height * (1 + 3 * width));
        const decoded = await new Transformer(png).rawPixels();
        expect(decoded.equals(pixels.filter((_, index) => index % 4 < 3))).toBe(true);
      }
    }),
  );
});

test('a frame of strips decodes to its pixels, and a copy that was blacked out shows none of them', async () => {
  const [width, height] = [200, 40];
  const pixelsIn = async (frame) => new Transformer(quickPng(1, frame)).rawPixels();
  await fc.assert(
    fc.asyncProperty(fc.array(patch, { minLength: 1, maxLength: 10 }), async (patches) => {
      const bytes = new Uint8Array(4 * width * height);
      paint(bytes, patches);
      const size = width * STRIP_ROWS;
      const strips = [0, 1, 2].map((index) =>
        new Int32Array(bytes.buffer).slice(index * size, (index + 1) * size),
      );
      const frame = frameOfStrips({ width, height }, strips);
      const rgb = bytes.map((_, at) => bytes[at + 2 - 2 * (at % 4)]).filter((_, at) => at % 4 < 3);
      expect((await pixelsIn(frame)).equals(rgb)).toBe(true);
      expect(Buffer.from(frame.pixels.filter((_, at) => at % 4 < 3)).equals(rgb)).toBe(true);
      const hidden = await pixelsIn({ ...frame, pixels: new Uint8Array(bytes.length) });
      expect(hidden.some(Boolean)).toBe(false);
    }),
    { numRuns: 30 },
  );
});

test('noise is encoded whole, and left to a library', () => {
  const bitmap = {
    width: 64,
    height: 64,
    pixels: fc.sample(fc.uint8Array({ minLength: 16384, maxLength: 16384 }), 1)[0],
  };
  expect(inflated(new BandedPng().encode(bitmap))).toHaveLength(64 * (1 + 3 * 64));
  expect(quickPng(1, bitmap)).toBeUndefined();
});
