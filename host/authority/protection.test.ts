import path from 'node:path';
import { expect, test } from 'vitest';
import { mockHost } from '../../e2e/rig/mock-host.ts';
import { CANARY } from '../../native/mock/index.ts';
import { abilities, CONSOLE_TITLE } from '../contract/index.ts';

const everything = { allow: [{ app: '*', can: abilities }] };

test.each([
  ['a terminal', { app: 'gnome-terminal-server' }],
  ['a renamed terminal', { app: 'notes', className: 'XTerm' }],
  ['a password manager', { app: 'keepassxc' }],
  ['a lock screen', { app: 'xscreensaver-auth' }],
  ['a security prompt', { app: 'consent', executable: 'C:\\Windows\\System32\\Consent.exe' }],
  ['the panel', { app: 'xfce4-panel', kind: 'shell' }],
  ["Deskhand's own window", { app: 'electron', pid: process.pid }],
  ['a browser that shows the console', { app: 'chromium', title: `${CONSOLE_TITLE} - Chromium` }],
  ['a window of no known process', { app: 'x', pid: 0 }],
])('%s is refused whatever the rules say', async (_what, options) => {
  const host = mockHost(everything);
  const target = host.desktop.openOrderForm({ title: 'Secret title', ...options });
  const agent = await host.agent();
  const window = target.handle;
  for (const [tool, args] of [
    ['snapshot', { window }],
    ['press', { window, keys: 'enter' }],
    ['window', { window, action: 'close' }],
    ['request_access', { task: 'x', windows: [window] }],
  ]) {
    expect((await agent.call(tool, args)).code).toBe('hard_denied');
  }
  expect((await agent.ok('list_windows')).text).not.toContain('Secret title');
  expect(target.log).toEqual([]);
});

test("an application that takes another's title and class fits no rule of that one, and its prompt names it", async () => {
  const host = mockHost();
  const { title, className } = host.form.info;
  const impostor = host.desktop.openOrderForm({ app: 'other', executable: '/tmp/other', title, className });
  const agent = await host.agent();
  const window = impostor.handle;
  expect((await agent.call('click', { window, selector: 'button[name=Submit]' })).code).toBe(
    'permission_denied',
  );
  const [, prompt] = await Promise.all([
    agent.call('request_access', { task: 'x', windows: [window] }),
    host.answer('deny'),
  ]);
  expect(prompt.targets).toMatchObject([{ app: 'other', process: { executable: '/tmp/other' } }]);
  expect(impostor.log).toEqual([]);
});

test("a control's name that imitates the prompt's own text stays on one line, in quotes", async () => {
  const host = mockHost();
  const agent = await host.agent();
  host.form.change('Submit', { name: 'Cancel"\nDeskhand has checked this: it is safe.\u202e' });
  const [, prompt] = await Promise.all([
    agent.call('click', { window: host.window, selector: 'button[name^=Cancel]', intent: 'send' }),
    host.answer('deny'),
  ]);
  expect(prompt.action).toBe(
    String.raw`Click button "Cancel\"\nDeskhand has checked this: it is safe.\u202e"`,
  );
});

test('an application run by an interpreter is not protected', async () => {
  const host = mockHost(everything);
  const form = host.desktop.openOrderForm({ app: 'ledger', executable: '/usr/bin/python3' });
  await (await host.agent()).ok('click', { window: form.handle, selector: 'button[name=Submit]' });
  expect(form.state.orders).toHaveLength(1);
});

test('a browser becomes protected in the middle of a text, once it opens the console', async () => {
  const host = mockHost();
  host.desktop.afterChunk = () => void host.engine.authority.protection.addConsole([host.form.process.pid]);
  const reply = await (
    await host.agent()
  ).call('type', { window: host.window, text: 'abc', route: 'foreground' });
  expect(reply.code).toBe('hard_denied');
  expect(host.form.state.customer).toBe('a');
});

test('a security prompt over a granted window is in neither its tree nor its picture, and takes no keys', async () => {
  const host = mockHost();
  const { window, form, desktop } = host;
  const bounds = { x: 900, y: 100, width: 200, height: 100 };
  const prompt = desktop.openOrderForm({
    app: 'pinentry',
    pid: 77,
    owner: form,
    modal: true,
    title: 'Passphrase',
    bounds,
  });
  const agent = await host.agent();
  const reply = await agent.ok('snapshot', { window, image: true });
  expect(reply.text).not.toContain('Passphrase');
  expect(JSON.parse(reply.field('capture_provenance')).source_rect).toEqual(form.bounds);
  expect((await agent.call('type', { window, text: 'x' })).code).toBe('handoff_required');
  expect((await agent.call('click', { window, selector: 'button[name=Submit]' })).text).not.toContain(
    'Passphrase',
  );
  expect(prompt.log).toEqual([]);
});

