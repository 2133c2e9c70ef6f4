import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { onMock } from './portmanteau-client.ts';

const pressing = (key) => ({ tool: 'keyboard', params: { operation: 'press', key } });

async function recordOrder() {
  const host = await onMock();
  const { data, call, flat, window: window_handle } = host;
  await data('macro', 'record', { name: 'my order' });
  await data('keyboard', 'type', { text: 'Ada' });
  await call('elements', 'click', { window_handle, snapshot_id: 'unknown', element_index: 0 });
  const { snapshot_id, elements } = (await flat('get_window_state', { window_handle, capture_mode: 'ax' }))
    .data;
  const { element_index } = elements.find(({ name }) => name === 'Submit');
  await data('elements', 'click', { window_handle, snapshot_id, element_index });
  return { ...host, saved: await data('macro', 'stop') };
}

describe('macros', () => {
  test("the calls that worked are stored with a version, and replay in the application's next window", async () => {
    const { data, form, desktop, saved } = await recordOrder();
    const lines = readFileSync(saved.path, 'utf8')
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
    expect(lines.map(({ version, tool }) => [version, tool])).toEqual([
      [1, 'keyboard'],
      [1, 'get_window_state'],
      [1, 'elements'],
    ]);
    expect((await data('macro', 'list')).macros).toContainEqual(
      expect.objectContaining({ name: 'my order', steps: 3 }),
    );
    form.close();
    const [next, inFront] = [desktop.openOrderForm(), desktop.openOrderForm({ title: 'Another order' })];
    expect(await data('macro', 'replay_with_verify', { name: 'my order' })).toMatchObject({
      succeeded: 3,
      results: [{ recorded_match: true }, {}, { step: 3, recorded_status: 'success' }],
    });
    expect([next.state.orders, inFront.state.customer]).toEqual([[{ customer: 'Ada', quantity: '1' }], '']);
  });

  test('a described click stays with its application, though a new process has the handle', async () => {
    const { data, form, desktop, agent } = await onMock();
    await data('macro', 'record', { name: 'described' });
    await data('smart', 'click', { description: 'Submit' });
    await data('macro', 'stop');
    form.close();
    const [next, other] = [desktop.openOrderForm(), desktop.openOrderForm({ app: 'other' })];
    agent.session.identities.set(next.handle, form.process);
    await data('macro', 'replay', { name: 'described' });
    expect([next.state.orders.length, other.log]).toEqual([1, []]);
  });

  test('nothing is sent when two windows could be the recorded one', async () => {
    const { call, form, desktop } = await recordOrder();
    form.close();
    const twins = [desktop.openOrderForm(), desktop.openOrderForm()];
    expect(await call('macro', 'replay', { name: 'my order' })).toMatchObject({
      status: 'blocked',
      message: expect.stringContaining('Several windows'),
      data: { succeeded: 0, total: 3, results: [{ success: false }] },
    });
    expect(twins.map(({ state }) => state.customer)).toEqual(['', '']);
  });

  test('a recorded point is not clicked in another window', async () => {
    const { data, call, form, desktop } = await onMock();
    const { x, y } = form.boundsOf('Submit');
    await data('macro', 'record', { name: 'point' });
    await data('mouse', 'click', { x: x + 5, y: y + 5 });
    await data('macro', 'stop');
    await data('macro', 'replay', { name: 'point' });
    const over = desktop.cover(form);
    expect((await call('macro', 'replay', { name: 'point' })).message).toContain('not under its point');
    expect([form.state.orders.length, over.log]).toEqual([2, []]);
  });

  test("only the session's own calls are recorded, and an empty recording replaces nothing", async () => {
    const { data, desktop, form, saved } = await recordOrder();
    const before = readFileSync(saved.path, 'utf8');
    await data('macro', 'record', { name: 'my order' });
    form.focusOn('Notes');
    const keys = [true, false].map((down) => ({ type: 'key', key: 'q', down }));
    await desktop.input.send(keys, form.handle, new AbortController().signal);
    expect([form.state.notes, (await data('macro', 'stop')).steps]).toEqual(['q', 0]);
    expect(readFileSync(saved.path, 'utf8')).toBe(before);
  });

  test('each step counts against the rate, and Stop ends a replay that waits for it', async () => {
    const { call, form, operator, agent } = await onMock({
      env: { WINDOWS_COMPUTER_USE_MCP_MAX_ACTIONS_PER_MINUTE: '2' },
    });
    const replay = call('macro', 'replay', { steps: [...'abc'].map(pressing) });
    await expect
      .poll(() => [form.state.customer, agent.session.busy], { timeout: 20_000 })
      .toEqual(['ab', false]);
    await operator.call('stop', { cause: 'button' });
    expect(await replay).toMatchObject({ status: 'blocked', message: expect.stringMatching(/^Failsafe/) });
    expect([form.state.customer, agent.session.rate.count()]).toEqual(['ab', 2]);
  });

  test.each([
    ['a newer version', JSON.stringify({ ...pressing('b'), version: 2 }), 'newer Deskhand'],
    ['a version as text', JSON.stringify({ ...pressing('b'), version: '1' }), 'expected number'],
    ['a broken line', '{"tool":', 'm.jsonl:2 cannot be used: it is not valid JSON'],
    ['a macro in a macro', JSON.stringify({ tool: 'macro', params: { operation: 'replay' } }), 'Step 2'],
  ])('%s is refused before any step', async (_what, line, says) => {
    const { call, form, home } = await onMock();
    mkdirSync(path.join(home, 'macros'));
    writeFileSync(path.join(home, 'macros', 'm.jsonl'), `\ufeff${JSON.stringify(pressing('a'))}\r\n${line}`);
    expect((await call('macro', 'replay', { name: 'm' })).message).toContain(says);
    expect((await call('macro', 'record', { name: '../m' })).status).toBe('error');
    expect(form.log).toEqual([]);
  });
});

