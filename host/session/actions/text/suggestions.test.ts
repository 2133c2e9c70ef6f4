import { expect, test } from 'vitest';
import { mockHost } from '../../../../e2e/rig/mock-host.ts';

test.each([
  ['that stay are closed by Escape', false],
  ['that are about to go by themselves get no Escape, which would close a dialog', true],
])('suggestions %s', async (_what, goes) => {
  const { agent, desktop, form, window } = mockHost();
  desktop.afterChunk = (events) => {
    if (!events.some(({ type }) => type === 'text')) return;
    const popup = desktop.openWindow({ owner: form, kind: 'popup' });
    popup.opener = form.control('Customer');
    if (goes) setTimeout(() => popup.close(), 100);
  };
  const edit = { window, selector: 'edit[name=Customer]', value: 'A', route: 'foreground' };
  await (await agent()).ok('set_value', edit);
  expect([form.state.customer, form.owned]).toEqual(['A', []]);
  expect(form.log.some(({ event }) => event?.key === 'escape')).toBe(!goes);
});
