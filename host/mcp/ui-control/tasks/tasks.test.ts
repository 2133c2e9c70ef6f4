import { readdirSync } from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { everyday, mockHost, temporaryHome } from '../../../../e2e/rig/mock-host.ts';
import { pixelsRule } from '../../../../e2e/rig/pixels.ts';
import { startTask, taskTerms } from '../../../../e2e/rig/ui-control.ts';
import { TaskMethod } from './terms.ts';

async function bridge(options?, env = {}) {
  const host = mockHost(options);
  const agent = await host.agent({ tools: 'ui-control-tasks', env });
  const { form } = host;
  const middleOf = (name) => {
    const { x, y, width, height } = form.boundsOf(name);
    return { x: x + width / 2 - form.bounds.x, y: y + height / 2 - form.bounds.y };
  };
  return { ...host, agent, middleOf, start: (terms?) => startTask(agent, taskTerms(host, terms)) };
}

test('the operator is asked for just what the task needs, and sees it as a grant until it stops', async () => {
  const { start, answer, operator, form, window, middleOf } = await bridge({ allow: [], promptWaitMs: 1 });
  const terms = { raw: ['click'], ttl_minutes: 7 };
  expect((await start(terms)).started).toMatchObject({ ok: false, code: 'approval_pending' });
  const task = 'Orders, by pixels only. Methods: snapshot, get window state, execute action. Actions: click.';
  expect(await answer('allow')).toMatchObject({
    task,
    can: ['see', 'input'],
    minutes: 7,
    targets: [{ exact: true }],
  });
  const running = await start(terms);
  const grants = () => operator.state.sessions.flatMap((session) => session.grants);
  await expect.poll(grants).toMatchObject([{ task, windows: [window], can: ['see', 'input'] }]);

  expect(await running.act({ action: 'click', ...middleOf('Submit') })).toMatchObject({ success: true });
  expect(form.state.orders).toHaveLength(1);
  expect(await running.stop()).toMatchObject({
    ok: true,
    status: 'stopped',
    cleanup: { success: true, active: false },
  });
  await expect.poll(grants).toEqual([]);
  expect([(await running.call('snapshot')).code, await running.status()]).toEqual([
    'permission_denied',
    'stopped',
  ]);
});

test('an approval for one task starts no other', async () => {
  const { start, answer } = await bridge({ allow: [], promptWaitMs: 1 });
  await start({ raw: ['click'] });
  await answer('allow');
  expect((await start({ raw: ['type'] })).started.code).toBe('approval_pending');
});

test('what a task does not list is refused, although its grant would allow it', async () => {
  const { start, form, middleOf } = await bridge();
  const task = await start({ raw: ['keypress'] });
  for (const refusal of [
    await task.act({ action: 'click', ...middleOf('Submit') }),
    await task.act({ action: 'keypress', keys: ['a'], input_kind: 'semantic' }),
    await task.act({ action: 'keypress', keys: ['a'], ...middleOf('Submit') }),
    await task.call('accessibility_snapshot'),
    await task.call('clipboard_capture_secret'),
  ]) {
    expect(refusal).toMatchObject({
      ok: false,
      code: 'permission_denied',
      details: { input_sent: 'not_sent' },
      task_context: { provider: 'dcc-cua', task_id: task.started.task_id },
    });
  }
  expect(form.log).toEqual([]);
});

test('a task ends with its time, and a connection runs one at a time', async () => {
  const { start, form } = await bridge();
  const task = await start({ raw: ['keypress'], ttl_minutes: 1 });
  expect((await start()).started.code).toBe('session_limit_reached');
  const press = await task.action({ action: 'keypress', keys: ['a'] });
  const later = vi.spyOn(Date, 'now').mockReturnValue(Date.now() + 61_000);
  try {
    expect([(await task.call('execute_action', press)).code, await task.status()]).toEqual([
      'permission_denied',
      'expired',
    ]);
    expect(await (await start()).status()).toBe('started');
  } finally {
    later.mockRestore();
  }
  expect(form.log).toEqual([]);
});

test.each([
  ['another process', { target_process_id: 1 }, /process_id is outside/],
  ['a page', { surface: 'browser' }, /deskhand mcp/],
  ['controls, by pixels', { allowed_methods: ['find'] }, /neither reads nor works/],
  ['a frame with no scope', { allowed_methods: ['set_window_frame'] }, /window_state scope/],
  ['half a recording', { allowed_methods: ['recording_start'] }, /all three/],
  ['a grant of its own', { approved: true }, /approved/],
])('a task that names %s is refused', async (_what, terms, cause) => {
  const { start, agent } = await bridge();
  expect((await start(terms)).started).toMatchObject({ ok: false, message: expect.stringMatching(cause) });
  expect(agent.session.access.live()).toEqual([]);
});

