import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { mockHost, temporaryHome } from '../../../e2e/rig/mock-host.ts';
import { pixelsRule } from '../../../e2e/rig/pixels.ts';
import { bridgeIn, controlBy } from '../../../e2e/rig/ui-control.ts';

const prefixed = (variables) =>
  Object.fromEntries(Object.entries(variables).map(([name, value]) => [`DCC_MCP_${name}`, String(value)]));

async function bound(variables = {}, options?) {
  const host = mockHost(options);
  const env = prefixed({ UI_CONTROL_PROCESS_ID: host.form.process.pid, ...variables });
  const agent = await host.agent({ tools: 'ui-control', env });
  const control = controlBy(agent);
  const submit = async (more?) => ({
    action: 'click',
    ...(await control.aim({ role: 'button', label: 'Submit' })),
    ...more,
  });
  return {
    ...host,
    ...control,
    agent,
    submit,
    code: async (tool, args?) => (await control.call(tool, args)).error,
  };
}

describe('a snapshot', () => {
  test('allows one action, and is spent by a failed one too', async () => {
    const { call, code, ok, submit, form } = await bound();
    const first = await submit();
    await ok('act', first);
    expect(await call('act', first)).toMatchObject({
      error: 'stale_observation',
      context: {
        requested_snapshot_id: first.snapshot_id,
        current_snapshot_id: '',
        input_sent: 'not_sent',
      },
    });
    const second = await submit();
    expect(await code('act', { ...second, control_id: 'cua:nothing' })).toBe('not_found');
    expect(await code('act', second)).toBe('stale_observation');
    expect(form.state.orders).toHaveLength(1);
  });

  test.each([
    ['a newer one', ({ ok }) => ok('snapshot')],
    ['a wait', ({ ok }) => ok('wait_for', { condition: { kind: 'enabled', label: 'Submit' } })],
    ['a window change', ({ ok }) => ok('act', { action: 'activate_window' })],
    ['a menu', ({ ok }) => ok('act', { action: 'invoke_menu', menu_path: ['File', 'New'] })],
    ["another session's action", ({ ok }) => ok('act', { action: 'activate_window', session_id: 'other' })],
    [
      'a Stop and Resume',
      ({ engine: { authority } }) => [authority.stop.pull('button'), authority.stop.resume()],
    ],
  ])('is spent by %s', async (_what, spend) => {
    const host = await bound();
    const click = await host.submit();
    await spend(host);
    expect(await host.code('act', click)).toBe('stale_observation');
    expect(host.form.state.orders).toEqual([]);
  });

  test('outlasts the wait for an approval, and tells a control that has changed', async () => {
    const { code, ok, submit, answer, form } = await bound({}, { promptWaitMs: 1 });
    const risky = await submit({ intent: 'delete_or_overwrite' });
    expect(await code('act', risky)).toBe('approval_pending');
    await answer('allow');
    await ok('act', risky);
    expect(await code('act', await submit({ intent: 'safety_bypass' }))).toBe('hard_denied');
    const click = await submit();
    form.change('Submit', { name: 'Erase' });
    expect(await code('act', click)).toBe('stale_control');
    expect(form.state.orders).toHaveLength(1);
  });

  test('keeps to the limits in the variables', async () => {
    const { ok } = await bound({ CUA_MAX_NODES: 4 });
    expect((await ok('snapshot')).snapshot).toMatchObject({ node_count: 4, truncated: true });
  });
});

