import { appendFileSync, mkdtempSync } from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { describe, expect, test, vi } from 'vitest';
import { sha256 } from '../../host/home.ts';
import { flatten, openDesktop } from '../../native/index.ts';
import { Bus } from '../../native/x11/atspi/bus.ts';
import { launchFixture, launchInputLog } from '../rig/fixtures.ts';
import { signal, workbench } from './workbench.ts';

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
  // Only the plain tree of a window is kept, not one that is asked for by its root.
  const walk = () => app.tree({ root: `window:${app.window}` });
  return { ...app, change, walk };
}

async function questionsOf(work) {
  const call = vi.spyOn(Bus.prototype, 'call');
  try {
    await work();
    return call.mock.calls.length;
  } finally {
    call.mockRestore();
  }
}

async function firstPicture(window) {
  const desktop = await openDesktop({ env: bench.rig.env });
  const driver = await desktop.driverFor(window, signal);
  return driver.capture(window, signal).finally(() => desktop.close());
}

describe.each(['gtk', 'qt'])('in %s', (toolkit) => {
  test('a kept tree and picture equal fresh ones after each random change, covered or not', async () => {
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
    const whole = await questionsOf(app.walk);
    await expect.poll(() => questionsOf(app.tree)).toBeLessThan(0.75 * whole);
  });

  test('the tree that follows a text is settled only if it holds what the text changed', async () => {
    const app = await launchRestless(toolkit);
    for (const text of ['One', 'Two', 'Three']) {
      await app.change('tip');
      await app.perform('Echo', { type: 'setText', text });
      const { root, settled } = await app.tree();
      const names = flatten(root).map(({ name }) => name);
      expect(flatten(root).find(({ name }) => name === 'Echo').value).toBe(text);
      expect(!settled || names.includes(text), text).toBe(true);
    }
  });
});
