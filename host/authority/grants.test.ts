import { describe, expect, test, vi } from 'vitest';
import { everyday, mockHost } from '../../e2e/rig/mock-host.ts';

const submit = { selector: 'button[name=Submit]' };
const ask = { task: 'Fill in the order', apps: ['order-form'] };

/** An agent whose request the operator has allowed. */
async function granted(request = {}, answer = {}) {
  const host = mockHost({ allow: [] });
  const agent = await host.agent();
  await Promise.all([agent.ok('request_access', { ...ask, ...request }), host.answer('allow', answer)]);
  return { ...host, agent, grantId: host.operator.state.sessions[0].grants[0].id };
}

describe('without the right grant, nothing reaches the application', () => {
  test('no grant', async () => {
    const host = mockHost({ allow: [] });
    const agent = await host.agent();
    for (const [tool, args] of Object.entries({ click: submit, snapshot: {}, type: { text: 'x' } })) {
      expect((await agent.call(tool, { window: host.window, ...args })).code).toBe('permission_denied');
    }
    expect(host.form.log).toEqual([]);
    expect(host.operator.state.prompts).toEqual([]);
  });

  test('a grant that the operator cut down', async () => {
    const { agent, window, form } = await granted({}, { can: ['see'] });
    await agent.ok('snapshot', { window });
    const refused = await agent.call('click', { window, ...submit });
    expect(refused.text).toMatch(/^permission_denied: .* does not include "act" or "input"/);
    expect(form.log).toEqual([]);
  });

  test('"act" does not give the pointer, and "input" does not give the clipboard', async () => {
    const acting = await granted({ can: ['see', 'act'] });
    expect((await acting.agent.call('press', { window: acting.window, keys: 'a' })).code).toBe(
      'permission_denied',
    );
    const { agent, window, form } = await granted();
    for (const keys of ['ctrl+v', 'shift+insert', 'ctrl+c', 'alt+f4']) {
      expect((await agent.call('press', { window, keys })).code).toBe('permission_denied');
    }
    expect((await agent.call('type', { window, text: 'x', paste: true })).code).toBe('permission_denied');
    expect((await agent.call('menu', { window, path: ['Edit', 'Paste'] })).code).toBe('permission_denied');
    expect([...acting.form.log, ...form.log]).toEqual([]);
  });

  test('an expired grant, which also ends a wait at once', async () => {
    const { agent, window, form, operator } = await granted({}, { minutes: 0.005 });
    const waited = await agent.call('wait_for', { window, text: 'never', timeout_ms: 30_000 });
    expect(waited.text).toMatch(/^permission_denied: .* has expired/);
    expect((await agent.call('click', { window, ...submit })).code).toBe('permission_denied');
    expect(form.log).toEqual([]);
    expect(operator.state.sessions[0].windows).toEqual([]);
  });

  test('setting the clock back does not lengthen a grant', async () => {
    const { agent, window } = await granted({}, { minutes: 0.005 });
    const clock = vi.spyOn(Date, 'now').mockReturnValue(0);
    const waited = await agent.call('wait_for', { window, text: 'never', timeout_ms: 20_000 });
    clock.mockRestore();
    expect(waited.code).toBe('permission_denied');
  });

  test('a grant revoked halfway through a text', async () => {
    const { agent, window, form, desktop, operator, grantId } = await granted();
    desktop.afterChunk = () => operator.call('revokeGrant', { grantId });
    const reply = await agent.call('type', { window, text: 'abcdef', route: 'foreground' });
    expect(reply.text).toMatch(/^permission_denied: The operator revoked/);
    expect(form.state.customer).toBe('a');
  });

  test("revoking a standing rule's grant keeps the rule from giving it back", async () => {
    const host = mockHost();
    const agent = await host.agent();
    await agent.ok('snapshot', { window: host.window });
    await host.operator.call('revokeGrant', { grantId: host.operator.state.sessions[0].grants[0].id });
    await agent.ok('release');
    expect((await agent.call('click', { window: host.window, ...submit })).code).toBe('permission_denied');
    expect(host.form.log).toEqual([]);
  });

  test("another session's grant, another process of the application, and a reused pid", async () => {
    const host = await granted();
    const { agent, desktop, form, window, engine } = host;
    const twin = desktop.openOrderForm();
    expect((await agent.call('click', { window: twin.handle, ...submit })).code).toBe('permission_denied');
    form.close();
    const reused = desktop.openOrderForm({ pid: form.process.pid, started: '2' });
    expect((await agent.call('click', { window: reused.handle, ...submit })).code).toBe('permission_denied');
    const other = engine.sessions.open({ client: 'test-agent', toolSet: 'deskhand' });
    expect(other.access.find({ window: { ...form.info, handle: window }, all: [] }, 'see')).toBeUndefined();
    expect([...twin.log, ...reused.log]).toEqual([]);
  });

  test("a grant for one window covers its dialogs, not the process's other windows", async () => {
    const host = mockHost({ allow: [] });
    const { desktop, form, window } = host;
    const sibling = desktop.openOrderForm({ pid: form.process.pid });
    const agent = await host.agent();
    await Promise.all([agent.ok('request_access', { task: 'x', windows: [window] }), host.answer('allow')]);
    await agent.ok('click', { window, selector: 'button[name=Reset]' });
    await agent.ok('click', { window: form.owned[0].handle, selector: 'button[name=No]' });
    expect(form.state.commands).toEqual(['Reset', 'No']);
    expect((await agent.call('click', { window: sibling.handle, ...submit })).code).toBe('permission_denied');
  });

  test('without "see", an action tells nothing of the window', async () => {
    const { agent, window, form } = await granted({ can: ['input'] });
    const reply = await agent.ok('type', { window, text: 'abc' });
    expect(form.state.customer).toBe('abc');
    expect(reply.text).not.toMatch(/changes|observation/);
    expect((await agent.call('click', { window, selector: 'button' })).code).toBe('permission_denied');
  });
});

