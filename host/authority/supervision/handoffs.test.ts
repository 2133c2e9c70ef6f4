import { expect, test } from 'vitest';
import { mockHost } from '../../../e2e/rig/mock-host.ts';
import { shoot } from '../../recording/camera.ts';

const submit = { selector: '[role=button][name=Submit]' };

test.each(['sign_in', 'captcha', 'pay', 'system_prompt'])(
  '%s goes to the person; nobody sees the window meanwhile, and the agent must then look again',
  async (intent) => {
    const { agent: connect, answer, operator, engine, form, window } = mockHost();
    const [agent, other] = [await connect(), await connect({ client: 'other' })];
    const ref = (await agent.ok('snapshot', { window })).ref('button "Submit"');
    expect((await agent.call('click', { window, ref, intent })).code).toBe('handoff_required');
    expect((await agent.call('click', { window, ref })).code).toBe('handoff_required');

    expect((await answer('allow')).kind).toBe('handoff');
    for (const one of [agent, other])
      expect((await one.call('snapshot', { window, image: true })).code).toBe('user_active');
    await expect(operator.call('windowPicture', { window, maxWidth: 100 })).rejects.toThrow(
      'capture is paused',
    );
    expect(await shoot(other.session, form.info, engine.desktops.main.known)).toHaveProperty('missing');

    await operator.call('continueSession', { sessionId: agent.session.id });
    await other.ok('snapshot', { window });
    expect((await agent.call('click', { window, ref })).code).toBe('stale_observation');
    expect(form.log).toEqual([]);
    await agent.ok('snapshot', { window });
    await agent.ok('click', { window, ref });
    expect(form.state.orders).toHaveLength(1);
  },
);

test('a withdrawn handoff holds nothing up', async () => {
  const { agent: connect, form, window } = mockHost();
  const agent = await connect();
  await agent.call('click', { window, ...submit, intent: 'pay' });
  await agent.ok('release');
  await agent.ok('click', { window, ...submit });
  expect(form.state.orders).toHaveLength(1);
});

test('a denied handoff gives the agent the note, is not asked again, and bars only its own step', async () => {
  const { agent: connect, answer, operator, form, window } = mockHost();
  const agent = await connect();
  await agent.call('click', { window, ...submit, intent: 'pay' });
  await answer('deny', { note: 'Use the invoice' });
  expect((await agent.ok('click', { window, selector: '[name=Coupon]' })).text).toContain('Use the invoice');
  for (const one of [agent, await connect()]) {
    for (const intent of ['pay', undefined]) {
      const { code, text } = await one.call('click', { window, ...submit, intent });
      expect([code, text.includes('Use the invoice')]).toEqual(['denied', true]);
    }
  }
  expect([operator.state.prompts, form.state.orders]).toEqual([[], []]);
});

test('a system prompt in the way starts a handoff by itself; a password field does not', async () => {
  const { agent: connect, desktop, operator, form, window } = mockHost();
  const agent = await connect();
  await agent.ok('click', { window, selector: '[role=edit][name=Password]' });
  desktop.openWindow({ app: 'pinentry', kind: 'dialog' });
  expect((await agent.call('click', { window, ...submit })).code).toBe('handoff_required');
  await expect.poll(() => operator.state.prompts).toMatchObject([{ need: 'answering a system prompt' }]);
  expect(form.state.orders).toEqual([]);
});

test('afterwards, a look at one application does not stand for a look at the other', async () => {
  const {
    agent: connect,
    answer,
    operator,
    desktop,
    form,
    window,
  } = mockHost({
    allow: [{ app: '*', can: ['see', 'act'] }],
  });
  const ledger = desktop.openOrderForm({ app: 'ledger' }).handle;
  const agent = await connect();
  await agent.ok('snapshot', { window: ledger });
  await agent.call('click', { window, ...submit, intent: 'pay' });
  await answer('allow');
  await operator.call('continueSession', { sessionId: agent.session.id });
  await agent.ok('snapshot', { window: ledger });
  expect((await agent.call('click', { window, ...submit })).code).toBe('stale_observation');
  expect(form.log).toEqual([]);
});
