import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { launchInputLog } from '../rig/fixtures.ts';
import { controlBy } from '../rig/ui-control.ts';
import { browserBench, named, pixelsOf } from './bench.ts';

const RED = 0xff0000;
const can = ['see', 'act', 'input'];
const bench = browserBench(() => [
  { app: 'input-log', client: 'typist', can },
  { app: 'chromium', client: 'trusted', can: [...can, 'exec'] },
]);
const { received } = bench;

describe('a page', () => {
  test("is worked by ui-control's chrome back end, and fits a profile by its address", async () => {
    const { ok: own, go, plain } = await bench.agent();
    const profile = {
      schema_version: 3,
      id: 'shop',
      profile_version: '1.0.0',
      display_name: 'Shop',
      application: { family: 'shop' },
      selectors: [{ url_hosts: [new URL(bench.site.origin).hostname] }],
      settings: { dialog_style: 'os_native', preferred_route: 'browser_dom' },
    };
    const file = path.join(bench.host.home, 'profiles', 'shop.json');
    mkdirSync(path.dirname(file));
    writeFileSync(file, JSON.stringify(profile));
    await go('/form');
    expect((await own('snapshot')).field('profile')).toMatch(/^shop/);
    rmSync(file);
    await plain.ok('release');

    const connect = async (more) => {
      const env = { DCC_MCP_UI_CONTROL_BACKEND: 'chrome', DCC_MCP_CUA_MAX_DEPTH: '12', ...more };
      return controlBy(await bench.host.agent({ client: 'usual', tools: 'ui-control', env }));
    };
    const { ok, aim } = await connect();
    await ok('act', {
      action: 'set_text',
      text: 'Ada',
      ...(await aim({ role: 'text_field', label: 'Name' })),
    });
    const { audit } = await ok('act', {
      action: 'click',
      ...(await aim({ role: 'button', label: 'Order' })),
    });
    expect(audit.metadata.route).toBe('browser');
    await received(expect.objectContaining({ name: 'Ada' }));
    await ok('stop_computer_use');
    expect((await (await connect({ DCC_MCP_UI_CONTROL_CDP_PORT: '1' })).call('snapshot')).error).toBe(
      'backend_unavailable',
    );
  });

  test('in a covered window, a React form with a foreign frame and a shadow root is filled; focus never moves', async () => {
    const { desktop } = bench;
    const cover = await launchInputLog(desktop, { title: 'Cover' });
    await desktop.run(
      'xdotool',
      'windowmove',
      `${cover.window}`,
      '0',
      '0',
      'windowsize',
      `${cover.window}`,
      '100%',
      '100%',
    );
    await desktop.run('xdotool', 'windowactivate', '--sync', `${cover.window}`);
    const spy = await bench.watchFocus();
    const { ok, go } = await bench.agent();
    await go('/form');
    for (const [tool, args] of [
      ['type', { ...named('Name', 'edit'), text: 'Zoë 李 🙂' }],
      ['set_value', { ...named('Size', '[role="combo box"]'), value: 'Large' }],
      ['click', named('Gift', '[role="check box"]')],
      ['set_value', { ...named('Day', 'edit'), value: '2030-01-31' }],
      ['type', { ...named('Notes', 'edit'), text: 'By keys: é🙂\nTwo', route: 'background' }],
      ['type', { ...named('Coupon', 'edit'), text: 'SAVE10' }],
      ['type', { ...named('Street', 'edit'), text: 'Elm ' }],
      ['type', { ...named('Street', 'edit'), text: '7', route: 'background' }],
    ]) {
      const reply = await ok(tool, args);
      expect([reply.field('route'), reply.field('effect')], reply.text).toEqual(['browser', 'confirmed']);
    }
    await ok('click', named('Deliver', 'button'));
    await ok('click', named('Order', 'button'));
    const order = {
      name: 'Zoë 李 🙂',
      code: '',
      size: 'Large',
      gift: true,
      day: '2030-01-31',
      notes: 'By keys: é🙂\nTwo',
    };
    await received({ street: 'Elm 7' }, { ...order, secret: 'canary-4711', coupon: 'SAVE10' });
    expect(await pixelsOf(await ok('snapshot', { image: true }), RED)).not.toEqual([]);
    expect(spy.end()).toEqual([cover.window]);
    expect(await cover.typed()).toBe('');
    await cover.close();
  });

  test('text that React turns down is not confirmed', async () => {
    const { ok, go } = await bench.agent();
    await go('/form');
    expect((await ok('set_value', { ...named('Code', 'edit'), value: '12ab' })).field('effect')).toBe(
      'unverified',
    );
    await ok('click', named('Order', 'button'));
    await received(expect.objectContaining({ code: '12' }));
  });

  test('a password is never read or typed into, even after a Tab', async () => {
    const { ok, call, go } = await bench.agent();
    await go('/form');
    const password = named('Password', 'edit');
    const refused = [
      await call('read_text', { ref: (await ok('find', password)).ref('edit "Password"') }),
      await call('type', { ...password, text: 'x' }),
      await call('type', { ...named('Name', 'edit'), text: 'Ann\tx' }),
      await call('press', { keys: 'x' }),
    ];
    expect(refused.map(({ code }) => code)).toEqual(Array(4).fill('hard_denied'));
    expect(JSON.stringify([refused, await ok('snapshot', { view: 'raw' })])).not.toMatch(/canary|•/);
    await ok('click', named('Order', 'button'));
    await received(expect.objectContaining({ name: 'Ann', secret: 'canary-4711' }));
  });

  test('a dialog does not block the call, and is answered either way', async () => {
    const { ok, go } = await bench.agent();
    await go('/dialogs');
    const greeted = await ok('click', named('Greet', 'button'));
    expect(greeted.text).toContain('"Saved"');
    await ok('click', { ref: greeted.ref('button "OK"') });
    await ok('click', named('Ask', 'button'));
    await ok('browser', { action: 'accept', text: 'Ann' });
    await received('alerted', 'Ann');
  });

  test('of 5,000 links stays within the budget, and its last link is found', async () => {
    const { ok, go } = await bench.agent();
    await go('/links');
    expect(Buffer.byteLength((await ok('snapshot')).text)).toBeLessThan(8192);
    await ok('click', { ref: (await ok('find', { text: 'Link 5000' })).ref('hyperlink "Link 5000"') });
    expect((await ok('browser', { action: 'tabs' })).text).toContain('/link?4999');
  }, 180_000);

  test('takes a click by pixels on 8 px, and none on what covers a control', async () => {
    const { ok, call, go } = await bench.agent();
    await go('/target');
    expect((await call('click', named('Under', 'button'))).code).toBe('target_covered');
    let seen, green;
    await expect
      .poll(async () => (green = await pixelsOf((seen = await ok('snapshot', { image: true })), 0x00ff00)))
      .not.toEqual([]);
    const clicked = await ok('click', {
      x: green[0].x + 3,
      y: green[0].y + 3,
      observation: seen.field('observation'),
    });
    expect(clicked.field('route')).toBe('browser');
    await received('hit');
  });

  test('takes a double click, a right click and a drag and drop, and the pointer stays where it is', async () => {
    const { ok, go } = await bench.agent();
    const pointer = async () => (await bench.desktop.run('xdotool', 'getmouselocation')).split(' screen')[0];
    const before = await pointer();
    await go('/pointer');
    await ok('click', { ...named('Pad', 'button'), count: 2 });
    await received('double');
    await ok('click', { ...named('Pad', 'button'), button: 'right' });
    await received('double', 'right');
    const [from, to] = await Promise.all(
      ['Card', 'Tray'].map(async (name) => (await ok('find', named(name, 'button'))).ref(`button "${name}"`)),
    );
    await ok('drag', { ref: from, to_ref: to });
    await received('double', 'right', 'card');
    expect(await pointer()).toBe(before);
  });

  test('takes the focus by a real press only once another agent has finished with the keyboard', async () => {
    const { ok, go } = await bench.agent();
    await go('/pointer');
    const other = await launchInputLog(bench.desktop);
    const holding = (await bench.agent('typist')).call('press', {
      window: other.window,
      keys: 'f5',
      hold_ms: 2000,
    });
    await expect.poll(() => other.events().some(({ key }) => key === 'F5')).toBe(true);
    await ok('drag', { ...named('Card', 'button'), to_selector: 'button[name=Tray]' });
    await received('card');
    const { code } = await holding;
    await other.close();
    expect(code).toBeUndefined();
  });

  test('hears each key of a chord by its meaning and its place', async () => {
    const { ok, go } = await bench.agent();
    await go('/chords');
    for (const keys of ['shift+a', 'ctrl+/', 'shift+1']) await ok('press', { keys });
    await received([
      'Shift ShiftLeft',
      'A KeyA',
      'Control ControlLeft',
      '/ Slash',
      'Shift ShiftLeft',
      '! Digit1',
    ]);
  });

  test('that has crashed says so, and can be reloaded', async () => {
    const { ok, call, go } = await bench.agent('trusted');
    await go('/exits');
    await call('browser', { action: 'navigate', url: 'chrome://kill' });
    await expect.poll(async () => (await call('snapshot')).text).toContain('The page has crashed');
    await ok('browser', { action: 'reload' });
    await ok('wait_for', named('Leave', 'hyperlink'));
  });

  test('is left with no key held after a Stop', async () => {
    const { call, go } = await bench.agent();
    await go('/keys');
    const pressing = call('press', { keys: 'a', hold_ms: 10_000 });
    await received('keydown a');
    await bench.operator.call('stop', { cause: 'button' });
    expect((await pressing).code).toBe('user_interrupted');
    await bench.operator.call('resume', {});
    await received('keydown a', 'keyup a');
  });

  test('is held by one session at a time', async () => {
    const [first, second] = [await bench.agent(), await bench.agent('trusted')];
    await first.go('/private');
    expect((await second.call('click', named('Spend', 'button'))).code).toBe('target_unavailable');
    expect(bench.site.sent).toEqual([]);
    await first.plain.ok('release');
    await second.ok('click', named('Spend', 'button'));
    await received('private');
  });
});

