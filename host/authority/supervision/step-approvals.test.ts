import { expect, test } from 'vitest';
import { mockHost } from '../../../e2e/rig/mock-host.ts';

const submit = { selector: 'button[name=Submit]', intent: 'send' };
const onto = (name) => ({
  selector: '[name=Customer]',
  to_selector: `[name=${name}]`,
  intent: 'send',
});

async function start(options?) {
  const host = mockHost({ promptWaitMs: 0, ...options });
  const agent = await host.agent();
  const call = (tool, args) => agent.call(tool, { window: host.window, ...args });
  const grants = () => host.operator.state.sessions[0].grants;
  async function grant(can, steps) {
    await agent.call('request_access', { task: 'Order', apps: ['order-form'], can, max_actions: steps });
    await host.answer('allow');
  }
  return { ...host, agent, call, grants, grant };
}

test.each([
  ['click', submit, { ...submit, count: 3 }, '3 times'],
  ['click', submit, { ...submit, modifiers: ['shift'] }, 'holding shift'],
  ['click', submit, { ...submit, button: 'right' }, 'with the right button'],
  ['drag', onto('Notes'), onto('Quantity'), 'to edit "Quantity"'],
  [
    'type',
    { ...submit, selector: '[name=Notes]', text: 'a' },
    { ...submit, selector: '[name=Notes]', text: 'a', replace: true },
    'replace',
  ],
])(
  'an approval of one %s does not cover another, whose prompt says how it differs',
  async (tool, first, second, shown) => {
    const { call, answer, form } = await start();
    await call(tool, first);
    expect((await answer('allow')).action).not.toContain(shown);
    expect([(await call(tool, second)).code, form.log]).toEqual(['approval_pending', []]);
    expect((await answer('allow')).action).toContain(shown);
    expect((await call(tool, second)).code).toBeUndefined();
    expect((await call(tool, second)).code).toBe('approval_pending');
  },
);

const endings = {
  Stop: async ({ operator }) => {
    await operator.call('stop', { cause: 'button' });
    await operator.call('resume', {});
  },
  'a revocation': async ({ operator, grants, grant }) => {
    await operator.call('revokeGrant', { grantId: grants()[0].id });
    expect(operator.state.prompts).toEqual([]);
    await grant(['see', 'act', 'input'], 9);
  },
};

test.each(Object.keys(endings))(
  '%s takes down the prompt of a step, and ends an unused approval',
  async (name) => {
    const host = await start({ allow: [] });
    await host.grant(['see', 'act', 'input'], 9);
    await host.call('click', submit);
    const [{ id }] = host.operator.state.prompts;
    await endings[name](host);
    await expect(host.operator.call('answerPrompt', { id, decision: 'allow' })).rejects.toThrow('withdrawn');

    await host.call('click', submit);
    await host.answer('allow');
    await endings[name](host);
    expect([(await host.call('click', submit)).code, host.form.log]).toEqual(['approval_pending', []]);
  },
);

test('every grant that a step draws on is charged, and a spent one gives nothing', async () => {
  const { call, grant, grants, form } = await start({ allow: [{ app: 'order-form', can: ['see', 'act'] }] });
  const typing = { selector: '[name=Customer]', text: 'x\t' };
  await call('snapshot');
  await grant(['input'], 1);
  expect((await call('type', typing)).code).toBeUndefined();
  expect(grants().map(({ stepsUsed }) => stepsUsed)).toEqual([2, 1]);
  const raw = () => form.log.filter(({ kind }) => kind === 'input').length;
  const before = raw();
  expect((await call('type', typing)).text).toContain('is spent');
  expect(raw()).toBe(before);
  expect((await call('click', { selector: '[name=Submit]' })).field('route')).toBe('semantic');
});

test('a spent grant shows nothing more through the replies to actions', async () => {
  const { call, grant, agent, form } = await start({ allow: [{ app: 'order-form', can: ['input'] }] });
  await call('press', { keys: 'escape' });
  await grant(['see'], 1);
  expect((await call('type', { text: 'first' })).text).toContain('first');
  expect((await call('type', { text: 'second' })).text).not.toContain('first');
  expect((await agent.ok('list_windows')).text).not.toContain(form.title);
});

test('a refused call costs no step, so the last one can wait for its approval', async () => {
  const { call, grant, grants, answer, form } = await start({ allow: [] });
  await grant(['see', 'act', 'input'], 1);
  expect((await call('press', { keys: 'ctrl+v' })).code).toBe('permission_denied');
  expect((await call('type', { selector: '[name=Password]', text: 'x' })).code).toBe('hard_denied');
  expect((await call('click', submit)).code).toBe('approval_pending');
  await answer('allow');
  await call('click', submit);
  expect([form.state.orders.length, grants()[0].stepsUsed]).toEqual([1, 1]);
});
