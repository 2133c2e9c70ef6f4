import { readdirSync } from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { mockHost, temporaryHome } from '../../../e2e/rig/mock-host.ts';
import { pixelsRule } from '../../../e2e/rig/pixels.ts';
import { lowerCeiling, raisesCeiling } from '../../authority/policy/pixel-ceilings.ts';
import { widens } from '../../authority/policy/rules.ts';
import { centre, pixelActions, pixelRights } from '../../contract/index.ts';
import { controlRecording, Trajectory } from '../../recording/index.ts';

async function byPixels(ceiling = {}) {
  const host = mockHost({ allow: [pixelsRule('order-form', ceiling)] });
  const { form, window } = host;
  const agent = await host.agent();
  async function at(name) {
    const observation = (await agent.ok('snapshot', { window })).field('observation');
    const { x, y } = centre(form.boundsOf(name));
    return { window, observation, x: x - form.bounds.x, y: y - form.bounds.y };
  }
  return { ...host, agent, at };
}

function skipAhead(ms) {
  const now = performance.now.bind(performance);
  const spy = vi.spyOn(performance, 'now').mockImplementation(() => now() + ms);
  onTestFinished(() => spy.mockRestore());
}

describe('a pixels-only grant', () => {
  test('gives an unscaled picture and no controls, and works by points', async () => {
    const { agent, form, window, at } = await byPixels();
    form.move({ width: 1600 });
    const seen = await agent.ok('snapshot', { window });
    expect(seen.field('image')).toBe('1600x520');
    expect(seen.text).not.toContain('Customer');
    const typed = await agent.ok('type', { ...(await at('Customer')), text: 'Ada' });
    expect(typed.text).not.toContain('Customer');
    expect(form.state.customer).toBe('Ada');
    expect(form.log.every(({ kind }) => kind === 'input')).toBe(true);
  });

  test.each([
    ['find', { text: 'Submit' }],
    ['wait_for', { text: 'Submit' }],
    ['menu', { path: ['File', 'Save'] }],
    ['set_value', { selector: 'edit', value: 'x' }],
    ['window', { action: 'close' }],
    ['window', { action: 'maximize' }],
  ])('rules out %s %j', async (tool, args) => {
    const { agent, form, window } = await byPixels();
    expect((await agent.call(tool, { window, ...args })).code).toBe('unsupported_action');
    expect(form.log).toEqual([]);
  });

  test.each([
    ['click', 'click', {}],
    ['double_click', 'click', { count: 2 }],
    ['move', 'click', { count: 0 }],
    ['scroll', 'scroll', { direction: 'down' }],
    ['type', 'type', { text: 'a' }],
    ['keypress', 'press', { keys: 'a' }],
    ['keyboard_shortcut', 'press', { keys: 'ctrl+a' }],
    ['game_navigation', 'press', { keys: 'a', hold_ms: 1 }],
  ])('allows %s only if the ceiling lists it', async (name, tool, args) => {
    const others = pixelActions.filter((one) => !one.endsWith(`coordinate_${name}`) && one !== name);
    for (const [actions, code] of [
      [others, 'permission_denied'],
      [[name], undefined],
    ]) {
      const { agent, form, window, at } = await byPixels({ allowed_actions: actions });
      const aim = tool === 'click' || tool === 'scroll' ? await at('Customer') : { window };
      expect((await agent.call(tool, { ...aim, ...args })).code).toBe(code);
      expect(form.log.length > 0).toBe(!code);
    }
  });

  test('brings the window forward only if the ceiling allows that', async () => {
    const { agent, desktop, form, window } = await byPixels({ window_operations: ['minimize'] });
    desktop.openWindow({ app: 'other' });
    expect((await agent.call('press', { window, keys: 'a' })).code).toBe('focus_lost');
    expect((await agent.call('window', { window, action: 'activate' })).code).toBe('permission_denied');
    expect(form.log).toEqual([]);
  });

  test('still keeps keys out of a password field', async () => {
    const { agent, form, at } = await byPixels();
    const before = form.state.passwordLength;
    expect((await agent.call('type', { ...(await at('Password')), text: 'x' })).code).toBe('hard_denied');
    expect(form.state.passwordLength).toBe(before);
  });

  test('is bound to one window of one process, for its minutes', async () => {
    const { agent, desktop, form, window } = await byPixels({ ttl_minutes: 1 });
    await agent.ok('snapshot', { window });
    for (const pid of [form.process.pid, undefined]) {
      const other = desktop.openOrderForm({ pid });
      expect((await agent.call('snapshot', { window: other.handle })).code).toBe('invalid_target');
    }
    skipAhead(61_000);
    expect((await agent.call('snapshot', { window })).text).toMatch(/^permission_denied: .*expired/);
  });

  test("records video only, in the operator's folder", async () => {
    const root = temporaryHome();
    const { agent, engine, window, at } = await byPixels({ recording: { output_root: root } });
    expect((await agent.call('recording', { window, action: 'start', video: false })).code).toBe(
      'invalid_action',
    );
    const elsewhere = { action: 'start', window, folder: temporaryHome() };
    await expect(
      agent.session.call('test', {}, (call) => controlRecording(call, engine.recorder, elsewhere)),
    ).rejects.toMatchObject({ code: 'invalid_action' });
    const folder = (await agent.ok('recording', { window, action: 'start' })).field('path');
    expect(path.dirname(folder)).toBe(root);
    await agent.ok('click', await at('Submit'));
    await expect
      .poll(async () => (await Trajectory.read(folder)).segments.length, { timeout: 20_000 })
      .toBe(1);
    await agent.ok('recording', { action: 'stop' });
    expect(readdirSync(folder, { recursive: true }).filter((file) => /\.(png|json)$/.test(file))).toEqual([]);
  });

  test('a lower ceiling gives nothing that either lacks, and lifting one waits for the operator', () => {
    const ceiling = fc.record(
      {
        allowed_actions: fc.subarray([...pixelActions]),
        ttl_minutes: fc.integer({ min: 1, max: 60 }),
        recording: fc.record({ output_root: fc.constantFrom('/a', '/b') }),
        capture_preparation: fc.record({ allow_snapshot: fc.boolean() }),
        allow_native_capture_popup_keyboard: fc.boolean(),
      },
      { requiredKeys: [] },
    );
    fc.assert(
      fc.property(ceiling, ceiling, (a, b) => {
        const lower = lowerCeiling(a, b);
        expect(pixelRights(lower)).toEqual(pixelRights(a).filter((right) => pixelRights(b).includes(right)));
        expect([raisesCeiling(lower, a), raisesCeiling(lower, b)]).toEqual([false, false]);
      }),
    );
    const rule = pixelsRule('blender');
    expect(widens([rule], [{ ...rule, pixels_only: undefined }])).toBe(true);
    expect(widens([rule], [pixelsRule('blender', { capture_preparation: {} })])).toBe(true);
    expect(widens([rule], [pixelsRule('blender', { allowed_actions: [] })])).toBe(false);
  });
});

