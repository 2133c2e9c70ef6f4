import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { cli } from '../rig/agent.ts';
import { launchOrderForm } from '../rig/fixtures.ts';
import { superviseDesktop } from '../rig/session.ts';
import { controlBy, spawnBridge } from '../rig/ui-control.ts';
import { all, flag, list, number, text } from './shapes.ts';

const allowed = [{ app: '*', can: ['see', 'act', 'input', 'window', 'record'] }];
const target = { process_id: number, window_handle: number, window_title: text };
const observation = {
  ...target,
  ...all(text, 'observation_id session_id capture_backend'),
  ...all(number, 'width height'),
  source_rect: list,
};
const windowState = {
  ...all(number, 'process_id window_handle'),
  ...all(flag, 'exists visible minimized foreground'),
  bounds: { x: number },
};
const recording = (status) => ({
  status,
  healthy: true,
  expected_components: ['trajectory'],
  issues: [],
  video: null,
});
const sha256 = (bytes) => createHash('sha256').update(bytes).digest('hex');
const PNG = Buffer.from('89504e47', 'hex');

test('a note is written and saved in Mousepad, once the operator allows it', async () => {
  const { desktop, host, answer } = await superviseDesktop();
  const file = path.join(desktop.home, 'note.txt');
  writeFileSync(file, '');
  const { pid } = await desktop.launch('mousepad', ['--disable-server', file]);
  const agent = await host.agent({
    tools: 'ui-control',
    env: { DCC_MCP_UI_CONTROL_PROCESS_ID: String(pid) },
  });
  const { ok, aim } = controlBy(agent);
  await Promise.all([
    ok('wait_for', { condition: { kind: 'control_exists', role: 'text_field', timeout_ms: 20_000 } }),
    answer('allow'),
  ]);
  await ok('act', { action: 'set_text', text: 'Grüße', ...(await aim({ role: 'text_field' })) });
  await ok('act', { action: 'invoke_menu', menu_path: ['File', 'Save'] });
  await expect.poll(() => readFileSync(file, 'utf8')).toBe('Grüße');

  const mock = controlBy(
    await host.agent({ tools: 'ui-control', env: { DCC_MCP_UI_CONTROL_BACKEND: 'mock' } }),
  );
  const [seen] = await Promise.all([mock.ok('snapshot'), answer('allow')]);
  expect(seen).toMatchObject({
    target: { window_title: 'Order Form' },
    capture_provenance: { backend: 'mock' },
  });
});

