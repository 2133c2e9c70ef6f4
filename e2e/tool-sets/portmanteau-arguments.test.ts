import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { callTool, openAgent } from '../../host/mcp/agent.ts';
import { MockControl } from '../../native/mock/index.ts';
import { everyday } from '../rig/mock-host.ts';
import { onMock, speaking } from './portmanteau-client.ts';
import { all, number, text } from './shapes.ts';

const corner = { region_left: 0, region_top: 0, region_right: 160, region_bottom: 120 };

describe("what windows-computer-use-mcp's callers send", () => {
  test("a session reads its own screenshots without exec, and no other session's", async () => {
    const host = await onMock({ allow: [{ app: '*', can: everyday }], promptWaitMs: 1 });
    const { data, window: window_handle, engine, home } = host;
    const { screenshot_path: own } = await data('visual', 'screenshot', { window_handle, ...corner });
    expect(await data('assert', 'hash', { image_path: own })).toMatchObject({ width: 160, height: 120 });
    expect(await data('visual', 'find_image', { image_path: own, template_path: own })).toMatchObject({
      found: true,
    });

    const other = await openAgent(engine, { client: 'other', toolSet: 'portmanteau', env: {} });
    const stranger = speaking({ call: (name, args) => callTool(other, name, args) });
    const refused = { status: 'error', message: expect.stringMatching(/^Blocked by HITL/) };
    expect(await stranger.call('assert', 'hash', { image_path: own })).toMatchObject(refused);
    writeFileSync(path.join(home, 'copy.png'), readFileSync(own));
    expect(await host.call('assert', 'hash', { image_path: path.join(home, 'copy.png') })).toMatchObject(
      refused,
    );
  });

  test.each([
    ['bmp', 'BM'],
    ['PNG', '\x89PNG'],
    ['jpg', '\xff\xd8'],
    ['webp', 'RIFF'],
    ['tiff', 'II*'],
  ])('format %s is written, and read again', async (format, start) => {
    const { data, window: window_handle } = await onMock();
    const { screenshot_path } = await data('visual', 'screenshot', { window_handle, ...corner, format });
    expect(readFileSync(screenshot_path, 'latin1').slice(0, start.length)).toBe(start);
    expect(await data('assert', 'hash', { image_path: screenshot_path })).toMatchObject({ width: 160 });
  });

  test.each([
    ['visual', 'screenshot', { fps: 10, ocr_provider: 'tesseract', ocr_config: '--psm 3' }],
    ['windows', 'list', { colour: 'red' }],
    ['system', 'status', { verbose: true }],
    ['mission', 'run_preset', { strategy: 'visual' }],
  ])('%s %s leaves %j aside, and says so', async (tool, operation, args) => {
    const named = Object.keys(args).map((name) => `"${name}"`);
    expect(await (await onMock()).call(tool, operation, args)).toMatchObject({
      status: 'success',
      message: expect.stringContaining(`had no effect: ${named.join(', ')}.`),
    });
  });

  test('an action takes a remark, and refuses what might have changed it', async () => {
    const { call, form } = await onMock();
    const typed = await call('keyboard', 'type', { text: 'a', reason: 'testing' });
    expect(typed.message).toContain('had no effect: "reason"');
    expect((await call('keyboard', 'type', { text: 'b', dry_run: true })).message).toContain('dry_run');
    expect(form.state.customer).toBe('a');
  });

  test('monitor_index places an element’s point, and a long timeout is only a limit', async () => {
    const { data, call, form, window: window_handle } = await onMock();
    const { x, y } = form.boundsOf('Submit');
    const point = { window_handle, x: x + 5, y: y + 5, absolute: true };
    expect((await call('elements', 'click', { ...point, monitor_index: 1 })).message).toContain(
      'last monitor',
    );
    await data('elements', 'click', { ...point, monitor_index: 0 });
    await data('mouse', 'click', { amount: 1, clicks: 2 });
    await data('mouse', 'scroll', { amount: 0 });
    expect(form.state.orders).toHaveLength(3);
    await data('elements', 'wait', { window_handle, title: 'Submit', timeout: 60 });
    await data('system', 'wait_for_window', { title: 'order', timeout: 60 });
  });

  test("keys have PyAutoGUI's names", async () => {
    const { data, form } = await onMock();
    form.focusOn('Notes');
    for (const key of [
      'num1',
      'add',
      'NUM2',
      'multiply',
      'subtract',
      'divide',
      'decimal',
      '\n',
      ' ',
      'x',
      '\b',
    ])
      await data('keyboard', 'press', { key });
    expect(form.state.notes).toBe('1+2*-/.\n ');
  });

  test('results have the fields that its callers read', async () => {
    const { data, flat, window: window_handle } = await onMock();
    const info = (title) => data('elements', 'info', { window_handle, title });
    expect(await info('Submit')).toMatchObject({ element_type: 'button' });
    expect(await info('Quantity')).toMatchObject({ element_type: 'edit', is_readonly: false });
    const size = await info('Size');
    expect(size.element_type).toBe('combobox');
    expect(size.items[size.selected_index]).toBe(size.selected_text);
    expect((await data('mouse', 'position')).metadata).toMatchObject({
      virtual_screen: expect.stringMatching(/^\d+x\d+$/),
      monitor_count: 1,
      monitors: [{ primary: true, dpi: 96 }],
    });
    expect((await data('system', 'info')).info).toMatchObject({
      ...all(number, 'memory_total_gb memory_percent disk_total_gb disk_percent'),
      ...all(text, 'boot_time os_name'),
      window_count: 1,
    });
    expect((await flat('cua_computer_use_screenshot', { window_handle })).data).toMatchObject({
      image_b64: expect.stringMatching(/^iVBOR/),
      compat: text,
    });
  });

  test("a window's state has controls at any depth, and one is clicked by its index", async () => {
    const { data, flat, form, window: window_handle } = await onMock();
    const box = { x: 330, y: 445, width: 60, height: 20 };
    let deep = new MockControl({ role: 'button', name: 'Deep', box });
    for (let level = 0; level < 12; level++)
      deep = new MockControl({ role: 'group', name: `Level ${level}`, box, children: [deep] });
    form.add(deep);
    const { snapshot_id, elements } = (await flat('get_window_state', { window_handle, capture_mode: 'ax' }))
      .data;
    const { element_index } = elements.find(({ name }) => name === 'Deep');
    expect(await data('elements', 'click', { window_handle, snapshot_id, element_index })).toMatchObject({
      method: 'click',
    });
  });

  test('a recorded key goes to the window that its line names', async () => {
    const { data, form, desktop, home } = await onMock();
    const inFront = desktop.openOrderForm();
    mkdirSync(path.join(home, 'missions'));
    const line = { kind: 'hotkey', keys: 'shift + a', window_handle: form.handle };
    writeFileSync(path.join(home, 'missions', 'm.jsonl'), JSON.stringify(line));
    await data('mission', 'replay', { mission_id: 'm' });
    expect([form.state.customer, inFront.state.customer]).toEqual(['A', '']);
  });

  test.each(['analyze_winapp', 'global_keylogger', 'automation_face'])(
    '%s says what to use',
    async (name) => {
      expect(await (await onMock()).flat(name, { operation: 'start' })).toMatchObject({
        status: 'error',
        message: expect.stringContaining(`${name} is not offered`),
        recovery_tip: expect.stringMatching(/^Use /),
      });
    },
  );
});
