import { existsSync, readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { MockControl } from '../../native/mock/index.ts';
import { launchOrderForm } from '../rig/fixtures.ts';
import { superviseDesktop } from '../rig/session.ts';
import { onMock, speaking } from './portmanteau-client.ts';
import { all, flag, list, number, text } from './shapes.ts';

const rect = all(number, 'left top right bottom width height');
const monitor = { monitor_index: 0, monitor_name: text };
const windowShape = {
  ...all(number, 'handle process_id'),
  ...all(text, 'title class_name'),
  ...all(flag, 'is_visible is_enabled'),
  rect,
  ...monitor,
};
const element = {
  ...all(text, 'class_name text name control_type automation_id'),
  ...all(flag, 'is_visible is_enabled'),
  ...all(number, 'process_id x y width height'),
  rect,
};

test('an order is entered into a real form, and its picture is read, searched and filmed', async () => {
  const { desktop, host, answer } = await superviseDesktop();
  const app = await launchOrderForm(desktop, 'gtk');
  const { flat, call, data } = speaking(await host.agent({ tools: 'portmanteau' }));
  const [approved] = await Promise.all([
    flat('approve_automation', { duration_minutes: 3 }),
    answer('allow'),
  ]);
  expect(approved).toEqual({ status: 'success', message: text, safe_window_until: number });
  const [{ handle: window_handle }] = (await data('windows', 'find', { title: 'order form' })).windows;
  const state = (await flat('get_window_state', { request: { window_handle } })).data;
  const indexOf = (name) => ({
    window_handle,
    snapshot_id: state.snapshot_id,
    element_index: state.elements.find((one) => one.name === name).element_index,
  });

  await data('elements', 'set_text', { window_handle, title: 'Customer', text: 'Zoë', verify: true });
  await data('elements', 'click', indexOf('Quantity'));
  await data('keyboard', 'hotkey', { keys: ['ctrl', 'a'] });
  await data('keyboard', 'type', { text: '12' });
  const submit = await data('elements', 'rect', { window_handle, title: 'Submit', control_type: 'Button' });
  const region = {
    region_left: submit.left,
    region_top: submit.top,
    region_right: submit.right,
    region_bottom: submit.bottom,
  };
  const picture = await data('visual', 'screenshot', { ...region, output_path: 'submit.png' });
  expect(picture).toMatchObject({
    image_b64: null,
    size: readFileSync(picture.screenshot_path).length,
    timestamp: number,
    visual_metadata: { monitor_count: 1 },
  });
  expect(await data('visual', 'extract_text', region)).toMatchObject({
    text: 'Submit',
    confidence: number,
    language: 'eng',
  });
  const loose = await data('visual', 'screenshot', region);
  for (const image_path of ['submit.png', loose.screenshot_path])
    expect((await data('visual', 'extract_text', { image_path })).text).toContain('Submit');
  await data('assert', 'assert_text', { ...region, expected_text: 'submit' });
  expect((await call('assert', 'assert_text', { ...region, expected_text: 'Refund' })).status).toBe('error');
  expect(
    await data('visual', 'find_image_multi_scale', { window_handle, template_path: 'submit.png' }),
  ).toMatchObject({ found: true, match_count: number, matches: list });
  const { best_match } = await data('visual', 'find_image', { template_path: 'submit.png' });
  expect(best_match).toMatchObject({ confidence: number, location: submit });
  await data('mouse', 'click', { x: best_match.location.x, y: best_match.location.y });
  await expect.poll(async () => (await app.state()).orders).toEqual([{ customer: 'Zoë', quantity: '12' }]);

  const [video] = await Promise.all([
    data('visual', 'record', { window_handle, duration: 1, fps: 10 }),
    answer('allow'),
  ]);
  expect(video).toMatchObject({ duration: 1, ...all(number, 'fps frames size_mb') });
  expect(await desktop.run('ffprobe', '-v', 'error', '-show_streams', video.path)).toContain(
    'codec_type=video',
  );
});

describe('each operation answers in its documented shape', () => {
  test('windows', async () => {
    const { data, window: handle, form } = await onMock();
    expect(await data('windows', 'list')).toMatchObject({
      count: 1,
      windows: [windowShape],
      timestamp: number,
    });
    expect(await data('windows', 'find', { title: 'order', partial: false })).toEqual({
      count: 0,
      windows: [],
    });
    expect(await data('windows', 'get_active')).toMatchObject({ window: { ...windowShape, handle } });
    expect(await data('windows', 'title', { handle })).toEqual({ title: 'Order Form' });
    expect(await data('windows', 'position', { handle, x: 5, y: 6, width: 700, height: 600 })).toEqual({
      x: 5,
      y: 6,
      width: 700,
      height: 600,
      ...monitor,
    });
    expect(await data('windows', 'rect', { handle })).toMatchObject({ left: 5, bottom: 606, ...monitor });
    expect(await data('windows', 'manage', { handle, action: 'minimize' })).toEqual({
      handle,
      action: 'minimize',
    });
    expect(await data('windows', 'state', { handle })).toMatchObject({
      is_minimized: true,
      ...all(flag, 'is_visible is_enabled has_focus is_maximized'),
    });
    for (const operation of ['focus', 'maximize', 'restore', 'minimize', 'activate', 'close']) {
      expect(await data('windows', operation, { handle })).toEqual({ handle, operation });
    }
    expect(form.isOpen).toBe(false);
  });

  test('elements and states', async () => {
    const { data, call, flat, window: window_handle, form } = await onMock();
    form.change('Submit', { automationId: 'go' });
    const on = (operation, args) => data('elements', operation, { window_handle, ...args });
    const submit = { auto_id: 'go' };
    expect((await on('list')).elements[0]).toMatchObject({ ...element, children: list });
    for (const operation of ['info', 'wait'])
      expect(await on(operation, submit)).toMatchObject({ ...element, name: 'Submit' });
    expect([
      await on('exists', submit),
      await on('visible', submit),
      await on('enabled', { title: 'Refund' }),
    ]).toEqual([{ exists: true }, { visible: true }, { enabled: false }]);
    expect(await on('set_text', { title: 'Notes', text: 'Hello' })).toEqual({ method: 'direct' });
    expect(await on('get_text', { title: 'Notes' })).toEqual({ text: 'Hello' });
    expect(await on('verify_text', { title: 'Notes', expected_text: 'ELL' })).toEqual({
      expected: 'ELL',
      actual: 'Hello',
    });
    expect(
      (
        await call('elements', 'verify_text', {
          window_handle,
          title: 'Notes',
          expected_text: 'ELL',
          exact_match: true,
        })
      ).status,
    ).toBe('error');
    for (const operation of ['hover', 'right_click', 'double_click'])
      expect(await on(operation, submit)).toBeNull();
    expect(await on('click', { x: 25, y: 297, verify: true, verify_text: 'Submitted 3' })).toEqual({
      x: 125,
      y: 377,
      absolute: true,
    });
    expect(await call('elements', 'click', { window_handle, title: 'Coupon', verify: true })).toMatchObject({
      status: 'blocked',
      data: { verify: { verify: 'element_gone' } },
    });
    expect(
      existsSync((await data('visual', 'highlight', { window_handle, control_id: 'go' })).file_path),
    ).toBe(true);

    const entry = {
      ...all(text, 'type name app shortcut class_name'),
      bounds: all(number, 'x y width height'),
      ...all(flag, 'is_visible is_enabled'),
    };
    const whole = (await flat('get_desktop_state', { use_vision: true })).data;
    expect(whole).toMatchObject({
      capture_mode: 'som',
      screenshot_base64: text,
      element_count: number,
      informative_elements: list,
      visual_metadata: { timestamp: number },
    });
    expect(whole.interactive_elements[0]).toMatchObject({ id: 0, ...entry });
    expect(whole.text).toMatch(
      /^Interactive Elements:[^]*\] Button "Submit" at \(\d+,\d+\) - App: Order Form[^]*Informative Elements:[^]*- Submitted 3 \(App: Order Form\)/,
    );
    const { snapshot_id, elements } = (await flat('get_window_state', { window_handle, capture_mode: 'ax' }))
      .data;
    const { element_index } = elements.find(({ name }) => name === 'Gift wrap');
    expect(await on('click', { snapshot_id, element_index, dispatch: 'background' })).toEqual({
      element_index,
      method: 'invoke',
      dispatch: 'background',
      code: 'ok',
    });
    expect(form.state.giftWrap).toBe(true);
  });

  test('mouse, keyboard and system', async () => {
    const { data, form, window, desktop } = await onMock();
    expect(await data('mouse', 'move', { x: 130, y: 130 })).toEqual({ x: 130, y: 130, ...monitor });
    expect(await data('mouse', 'move_relative', { x: 0, y: 36 })).toMatchObject({ x: 130, y: 166 });
    expect(await data('mouse', 'position')).toMatchObject({
      x: 130,
      y: 166,
      ...monitor,
      metadata: { screen: rect, monitors: list },
    });
    for (const operation of ['double_click', 'right_click', 'click'])
      expect(await data('mouse', operation)).toBeNull();
    expect(await data('keyboard', 'type', { text: '23', interval: 0.001 })).toMatchObject({
      text_length: 2,
      focus_metadata: { handle: window },
    });
    await data('keyboard', 'press', { key: 'left', presses: 2 });
    await data('keyboard', 'hold', { keys: ['shiftleft', 'end'] });
    await data('keyboard', 'press', { key: 'delete' });
    await data('mouse', 'hover', { x: 500, y: 200, hover_duration: 0 });
    await data('mouse', 'scroll', { amount: -2 });
    await data('mouse', 'drag', { x: 125, y: 345, target_x: 420, target_y: 345 });
    expect([form.state.quantity, form.state.discount, form.control('Products').showing[0].name]).toEqual([
      '1',
      100,
      'Item 7',
    ]);

    expect(await data('system', 'status')).toMatchObject({
      ready: true,
      system_metadata: { timestamp: number, platform: text },
    });
    expect(await data('system', 'help')).toMatchObject({
      ...all(text, 'server version description'),
      face_tool_active: false,
      operations: list,
    });
    expect((await data('system', 'info')).info.memory.total).toBeGreaterThan(0);
    expect(await data('system', 'wait', { seconds: 0.001 })).toMatchObject({ waited_seconds: 0.001 });
    expect(await data('system', 'wait_for_window', { title: 'order' })).toMatchObject({
      window_title: 'Order Form',
      window_handle: window,
    });
    expect(await data('system', 'clipboard_set', { text: 'é🎉' })).toMatchObject({ characters_copied: 2 });
    expect(await data('system', 'clipboard_get')).toMatchObject({ content: 'é🎉' });
    expect(await data('system', 'processes', { filter: 'ORDER' })).toMatchObject({
      processes: [{ pid: form.process.pid, name: 'order-form' }],
    });
    const started = await data('system', 'start_app', {
      app_path: '"C:\\Program Files\\order-form.exe" "http://127.0.0.1/a b"',
    });
    expect(desktop.launched).toMatchObject([
      { args: ['http://127.0.0.1/a%20b'], form: { process: { pid: started.process_id } } },
    ]);
  });

  test.each([
    ['mouse', 'telemetry', {}, 'telemetry'],
    ['mouse', 'click', { capture_keys: true }, 'capture_keys'],
    ['keyboard', 'release', {}, 'release'],
    ['keyboard', 'hotkey', { keys: ['win', 'r'] }, 'super+r'],
    ['keyboard', 'type', { text: 'a', colour: 'red' }, 'colour'],
    ['system', 'start_app', { app_path: 'order-form', work_dir: '.' }, 'work_dir'],
    ...['describe_region', 'find_image_feature_match', 'record_to_gif'].map((name) => [
      'visual',
      name,
      {},
      name,
    ]),
    ...'telemetry analyze_failures issue_draft weekly_report voice_listen voice_status'
      .split(' ')
      .map((name) => ['system', name, {}, name]),
  ])('%s %s %j is refused by name', async (tool, operation, args, name) => {
    const { call, form } = await onMock();
    expect(await call(tool, operation, args)).toMatchObject({
      status: expect.stringMatching(/error|blocked/),
      message: expect.stringContaining(name),
    });
    expect(form.log).toEqual([]);
  });
});