test('a workflow works a tab of its own, and closes it', async () => {
  const { ok, plain } = await bench.agent('trusted');
  const step = (action, expect = { type: 'Always' }) => ({
    intent: action.type,
    action: { scope: 'tab', ...action },
    expect,
  });
  const steps = [
    step(
      { type: 'BrowserNavigate', url: `${bench.site.origin}/form` },
      { type: 'TabWithAttribute', scope: 'tab', title: { contains: 'form' } },
    ),
    step({ type: 'SetValue', selector: '>> [role=edit][name=Name]', value: 'Flow' }),
    step(
      { type: 'Click', selector: '>> [role=button][name=Order]' },
      { type: 'TabWithState', scope: 'tab', expr: '!!document.forms[0]' },
    ),
    step({ type: 'BrowserEval', expr: 'document.title', key: 'title' }),
  ];
  const anchors = {
    browser: { type: 'Browser', process: 'chromium' },
    tab: { type: 'Tab', parent: 'browser' },
  };
  const phases = [{ name: 'order', mount: ['browser', 'tab'], unmount: ['tab'], steps }];
  const run = await plain.ok('workflow', {
    action: 'run',
    yaml: JSON.stringify({ name: 'order', anchors, phases }),
  });
  expect(run.text).toContain('Page form');
  await received(expect.objectContaining({ name: 'Flow' }));
  expect((await ok('browser', { action: 'tabs' })).text.split('\n')).toHaveLength(1);
});
