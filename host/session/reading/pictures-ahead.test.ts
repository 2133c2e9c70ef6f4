import { setImmediate as nextTurn } from 'node:timers/promises';
import { expect, onTestFinished, test, vi } from 'vitest';
import { mockHost } from '../../../e2e/rig/mock-host.ts';
import { frameOfStrips, Listeners } from '../../../native/port/index.ts';
import { CONSOLE_TITLE } from '../../contract/index.ts';

/** An agent that has just been given a picture, of a desktop that tells of drawing. */
async function pictured(args = { view: 'image' }) {
  const host = mockHost();
  const { desktop, form, window } = host;
  const drawings = new Listeners();
  desktop.windows.onDrawn = drawings.subscribe;
  const about = { width: 16, height: 16, source: form.info.bounds, method: 'test', redactions: [] };
  const driver = await desktop.driverFor(form.info, new AbortController().signal);
  const capture = vi.spyOn(driver, 'capture');
  capture.mockImplementation(async () => frameOfStrips(about, [new Int32Array(256)]));
  const agent = await host.agent();
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', 'performance'] });
  onTestFinished(() => vi.useRealTimers());
  await agent.ok('snapshot', { window, ...args });
  /** How many captures a drawing leads to. */
  async function draw(on = window) {
    capture.mockClear();
    drawings.emit(on);
    await vi.advanceTimersByTimeAsync(2000);
    // The mock answers each question in a turn of its own.
    for (let turn = 0; turn < 5; turn++) await nextTurn();
    return capture.mock.calls.length;
  }
  return { ...host, agent, draw, drawings, capture };
}

test('what is drawn after a picture is fetched, for that window and for a while only', async () => {
  const { draw, window } = await pictured();
  expect([await draw(window + 1), await draw()]).toEqual([0, 1]);
  await vi.advanceTimersByTimeAsync(10_000);
  expect(await draw()).toBe(0);
});

test('a window that never stops drawing gets a tenth of the time', async () => {
  const { window, drawings, capture } = await pictured();
  const frame = await capture.mock.results[0].value;
  capture.mockClear().mockImplementation(() => {
    drawings.emit(window);
    return new Promise((resolve) => setTimeout(resolve, 40, frame));
  });
  drawings.emit(window);
  for (let ms = 0; ms < 2000; ms += 5) await Promise.all([vi.advanceTimersByTimeAsync(5), nextTurn()]);
  expect(capture.mock.calls.length).toBeGreaterThan(1);
  expect(capture.mock.calls.length).toBeLessThanOrEqual(6);
});

test('nothing is fetched for an agent that asks for no pictures', async () => {
  expect(await (await pictured({})).draw()).toBe(0);
});

test.each([
  ['the grant has ended', ({ agent }) => agent.ok('release')],
  ['Stop', ({ operator }) => operator.call('stop', { cause: 'button' })],
  ['the window has become protected', ({ form }) => form.retitle(CONSOLE_TITLE)],
])('nothing is fetched after %s', async (_, end) => {
  const scene = await pictured();
  await end(scene);
  expect(await scene.draw()).toBe(0);
});
