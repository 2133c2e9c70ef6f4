import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { serveHost } from '../rig/agent.ts';
import { openPage } from '../twins/page-fixtures.ts';

export const control = (role, name = 'Control') => ({ selector: `[role="${role}"][name="${name}"]` });

/** One page and one host for a group of tests, each of which is judged by the page's own model. */
export function onPage(browser, library) {
  const place = {
    call: (tool, args = {}) => place.agent.call(tool, { window: place.page.window, ...args }),
    ok: (tool, args = {}) => place.agent.ok(tool, { window: place.page.window, ...args }),
    /** Waits until a browser's accessibility has caught up with the new scene. */
    async show(scene, shows = { selector: '[name=Control]:first' }) {
      await place.page.fixture.show('empty');
      await place.ok('wait_for', { selector: 'text[name=Nothing]', timeout_ms: 30_000 });
      await place.page.fixture.show(scene);
      await place.ok('wait_for', { ...shows, timeout_ms: 30_000 });
    },
    holds: (model) => expect.poll(place.page.fixture.model).toMatchObject(model),
  };
  beforeAll(async () => {
    const { desktop, home } = (place.page = await openPage(browser, library));
    const allow = [{ app: '*', can: ['see', 'act', 'input'], actions_per_minute: 1000 }];
    place.host = await serveHost({ env: desktop.env, home, allow });
    place.agent = await place.host.agent();
  });
  afterAll(async () => {
    await place.host?.close();
    await place.page?.close();
  });
  return place;
}

/** What once went wrong in pages, beyond what the twin test shows. */
export const describePageFaults = (browser) =>
  describe(`a page by ${browser}`, () => {
    const place = onPage(browser, 'html');
    const { show, ok, call, holds } = place;

    test.each(['seconds', 'spinner', 'feed'])(
      '%s confirm no click, and hide none that does something',
      async (scene) => {
        await show(scene);
        for (let clicks = 0; clicks < (scene === 'seconds' ? 5 : 2); clicks++)
          expect((await ok('click', control('button', 'Idle'))).text).toContain('effect: unverified');
        expect((await ok('click', control('button'))).text).toContain('effect: confirmed');
        await holds({ click: 1 });
      },
    );

    test.each([
      ['reversed table', 'Reverse', 'Plums'],
      ['virtual list', 'Further', 'Crate 6'],
    ])('in a %s, a ref whose row shows another record is stale', async (scene, button, nowFirst) => {
      await show(scene, control('button', button));
      const ref = (await ok('snapshot')).ref('button "Scrap"');
      await ok('click', control('button', button));
      await expect.poll(async () => (await ok('snapshot')).ref('button "Scrap"')).not.toBe(ref);
      expect((await call('click', { ref })).code).toBe('stale_observation');
      const reply = await ok('click', { ref: (await ok('snapshot')).ref('button "Scrap"') });
      expect(reply.field('row')).toBe(`"${nowFirst}"`);
      await holds({ scrapped: nowFirst });
    });

    test('a drag scrolls to its end only once it has its card', async () => {
      await show('many cards', control('button', 'Card 3'));
      await ok('drag', { ...control('button', 'Card 3'), to_selector: 'button[name=Tray]' });
      await holds({ drop: 'Card 3' });
    });

    test('a number that the page caps is not confirmed', async () => {
      await show('capped');
      const { field } = await ok('set_value', { ...control('spinner'), value: '50' });
      expect([field('effect'), field('note')]).toEqual(['unverified', expect.stringContaining('"9"')]);
      await holds({ change: '9' });
    });

    test('a date box shows its type, and refuses another spelling unsent', async () => {
      await show('date');
      expect((await ok('snapshot')).text).toMatch(/edit "Control".*\[type=date\]: "2020-02-02"/);
      const { code, field, text } = await call('set_value', { ...control('edit'), value: '10/16/2012' });
      expect([code, field('input_sent'), text]).toEqual([
        'invalid_request',
        'no',
        expect.stringContaining('2030-01-31'),
      ]);
      expect(await place.page.fixture.model()).toEqual({});
    });

    test('an option of an open drop-down is chosen by a click, which closes it', async () => {
      await show('drop-down');
      await ok('click', control('combo box'));
      if (browser !== 'cdp') await ok('wait_for', { selector: '[name=Medium]:first' });
      await ok('click', { selector: '[name=Medium]:first' });
      await holds({ change: 'Medium' });
      await ok('click', control('button', 'Save'));
      await holds({ saved: true });
    });

    test('a list that takes several says so', async () => {
      await show('list of several');
      expect((await ok('snapshot')).text).toMatch(/list "Control".*\[multiple\]/);
    });
  });