describe('limits', () => {
  test('the budget counts every step, warns, and can be extended', async () => {
    const { agent, window, form, operator, grantId } = await granted({ max_actions: 3 });
    const steps = Array.from({ length: 4 }, () => ({ tool: 'click', ...submit }));
    const reply = await agent.call('batch', { window, steps });
    expect(reply.text).toMatch(/^permission_denied: Step 4 of 4: .*budget of 3/);
    expect(reply.field('warning')).toBe('The grant has 0 steps left.');
    expect(form.state.orders).toHaveLength(3);
    await operator.call('extendGrant', { grantId, steps: 1 });
    await agent.ok('click', { window, ...submit });
    expect(form.state.orders).toHaveLength(4);
  });

  test('the rate counts calls that change something, and releasing does not reset it', async () => {
    const host = mockHost({ allow: [{ app: 'Order-Form.exe', can: everyday, actions_per_minute: 2 }] });
    const { window, form } = host;
    const agent = await host.agent();
    await agent.ok('snapshot', { window });
    await agent.ok('batch', { window, steps: [0, 1, 2].map(() => ({ tool: 'click', ...submit })) });
    await agent.ok('click', { window, ...submit });
    await agent.ok('release');
    expect((await agent.call('click', { window, ...submit })).code).toBe('rate_limited');
    await agent.ok('snapshot', { window });
    expect(form.state.orders).toHaveLength(4);
  });

  test("a client's variables narrow its own session alone", async () => {
    const host = mockHost();
    const click = async (env) =>
      (await host.agent({ env })).call('click', { window: host.window, ...submit });
    expect((await click({ DESKHAND_KILL_SWITCH: '1' })).code).toBe('policy_disabled');
    expect((await click({ WINDOWS_COMPUTER_USE_MCP_DRY_RUN: 'true' })).field('effect')).toBe('skipped');
    await expect(click({ DESKHAND_MAX_ACTIONS_PER_MINUTE: 'lots' })).rejects.toThrow(/whole number/);
    expect(host.form.log).toEqual([]);
    expect((await click({})).field('effect')).toBe('confirmed');
  });

  test('a later request narrows the grant, and a wider one goes to the operator', async () => {
    const { agent, window, operator, answer, form } = await granted();
    await agent.ok('request_access', { ...ask, can: ['see'] });
    expect((await agent.call('click', { window, ...submit })).code).toBe('permission_denied');
    const [reply] = await Promise.all([agent.call('request_access', ask), answer('deny')]);
    expect(reply.code).toBe('denied');
    expect(operator.state.sessions[0].grants.map((grant) => grant.can)).toEqual([['see']]);
    expect(form.log).toEqual([]);
  });

  test('an answer cannot give more than was asked', async () => {
    const { operator } = await granted(
      { can: ['see'], minutes: 1, max_actions: 5 },
      { can: ['see', 'exec'], minutes: 60, maxSteps: 99 },
    );
    const [grant] = operator.state.sessions[0].grants;
    expect(grant).toMatchObject({ can: ['see'], maxSteps: 5 });
    expect(grant.expiresAt - grant.grantedAt).toBeLessThan(61_000);
  });
});