describe('the scope', () => {
  test('can be narrowed, and never widened or moved', async () => {
    const { call, code, desktop, form } = await bound({ UI_CONTROL_WINDOW_TITLE: 'order' });
    const other = desktop.openOrderForm();
    const wider = [
      { process_id: other.process.pid },
      { window_handle: other.handle },
      { window_title: 'Invoice' },
      { process_name: 'other' },
    ];
    for (const opened of [false, true]) {
      if (opened)
        expect(await code('snapshot', { window_title: 'ORDER FORM', window_handle: form.handle })).toBeNull();
      for (const args of [...wider, { policy: { allowed_process_ids: [1] } }]) {
        expect(await call('snapshot', args)).toMatchObject({
          error: 'invalid_target',
          context: { recovery_actions: expect.any(Array) },
        });
      }
    }
  });

  test('needs a process or a window, which a variable names but does not grant', async () => {
    const unbound = await bound({ UI_CONTROL_PROCESS_ID: '', UI_CONTROL_PROCESS_NAME: 'order-form' });
    expect(await unbound.code('snapshot', { window_title: 'Order' })).toBe('permission_denied');
    expect(await (await bound({}, { allow: [], promptWaitMs: 1 })).code('snapshot')).toBe('approval_pending');
  });

  test('notices a replaced window, even when another session has bound the new one', async () => {
    const { code, ok, submit, form, desktop } = await bound();
    const click = await submit();
    form.close();
    const impostor = desktop.openOrderForm({ handle: form.handle, pid: form.process.pid, started: '2' });
    expect(await code('act', click)).toBe('identity_changed');
    await ok('snapshot', { session_id: 'second' });
    expect(await code('snapshot')).toBe('identity_changed');
    expect(impostor.log).toEqual([]);
  });
});

describe('a session', () => {
  test('has a tidy name, and gives up the grant with the last of them, or when idle', async () => {
    const { ok, agent } = await bound({ UI_CONTROL_IDLE_LEASE_SECONDS: 1 });
    expect((await ok('snapshot', { session_id: `a b/${'c'.repeat(99)}` })).session_id).toBe(
      `a_b_${'c'.repeat(76)}`,
    );
    await expect.poll(() => agent.session.access.live(), { timeout: 10_000 }).toEqual([]);
  });

  test('escapes no revocation by stopping, or by a new name', async () => {
    const {
      ok,
      code,
      agent: { session },
    } = await bound();
    await ok('snapshot');
    session.access.revoke(session.access.live()[0]);
    await ok('stop_computer_use');
    expect(await code('snapshot', { session_id: 'new' })).toBe('permission_denied');
  });

  test('ends with its window, and stopping it again does no harm', async () => {
    const { ok, fresh, desktop, form } = await bound();
    desktop.afterChunk = () => form.close();
    expect(await ok('act', { action: 'keypress', keys: ['a'], ...(await fresh()) })).toMatchObject({
      target_closed: true,
      session_active: false,
    });
    expect(await ok('stop_computer_use')).toMatchObject({ active: false, cleanup_pending: false });
  });

  test('no argument, variable or method clears a Stop', async () => {
    const { code, ok, engine, window } = await bound({ UI_CONTROL_RESUME: 1 });
    const bridge = await (
      await bridgeIn(engine)
    ).open({ window_handle: window, allow_session_escalation: true });
    engine.authority.stop.pull('button');
    expect(await code('snapshot', { resume_computer_use: true })).toBe('user_interrupted');
    await ok('stop_computer_use');
    expect(await code('snapshot', { resume_computer_use: true, session_id: 'new' })).toBe('user_interrupted');
    expect((await bridge.call('resume_session')).code).toBe('user_interrupted');
    engine.authority.stop.resume();
    expect((await bridge.call('resume_session')).type).toBe('session_resumed');
    await ok('snapshot', { resume_computer_use: true });
  });
});

test.each([
  ['allow_snapshot', 'snapshot', {}],
  ['allow_find', 'find', {}],
  ['allow_mutating_actions', 'act', { action: 'activate_window' }],
  ['allow_text_entry', 'act', { action: 'type', text: 'x' }],
  ['allow_keyboard_shortcuts', 'act', { action: 'keypress', keys: ['a'] }],
  ['allow_raw_coordinates', 'act', { action: 'click', x: 1, y: 1 }],
])('the policy can switch %s off', async (gate, tool, args) => {
  expect(await (await bound()).code(tool, { ...args, policy: { [gate]: false } })).toBe('policy_disabled');
});

test('the policy cannot switch on what the variable has off, and no action then falls back to raw input', async () => {
  const { code, aim, form } = await bound({ CUA_ALLOW_RAW_INPUT: 'no' });
  const policy = { allow_raw_coordinates: true };
  expect(await code('act', { action: 'click', ...(await aim({ label: 'Submit' }, true)), policy })).toBe(
    'policy_disabled',
  );
  expect(await code('act', { action: 'click', ...(await aim({ label: 'Ready' })), policy })).toBe(
    'unsupported_action',
  );
  expect(
    await code('act', {
      action: 'set_text',
      text: '7',
      ...(await aim({ label: 'Quantity', role: 'text_field' })),
    }),
  ).toBeNull();
  expect(form.log.map(({ kind }) => kind)).toEqual(['action']);
});

