import { expect, test, vi } from 'vitest';
import { mockHost } from '../../e2e/rig/mock-host.ts';
import { centre } from '../contract/index.ts';

async function picking(host, input = {}) {
  const picked = host.operator.call('pickControl', input);
  await vi.waitUntil(() => host.operator.state.picking, { interval: 2, timeout: 20_000 });
  return { picked };
}

test('the click that picks a control does not reach it, and the next one does', async () => {
  const host = mockHost();
  const { desktop, form } = host;
  desktop.cover(form);
  const { picked } = await picking(host, { app: 'Order-Form' });
  desktop.hand.click(centre(form.boundsOf('Submit')));
  expect(await picked).toMatchObject({
    window: { handle: form.handle },
    control: { role: 'button', name: 'Submit' },
    selector: '>> [role=button][name=Submit]',
  });
  expect(form.state.commands).toEqual([]);
  expect(host.operator.state.picking).toBe(false);
  desktop.hand.click(centre(form.boundsOf('Submit')));
  expect(form.state.commands).toEqual(['Submit']);
});

test.for([
  ['Escape', ({ desktop }) => desktop.hand.press('escape')],
  ['the console', ({ operator }) => operator.call('cancelPick', {})],
  ['Stop', ({ operator }) => operator.call('stop', { cause: 'button' })],
])('%s gives the pointer back', async ([, cancel]) => {
  const host = mockHost();
  const { picked } = await picking(host);
  await cancel(host);
  expect(await picked).toBeUndefined();
  host.desktop.hand.click(centre(host.form.boundsOf('Submit')));
  expect(host.form.state.commands).toEqual(['Submit']);
});

test('a protected window is not read', async () => {
  const host = mockHost();
  const terminal = host.desktop.openOrderForm({ app: 'xterm' });
  const { picked } = await picking(host);
  host.desktop.hand.click(centre(terminal.boundsOf('Submit')));
  await expect(picked).rejects.toMatchObject({ code: 'hard_denied' });
});
