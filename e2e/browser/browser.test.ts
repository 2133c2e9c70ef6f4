import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { launchInputLog } from '../rig/fixtures.ts';
import { controlBy } from '../rig/ui-control.ts';
import { browserBench, pixelsOf, testFlags } from './bench.ts';

const RED = 0xff0000;
const can = ['see', 'act', 'input'];
const bench = browserBench(({ origin }) => [
  { app: 'chromium', client: 'limited', can: [...can, 'launch'], origins: [origin] },
  { app: 'input-log', client: 'typist', can },
  { app: 'chromium', client: 'trusted', can: [...can, 'exec'] },
]);
const named = (name, role = '') => ({ selector: `${role}[name=${name}]` });
const received = (...values) => expect.poll(() => bench.site.sent).toEqual(values);

describe('a page', () => {
  test("is worked by ui-control's chrome back end, and fits a profile by its address", async () => {
    const { ok: own, go, plain } = await bench.agent();
    const profile = {
      ...{
        schema_version: 3,
        id: 'shop',
        profile_version: '1.0.0',
        display_name: 'Shop',
        application: { family: 'shop' },
      },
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
    await ok('click', { ...named('Pad', 'button'), count: 2 });
    await received('double');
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

describe('a grant for origins', () => {
  test('neither shows nor works a frame of another origin, by any route', async () => {
    const usual = await bench.agent();
    await usual.go('/form');
    await usual.ok('wait_for', named('Street', 'edit'));
    await usual.plain.ok('release');
    const { ok, call } = await bench.agent('limited');
    const seen = await ok('snapshot', { image: true });
    expect(seen.text).toContain('edit "Name"');
    expect(seen.text).not.toMatch(/Street|Address and search/);
    expect(await pixelsOf(seen, RED)).toEqual([]);
    expect(await pixelsOf(seen, 0xffffff)).not.toEqual([]);
    const { redactions, source_rect: source, scale } = JSON.parse(seen.field('capture_provenance'));
    const { rect } = redactions.find(({ reason }) => reason.includes('frame'));
    const point = { x: (rect.x - source.x + 20) * scale, y: (rect.y - source.y + 20) * scale };
    const refused = [
      await call('click', { ...point, observation: seen.field('observation') }),
      await call('click', { ...named('Order', 'button'), route: 'foreground' }),
      await call('press', { keys: 'ctrl+l', route: 'foreground' }),
      await call('type', { ...named('Order', 'button'), text: '\tx\t ' }),
    ];
    expect(refused.map(({ code }) => code)).toEqual(Array(4).fill('permission_denied'));
    expect(bench.site.sent).toEqual([]);
  });

  test('withholds the dialog of a blank frame that another origin made', async () => {
    const { ok, go } = await bench.agent('limited');
    await go('/nested');
    await expect.poll(() => bench.site.held).toHaveLength(1);
    bench.site.held.pop().end();
    let text;
    await expect.poll(async () => (text = (await ok('snapshot')).text)).toContain('dialog "Alert"');
    await ok('browser', { action: 'dismiss' });
    expect(text).not.toContain('Private words');
  });

  test('is checked again after a navigation', async () => {
    const { ok, call, go, plain } = await bench.agent('limited');
    await go('/exits');
    const left = await ok('click', named('Leave', 'hyperlink'));
    await expect
      .poll(async () => (await ok('browser', { action: 'tabs' })).text)
      .toContain('[outside the grant]');
    const url = `${bench.site.other}/unasked`;
    const refused = [
      await call('snapshot', { image: true }),
      await call('read_text'),
      await call('click', named('Spend', 'button')),
      await call('press', { keys: 'tab' }),
      await call('browser', { action: 'navigate', url }),
      await plain.call('launch', { app: 'chromium', args: [url] }),
    ];
    expect(refused.map(({ code }) => code)).toEqual(Array(6).fill('permission_denied'));
    expect(JSON.stringify([left, refused])).not.toContain('Private words');
    expect(bench.site.requested).not.toContain('/unasked');
    expect(bench.site.sent).toEqual([]);
    expect((await ok('browser', { action: 'back' })).field('tab')).toContain('/exits');
  });

  test('is shown in the prompt and on the grant', async () => {
    const { plain, call } = await bench.agent('asking');
    const origins = [bench.site.origin];
    const asked = plain.ok('request_access', { task: 'Order', apps: ['chromium'], origins });
    expect(await bench.answer('allow')).toMatchObject({ origins });
    await asked;
    await expect
      .poll(() => bench.state.sessions.flatMap(({ grants }) => grants))
      .toMatchObject([{ origins }]);
    expect((await call('browser', { action: 'navigate', url: bench.site.other })).code).toBe(
      'permission_denied',
    );
  });
});

describe('the browser tool', () => {
  test('takes at most 1 KB of the listing', async () => {
    const { tools } = await (await bench.agent()).plain.client.listTools();
    expect(JSON.stringify(tools.find(({ name }) => name === 'browser')).length).toBeLessThanOrEqual(1024);
  });

  test('opens, selects and closes tabs', async () => {
    const { ok, go } = await bench.agent();
    const first = (await go('/exits')).field('tab').split(' ')[0];
    const second = (await ok('browser', { action: 'open', url: `${bench.site.origin}/dialogs` }))
      .field('tab')
      .split(' ')[0];
    expect((await ok('snapshot')).text).toContain('button "Greet"');
    await ok('browser', { action: 'select', tab: first });
    expect((await ok('snapshot')).text).toContain('hyperlink "Leave"');
    await ok('browser', { action: 'close', tab: second });
    expect((await ok('browser', { action: 'tabs' })).text.split('\n')).toHaveLength(1);
  });

  test('waits for the network', async () => {
    const { ok, go } = await bench.agent();
    await go('/busy');
    const idle = ok('browser', { action: 'idle' }).then(() => bench.site.held.length);
    await expect.poll(() => JSON.stringify(bench.state.sessions)).toContain('browser idle');
    await ok('wait_for', { selector: '[name=Never]', timeout_ms: 800 }).catch(() => undefined);
    bench.site.held.pop().end();
    expect(await idle).toBe(0);
  });

  test('uploads and downloads only what the operator approves', async () => {
    const { ok, call, go, plain } = await bench.agent();
    await go('/files');
    const folder = (
      await plain.ok('request_access', { task: 'Files', apps: ['chromium'], can: [...can, 'launch'] })
    ).field('folder');
    writeFileSync(path.join(folder, 'note.txt'), 'attached words');
    const attach = { action: 'upload', ...named('Attach', 'button') };
    expect((await call('browser', { ...attach, files: [import.meta.filename] })).code).toBe(
      'permission_denied',
    );
    const uploading = ok('browser', { ...attach, files: ['note.txt'] });
    expect(await bench.answer('allow')).toMatchObject({
      risk: 'uploading',
      text: expect.stringContaining('note.txt'),
    });
    await uploading;
    await received('attached words');

    const report = named('Report', 'hyperlink');
    await ok('click', report);
    await ok('wait_for', { selector: '[name^="Download blocked"]' });
    expect(existsSync(path.join(bench.desktop.home, 'Downloads/report.txt'))).toBe(false);
    const downloading = ok('browser', { action: 'download', ...report });
    expect(await bench.answer('allow')).toMatchObject({ risk: 'downloading' });
    expect((await downloading).field('path')).toBe(path.join(folder, 'report.txt'));
    expect(readFileSync(path.join(folder, 'report.txt'), 'utf8')).toBe('figures');
  });

  test('files and scripts need exec, also by the address bar; the console is never reached', async () => {
    const file = path.join(bench.desktop.home, 'local.html');
    writeFileSync(file, '<h1>Local words</h1>');
    const usual = await bench.agent();
    await usual.go('/exits');
    const script = "fetch('/sent',{method:'POST',body:1})";
    for (const args of [
      ...[`file://${file}`, 'chrome://version', `javascript:${script}`].map((url) => ({
        action: 'navigate',
        url,
      })),
      { action: 'script', text: script },
    ])
      expect((await usual.call('browser', args)).code).toBe('permission_denied');
    const bar = { ...named('"Address and search bar"', 'edit'), replace: true };
    expect((await usual.call('type', { ...bar, text: `javascript:${script}\n` })).code).toBe(
      'permission_denied',
    );
    expect(bench.site.sent).toEqual([]);
    await usual.plain.ok('release');

    const trusted = await bench.agent('trusted');
    expect((await trusted.ok('type', { ...bar, text: `file://${file}\n` })).field('route')).toBe(
      'foreground',
    );
    await trusted.ok('wait_for', { text: 'Local words' });
    expect((await usual.call('snapshot')).code).toBe('permission_denied');
    expect((await trusted.ok('browser', { action: 'script', text: '6 * 7' })).field('result')).toBe('"42"');
    const url = new URL(bench.host.consoleUrl).origin;
    expect((await trusted.call('browser', { action: 'navigate', url })).code).toBe('hard_denied');
    await trusted.go('/exits');
  });

  test('refuses a browser with no debugging port, and says how to start one', async () => {
    const profile = `--user-data-dir=${bench.desktop.home}/plain`;
    const { window, close } = await bench.desktop.launch('chromium', [
      ...testFlags,
      profile,
      '--no-first-run',
      bench.site.origin,
    ]);
    expect((await (await bench.agent()).call('browser', { window, action: 'tabs' })).text).toMatch(
      /^unsupported_action.*--remote-debugging-port/s,
    );
    expect((await (await bench.agent('limited')).call('snapshot', { window })).code).toBe(
      'permission_denied',
    );
    await close();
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