test.each([
  ['text is at most', { action: 'type', text: 'x'.repeat(4097) }],
  ['keys is at most', { action: 'keypress', keys: Array(9).fill('ctrl+a') }],
  ['path needs', { action: 'drag', path: [{ x: 1, y: 1 }] }],
  ['takes no duration_ms', { action: 'double_click', x: 1, y: 1, duration_ms: 5 }],
  ['x and y go together', { action: 'type', text: 'a', x: 1 }],
  ['needs control_id, or x and y', { action: 'double_click' }],
  ['1 to 4 distinct', { action: 'game_navigation', keys: ['w', 'w'] }],
  ['needs menu_path', { action: 'invoke_menu' }],
])('an argument that cannot be honoured is refused by name: %s', async (cause, args) => {
  const { call, fresh, form } = await bound();
  expect(await call('act', { ...args, ...(await fresh()) })).toMatchObject({
    error: 'invalid_action',
    message: expect.stringContaining(cause),
  });
  expect(form.log).toEqual([]);
});

test('game_navigation has its keys down together', async () => {
  const { ok, fresh, form } = await bound();
  await ok('act', {
    action: 'game_navigation',
    keys: ['W', 'Shift', 'D'],
    duration_ms: 5,
    ...(await fresh()),
  });
  expect(form.log.map(({ event }) => `${event.down ? '+' : '-'}${event.key}`).join(' ')).toBe(
    '+shift +w +d -d -w -shift',
  );
});

test('a control takes any button, a scroll needs no point, keys take one, and a click can be held', async () => {
  const { ok, aim, fresh, form } = await bound();
  const sent = () => form.log.splice(0).flatMap(({ event }) => event ?? []);
  await ok('act', { action: 'click', button: 'right', ...(await aim({ label: 'Submit' })) });
  expect(sent()).toContainEqual({ type: 'button', button: 'right', down: true });
  await ok('act', { action: 'scroll', scroll_y: 2, ...(await fresh()) });
  expect(sent()).toContainEqual({ type: 'wheel', dx: 0, dy: 2 });
  const customer = { label: 'Customer', role: 'text_field' };
  await ok('act', { action: 'type', text: 'Ada', ...(await aim(customer, true)) });
  await ok('act', { action: 'focus', ...(await aim({ label: 'Quantity', role: 'text_field' })) });
  await ok('act', { action: 'keypress', keys: ['End', 'KP_1', 'SEMICOLON'], ...(await aim(customer, true)) });
  expect(form.state.customer).toBe('Ada1;');
});

test('a held click has its button down for a while by itself', async () => {
  const { ok, aim, form, desktop } = await bound();
  const lastOfEachChunk = [];
  desktop.afterChunk = () => lastOfEachChunk.push(form.log.findLast(({ event }) => event)?.event);
  await ok('act', { action: 'click', duration_ms: 5, ...(await aim({ label: 'Submit' }, true)) });
  expect(lastOfEachChunk).toContainEqual({ type: 'button', button: 'left', down: true });
  expect(form.state.orders).toHaveLength(1);
});

test('a reply says what comes next, and which unknown arguments a tool that only reads has passed over', async () => {
  const { call, submit, form } = await bound();
  expect(await call('snapshot', { app_name: 'Maya', depth: 3 })).toMatchObject({
    prompt: expect.stringMatching(/snapshot_id\. These arguments had no effect: "depth"/),
    context: { __rich__: { alt: 'Maya' } },
  });
  expect((await call('act', await submit({ clicks: 2 }))).error).toBe('invalid_request');
  expect((await call('act', await submit({ app_name: 'Maya' }))).prompt).toContain('app_name');
  expect(form.state.orders).toHaveLength(1);
});

