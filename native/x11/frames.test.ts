import { statSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { temporaryHome } from '../../e2e/rig/mock-host.ts';
import { STRIP_ROWS, stripsOf } from '../port/index.ts';
import { Frames } from './frames.ts';

const source = { x: 10, y: 10, width: 2, height: 2 * STRIP_ROWS + 3 };
const window = { handle: 1, bounds: source };

/** Takes frames of a canvas whose three strips each have one shade of grey. */
function camera() {
  const file = path.join(temporaryHome(), 'canvas');
  let shot;
  const frames = new Frames(() => Promise.resolve(shot));
  async function take(shades, version, changed, unpainted = []) {
    const bytes = new Uint8Array(4 * source.width * source.height);
    writeFileSync(
      file,
      bytes.map((_, at) => shades[Math.floor(at / (4 * source.width * STRIP_ROWS))]),
    );
    shot = { path: file, inode: statSync(file).ino, version, changed, source, unpainted };
    const frame = await frames.take(window.handle);
    return {
      frame,
      shot,
      shades: [0, 1, 2].map((strip) => frame.pixels[4 * source.width * STRIP_ROWS * strip]),
    };
  }
  return { frames, take };
}

test('strips that were drawn the same are shared, and earlier frames stay as they were', async () => {
  const { take } = camera();
  const first = await take([1, 2, 3], 1, [0, 1, 2]);
  const second = await take([1, 2, 9], 2, [1, 2]);
  expect(second.shades).toEqual([1, 2, 9]);
  const old = stripsOf(first.frame);
  expect(stripsOf(second.frame).map((strip, index) => strip === old[index])).toEqual([true, true, false]);
  expect(old[2][0] & 0xff).toBe(3);
});

test('after an update that was missed, every strip is read', async () => {
  const { take } = camera();
  await take([1, 2, 3], 1, [0, 1, 2]);
  expect((await take([7, 8, 9], 3, [])).shades).toEqual([7, 8, 9]);
});

test('a part that is not redrawn is black, in that frame alone', async () => {
  const { frames, take } = camera();
  const partial = await take([1, 2, 3], 1, [0, 1, 2], [{ ...source, y: source.y + STRIP_ROWS, height: 1 }]);
  expect(partial.shades).toEqual([1, 0, 3]);
  expect(frames.unchanged(window, [partial.shot])).toBeUndefined();
  expect((await take([1, 2, 3], 2, [])).shades).toEqual([1, 2, 3]);
});

test('the last frame is given again only for its own update and place', async () => {
  const { frames, take } = camera();
  const { frame, shot } = await take([1, 2, 3], 1, [0, 1, 2]);
  expect(frames.unchanged(window, [shot])).toBe(frame);
  expect(frames.unchanged(window, [{ ...shot, version: 2 }])).toBeUndefined();
  expect(frames.unchanged({ ...window, bounds: { ...source, x: 11 } }, [shot])).toBeUndefined();
});
