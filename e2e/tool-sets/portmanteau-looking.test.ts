import { createHash } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { Transformer } from '@napi-rs/image';
import { describe, expect, test } from 'vitest';
import { MockControl } from '../../native/mock/index.ts';
import { everyday } from '../rig/mock-host.ts';
import { onMock } from './portmanteau-client.ts';

const patiently = { timeout: 20_000 };
const control = (role, name, more = {}) =>
  new MockControl({ role, name, box: { x: 330, y: 445, width: 60, height: 20 }, ...more });

describe('automation_smart', () => {
  test.each(['Submit', 'the submit button', 'The "Submit" Button'])('%s is clicked', async (description) => {
    const { flat, form } = await onMock();
    form.add(control('button', 'Submit later'));
    expect((await flat('automation_smart', { operation: 'click', description })).data).toMatchObject({
      clicked: { title: 'Submit', control_type: 'Button', window_handle: form.handle },
    });
    expect(form.state.commands).toEqual(['Submit']);
  });

  test.each(['Submit all', 'Sub', 'the Submit link', 'the button'])(
    '%s fits nothing',
    async (description) => {
      const { call, form } = await onMock();
      expect((await call('smart', 'click', { description })).data.code).toBe('not_found');
      expect(form.log).toEqual([]);
    },
  );

  test('of two that fit, neither is clicked until a window is named', async () => {
    const { call, data, form, desktop } = await onMock();
    const other = desktop.openOrderForm();
    const asked = await call('smart', 'click', { description: 'Submit' });
    expect([asked.status, asked.data.candidates.length, form.log, other.log]).toEqual([
      'clarification_needed',
      2,
      [],
      [],
    ]);
    await data('smart', 'click', { description: 'Submit', window_handle: form.handle });
    expect([form.state.orders.length, other.state.orders.length]).toEqual([1, 0]);
  });

  test('lists tell nothing of a window that is not granted', async () => {
    const { data, desktop, window } = await onMock({ allow: [{ app: 'order-form', can: everyday }] });
    const { handle } = desktop.openOrderForm({ app: 'mail', title: 'Private' });
    expect((await data('smart', 'discover')).apps).toMatchObject([
      { app: 'mail', title: '', handle, controls: 0 },
      { title: 'Order Form' },
    ]);
    expect((await data('smart', 'discover', { query: 'priv' })).apps).toEqual([]);
    expect((await data('smart', 'list_apps')).apps).toHaveLength(2);
    const { buttons, edits } = await data('smart', 'list_controls', { window_handle: window });
    expect(buttons.map(({ title }) => title)).toContain('Submit');
    expect(edits.map(({ title }) => title)).toEqual(['Customer', 'Quantity', 'Password', 'Notes']);
  });
});

describe('automation_watch', () => {
  test.each([
    [
      'window_appears',
      'UPDATE',
      ({ desktop }) => desktop.openOrderForm({ title: 'An update' }),
      { title: 'An update' },
    ],
    ['window_closes', 'order', ({ form }) => form.close(), { closed: true }],
    ['text_appears', 'SAVED', ({ form }) => form.add(control('text', 'All saved')), { found: 'SAVED' }],
    [
      'element_appears',
      'go "on"]',
      ({ form }) => form.add(control('button', 'Go "on"] now')),
      { title: 'Go "on"] now' },
    ],
  ])('%s', async (condition, target, happen, detail) => {
    const host = await onMock();
    const { watcher_id } = await host.data('watch', 'start', {
      condition,
      target,
      window_handle: host.window,
    });
    const status = () => host.call('watch', 'status', { watcher_id });
    expect(await status()).toMatchObject({ status: 'blocked', data: { status: 'running' } });
    happen(host);
    await expect
      .poll(status, patiently)
      .toMatchObject({ status: 'success', data: { status: 'triggered', detail } });
  });

  test('a watcher ends with its time, with stop, and with Stop', async () => {
    const { data, call, operator } = await onMock();
    const start = (watcher_id, timeout) =>
      data('watch', 'start', { condition: 'window_appears', target: 'never', watcher_id, timeout });
    const states = async () =>
      Object.values((await call('watch', 'list')).data.watchers).map(({ status }) => status);
    await Promise.all([start('a', 0), start('b', 600), start('c', 600)]);
    await data('watch', 'stop', { watcher_id: 'b' });
    await expect.poll(states, patiently).toEqual(['timeout', 'stopped', 'running']);
    await operator.call('stop', { cause: 'button' });
    await operator.call('resume', {});
    await expect.poll(states, patiently).toEqual(['timeout', 'stopped', 'stopped']);
  });

  test('a title that may not be seen is neither found nor called closed', async () => {
    const { data, call, desktop } = await onMock({
      allow: [{ app: 'order-form', can: everyday }],
      promptWaitMs: 1,
    });
    desktop.openOrderForm({ app: 'mail', title: 'Private' });
    const closes = await call('watch', 'start', { condition: 'window_closes', target: 'Private' });
    expect(closes.data.code).toBe('approval_pending');
    const { watcher_id } = await data('watch', 'start', {
      condition: 'window_appears',
      target: 'Private',
      timeout: 0,
    });
    const state = async () => (await call('watch', 'status', { watcher_id })).data.status;
    await expect.poll(state, patiently).toBe('timeout');
  });
});