test.each([
  ['UI_CONTROL_BACKEND', 'agent-browser'],
  ['UI_CONTROL_BACKEND', 'chrome'],
  ['UI_CONTROL_BACKEND', 'edge'],
  ['UI_CONTROL_WINDOW_HANDLE', '0x10'],
])('%s=%s is an error, never another back end or window', async (name, value) => {
  expect(await (await bound({ [name]: value })).code('snapshot')).toBe('backend_unavailable');
});

test('the audit file has a line for each call, and none of what was typed', async () => {
  const folder = temporaryHome();
  const { ok, code, fresh } = await bound({ LOG_DIR: folder, DCC_TYPE: 'maya' });
  await ok('act', { action: 'type', text: 'swordfish', ...(await fresh()) });
  await code('act', { action: 'keypress', keys: ['swordfish'], ...(await fresh()) });
  const log = readFileSync(path.join(folder, readdirSync(folder)[0]), 'utf8');
  expect(
    log.match(
      /^\S+ (INFO|WARN) dcc_mcp_core.ui_control.audit: \{"event":"ui_control_operation","dcc_type":"maya"/gm,
    ),
  ).toHaveLength(4);
  expect(log).not.toContain('swordfish');
});

test('pixels mode has its own shapes: no tree, popups, a frame by state id, and passive capture', async () => {
  const ceiling = {
    allow_native_capture_popup_keyboard: true,
    capture_preparation: { allow_snapshot: true },
  };
  const { call, code, ok, fresh, form, desktop, window } = await bound(
    {},
    { allow: [pixelsRule('order-form', ceiling)] },
  );
  const popup = desktop.openWindow({ owner: form, kind: 'popup' }).handle;
  const seen = await call('snapshot', { native_capture_popup_window_handles: [popup] });
  const id = seen.context.snapshot_id;
  expect(seen.images).toHaveLength(2);
  expect(seen.context).toMatchObject({
    snapshot: { root: null, node_count: 0 },
    accessibility_state_id: null,
    observation_mode: 'pixels_only',
    observation: { observation_id: id },
    native_capture_popup_overlays: [{ window_handle: popup, observation_id: `${id}-popup-${popup}` }],
    native_capture_popup_observation: { one_use: true, max_age_ms: 5000, selected_window_handles: [popup] },
  });
  expect(await code('act', { action: 'keypress', keys: [], snapshot_id: id })).toBe('invalid_action');
  expect(await code('act', { action: 'keypress', keys: ['a'], snapshot_id: id })).toBe('stale_observation');
  expect((await ok('act', { action: 'keypress', keys: ['a'], ...(await fresh()) })).effect).toBe(
    'unverifiable',
  );
  for (const [tool, args] of [
    ['find'],
    ['act', { action: 'show_window' }],
    ['snapshot', { resume_computer_use: true }],
  ]) {
    expect(await code(tool, args)).toBe('unsupported_action');
  }

  const state = async () => ({
    window_state_id: (await ok('act', { action: 'get_window_state' })).window_state.window_state_id,
  });
  const frame = { x: 7, y: 9, width: 600, height: 500 };
  const moving = { action: 'set_frame', frame, ...(await state()) };
  expect((await ok('act', moving)).window_state.bounds).toEqual(frame);
  expect(await code('act', moving)).toBe('stale_observation');

  const exact = { session_id: 'default', process_id: form.process.pid, window_handle: window };
  const prepare = (operation, more?) => ok('capture_preparation', { ...exact, operation, ...more });
  const begun = await prepare('begin', { ...(await state()), lifetime_ms: 30_000 });
  expect(begun).toMatchObject({
    input_authorized: false,
    fresh_observation_required: true,
    capture_preparation: { phase: 'active' },
  });
  expect((await prepare('state')).capture_preparation.preparation_id).toBe(
    begun.capture_preparation.preparation_id,
  );
  const passive = await prepare('snapshot');
  expect([passive.passive_evidence.window, passive.snapshot_id]).toEqual([window, undefined]);
  expect(await code('capture_preparation', { ...exact, operation: 'stop', lifetime_ms: 1 })).toBe(
    'invalid_action',
  );
  expect((await prepare('stop')).capture_preparation).toMatchObject({
    phase: 'restored',
    cleanup_verified: true,
  });
});