describe('prompts', () => {
  test('an unanswered one stays up, is joined, and its late approval does nothing by itself', async () => {
    const host = mockHost({ allow: [], promptWaitMs: 20 });
    const agent = await host.agent();
    expect((await agent.call('request_access', ask)).code).toBe('approval_pending');
    expect((await agent.call('request_access', ask)).code).toBe('approval_pending');
    expect(host.operator.state.prompts).toMatchObject([
      { task: ask.task, from: { client: 'test-agent', claimedName: 'Test Agent' } },
    ]);
    await host.answer('allow', { can: ['see'] });
    expect((await agent.ok('request_access', ask)).text).toContain('can: see;');
    expect(host.form.log).toEqual([]);
  });

  test('a denial carries its note, and holds for a new session of that client', async () => {
    const host = mockHost({ allow: [] });
    const [reply] = await Promise.all([
      (await host.agent()).call('request_access', ask),
      host.answer('deny', { note: 'Not today' }),
    ]);
    expect(reply.text).toMatch(/^denied: .*"Not today"/);
    const again = await (
      await host.agent()
    ).call('request_access', { task: 'Other words', windows: [host.window] });
    expect(again.code).toBe('denied');
    expect(host.operator.state.prompts).toEqual([]);
  });

  test('"always" writes a rule for that client alone', async () => {
    const host = mockHost({ allow: [] });
    await Promise.all([(await host.agent()).ok('request_access', ask), host.answer('always')]);
    await (await host.agent()).ok('snapshot', { window: host.window });
    const stranger = await host.agent({ client: 'stranger' });
    expect((await stranger.call('snapshot', { window: host.window })).code).toBe('permission_denied');
  });

  test('they go when their client does, and one session cannot flood the operator', async () => {
    const host = mockHost({ allow: [], promptWaitMs: 1 });
    const agent = await host.agent();
    const codes = [];
    for (let n = 0; n < 6; n++)
      codes.push((await agent.call('request_access', { ...ask, task: `Task ${n}` })).code);
    expect(codes).toEqual([...Array(5).fill('approval_pending'), 'rate_limited']);
    await agent.close();
    expect(host.operator.state).toMatchObject({ prompts: [], sessions: [] });
  });
});

describe('risky steps', () => {
  const risky = { ...submit, intent: 'send' };

  test('an approval is good once', async () => {
    const host = mockHost({ promptWaitMs: 20 });
    const { window, form } = host;
    const agent = await host.agent();
    expect((await agent.call('click', { window, ...risky })).code).toBe('approval_pending');
    expect(await host.answer('allow')).toMatchObject({ kind: 'step', action: 'Click button "Submit"' });
    expect(form.log).toEqual([]);
    await agent.ok('click', { window, ...risky });
    expect((await agent.call('click', { window, ...risky })).code).toBe('approval_pending');
    expect(form.state.orders).toHaveLength(1);
  });

  test('a control that changes while the operator decides is not pressed', async () => {
    const host = mockHost();
    const reply = (await host.agent()).call('click', { window: host.window, ...risky });
    await vi.waitUntil(() => host.operator.state.prompts.length, 20_000);
    host.form.change('Submit', { name: 'Delete all' });
    await host.answer('allow');
    expect((await reply).code).toBe('stale_observation');
    expect(host.form.log).toEqual([]);
  });

  test('a denial holds without the intent, by pixels and by keys', async () => {
    const host = mockHost();
    const { window, form } = host;
    const agent = await host.agent();
    await Promise.all([agent.call('click', { window, ...risky }), host.answer('deny')]);
    const observation = (await agent.ok('snapshot', { window })).field('observation');
    const { x, y } = form.control('Submit').box;
    expect((await agent.call('click', { window, ...submit })).code).toBe('denied');
    expect((await agent.call('click', { window, x: x + 5, y: y + 5, observation })).code).toBe('denied');
    form.focusOn('Discount');
    expect((await agent.call('press', { window, keys: 'tab enter' })).code).toBe('denied');
    form.focusOn('Discount');
    expect((await agent.call('type', { window, text: '\t ' })).code).toBe('denied');
    expect(form.state.orders).toEqual([]);
  });

  test('signing in is handed to the person, and some intents are never allowed', async () => {
    const host = mockHost();
    const { window } = host;
    const agent = await host.agent();
    expect((await agent.call('click', { window, ...submit, intent: 'safety_bypass' })).code).toBe(
      'hard_denied',
    );
    expect((await agent.call('click', { window, selector: '[name=Password]', intent: 'sign_in' })).code).toBe(
      'handoff_required',
    );
    await host.answer('allow');
    expect((await agent.call('snapshot', { window })).code).toBe('user_active');
    expect(host.form.log).toEqual([]);
  });
});