describe('a popup observation', () => {
  async function withPopup(allowed = true) {
    const host = await byPixels({ allow_native_capture_popup_keyboard: allowed });
    const { agent, form, window, at } = host;
    await agent.ok('click', await at('Size'));
    const [popup] = form.owned;
    const observe = (popups = [popup.handle]) => agent.call('snapshot', { window, popups });
    const keys = () =>
      [...form.log, ...popup.log].filter(({ event }) => event?.type === 'key' && event.down).length;
    return {
      ...host,
      popup,
      observe,
      keys,
      press: (more?) => agent.call('press', { window, keys: 'down', ...more }),
    };
  }

  test('gives each popup its own image and provenance, and allows one key action', async () => {
    const { observe, press, popup, window, keys } = await withPopup();
    expect((await press()).code).toBe('invalid_action');
    const seen = await observe();
    const provenances = [...seen.text.matchAll(/^capture_provenance: (.*)/gm)].map(([, json]) =>
      JSON.parse(json),
    );
    expect(provenances).toMatchObject([{ window }, { window: popup.handle, source_rect: popup.bounds }]);
    expect(seen.images).toHaveLength(2);
    expect((await press()).code).toBeUndefined();
    expect((await press()).code).toBe('stale_observation');
    expect(keys()).toBe(1);
  });

  test('needs its own leave', async () => {
    expect((await (await withPopup(false)).observe()).code).toBe('unsupported_action');
  });

  test("takes 1 to 8 distinct popups of the root's, and not the root", async () => {
    const { observe, popup, window, desktop, form } = await withPopup();
    const many = Array.from({ length: 9 }, () => desktop.openWindow({ owner: form, kind: 'popup' }).handle);
    const foreign = desktop.openWindow({ kind: 'popup' }).handle;
    for (const popups of [[], many, [popup.handle, popup.handle], [window], [foreign], [999_999]]) {
      expect((await observe(popups)).code).toBe('invalid_action');
    }
    expect((await observe(many.slice(1))).images).toHaveLength(9);
  });

  test.each([
    ['the pointer', (seen) => ['click', { x: 5, y: 5, observation: seen.field('observation') }]],
    ['a held key', () => ['press', { keys: 'down', hold_ms: 10 }]],
    ['two chords', () => ['press', { keys: 'down down' }]],
    ['keys aimed at the popup', (_seen, popup) => ['press', { keys: 'down', window: popup.handle }]],
  ])('refuses %s, which spends it', async (_what, attempt) => {
    const { agent, observe, press, popup, window, keys, form } = await withPopup();
    const before = form.log.length;
    const [tool, args] = attempt(await observe(), popup);
    expect((await agent.call(tool, { window, ...args })).code).toBe('invalid_action');
    expect((await press()).code).toBe('stale_observation');
    expect([keys(), form.log.length]).toEqual([0, before]);
  });

  test.each([
    ['5 s have passed', () => skipAhead(5001)],
    ['the popup has moved', (popup) => popup.move({ x: 0 })],
    ['the popup has closed', (popup) => popup.close()],
  ])('is stale once %s', async (_when, change) => {
    const { observe, press, popup, keys } = await withPopup();
    await observe();
    change(popup);
    expect((await press()).code).toBe('stale_observation');
    expect(keys()).toBe(0);
  });
});