test('a picture is unscaled, has no controls, and allows one action', async () => {
  const { start, form } = await bridge();
  const task = await start({ raw: ['type'], onWindow: ['set_window_frame'] });
  const frame = { x: 0, y: 0, width: 1600, height: 600 };
  expect(await task.call('set_window_frame', { window_state_id: await task.stateId(), frame })).toMatchObject(
    {
      state: { bounds: [0, 0, 1600, 600] },
      result: { requested_frame: frame, effect: 'confirmed' },
    },
  );
  const seen = await task.call('snapshot');
  expect(seen.observation).toMatchObject({ width: 1600, height: 600, source_rect: [0, 0, 1600, 600] });
  expect(JSON.stringify(seen)).not.toContain('Submit');
  const typing = await task.action({ action: 'type', text: 'Ada', type_chars_only: true, x: null });
  expect((await task.call('execute_action', typing)).result).toMatchObject({
    effect: 'unverifiable',
    native_instance: seen.observation.capture_provenance.native_instance,
  });
  const sent = form.log.length;
  expect((await task.call('execute_action', typing)).code).toBe('stale_observation');
  expect([sent > 0, form.log.length]).toEqual([true, sent]);
});

test('a semantic task finds a control, works it and waits for what follows', async () => {
  const { start, form } = await bridge();
  const task = await start({ semantic: ['click'], allowed_methods: ['find', 'execute_action', 'wait_for'] });
  const { matches, observation_id, accessibility_state_id } = await task.call('find', {
    query: { text: 'submit', role: 'button' },
  });
  const action = { action: 'click', input_kind: 'semantic', element_token: matches[0].element_token };
  await task.call('execute_action', { observation_id, accessibility_state_id, action });
  expect(form.state.orders).toHaveLength(1);
  const condition = { kind: 'text_contains', text: 'Submitted 1' };
  expect(await task.call('wait_for', { condition })).toMatchObject({ type: 'wait_completed', success: true });
});

test("a recording goes under the variable's folder, unless a pixels-only rule names another", async () => {
  const [root, other] = [temporaryHome(), temporaryHome()];
  const terms = {
    allow_recording: true,
    allowed_methods: ['recording_start', 'recording_state', 'recording_stop'],
  };
  async function begin(rule) {
    const host = await bridge({ allow: [rule] }, { DCC_CUA_RECORDING_OUTPUT_ROOT: root });
    const task = await host.start(terms);
    return { task, reply: await task.call('recording_start') };
  }
  expect((await begin(pixelsRule('*', { recording: { output_root: other } }))).reply.code).toBe(
    'invalid_action',
  );
  expect(readdirSync(root)).toEqual([]);
  for (const rule of [
    { app: '*', can: [...everyday, 'record'] },
    pixelsRule('*', { recording: { output_root: root } }),
  ]) {
    const { task, reply } = await begin(rule);
    expect(reply.result).toMatchObject({ active: true, expected_components: ['video'] });
    expect((await task.stop()).recording_output_dir).toBe(path.join(root, task.started.task_id));
    expect(readdirSync(task.started.recording_output_dir)).not.toEqual([]);
  }
});

test('any call gets a typed answer, acts on nothing, and leaves the task serving', async () => {
  const { start, form } = await bridge();
  const task = await start({ raw: ['click'], onWindow: ['minimize_window', 'set_window_frame'] });
  const names = ['observation_id', 'action', 'frame', 'window_state_id', 'request', 'max_depth', '__proto__'];
  const params = fc.oneof(
    fc.jsonValue({ maxDepth: 1 }),
    fc.dictionary(fc.constantFrom(...names), fc.jsonValue({ maxDepth: 2 })),
  );
  await fc.assert(
    fc.asyncProperty(
      fc.oneof(fc.constantFrom(...TaskMethod.options), fc.string()),
      params,
      async (method, given) => {
        const { type, code } = await task.call(method, given);
        expect(type).toEqual(expect.any(String));
        expect(code).not.toBe('backend_error');
      },
    ),
    { numRuns: 200, examples: [['execute_action', { action: 'x'.repeat(2_000_000) }]] },
  );
  expect(form.log).toEqual([]);
  expect((await task.call('snapshot')).type).toBe('snapshot');
});