describe('tasks', () => {
  test('steps run once each, with evidence, until one that is not optional fails', async () => {
    const { call, data, form, window: window_handle, home } = await onMock();
    const shortcut = { action: 'front_view', pause: 0 };
    const missing = { kind: 'assert_file', path: path.join(home, 'none') };
    const steps = [
      { kind: 'focus', on_fail: 'retry' },
      shortcut,
      { ...missing, optional: true },
      { kind: 'assert_file', path: path.join(home, 'made'), check: 'file_min_kb', min_kb: 0, optional: true },
      missing,
      shortcut,
    ];
    writeFileSync(path.join(home, 'made'), 'x');
    const result = await call('task', 'run', { task_id: 't', window_handle, steps, output_dir: home });
    expect(result).toMatchObject({
      status: 'error',
      message: expect.stringMatching(/^Step 4 \(assert_file\).*no effect: "on_fail"/),
    });
    const { status, evidence } = await data('task', 'status', { task_id: 't' });
    expect([status, form.state.customer]).toEqual(['failed', '1']);
    expect(evidence.map((step) => step.status)).toEqual([
      'success',
      'success',
      'skipped_optional',
      'success',
      'failed',
    ]);
    expect(existsSync(evidence[1].after_screenshot)).toBe(true);
  });

  test('a step that cannot run refuses the whole task', async () => {
    const { call, form, window: window_handle } = await onMock();
    const steps = [{ action: 'front_view' }, { kind: 'preflight' }];
    expect((await call('task', 'run', { window_handle, steps })).message).toContain('Step 1: "preflight"');
    expect(form.log).toEqual([]);
  });

  test('cancel stops a task before its next step', async () => {
    const { call, form, desktop, window: window_handle } = await onMock();
    desktop.afterChunk = () => call('task', 'cancel', { task_id: 't' });
    const steps = Array(3).fill({ action: 'front_view', pause: 0 });
    expect((await call('task', 'run', { task_id: 't', window_handle, steps })).data.status).toBe('cancelled');
    expect(form.state.customer).toBe('1');
  });
});
