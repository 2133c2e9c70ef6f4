import { statSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { temporaryHome } from '../../e2e/rig/mock-host.ts';
import { Frames } from './frames.ts';

const source = { x: 10, y: 10, width: 2, height: 3 };

/** Takes frames of a canvas whose three rows each have one shade of grey. */
function camera() {
  const file = path.join(temporaryHome(), 'canvas');
  const waiting = [];
  const frames = new Frames(async () => {
    const { shades, ...more } = waiting.shift();
    writeFileSync(file, Uint8Array.from(shades.flatMap((shade) => Array(4 * source.width).fill(shade))));
    return { path: file, inode: statSync(file).ino, source, unpainted: [], ...more };
  });
  return async (shades, more = {}) => {
    waiting.push({ shades, ...more });
    const { pixels } = await frames.take(1);
    return [0, 1, 2].map((row) => pixels[4 * source.width * row]);
  };
}

test('a part that is not redrawn is black, in that frame alone', async () => {
  const take = camera();
  expect(await take([1, 2, 3], { unpainted: [{ ...source, y: source.y + 1, height: 1 }] })).toEqual([
    1, 0, 3,
  ]);
  expect(await take([1, 2, 3])).toEqual([1, 2, 3]);
});

test('a shot is read before the next overwrites it', async () => {
  const take = camera();
  expect(await Promise.all([take([1, 2, 3]), take([7, 8, 9])])).toEqual([
    [1, 2, 3],
    [7, 8, 9],
  ]);
});

test('another file at the path of a closed canvas gives no picture', async () => {
  await expect(camera()([1, 2, 3], { inode: -1 })).rejects.toMatchObject({ code: 'capture_failed' });
});