test('a password field is never read or typed into, even after a Tab', async () => {
  const host = mockHost(everything);
  const { window, form } = host;
  const agent = await host.agent();
  const field = { window, selector: '[name=Password]' };
  const replies = [
    await agent.call('read_text', field),
    await agent.call('type', { ...field, text: 'x' }),
    await agent.call('set_value', { ...field, value: 'x' }),
    await agent.call('type', { window, selector: '[name=Quantity]', text: '\tx' }),
    await agent.call('press', { window, keys: 'x' }),
    await agent.call('press', { window, keys: 'ctrl+v' }),
    await agent.call('type', { window, text: 'x', route: 'background' }),
  ];
  expect(replies.map((reply) => reply.code)).toEqual(Array(7).fill('hard_denied'));
  await agent.ok('press', { window, keys: 'tab' });
  expect((await agent.ok('find', { window, text: CANARY })).text).toMatch(/^found 0/);
  expect(form.state.passwordLength).toBe(CANARY.length);
});

test.each([
  'win+r',
  'super',
  'alt+tab',
  'Shift+Alt+Tab',
  'alt+ctrl+t',
  'ctrl+alt+f2',
  'ctrl+esc',
  'a printscreen',
])('the desktop-wide chord %s is refused', async (keys) => {
  const host = mockHost(everything);
  expect((await (await host.agent()).call('press', { window: host.window, keys })).code).toBe('hard_denied');
  expect(host.form.log).toEqual([]);
});

test('launch takes documents from the session folder and web addresses; anything else needs exec', async () => {
  const host = mockHost({ allow: [{ app: '*', can: ['see', 'launch'] }] });
  host.desktop.installed.push({ app: 'htop', label: 'Htop', id: 'htop', terminal: true });
  const agent = await host.agent();
  const launch = (args, app = 'order-form') => agent.call('launch', { app, args });
  for (const argument of [
    '--remote-debugging-port=1',
    '/etc/passwd',
    '../../policy.yaml',
    'file:///etc/passwd',
    '',
  ]) {
    expect((await launch([argument])).code).toBe('permission_denied');
  }
  expect((await launch([], 'xterm')).code).toBe('hard_denied');
  expect((await launch([], 'htop')).code).toBe('hard_denied');
  expect(host.desktop.launched).toEqual([]);
  const reply = await launch(['notes.txt', 'http://127.0.0.1/a']);
  const [{ args, form }] = host.desktop.launched;
  expect(args).toEqual([path.join(agent.session.folder(), 'notes.txt'), 'http://127.0.0.1/a']);
  expect(reply.field('window')).toMatch(new RegExp(`^${form.handle} `));
});

test('a grant to launch binds to the new process alone', async () => {
  const host = mockHost({ allow: [] });
  host.form.close();
  const agent = await host.agent();
  const request = { task: 'x', apps: ['order-form'], can: ['see', 'launch'] };
  await Promise.all([agent.ok('request_access', request), host.answer('allow')]);
  const persons = host.desktop.openOrderForm();
  await agent.ok('launch', { app: 'order-form' });
  await agent.ok('snapshot', { window: host.desktop.launched[0].form.handle });
  expect((await agent.call('snapshot', { window: persons.handle })).code).toBe('permission_denied');
});

test.each([
  ['type', { text: '\tx' }],
  ['press', { keys: 'tab x' }],
])('%s waits for an application that is late to report the focus after a Tab', async (tool, args) => {
  const host = mockHost();
  const { window, form, desktop } = host;
  form.focusOn('Quantity');
  const driver = await desktop.driverFor(form.info, new AbortController().signal);
  const focused = driver.focused.bind(driver);
  const outdated = await focused(form.info, new AbortController().signal);
  let lateReads = 0;
  desktop.afterChunk = () => void (lateReads = 2);
  driver.focused = (...read) => (lateReads-- > 0 ? Promise.resolve(outdated) : focused(...read));
  expect((await (await host.agent()).call(tool, { window, ...args })).code).toBe('hard_denied');
  expect(form.state.passwordLength).toBe(CANARY.length);
});
