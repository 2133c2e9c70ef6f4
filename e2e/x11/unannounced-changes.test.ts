import { appendFileSync, mkdtempSync } from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { sha256 } from '../../host/base/home.ts';
import { openDesktop } from '../../native/index.ts';
import { Bus } from '../../native/atspi/objects/bus.ts';
import { launchFixture, launchInputLog } from '../rig/fixtures.ts';
import { signal, workbench } from './workbench.ts';
import { EVERY_ORIGIN } from '../../native/port/index.ts';

const bench = workbench();
const CHANGES = ['cell', 'row', 'scroll', 'label', 'tip', 'hide', 'disable', 'mask', 'space', 'title'];

async function launchRestless(toolkit) {
  const orders = path.join(mkdtempSync(path.join(bench.rig.home, 'restless-')), 'orders');
  appendFileSync(orders, '');
  const app = await bench.use(launchFixture(bench.rig, 'restless', [toolkit, orders]));
  await app.control('Go');
  let turn = 0;
  async function change(name) {
    const order = `${name} ${(turn += 7)}\n`;
    appendFileSync(orders, order);
    await expect.poll(app.output).toContain(`done ${order}`);
  }
  const walk = () => app.tree({ root: `window:${app.window}` });
  return { ...app, change, walk };
}

/** Has the application say that some of its objects lie further right, until the spy is restored. */
function shiftPlaces(isShifted) {
  const { call } = Bus.prototype;
  const spy = vi.spyOn(Bus.prototype, 'call').mockImplementation(async function (message) {
    const reply = await call.call(this, message);
    const shifts = message.member === 'GetExtents' && isShifted(message.destination + message.path);
    return shifts ? [reply[0].with(0, reply[0][0] + 100)] : reply;
  });
  onTestFinished(() => spy.mockRestore());
  return spy;
}

async function firstPicture(window) {
  const desktop = await openDesktop({ env: bench.rig.env });
  const driver = await desktop.driverFor(window, signal, EVERY_ORIGIN);
  return driver.capture(window, signal).finally(() => desktop.close());
}

describe.each(['gtk', 'qt'])('in %s', (toolkit) => {
  test('a tree and picture equal fresh ones after each random change, covered or not', async () => {
    const app = await launchRestless(toolkit);
    const [shuffled] = fc.sample(fc.shuffledSubarray(CHANGES, { minLength: CHANGES.length }), 1);
    for (const covered of [false, true]) {
      if (covered) {
        const cover = await bench.use(launchInputLog(bench.rig));
        await bench.desktop.windows.operate(cover.window, { type: 'maximize' }, signal);
        await expect.poll(cover.info).toMatchObject({ state: 'maximized' });
      }
      for (const name of shuffled) {
        await app.change(name);
        expect((await app.tree()).root, name).toEqual((await app.walk()).root);
        await app.driver.capture(await app.info(), signal);
      }
      const [kept, fresh] = [
        await app.driver.capture(await app.info(), signal),
        await firstPicture(await app.info()),
      ];
      expect(sha256(kept.pixels)).toBe(sha256(fresh.pixels));
    }
  });

  test('a picture follows what is drawn, and a move', async () => {
    const app = await launchRestless(toolkit);
    const picture = async () => app.driver.capture(await app.info(), signal);
    const before = await picture();
    await app.change('label');
    expect(sha256((await picture()).pixels)).not.toBe(sha256(before.pixels));
    await app.moveTo(40, 60);
    expect((await picture()).source).toMatchObject({ x: 40, y: 60 });
  });

  test('a control that has changed since it was read is read again before it is worked', async () => {
    const app = await launchRestless(toolkit);
    const [{ id }, window] = [await app.control('Go'), await app.info()];
    await app.driver.read(window, id, signal);
    await app.change('disable');
    await app.control(({ name, enabled }) => name === 'Go' && !enabled);
    await expect(app.driver.perform(window, id, { type: 'invoke' }, signal)).rejects.toThrow('is disabled');
  });

  test('a control keeps its place when the toolkit comes to place the window elsewhere', async () => {
    const app = await launchRestless(toolkit);
    const [{ id, bounds }, window] = [await app.control('Go'), await app.info()];
    shiftPlaces(() => true);
    expect((await app.driver.read(window, id, signal)).bounds).toEqual(bounds);
  });
});
