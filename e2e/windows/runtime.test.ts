// Windows.Graphics.Capture and Windows.Media.Ocr, against programs/runtime-double.c.
import { afterAll, beforeAll, expect, test } from 'vitest';
import { EVERY_ORIGIN, type Desktop } from '../../native/port/index.ts';
import { signal } from '../../native/conformance/form-under-test.ts';
import { openRemoteDesktop } from './rig/remote-desktop.ts';
import { startWine, type Wine } from './rig/wine.ts';

let wine: Wine;
let desktop: Desktop;

beforeAll(async () => {
  wine = await startWine({ uia: 'wine', runtime: 'double' });
  desktop = await openRemoteDesktop(wine);
});
afterAll(() => wine?.close());

test('a black PrintWindow falls through to Windows.Graphics.Capture', async () => {
  await wine.openOrderForm();
  const [window] = await desktop.windows.list(signal);
  const { pixels, ...frame } = await (
    await desktop.driverFor(window, signal, EVERY_ORIGIN)
  ).capture(window, signal);
  const { width, height } = window.bounds;
  expect(frame).toEqual({
    method: 'wgc',
    width,
    height,
    source: window.bounds,
    maybeCovered: false,
    redactions: [],
  });
  const expected = Buffer.alloc(width * height * 4);
  for (let index = 0; index < width * height; index++)
    expected.set([index % width, Math.floor(index / width), 7, 255], index * 4);
  expect(expected.equals(pixels)).toBe(true);
});

const read = (width: number, languages = ['eng'], height = 70) =>
  desktop.ocr.read({ width, height, pixels: new Uint8Array(width * height * 4) }, languages, signal);

test('OCR reads a picture that is too small for it, and puts the boxes back (DanysysTeam/UWPOCR#5)', async () => {
  expect((await read(90, ['eng'], 24))[0][0].box).toEqual({ x: 10, y: 0, width: 30, height: 12 });
});

test("OCR's boxes are turned back where it takes the text for slanted (Microsoft's OcrResult.TextAngle)", async () => {
  expect((await read(100, ['eng'], 100))[0][0].box).toEqual({ x: 59, y: 19, width: 30, height: 12 });
});

test('OCR gives words and boxes by line, and nothing for a missing language or too large a picture', async () => {
  const line = [
    { text: '90é', box: { x: 10, y: 20, width: 30, height: 12 } },
    { text: '70é', box: { x: 60, y: 20, width: 30, height: 12 } },
  ];
  expect(await read(90, ['eng'])).toEqual([line, line]);
  expect(await read(90, ['deu'])).toBeUndefined();
  expect(await read(101, ['eng'])).toBeUndefined();
});

test('both helpers close and release all that they made', async () => {
  await desktop.close();
  expect(await wine.doubleReports()).toEqual([{ live: 0 }, { live: 0 }]);
});
