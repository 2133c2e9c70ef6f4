// `npm run bench:wayland`: headless GNOME beside an X11 desktop, and what long work costs the Shell.
import { loadavg } from 'node:os';
import { setTimeout as pause } from 'node:timers/promises';
import { expect, test } from '@playwright/test';
import { attachToHost } from '../../host/client/attach.ts';
import { serveHost } from '../rig/agent.ts';
import { startTestDesktop } from '../rig/desktop.ts';
import { launchInputLog, launchOrderForm } from '../rig/fixtures.ts';
import { pssKilobytes } from '../rig/processes.ts';

const [ROUNDS, STOPS, ACTIONS, WARM_UP] = [30, 10, Number(process.env.ACTIONS ?? 2000), 100];
const allow = [{ app: '*', can: ['see', 'act', 'input'], actions_per_minute: 100_000 }];
const giftWrap = { selector: '[role=check box][name=Gift wrap]' };
const round = (value, digits = 0) => Number(value.toFixed(digits));
const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

const endings = [];
test.afterEach(async () => {
  for (const end of endings.splice(0).reverse()) await end();
});

async function start(gnome) {
  const desktop = await startTestDesktop({ gnome });
  const host = await serveHost({ env: desktop.env, allow });
  endings.push(desktop.close, host.close);
  return { desktop, host, agent: await host.agent() };
}

async function withForm(gnome) {
  const side = await start(gnome);
  const form = await launchOrderForm(side.desktop, 'gtk');
  return { ...side, form, ok: (tool, args) => side.agent.ok(tool, { window: form.window, ...args }) };
}

test('beside X11', async () => {
  const calls = {
    'a click': ['click', giftWrap],
    'a snapshot with a picture, after a change': ['snapshot', { image: true }],
    'a click by the pointer': ['click', { ...giftWrap, route: 'foreground' }],
  };
  const sides = [await withForm(false), await withForm({})];
  const times = sides.map(() => ({}));
  for (let turn = 0; turn < ROUNDS; turn++) {
    for (const [index, { ok }] of sides.entries()) {
      for (const [name, call] of Object.entries(calls)) {
        await pause(100);
        const began = performance.now();
        await ok(...call);
        (times[index][name] ??= []).push(performance.now() - began);
      }
    }
  }
  const row = (name) => {
    const [x11, gnome] = times.map((own) => median(own[name]));
    return [name, { 'X11, ms': round(x11), 'GNOME, ms': round(gnome), ratio: round(gnome / x11, 2) }];
  };
  console.table(Object.fromEntries(Object.keys(calls).map(row)));
  console.log(`load ${loadavg()[0]}`);
});

for (const ibus of [true, false]) {
  test(`Escape in a long text, IBus ${ibus ? 'on' : 'off'}`, async () => {
    const { desktop, host, agent } = await start({ ibus });
    const { operator, close } = await attachToHost(host.home);
    endings.push(close);
    const log = await launchInputLog(desktop);
    const lags = [];
    for (let stop = 0; stop < STOPS; stop++) {
      const before = log.typed().length;
      const typing = agent.call('type', { window: log.window, text: 'a'.repeat(3000), route: 'foreground' });
      await expect
        .poll(() => log.typed().length, { intervals: [20], timeout: 30_000 })
        .toBeGreaterThan(before + 20);
      const pressedAt = Date.now();
      await desktop.person.press('escape');
      expect((await typing).code).toBe('user_interrupted');
      await pause(300);
      lags.push(Math.max(0, log.events().findLast(({ key, down }) => key === 'a' && down).time - pressedAt));
      await operator.call('resume', {});
    }
    console.log(
      `The last key came ${round(median(lags))} ms after Escape, and at most ${round(Math.max(...lags))} ms.`,
    );
  });
}

test(`${ACTIONS} actions with pictures`, async () => {
  const { desktop, form, ok } = await withForm({});
  const sizes = [];
  for (let done = -WARM_UP; done <= ACTIONS; done++) {
    if (done >= 0 && done % (ACTIONS / 10) === 0) sizes.push(round(pssKilobytes(desktop.gnome.pid) / 1024));
    await ok('click', { ...giftWrap, ...(done % 4 ? {} : { route: 'foreground' }) });
    await ok('snapshot', { image: true });
  }
  expect(await form.state()).toMatchObject({ giftWrap: true });
  console.log(`The Shell's memory, MB: ${sizes.join(', ')}`);
  expect(sizes.at(-1) / sizes[0]).toBeLessThan(1.1);
});
