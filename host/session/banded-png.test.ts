import { inflateSync } from 'node:zlib';
import { Transformer } from '@napi-rs/image';
import fc from 'fast-check';
import { expect, test } from 'vitest';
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

test('noise is encoded whole, and left to a library', () => {
  const bitmap = {
    width: 64,
    height: 64,
    pixels: fc.sample(fc.uint8Array({ minLength: 16384, maxLength: 16384 }), 1)[0],
  };
  expect(inflated(new BandedPng().encode(bitmap))).toHaveLength(64 * (1 + 3 * 64));
  expect(quickPng(1, bitmap)).toBeUndefined();
});