test('every tool, action and condition works a real form, and answers in its shape', async () => {
  const { desktop, host } = await superviseDesktop(allowed);
  const { window, pid, state } = await launchOrderForm(desktop, 'gtk');
  const agent = await host.agent({
    tools: 'ui-control',
    env: { DCC_MCP_UI_CONTROL_WINDOW_HANDLE: String(window) },
  });
  const { call, ok, aim, fresh } = controlBy(agent);
  const holds = (expected) => expect.poll(state).toMatchObject(expected);
  const until = async (kind, more) =>
    expect(await ok('wait_for', { condition: { kind, timeout_ms: 20_000, ...more } })).toMatchObject({
      snapshot_id: text,
      condition: { kind },
    });
  async function act(action, args) {
    expect(await ok('act', { action, ...args })).toMatchObject({
      session_id: 'default',
      session_active: true,
      target_closed: false,
      action_id: text,
      result: {
        success: true,
        message: text,
        metadata: { requires_new_screenshot: true, policy_tier: text, action_id: text },
      },
      audit: {
        action_kind: action,
        success: true,
        session_id: 'default',
        redacted_fields: args.text ? ['text'] : [],
      },
    });
  }
  const [customer, submit, wrap] = [
    { role: 'text_field', label: 'Customer' },
    { role: 'button', label: 'Submit' },
    { role: 'checkbox' },
  ];
  expect((await agent.client.listTools()).tools).toHaveLength(10);
  await until('control_exists', submit);

  const seen = await call('snapshot');
  const node = {
    id: expect.stringMatching(/^cua:/),
    role: 'window',
    ...all(flag, 'enabled visible'),
    children: list,
  };
  expect(seen).toMatchObject({ success: true, message: text, error: null, prompt: text });
  expect(seen.context).toMatchObject({
    snapshot_id: text,
    observation,
    target,
    accessibility_available: true,
    policy: { allow_find: true },
    state_delta: {},
    snapshot: {
      root: {
        ...node,
        metadata: {
          ui_control: {
            ...all(text, 'backend snapshot_id runtime_id control_type element_token'),
            element_index: 0,
          },
        },
      },
      truncated: flag,
      node_count: number,
      metadata: { ui_control: { target, max_depth: 5, max_nodes: 250 }, computer_use: observation },
    },
    capture_provenance: {
      tool: 'ui_control__snapshot',
      backend: 'dcc-cua',
      pixels_captured: true,
      downscaled: false,
      ...all(number, 'source_width source_height'),
    },
    artifacts: [
      { kind: 'ui_control_snapshot', mime: 'image/png', digest: `sha256:${sha256(seen.images[0])}` },
    ],
  });
  expect(readFileSync(new URL(seen.context.artifacts[0].uri))).toEqual(seen.images[0]);
  expect(await ok('find', { query: 'e', limit: 2 })).toMatchObject({
    snapshot_id: seen.context.snapshot_id,
    count: 2,
  });

  const output_dir = path.join(desktop.home, 'take');
  expect(await ok('recording_start', { output_dir })).toMatchObject({
    target,
    output_dir,
    recording: recording('active'),
    policy: {},
  });
  await act('set_text', { text: 'Ad', ...(await aim(customer)) });
  expect(await ok('recording_state')).toMatchObject({ target, recording: recording('active') });
  expect(await ok('recording_stop')).toMatchObject({ target, recording: recording('stopped') });

  await act('focus', await aim(customer));
  await act('keypress', { keys: ['End'], ...(await fresh()) });
  await until('focused', customer);
  await act('type', { text: 'a L', ...(await fresh()) });
  await until('value_equals', { ...customer, value: 'Ada L' });
  await act('keypress', { keys: ['KP_7', 'KP_ADD'], ...(await fresh()) });
  await until('value_equals', { ...customer, value: 'Ada L7+' });
  await act('game_navigation', { keys: ['Backspace'], duration_ms: 10, ...(await fresh()) });
  await act('keyboard_shortcut', { keys: ['Ctrl+A'], ...(await fresh()) });
  await act('type', { text: 'Grace', ...(await fresh()) });
  await act('toggle', await aim(wrap));
  await until('checked_equals', { ...wrap, checked: true });
  await act('set_checked', { checked: false, ...(await aim(wrap)) });
  await act('select_option', { text: 'Large', ...(await aim({ role: 'combo_box' })) });
  await until('enabled', submit);
  await act('click', await aim(submit));
  await until('text_equals', { query: 'Submitted', text: 'Submitted 1' });
  for (const action of ['move', 'raw_coordinate_click', 'double_click'])
    await act(action, await aim(submit, true));
  await holds({ customer: 'Grace', giftWrap: false, size: 'Large', orders: [{}, {}, {}, {}] });
  const [firstRow] = (await ok('find', { label: 'Item 1' })).matches;
  await act('scroll', { scroll_y: 1200, ...(await aim({ label: 'Products', role: 'table' }, true)) });
  await until('control_missing', { control_id: firstRow.id });
  const { snapshot_id, x, y } = await aim({ role: 'slider' }, true);
  await act('drag', {
    snapshot_id,
    path: [
      { x, y },
      { x: x + 20, y },
    ],
    duration_ms: 50,
  });
  await expect.poll(async () => (await state()).discount).toBeGreaterThan(0);
  expect(await call('wait_for', { condition: { kind: 'disabled', ...submit, timeout_ms: 0 } })).toMatchObject(
    {
      error: 'timeout',
      context: { snapshot_id: text, condition: { kind: 'disabled' } },
    },
  );
  expect(await ok('act', { action: 'invoke_menu', menu_path: ['File', 'New'] })).toMatchObject({
    menu_path: ['File', 'New'],
    effect: text,
    verification_required: flag,
    observation_required: true,
    target,
    audit: {},
  });
  await expect.poll(async () => (await state()).commands).toContain('New');

  const stateAfter = async (action, args?) => (await ok('act', { action, ...args })).window_state;
  expect(await stateAfter('get_window_state')).toMatchObject(windowState);
  for (const restore of ['restore_window', 'show_window']) {
    expect(await stateAfter('minimize_window', await fresh())).toMatchObject({ minimized: true });
    expect(await stateAfter(restore)).toMatchObject({ visible: true });
  }
  expect(await stateAfter('activate_window')).toMatchObject({ foreground: true });
  await stateAfter('minimize_window', await fresh());
  const exact = { session_id: 'default', process_id: pid, window_handle: window };
  expect(await call('prepare_foreground', { ...exact, operation: 'activate' })).toMatchObject({
    error: 'foreground_activation_refused',
    context: {
      foreground_preparation: { stage: 'activation' },
      fresh_observation_required: true,
      blind_retry: false,
    },
  });
  expect(await ok('prepare_foreground', { ...exact, operation: 'restore_activate' })).toMatchObject({
    snapshot_id: text,
    foreground_preparation: {
      stage: 'ready',
      content_input_sent: false,
      window_state: { foreground: true },
      fresh_observation_ready: true,
    },
  });
  expect(await ok('stop_computer_use')).toMatchObject({ active: false, cleanup_pending: false });
});

