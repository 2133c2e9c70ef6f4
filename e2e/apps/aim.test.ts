import { expect, test } from 'vitest';
import { pixelsOf } from '../browser/bench.ts';
import { launchFixture, launchOrderForm } from '../rig/fixtures.ts';
import { click, set, waitFor, workplace } from './workplace.ts';

const place = workplace(undefined, { width: 2000 });
const pointer = { route: 'foreground' };
const giftWrap = click('[role=check box][name=Gift wrap]', pointer);

test.each(['1', '2'])(
  'in GTK 4 at 400,300 and scale %s, the pointer hits a check box, a drop-down and 8 px',
  async (scale) => {
    const form = await place.borrow(launchFixture(place.desktop, 'gtk4-form', [], { GDK_SCALE: scale }));
    await place.ok('window', { action: 'move', x: 400, y: 300 });
    await place.steps(
      set('[role=check box][name=Gift wrap]', true),
      set('combo box', 'Large'),
      click('image[name=Dot]'),
    );
    await expect.poll(form.output).toBe('wrap True\nsize Large\ndot\n');
  },
);

test('in Qt at scale 1.5, 8 px are hit by ref, and from a scaled image after a move of 300 px', async () => {
  const dots = await place.borrow(launchFixture(place.desktop, 'qt-dots', [], { QT_SCALE_FACTOR: '1.5' }));
  await place.confirmed('window', { action: 'move', x: 50, y: 50 });
  await place.ok('click', {
    ref: (await place.ok('find', { selector: 'button' })).ref('"green"'),
    ...pointer,
  });
  const seen = await place.ok('snapshot', { image: true });
  expect(seen.field('image')).toMatch(/^1366x/);
  const red = await pixelsOf(seen, 0xff0000);
  const middle = (side) => Math.round((red[0][side] + red.at(-1)[side]) / 2);
  await place.desktop.run('xdotool', 'windowmove', '--sync', String(dots.window), '50', '380');
  await place.ok('click', { x: middle('x'), y: middle('y'), observation: seen.field('observation') });
  await expect.poll(dots.output).toBe('green\nred\n');
});

test('an open Qt menu is in the tree and in the picture', async () => {
  await place.borrow(launchOrderForm(place.desktop, 'qt'));
  await place.steps(click('[role=menu item][name=File]', pointer), waitFor('[role=menu item][name=Export]'));
  await expect.poll(async () => (await place.ok('read_text')).text).toContain('Export');
});

test('a click passes a cover that takes no input, and is refused under one that does', async () => {
  const form = await place.borrow(launchOrderForm(place.desktop, 'gtk'));
  const underCover = async (...args) => {
    await place.borrow(launchFixture(place.desktop, 'cover', args));
    return place.call(giftWrap[0], { ...giftWrap[1], window: form.window });
  };
  expect((await underCover('through')).field('effect')).toBe('confirmed');
  expect((await underCover()).code).toBe('target_covered');
  expect(await form.state()).toMatchObject({ giftWrap: true });
});

test('a window on a second monitor is hit', async () => {
  await place.desktop.run('xrandr', '--setmonitor', 'left', '1000/260x800/210+0+0', 'screen');
  await place.desktop.run('xrandr', '--setmonitor', 'right', '1000/260x800/210+1000+0', 'none');
  expect(await place.desktop.run('xrandr', '--listmonitors')).toContain('Monitors: 2');
  const form = await place.borrow(launchOrderForm(place.desktop, 'gtk'));
  await place.confirmed('window', { action: 'move', x: 1100, y: 60 });
  await place.steps(giftWrap);
  await expect.poll(form.state).toMatchObject({ giftWrap: true });
});
