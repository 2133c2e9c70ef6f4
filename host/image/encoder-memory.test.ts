import { setImmediate as nextTurn } from 'node:timers/promises';
import { expect, onTestFinished, test, vi } from 'vitest';
import { black, encodePicture } from './picture.ts';

test('what was left of a picture is collected once pictures have stopped', async () => {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
  onTestFinished(() => void vi.useRealTimers());
  const source = { x: 0, y: 0, width: 8, height: 8 };
  const frame = { ...source, source, pixels: black(source), redactions: [] };
  const picture = new WeakRef(await encodePicture(frame, { handle: 1, process: {} }, new Date()));
  await nextTurn();
  vi.advanceTimersByTime(10_000);
  expect(picture.deref()).toBeUndefined();
});
