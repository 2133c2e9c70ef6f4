import { readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { abilities } from '../../host/contract/index.ts';
import { launchOrderForm } from '../rig/fixtures.ts';
import { everyday, mockHost } from '../rig/mock-host.ts';
import { superviseDesktop } from '../rig/session.ts';
import { submitSteps, submitWorkflow } from '../rig/workflows.ts';
import { all, list, number, text } from './shapes.ts';

const box = all(number, 'x y width height');
const speaking =
  (agent) =>
  async (tool, action, args = {}) =>
    parse((await agent.ok(tool, { action, ...args })).text);

async function onMock(can = abilities) {
  const host = mockHost({ allow: [{ app: '*', can }], promptWaitMs: 1 });
  const agent = await host.agent({ tools: 'automata' });
  return { ...host, agent, use: speaking(agent), hwnd: `0x${host.window.toString(16)}` };
}

test('an order is entered into a real Qt form, by sight, by keys and by workflow steps', async () => {
  const { desktop, host, answer } = await superviseDesktop();
  const app = await launchOrderForm(desktop, 'qt');
  const use = speaking(await host.agent({ tools: 'automata' }));
  const [listed] = await use('desktop', 'list_windows');
  expect(listed).toMatchObject({
    hwnd: expect.stringMatching(/^0x/),
    process: 'order-form-qt',
    pid: app.pid,
    title: '',
    ...box,
  });
  const { hwnd } = listed;
  const [[field]] = await Promise.all([
    use('desktop', 'find_elements', { hwnd, selector: '>> [role=edit][name=Customer]' }),
    answer('allow'),
  ]);
  await use('input', 'mouse_click', { x: field.x + 5, y: field.y + 5 });
  await use('input', 'type_text', { text: 'Zoë' });
  await use('input', 'key_press', { key: '{tab}{ctrl}a12' });
  const wrap = (await use('vision', 'window_layout', { hwnd })).find((line) =>
    line.text.includes('Gift wrap'),
  );
  expect(await use('vision', 'screen_layout')).toContainEqual(wrap);
  await use('input', 'mouse_click', { x: wrap.x + wrap.width - 5, y: wrap.y + 5 });
  expect(
    await use('run_actions', undefined, { window: { hwnd }, steps: submitSteps('window') }),
  ).toMatchObject({ status: 'completed' });
  await expect
    .poll(app.state)
    .toMatchObject({ giftWrap: true, orders: [{ customer: 'Zoë', quantity: '12' }] });
});

test('desktop, app, window, input and clipboard', async () => {
  const { use, agent, hwnd, form, desktop } = await onMock();
  const tree = await use('desktop', 'element_tree', { process: 'Order-Form.exe' });
  expect(tree).toMatchObject({ role: 'window', name: 'Order Form', ...box, children: list });
  expect(tree.children.find(({ name }) => name === 'Gift wrap').toggle_state).toBe('off');
  const found = await use('desktop', 'find_elements', {
    hwnd,
    selector: '>> [name=New]',
    include_ancestors: true,
    include_siblings: true,
  });
  expect(found).toMatchObject([
    {
      role: 'menu item',
      siblings: [{ name: 'Export' }],
      ancestors: [{ name: 'File' }, {}, { role: 'window' }],
    },
  ]);

  await use('input', 'mouse_move', { x: 500, y: 200 });
  await use('input', 'mouse_scroll', { x: 500, y: 200, delta_y: -2 });
  await use('input', 'mouse_drag', { x: 125, y: 345, to_x: 420, to_y: 345 });
  expect([form.state.discount, form.control('Products').showing[0].name]).toEqual([100, 'Item 7']);
  await use('clipboard', 'write', { text: 'é' });
  expect(await use('clipboard', 'read')).toEqual({ text: 'é' });

  expect((await agent.ok('window', { action: 'screenshot', hwnd })).images).toHaveLength(1);
  await use('window', 'reposition', { hwnd, x: 7 });
  expect(form.bounds.x).toBe(7);
  expect(await use('app', 'list_installed')).toEqual([{ exe: 'order-form', name: 'Order Form' }]);
  expect(await use('app', 'launch', { exe: 'order-form.exe' })).toMatchObject({
    pid: desktop.launched[0].form.process.pid,
    hwnd: text,
  });
  expect(await use('app', 'list_taskbar')).toHaveLength(2);
  expect(await use('app', 'focus', { button: 'order' })).toMatchObject({ effect: 'confirmed' });
  for (const action of ['maximize', 'restore', 'minimize', 'activate', 'close']) {
    expect(await use('window', action, { hwnd })).toMatchObject({ ok: true, effect: 'confirmed' });
  }
});

test('workflows and resources', async () => {
  const { use, agent, form } = await onMock();
  const run = await use('start_workflow', undefined, { yaml: submitWorkflow });
  expect([run, form.state.commands]).toEqual([
    { run_id: text, name: 'submit', status: 'completed', outputs: {} },
    ['Submit'],
  ]);
  expect(await use('workflow', 'status')).toEqual(run);
  expect(await use('workflow', 'list_runs')).toMatchObject([{ run_id: run.run_id }]);
  expect(await use('workflow', 'cancel', { run_id: run.run_id })).toMatchObject({ status: 'completed' });
  expect(await use('workflow', 'lint', { yaml: 'name: x\nphases: 3' })).toMatchObject({
    ok: false,
    findings: [{ line: 2 }],
  });
  const [first] = await use('workflow', 'list');
  expect((await use('resources', 'list'))[0]).toBe(first.file);
  expect((await use('resources', 'read', { path: `${first.file}.yml` })).name).toBe(first.name);
  expect((await agent.call('resources', { action: 'read', path: '../../package.json' })).code).toBe(
    'not_found',
  );
});

test('file and system work under exec', async () => {
  const { use, agent, home, form } = await onMock();
  const [a, b, c] = ['a.txt', 'sub/b.txt', 'c (1).txt'].map((name) => path.join(home, name));
  await use('file', 'write', { path: a, content: 'één' });
  await use('file', 'copy', { path: a, destination: b });
  expect((await agent.call('file', { action: 'move', path: a, destination: b })).text).toContain(
    'already exists',
  );
  await use('file', 'move', { path: a, destination: c });
  expect([await use('file', 'exists', { path: a }), await use('file', 'read', { path: c })]).toEqual([
    { exists: false },
    { content: 'één' },
  ]);
  expect(await use('file', 'stat', { path: b })).toMatchObject({ size: 5, is_dir: false });
  expect(await use('file', 'glob', { path: home, pattern: '? (*).TXT' })).toEqual({ paths: [c], count: 1 });
  await use('file', 'delete', { path: c });
  expect([readFileSync(b, 'utf8'), (await agent.call('file', { action: 'read', path: c })).code]).toEqual([
    'één',
    'not_found',
  ]);

  const script = 'console.log(process.argv[1]); process.exit(3)';
  expect(await use('system', 'exec', { args: [process.execPath, '-e', script, '$HOME; x'] })).toMatchObject({
    exit_code: 3,
    stdout: '$HOME; x\n',
  });
  const endless = {
    action: 'exec',
    args: [process.execPath, '-e', 'setInterval(() => {}, 1e6)'],
    timeout_secs: 0.1,
  };
  expect((await agent.call('system', endless)).code).toBe('timeout');
  expect(await use('system', 'list_processes')).toEqual([{ pid: form.process.pid, name: 'order-form' }]);
});

test('without exec, a file is not even read', async () => {
  const { agent, home, operator } = await onMock(everyday);
  expect((await agent.call('file', { action: 'read', path: path.join(home, 'policy.yaml') })).code).toBe(
    'approval_pending',
  );
  expect(operator.state.prompts).toMatchObject([{ can: expect.arrayContaining(['exec']) }]);
});

test('text in another encoding is refused until that is named', async () => {
  const { use, agent, home } = await onMock();
  const file = path.join(home, 'names.txt');
  writeFileSync(file, Uint8Array.of(...Buffer.from('Müller ', 'latin1'), 0x80));
  const args = [process.execPath, '-e', 'process.stdout.write(fs.readFileSync(process.argv[1]))', file];
  expect((await agent.call('file', { action: 'read', path: file })).text).toMatch(/not UTF-8.*encoding/s);
  expect((await agent.call('system', { action: 'exec', args })).text).toMatch(
    /not UTF-8.*input_sent: (yes|unknown)/s,
  );
  const encoding = 'windows-1252';
  expect(await use('file', 'read', { path: file, encoding })).toEqual({ content: 'Müller €' });
  expect(await use('system', 'exec', { args, encoding })).toMatchObject({ stdout: 'Müller €' });
});