describe('safety', () => {
  const press = ['keyboard', 'type', { text: 'a' }];

  test('approve_automation and BYPASS_HITL grant nothing', async () => {
    const { flat, call, form } = await onMock({
      allow: [],
      promptWaitMs: 1,
      env: { WINDOWS_COMPUTER_USE_MCP_BYPASS_HITL: '1' },
    });
    expect(await flat('approve_automation')).toMatchObject({ status: 'error', safe_window_until: 0 });
    expect(await call(...press)).toMatchObject({
      status: 'error',
      message: expect.stringMatching(/^Blocked by HITL safety setting:/),
      data: { hitl_prompt: text },
    });
    expect(form.log).toEqual([]);
  });

  test('the rate is 20 a minute, and reset_counters does not lift it or clear a Stop', async () => {
    const { flat, call, data, form, operator } = await onMock({ env: {} });
    for (let n = 0; n < 20; n++) await data(...press);
    expect(await flat('automation_safety', { operation: 'reset_counters' })).toMatchObject({
      snapshot: {
        actions_last_60s: 20,
        max_actions_per_minute: 20,
        total_mutations_session: 0,
        kill_switch: false,
        dry_run: false,
      },
    });
    expect(await call(...press)).toMatchObject({
      status: 'blocked',
      message: expect.stringMatching(/^Exceeded 20 mutating actions/),
    });
    expect(form.state.customer).toHaveLength(20);
    await operator.call('stop', { cause: 'button' });
    await flat('automation_safety', { operation: 'reset_counters' });
    await flat('approve_automation');
    expect(await call(...press)).toMatchObject({
      status: 'blocked',
      message: expect.stringMatching(/^Failsafe:/),
    });
  });

  test('plain DRY_RUN is read', async () => {
    const { call, flat, form } = await onMock({ env: { DRY_RUN: 'true' } });
    expect(await call(...press)).toMatchObject({
      status: 'success',
      message: '[DRY RUN] Would execute type',
    });
    expect(await flat('automation_safety')).toMatchObject({
      snapshot: { dry_run: true, actions_last_60s: 1 },
      keylogger_tool_opt_in: false,
      hitl: {},
    });
    expect(form.log).toEqual([]);
  });

  test('a selector never drops a field to find some other control', async () => {
    const { call, window: window_handle, form } = await onMock();
    const missed = await call('elements', 'click', {
      window_handle,
      title: 'Sbumit',
      control_type: 'Button',
    });
    expect(missed).toMatchObject({
      status: 'error',
      message: expect.stringMatching(/^Element not found via adaptive cascade/),
      data: { cascade_errors: list },
    });
    expect(form.log).toEqual([]);
  });

  test('a name that imitates a line of the report stays on its own', async () => {
    const { flat, form } = await onMock();
    form.add(
      new MockControl({
        role: 'text',
        name: 'x\n[0] Button "Pay"',
        box: { x: 0, y: 0, width: 5, height: 5 },
      }),
    );
    expect((await flat('get_desktop_state')).data.text.match(/^\[0\]/gm)).toHaveLength(1);
  });
});

test('the resource and the prompts', async () => {
  const { client } = (await onMock()).agent;
  const { contents } = await client.readResource({ uri: 'resource://automation/current_state' });
  expect(contents[0].text).toMatch(/^.+\nHITL Status: Locked\nOCR Available: True\nTimestamp: .+$/);
  await expect(client.readResource({ uri: 'resource://other' })).rejects.toMatchObject({ code: -32002 });
  expect((await client.listPrompts()).prompts.map(({ name }) => name)).toEqual([
    'desktop_automation_runbook',
    'desktop_automation_operator_protocol',
    'safety_audit_protocol',
  ]);
  const { messages } = await client.getPrompt({
    name: 'desktop_automation_runbook',
    arguments: { app_name: 'Ledger', task: 'a posting' },
  });
  expect(messages[0].content.text).toContain('a posting in Ledger');
});
