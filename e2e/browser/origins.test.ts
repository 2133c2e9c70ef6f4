import { describe, expect, test } from 'vitest';
import { browserBench, named, pixelsOf } from './bench.ts';

const RED = 0xff0000;
const can = ['see', 'act', 'input'];
const bench = browserBench(({ origin }) => [
  { app: 'chromium', client: 'limited', can: [...can, 'launch'], origins: [origin] },
]);

describe('a grant for origins', () => {
  test('neither shows nor works a frame of another origin, by any route', async () => {
    const usual = await bench.agent();
    await usual.go('/form');
    await usual.ok('wait_for', named('Street', 'edit'));
    await usual.plain.ok('release');
    const { ok, call } = await bench.agent('limited');
    const seen = await ok('snapshot', { image: true });
    expect(seen.text).toContain('edit "Name"');
    expect(seen.text).not.toMatch(/Street|Address and search/);
    expect(await pixelsOf(seen, RED)).toEqual([]);
    expect(await pixelsOf(seen, 0xffffff)).not.toEqual([]);
    const { redactions, source_rect: source, scale } = JSON.parse(seen.field('capture_provenance'));
    const { rect } = redactions.find(({ reason }) => reason.includes('frame'));
    const point = { x: (rect.x - source.x + 20) * scale, y: (rect.y - source.y + 20) * scale };
    const refused = [
      await call('click', { ...point, observation: seen.field('observation') }),
      await call('click', { ...named('Order', 'button'), route: 'foreground' }),
      await call('press', { keys: 'ctrl+l', route: 'foreground' }),
      await call('type', { ...named('Order', 'button'), text: '\tx\t ' }),
    ];
    expect(refused.map(({ code }) => code)).toEqual(Array(4).fill('permission_denied'));
    expect(bench.site.sent).toEqual([]);
  });

  test('withholds the dialog of a blank frame that another origin made', async () => {
    const { ok, go } = await bench.agent('limited');
    await go('/nested');
    await expect.poll(() => bench.site.held).toHaveLength(1);
    bench.site.held.pop().end();
    let text;
    await expect.poll(async () => (text = (await ok('snapshot')).text)).toContain('dialog "Alert"');
    await ok('browser', { action: 'dismiss' });
    expect(text).not.toContain('Private words');
  });

  test('is checked again after a navigation', async () => {
    const { ok, call, go, plain } = await bench.agent('limited');
    await go('/exits');
    const left = await ok('click', named('Leave', 'hyperlink'));
    await expect
      .poll(async () => (await ok('browser', { action: 'tabs' })).text)
      .toContain('[outside the grant]');
    const url = `${bench.site.other}/unasked`;
    const refused = [
      await call('snapshot', { image: true }),
      await call('read_text'),
      await call('click', named('Spend', 'button')),
      await call('press', { keys: 'tab' }),
      await call('browser', { action: 'navigate', url }),
      await plain.call('launch', { app: 'chromium', args: [url] }),
    ];
    expect(refused.map(({ code }) => code)).toEqual(Array(6).fill('permission_denied'));
    expect(JSON.stringify([left, refused])).not.toContain('Private words');
    expect(bench.site.requested).not.toContain('/unasked');
    expect(bench.site.sent).toEqual([]);
    expect((await ok('browser', { action: 'back' })).field('tab')).toContain('/exits');
  });

  test('is shown in the prompt and on the grant', async () => {
    const { plain, call } = await bench.agent('asking');
    const origins = [bench.site.origin];
    const asked = plain.ok('request_access', { task: 'Order', apps: ['chromium'], origins });
    expect(await bench.answer('allow')).toMatchObject({ origins });
    await asked;
    await expect
      .poll(() => bench.state.sessions.flatMap(({ grants }) => grants))
      .toMatchObject([{ origins }]);
    expect((await call('browser', { action: 'navigate', url: bench.site.other })).code).toBe(
      'permission_denied',
    );
  });
});
