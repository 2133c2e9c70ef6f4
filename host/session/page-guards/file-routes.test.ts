import { expect, test } from 'vitest';
import { everyday, mockHost } from '../../../e2e/rig/mock-host.ts';

async function withBrowser() {
  const host = mockHost({ allow: [{ app: '*', can: [...everyday, 'clipboard'] }], promptWaitMs: 10_000 });
  const browser = host.desktop.openOrderForm({ app: 'firefox' });
  return { ...host, browser, ...(await host.agent()) };
}

const { signal } = new AbortController();

test('no drag from another application enters a browser, though both are granted', async () => {
  const { desktop, call, form, window } = await withBrowser();
  await call('window', { window, action: 'activate' });
  const page = desktop.cover(form, {
    app: 'firefox',
    bounds: { ...form.boundsOf('Submit'), width: 400, height: 40 },
  });
  const reply = await call('drag', { window, selector: '[name=Discount]', to_selector: '[name=Notes]' });
  expect([reply.code, page.log]).toEqual(['invalid_target', []]);
});

test("a drag from a browser's list of downloads onto its page needs approval", async () => {
  const { desktop, browser, call, answer } = await withBrowser();
  const list = desktop.openWindow({
    owner: browser,
    kind: 'popup',
    bounds: { ...browser.bounds, width: 60, height: 60 },
  });
  const observation = (await call('snapshot', { window: browser.handle, image: true })).field('observation');
  const dragging = call('drag', { window: browser.handle, observation, x: 20, y: 20, to_x: 200, to_y: 200 });
  expect((await answer('deny')).risk).toContain('dropping');
  expect([(await dragging).code, list.log]).toEqual(['denied', []]);
});

test.each(['', 'file:///home/ann/tax.pdf', 'copy\nfile:///home/ann/tax.pdf'])(
  'a paste of what may be a file needs approval (%j)',
  async (copied) => {
    const { desktop, browser, call, answer } = await withBrowser();
    await desktop.clipboard.writeText(copied, signal);
    const pasting = call('press', { window: browser.handle, keys: 'ctrl+v' });
    expect((await answer('deny')).risk).toContain('pasting');
    expect([(await pasting).code, browser.log]).toEqual(['denied', []]);
  },
);

test('a paste of words needs none', async () => {
  const { desktop, browser, ok } = await withBrowser();
  await desktop.clipboard.writeText('Toner, black', signal);
  await ok('press', { window: browser.handle, keys: 'ctrl+v' });
  expect(browser.log.map(({ event }) => event?.key)).toContain('v');
});