test('a caller of dcc-cua finds the manifest, the host and the bridge, and fills the form through them', async () => {
  const { desktop, host, shown } = await superviseDesktop(allowed);
  const { pid, state } = await launchOrderForm(desktop, 'gtk');
  const run = (command) =>
    JSON.parse(
      execFileSync(cli, [command], { env: { PATH: process.env.PATH, DESKHAND_HOME: host.home } }).toString(),
    );
  expect(run('manifest')).toMatchObject({
    schema_version: 1,
    name: 'dcc-cua',
    version: '1.3.3',
    executable: { sha256: sha256(readFileSync(cli)) },
    host: {
      protocol_version: 1,
      ensure_command: ['host-ensure'],
      snapshot_transports: list,
      capabilities: list,
    },
    core_bridge: { command: ['host-jsonl'] },
    runtime: { separate_driver_required: false },
  });
  expect(run('ping')).toEqual({ type: 'pong', protocol_version: 1, host_version: '1.3.3' });
  expect(run('host-ensure')).toEqual({ type: 'host_ready', status: 'existing', protocol_version: 1 });

  const bridge = spawnBridge(host.home);
  for (const garbage of ['{', '[]', '{"a":\r1}', Buffer.from([0xff, 0, 0xfe]), 'x'.repeat(5_000_000)]) {
    expect(await bridge.send(garbage)).toMatchObject({ type: 'error', code: 'invalid_request' });
  }
  const { opened, call, action } = await bridge.open({
    process_id: pid,
    allow_raw_input: true,
    allow_recording: true,
    allow_menu_invoke: true,
  });
  expect(opened).toMatchObject({ request_id: 'r1', type: 'session_opened', window_capability: text, target });
  await expect.poll(async () => (await call('accessibility_snapshot')).node_count).toBeGreaterThan(10);
  const seen = await call('snapshot', { max_depth: 5, max_nodes: 250 });
  expect(seen).toMatchObject({
    type: 'snapshot',
    observation,
    accessibility_state_id: text,
    image: { encoding: 'shared_memory', name: `cua_${seen.image.id}` },
  });
  const segment = readFileSync(`/dev/shm/${seen.image.name}`);
  expect([0, 8, 16, 32].map((at) => segment.readBigUInt64LE(at))).toEqual([
    0x4355_4100_5348_4d01n,
    BigInt(seen.image.length),
    BigInt(seen.image.length),
    60n,
  ]);
  expect(sha256(segment.subarray(48))).toBe(seen.observation.capture_provenance.sha256);

  const request = { output_dir: path.join(desktop.home, 'take'), record_video: false };
  expect(await call('recording_start', { request })).toMatchObject({
    type: 'recording_started',
    result: recording('active'),
  });
  await call(
    'execute_action',
    await action({ action: 'set_text', text: 'Ada', intent: 'ordinary_edit' }, 'Customer'),
  );
  const click = await action({ action: 'click', x: null, keys: [] }, 'Submit');
  expect(await call('execute_action', click)).toMatchObject({
    type: 'action_completed',
    success: true,
    ...all(text, 'action_id policy_tier'),
    target_closed: false,
  });
  expect((await call('execute_action', click)).code).toBe('stale_observation');
  await expect.poll(async () => (await state()).orders).toEqual([{ customer: 'Ada', quantity: '1' }]);
  for (const [method, params, reply] of [
    ['recording_state', {}, { type: 'recording_state', result: recording('active') }],
    ['recording_stop', {}, { type: 'recording_stopped', result: recording('stopped') }],
    ['get_window_state', {}, { type: 'window_state', state: windowState }],
    [
      'change_window_state',
      { operation: 'activate' },
      { type: 'window_state_changed', state: { foreground: true } },
    ],
    [
      'invoke_menu',
      { request: { path: ['File', 'New'] } },
      { type: 'menu_invoked', result: { effect: text } },
    ],
    ['resume_session', {}, { type: 'session_resumed' }],
    ['stop_session', {}, { type: 'session_stopped', cleanup_pending: false }],
    ['snapshot', {}, { code: 'permission_denied' }],
  ]) {
    expect(await call(method, params)).toMatchObject(reply);
  }
  expect(await bridge.close()).toBe(0);
  expect(existsSync(`/dev/shm/${seen.image.name}`)).toBe(false);

  const byFile = spawnBridge(host.home, [
    '--snapshot-transport',
    'binary_frame',
    '--output-dir',
    desktop.home,
  ]);
  const { image, _dcc_cua_binary_output: file } = await (
    await byFile.open({ process_id: pid })
  ).call('snapshot');
  expect([file, image.encoding]).toEqual([path.join(desktop.home, 'response-0.bin'), 'binary_frame']);
  expect([readFileSync(file).length, readFileSync(file).subarray(0, 4)]).toEqual([image.length, PNG]);
  await byFile.close();
  await shown(({ sessions }) => !sessions.length);
});
