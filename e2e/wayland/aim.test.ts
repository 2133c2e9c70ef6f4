import { describe, expect, test } from 'vitest';
import { installChromium, pixelsOf } from '../browser/bench.ts';
import { startSite } from '../browser/site.ts';
import { launchFixture, launchOrderForm } from '../rig/fixtures.ts';
import { gnomeDesk } from './desk.ts';

const pointer = { route: 'foreground' };
const FRACTIONAL = ['org.gnome.mutter', 'experimental-features', "['scale-monitor-framebuffer']"];
const WHOLE = ['org.gnome.mutter', 'experimental-features', '[]'];
const DISPLAY = 'org.gnome.Mutter.DisplayConfig';

/** As GNOME's settings do it: the monitors side by side, at these scales. */
async function setScales({ gnome }, scales, isLogical) {
  const ask = (member, signature?, body?) =>
    gnome.call({
      destination: DISPLAY,
      path: '/org/gnome/Mutter/DisplayConfig',
      interface: DISPLAY,
      member,
      signature,
      body,
    });
  const [serial, monitors] = await ask('GetCurrentState');
  let left = 0;
  const placed = monitors.map(([[connector], [[mode, width]]], index) => {
    const x = left;
    left += isLogical ? width / scales[index] : width;
    return [x, 0, scales[index], 0, !index, [[connector, mode, []]]];
  });
  await ask('ApplyMonitorsConfig', 'uua(iiduba(ssa{sv}))a{sv}', [serial, 1, placed, []]);
  await expect
    .poll(() =>
      gnome.shell('Main.layoutManager.monitors.map((one) => global.display.get_monitor_scale(one.index))'),
    )
    .toEqual(scales);
  return placed.at(-1)[0];
}

describe.each([
  [
    'fractional scaling',
    FRACTIONAL,
    [
      [1, 1],
      [1.5, 1.5],
      [2, 2],
      [1, 1.5],
    ],
  ],
  ['whole scaling', WHOLE, [[2, 2]]],
])('with %s', (_, setting, layouts) => {
  const desk = gnomeDesk({ gnome: { monitors: ['1920x1200', '1920x1200'], settings: [setting] } });

  describe.each(layouts)('at scales %s and %s', (...scales) => {
    /** On the first monitor, or if their scales differ on the second. */
    async function place(launching) {
      const second = await setScales(desk, scales, setting === FRACTIONAL);
      const app = await launching();
      const ok = (tool, args) => desk.agent.ok(tool, { window: app.window, ...args });
      await ok('window', { action: 'move', x: 60 + (scales[0] === scales[1] ? 0 : second), y: 80 });
      return { ...app, ok };
    }

    async function clickRed({ ok }) {
      let seen, red;
      await expect
        .poll(async () => (red = await pixelsOf((seen = await ok('snapshot', { image: true })), 0xff0000)))
        .not.toEqual([]);
      const middle = (side) => Math.round((red[0][side] + red.at(-1)[side]) / 2);
      await ok('click', {
        x: middle('x'),
        y: middle('y'),
        observation: seen.field('observation'),
        ...pointer,
      });
    }

    test('8 px are hit in GTK 4', async () => {
      const form = await place(() => launchFixture(desk, 'gtk4-form'));
      await form.ok('click', { selector: 'image[name=Dot]', ...pointer });
      await expect.poll(form.output).toBe('dot\n');
    });

    test('8 px are hit in Qt, by selector and from a picture', async () => {
      const dots = await place(() => launchFixture(desk, 'qt-dots'));
      await dots.ok('click', { selector: 'button[name=green]', ...pointer });
      await clickRed(dots);
      await expect.poll(dots.output).toBe('green\nred\n');
    });

    test.each([
      ['Wayland', {}],
      ['XWayland', { GDK_BACKEND: 'x11' }],
    ])('a check box is hit in GTK 3 under %s', async (_name, env) => {
      const form = await place(() => launchOrderForm(desk, 'gtk', { env }));
      await form.ok('click', { selector: '[name=Gift wrap]', ...pointer });
      await expect.poll(form.state).toMatchObject({ giftWrap: true });
    });

    test('8 px are hit in a page, by selector and from a picture', async ({ onTestFinished }) => {
      const site = await startSite();
      onTestFinished(site.close);
      const dot = (colour) =>
        `<button aria-label=${colour} onclick="fetch('/hit-${colour}')" style="all:unset;display:block;margin:50px 200px;width:8px;height:8px;background:${colour}"></button>`;
      installChromium(desk.desktop, ['--window-size=700,500']);
      const page = await place(async () => {
        const { field } = await desk.agent.ok('launch', {
          app: 'chromium',
          args: [site.origin + site.add(dot('green') + dot('red'))],
        });
        return { window: parseInt(field('window')) };
      });
      onTestFinished(() => page.ok('window', { action: 'close' }));
      await page.ok('click', { selector: 'button[name=green]', ...pointer });
      await clickRed(page);
      await expect
        .poll(() => site.requested.filter((one) => one.startsWith('/hit')))
        .toEqual(['/hit-green', '/hit-red']);
    });
  });
});