describe('automation_assert', () => {
  /** 90 by 80, and darker to the right; `marked` pixels at its start are black. */
  function gradient(home, name, marked = 0) {
    const grey = Array.from({ length: 90 * 80 }, (_, at) => (at < marked ? 0 : 255 - 2 * (at % 90)));
    const pixels = Uint8Array.from(grey.flatMap((level) => [level, level, level, 255]));
    const file = path.join(home, name);
    writeFileSync(file, Transformer.fromRgbaPixels(pixels, 90, 80).pngSync());
    return { file, colours: Uint8Array.from(grey.flatMap((level) => [level, level, level])) };
  }

  test('files are hashed and compared', async () => {
    const { data, call, home } = await onMock();
    const [before, after] = [gradient(home, 'a.png'), gradient(home, 'b.png', 180)];
    const pair = { image_path: before.file, image_path_b: after.file, evidence_bundle: true };
    expect((await data('assert', 'hash', pair)).hash).toBe('f'.repeat(16));
    expect((await data('assert', 'hash', { ...pair, hash_algorithm: 'sha256' })).hash).toBe(
      createHash('sha256').update(before.colours).digest('hex'),
    );
    expect(await data('assert', 'assert_changed', pair)).toMatchObject({
      changed_pct: 2.5,
      pixels_changed: 180,
    });
    expect(await call('assert', 'assert_unchanged', pair)).toMatchObject({
      status: 'error',
      data: { evidence: { after_path: after.file } },
    });
    const below = { ...pair, region_left: 0, region_top: 2, region_right: 90, region_bottom: 500 };
    expect(await data('assert', 'assert_unchanged', below)).toMatchObject({ total_pixels: 90 * 78 });
    expect((await call('assert', 'assert_changed', below)).status).toBe('error');
  });

  test('a window is waited for, and searched', async () => {
    const { data, call, form, window: window_handle } = await onMock();
    const waiting = { window_handle, poll_interval_s: 0.05, hash_algorithm: 'sha256' };
    expect(await data('assert', 'wait_stable', waiting)).toMatchObject({ stable: true, frames_observed: 2 });
    const never = { ...waiting, stable_frames_required: 99, timeout_s: 0.5 };
    expect(await call('assert', 'wait_stable', never)).toMatchObject({
      status: 'error',
      data: { stable: false },
    });
    const area = { window_handle, region_left: 10, region_top: 20, region_right: 200, region_bottom: 140 };
    const { screenshot_path: template_path } = await data('visual', 'screenshot', area);
    const around = { ...area, region_left: 4, region_top: 8, template_path };
    expect(await data('assert', 'assert_template', around)).toMatchObject({ center_x: 105, center_y: 80 });
    expect(form.log).toEqual([]);
  });
});

describe('automation_dialog and automation_shortcut', () => {
  test('a path replaces what the field held, and the key follows', async () => {
    const { data, call, form } = await onMock();
    form.focusOn('Quantity');
    const submitting = { path: 'C:\\Zoë\\a b.txt', confirm_key: 'tab', pause_before_confirm_s: 0 };
    expect(await data('dialog', 'submit_path', submitting)).toMatchObject({
      submitted: true,
      path_length: 14,
    });
    expect([form.state.quantity, form.focus.name]).toEqual([submitting.path, 'Password']);
    expect((await call('dialog', 'set_path', { path: 'a\nb' })).message).toContain('one line');
  });

  test("a named shortcut goes to its application's window, and to no other", async () => {
    const { data, call, form, desktop } = await onMock();
    const send = { app: 'VRoid', action: 'front_view', pause: 0 };
    expect((await call('shortcut', 'send', send)).data.code).toBe('missing_window');
    const studio = desktop.openOrderForm({ title: 'VRoid Studio 2' });
    form.raise();
    await data('shortcut', 'send', send);
    expect([studio.state.customer, form.state.customer]).toEqual(['1', '']);
    expect((await data('shortcut', 'describe', { ...send, action: 'export_vrm' })).keys).toBe('f8');
    expect((await call('shortcut', 'profile_list')).message).toContain('automation_keyboard');
  });
});
