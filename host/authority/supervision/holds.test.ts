import { existsSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { mockHost } from '../../../e2e/rig/mock-host.ts';
import { at, eventually, formWorkflow, step, workflowHost } from '../../../e2e/rig/workflows.ts';

const submit = { selector: 'button[name=Submit]' };
const decide = ({ operator }, command, { session }) => operator.call(command, { sessionId: session.id });

async function restart(host, options = {}) {
  await host.engine.close();
  return mockHost({ home: host.home, ...options });
}

/** An agent's approved workflow, which waits for the form to say "Go" and then submits. */
async function waitingRun() {
  const host = workflowHost({ allow: [] });
  host.openConsole();
  const agent = await host.agent();
  const wait = step({ type: 'NoOp' }, { timeout: '20s', expect: { type: 'ElementFound', ...at('Go') } });
  const yaml = JSON.stringify(formWorkflow([wait, step({ type: 'Invoke', ...at('Submit') })]));
  const reply = agent.call('workflow', { action: 'run', yaml });
  await host.answer('allow');
  const state = () => host.operator.state.workflows.active[0];
  await eventually(() => state()?.position?.step).toBe(1);
  return { ...host, agent, reply, state, go: () => host.form.change('Ready', { name: 'Go' }) };
}

test('a pause holds the run that the agent started, until Continue', async () => {
  const host = await waitingRun();
  await decide(host, 'pauseSession', host.agent);
  host.go();
  await eventually(() => host.state()?.status).toBe('paused');
  expect(host.form.state.orders).toEqual([]);
  await decide(host, 'continueSession', host.agent);
  expect((await host.reply).field('status')).toBe('completed');
  expect(host.form.state.orders).toHaveLength(1);
});

test('a take-over ends the run that the agent started', async () => {
  const host = await waitingRun();
  await decide(host, 'takeOver', host.agent);
  host.go();
  await eventually(host.state).toBeUndefined();
  expect(host.form.state.orders).toEqual([]);
});

test.each(['take-over', 'handoff'])('a %s outlives the connection and the host', async (how) => {
  let host = mockHost();
  const first = await host.agent();
  if (how === 'take-over') await decide(host, 'takeOver', first);
  else
    await first
      .call('click', { window: host.window, ...submit, intent: 'sign_in' })
      .then(() => host.answer('allow'));
  first.session.close();
  for (const again of [() => host, () => restart(host)]) {
    host = await again();
    expect(host.operator.state.holds).toMatchObject([{ kind: 'take_over', client: 'test-agent' }]);
    const agent = await host.agent();
    for (const [tool, args] of [['snapshot'], ['type', { text: 'x' }]])
      expect((await agent.call(tool, { window: host.window, ...args })).code).toBe('user_active');
    expect(host.form.log).toEqual([]);
  }
  await host.operator.call('endHold', { client: 'test-agent', kind: 'take_over' });
  await (await host.agent()).ok('snapshot', { window: host.window });
  expect(existsSync(path.join(host.home, 'decisions.json'))).toBe(false);
});

test('what the person has taken over is kept from other agents, for as long as that process lives', async () => {
  const host = mockHost();
  const { window, form, desktop } = host;
  const [first, other] = [await host.agent(), await host.agent({ client: 'other' })];
  for (const agent of [first, other]) await agent.ok('snapshot', { window });
  await decide(host, 'takeOver', first);
  for (const [tool, args] of [['snapshot'], ['read_text'], ['type', { text: 'x' }]])
    expect((await other.call(tool, { window, ...args })).code).toBe('user_active');
  expect((await other.ok('list_windows')).text).not.toContain(form.title);
  expect([form.log, host.operator.state.holds[0].apps]).toEqual([[], ['order-form']]);

  form.close();
  const next = desktop.openOrderForm({ pid: form.process.pid, started: '2' });
  await other.ok('snapshot', { window: next.handle });
  expect(host.operator.state.holds[0].apps).toEqual([]);
});

test('handing back leaves a paused client paused, also after a restart', async () => {
  const host = mockHost();
  const agent = await host.agent();
  for (const command of ['pauseSession', 'takeOver', 'continueSession']) await decide(host, command, agent);
  expect(agent.session.status).toBe('paused');
  const next = await restart(host);
  expect((await next.agent({ tools: 'automata' })).session.status).toBe('paused');
  expect((await next.agent({ client: 'other' })).session.status).toBe('active');
});

test('a command-line run that nobody could let go on is refused while its client is paused', async () => {
  const host = workflowHost();
  await decide(host, 'pauseSession', await host.agent({ client: 'cli' }));
  await expect(host.start(formWorkflow([step({ type: 'NoOp' })]))).rejects.toThrow(
    'has paused the client cli',
  );
});

test('the saved decisions come back when removed, and when damaged they pause everyone', async () => {
  const host = mockHost();
  const file = path.join(host.home, 'decisions.json');
  await decide(host, 'takeOver', await host.agent());
  rmSync(file);
  await eventually(() => existsSync(file)).toBe(true);
  await host.engine.close();
  writeFileSync(file, '{"version":1,"pauses":[');
  const damaged = mockHost({ home: host.home });
  expect(damaged.operator.state.holds).toMatchObject([
    { problem: expect.stringContaining('decisions.json') },
  ]);
  const next = await restart(damaged);
  const { session } = await next.agent({ client: 'other' });
  expect(session.status).toBe('paused');
  await next.operator.call('endHold', { kind: 'pause' });
  expect(session.status).toBe('active');
});

test('a denial outlives the host, until the operator lifts it', async () => {
  const host = mockHost({ allow: [] });
  const ask = async (on) =>
    (await on.agent()).call('request_access', { task: 'Order', apps: ['order-form'] });
  const asking = ask(host);
  await host.answer('deny', { note: 'Not today' });
  await asking;
  const next = await restart(host, { allow: [], promptWaitMs: 0 });
  expect((await ask(next)).text).toMatch(/^denied: .*Not today/);
  await next.operator.call('liftDenial', { id: next.operator.state.denials[0].id });
  expect((await ask(next)).code).toBe('approval_pending');
});

test("denying the operator's own run does not bar the next", async () => {
  const host = workflowHost({ allow: [] });
  host.openConsole();
  const workflow = formWorkflow([step({ type: 'Invoke', ...at('Submit') })]);
  const [denied] = await Promise.all([host.run(workflow), host.answer('deny')]);
  const [allowed] = await Promise.all([host.run(workflow), host.answer('allow')]);
  expect([denied.failure.code, allowed.status, host.operator.state.denials]).toEqual([
    'denied',
    'completed',
    [],
  ]);
});

test('after a restart, a take-over names its application before any window has been listed', async () => {
  const host = mockHost();
  const agent = await host.agent();
  await agent.ok('snapshot', { window: host.window });
  await decide(host, 'takeOver', agent);
  expect((await restart(host)).operator.state.holds).toMatchObject([{ apps: ['order-form'] }]);
});
