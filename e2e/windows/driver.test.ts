import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { afterAll, afterEach, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import {
  centre,
  intersection,
  EVERY_ORIGIN,
  type Desktop,
  type DesktopEvent,
} from '../../native/port/index.ts';
import { openForm, signal } from '../../native/conformance/form-under-test.ts';
import { openRemoteDesktop } from './rig/remote-desktop.ts';
import { PROBE, startWine, type Wine } from './rig/wine.ts';

const NO_PROCESS = -1;
let wine: Wine;
let desktop: Desktop;

beforeAll(async () => {
  wine = await startWine({ uia: 'double' });
  desktop = await openRemoteDesktop(wine);
});
afterEach(() => desktop.input.release());
afterAll(async () => {
  await desktop?.close();
  await wine?.close();
});

async function open({ rows = 200, on = desktop } = {}) {
  let running;
  const form = await openForm(
    { desktop: on, open: async (options) => (running = await wine.openOrderForm(options)), close: on.close },
    rows,
  );
  onTestFinished(form.close);
  return { ...form, process: running.process };
}

function listen(): DesktopEvent[] {
  const events: DesktopEvent[] = [];
  onTestFinished(desktop.subscribe((event) => events.push(event)));
  return events;
}

describe('UI Automation', () => {
  test('a control that its application hides says so, and one in a minimised window does not', async () => {
    const form = await open();
    const [submit, reset] = [await form.control('Submit'), await form.control('Reset')];
    const SUBMIT = '108';
    await wine.probe('hide', String(form.handle), SUBMIT);
    const hidden = async ({ id }) => (await form.driver.read(await form.info(), id, signal)).hidden;
    expect([await hidden(submit), await hidden(reset)]).toEqual([true, undefined]);
    await form.operate({ type: 'minimize' });
    await expect.poll(form.info).toMatchObject({ state: 'minimized' });
    expect([await hidden(submit), await hidden(reset)]).toEqual([true, undefined]);
  });

  test('a list of 100,000 rows costs a bounded number of calls, wherever it is scrolled to', async () => {
    const form = await open({ rows: 100_000 });
    const window = await form.info();
    const list = await form.control('Products');
    const row = await form.driver.findItem(window, list.id, 'Item 90000', signal);
    await form.driver.perform(window, row.id, { type: 'scrollIntoView' }, signal);
    const cover = await open();

    for (const front of [cover, form]) {
      await front.activate();
      const fresh = await openRemoteDesktop(wine);
      await wine.doubleReports();
      // The id was read by another process, so this one has to find it again.
      const { root } = await (
        await fresh.driverFor(window, signal, EVERY_ORIGIN)
      ).tree(window, { view: 'control', maxNodes: 500, root: list.id }, signal);
      await fresh.close();
      const rows = root.children.filter(({ role }) => role === 'list item');
      expect(rows[0].name).toBe('Item 90000');
      expect(rows.length + root.omitted).toBe(100_000);
      const counts = (await wine.doubleReports()).sort((a, b) => b.calls - a.calls)[0];
      expect(counts).toMatchObject({ live: 0, unexpected: 0 });
      expect(counts.rows).toBeLessThan(200);
      expect(counts.calls).toBeLessThan(300);
    }
  });

  test('the three views differ, text has its selection, a list scrolls, and changes raise events', async () => {
    const form = await open();
    const window = await form.info();
    const [raw, control, content] = [
      await form.nodes({ view: 'raw' }),
      await form.nodes(),
      await form.nodes({ view: 'content' }),
    ];
    expect(raw.length).toBe(control.length + 1);
    expect(
      control.filter(({ id }) => !content.some((other) => other.id === id)).map(({ role }) => role),
    ).toEqual(['title bar', 'header item']);
    expect(await form.driver.read(window, control[0].id, signal)).toMatchObject({
      role: 'window',
      window: form.handle,
    });

    const idOf = (name: string) => control.findLast((node) => node.name === name).id;
    const perform = (name, action) => form.driver.perform(window, idOf(name), action, signal);
    await perform('Notes', { type: 'setText', text: '😀\nb' });
    expect(await form.driver.text(window, idOf('Notes'), { start: 0, count: 9 }, signal)).toEqual({
      text: '😀\nb',
      total: 3,
      selection: [3, 3],
    });
    await perform('Products', { type: 'scroll', dx: 0, dy: 2 });
    expect((await form.nodes({ root: idOf('Products') })).find(({ role }) => role === 'list item').name).toBe(
      'Item 7',
    );
    await expect(perform('Products', { type: 'scroll', dx: 1, dy: 0 })).rejects.toMatchObject({
      code: 'unsupported_action',
      inputSent: 'no',
    });
    await expect(perform('Refund', { type: 'invoke' })).rejects.toThrow(/disabled/);
    await expect(perform('Password', { type: 'setText', text: 'x' })).rejects.toMatchObject({
      code: 'hard_denied',
    });

    // A track bar raises no WinEvent, so this can come only through the UI Automation handler.
    const events = listen();
    await perform('Discount', { type: 'setRange', value: 5 });
    await expect
      .poll(() => events)
      .toContainEqual({ type: 'controls', pid: window.process.pid, change: 'value' });
  });

  test('a property or pattern that a provider refuses outright is only missing', async () => {
    const form = await open();
    const nodes = await form.nodes();
    expect(nodes.map(({ role }) => role)).toContain('title bar');
    const box = nodes.find(({ role }) => role === 'combo box');
    expect(await form.driver.findItem(await form.info(), box.id, 'No such option', signal)).toBeUndefined();
  });

  test('a hung application delays no other, nor the person’s keys, and is read again when it wakes', async () => {
    const [hung, other] = [await open(), await open()];
    const window = await hung.info();
    const { id } = await hung.control('Submit');
    const events = listen();
    hung.process.kill('SIGSTOP');
    const impatient = new AbortController();
    let settled = false;
    const stuck = hung.driver.read(window, id, impatient.signal).finally(() => (settled = true));
    stuck.catch(() => undefined);
    try {
      await wine.display.person.press('escape');
      await expect
        .poll(() => events)
        .toContainEqual({ type: 'person', input: { type: 'key', key: 'escape', down: true, modifiers: [] } });
      expect((await other.tree({ maxNodes: 5 })).root.name).toBe(other.title);
      expect(settled).toBe(false);
      const helpers = await wine.processIds('win32-app');
      impatient.abort(new Error('given up'));
      await expect(stuck).rejects.toThrow('given up');
      await expect.poll(async () => (await wine.processIds('win32-app')).length).toBeLessThan(helpers.length);
    } finally {
      hung.process.kill('SIGCONT');
    }
    expect(await hung.driver.read(window, id, signal)).toMatchObject({ name: 'Submit' });
  });

  test('error 0x5 is put in plain words', async () => {
    onTestFinished((await wine.openOrderForm({ title: 'Elevated' })).close);
    const window = (await desktop.windows.list(signal)).find(({ title }) => title === 'Elevated');
    const driver = await desktop.driverFor(window, signal, EVERY_ORIGIN);
    await expect(driver.tree(window, { view: 'control', maxNodes: 9 }, signal)).rejects.toMatchObject({
      code: 'target_unavailable',
      message: expect.stringContaining('runs as administrator'),
    });
  });
});

test('MSAA works no control of a disabled window', async () => {
  const form = await open();
  expect(await wine.probe('msaaTyping', String(form.handle))).toEqual(['allowed', 'invalid_target']);
});

test('shared memory is never written under a name that is taken', async () => {
  expect(await wine.probe('shareTwice')).toEqual([
    'shared',
    expect.stringMatching(/^CreateFileMappingW failed with error 183: \w.*exists\.$/),
  ]);
});

test('a black PrintWindow falls through to the screen, where another window is blacked out', async () => {
  const [below, above] = [await open(), await open()];
  const window = await below.info();
  const bounds = { ...window.bounds, x: window.bounds.x + 300, y: window.bounds.y + 200 };
  await above.operate({ type: 'frame', bounds });
  await expect.poll(above.listed).toMatchObject({ bounds });

  await expect(below.driver.capture(window, signal, 'printwindow')).rejects.toThrow(
    'printwindow: a blank picture',
  );
  const frame = await below.driver.capture(window, signal);
  const covered = intersection(window.bounds, bounds);
  expect(frame).toMatchObject({
    method: 'screen-region',
    maybeCovered: true,
    redactions: [{ rect: covered }],
  });
  const pixel = ({ x, y }) => [
    ...frame.pixels.subarray(((y - frame.source.y) * frame.width + x - frame.source.x) * 4).subarray(0, 4),
  ];
  expect(pixel(centre(covered))).toEqual([0, 0, 0, 255]);
  expect(pixel(await below.middleOf('Quantity'))).toEqual([255, 255, 255, 255]);
});

test('a window is raised and put back without taking the keyboard', async () => {
  const [back, front] = [await open(), await open()];
  // Wine lifts a window in its own order whenever X exposes a part of it, so the two must not overlap.
  for (const [index, form] of [back, front].entries()) {
    const bounds = { x: 50 + 400 * index, y: 100, width: 300, height: 300 };
    await form.operate({ type: 'frame', bounds });
    await expect.poll(form.listed).toMatchObject({ bounds });
  }
  const order = async () =>
    (await desktop.windows.list(signal)).map(({ handle, active }) => [handle, active]);
  await desktop.windows.restack(back.handle, undefined, signal);
  await expect.poll(order).toEqual([
    [back.handle, false],
    [front.handle, true],
  ]);
  // Halfway through being raised it is always on top, and it may be put back just then.
  await wine.probe('alwaysOnTop', String(back.handle));
  await desktop.windows.restack(back.handle, front.handle, signal);
  await expect.poll(order).toEqual([
    [front.handle, true],
    [back.handle, false],
  ]);
});

test('a window that was maximised, then minimised, is restored to its normal size', async () => {
  const form = await open();
  const states = { maximize: 'maximized', minimize: 'minimized', restore: 'normal' };
  for (const [type, state] of Object.entries(states)) {
    await form.operate({ type });
    await expect.poll(form.listed).toMatchObject({ state });
  }
});

describe('input', () => {
  test('posted clicks and keys reach a window in the background, but never its password', async () => {
    const [form, front] = [await open(), await open()];
    const window = await form.info();
    const click = async (name: string) => [
      { type: 'move', to: await form.middleOf(name) },
      ...[true, false].map((down) => ({ type: 'button', button: 'left', down })),
    ];
    const post = (...events) => form.driver.post(window, events, signal);
    await post(...(await click('Notes')), { type: 'text', text: 'é😀' });
    await form.reaches({ notes: 'é😀' });
    const { bounds } = await form.control('Quantity');
    const [, ...press] = await click('Quantity');
    await post({ type: 'move', to: { x: bounds.x + 6, y: bounds.y + 8 } }, ...press, ...press);
    await post({ type: 'text', text: '7' });
    await form.reaches({ quantity: '7' });
    await expect(post({ type: 'key', key: 'ctrl', down: true })).rejects.toMatchObject({
      code: 'unsupported_action',
    });
    await post(...(await click('Password')));
    await expect.poll(() => form.driver.focused(window, signal)).toMatchObject({ password: true });
    await expect(post({ type: 'text', text: 'x' })).rejects.toMatchObject({ code: 'hard_denied' });
    expect((await front.state()).notes).toBe('');
  });

  test('the person’s chord and pointer are heard, and a killed helper leaves no key held', async () => {
    const form = await open();
    const events = listen();
    const to = await form.middleOf('Customer');
    await wine.display.person.move(to);
    await wine.display.person.press('ctrl+f9');
    await expect
      .poll(() => events)
      .toContainEqual({ type: 'person', input: { type: 'key', key: 'f9', down: true, modifiers: ['ctrl'] } });
    expect(events).toContainEqual({ type: 'person', input: { type: 'move', to } });

    await form.send({ type: 'key', key: 'shift', down: true });
    await form.chord('a');
    const [helper] = await wine.processIds('win32-input');
    process.kill(helper, 'SIGKILL');
    await expect
      .poll(() => wine.processIds('win32-input'))
      .toEqual([expect.toSatisfy((pid) => pid !== helper)]);
    await expect.poll(() => form.listed().then(desktop.input.hearsPerson)).toBe(true);
    await form.chord('a');
    await form.reaches({ customer: 'Aa' });
  });

  test('a picture on the clipboard is still there after a paste', async () => {
    expect(await wine.probe('clipboardImage', '10203000')).toBe('10203000');
    const { giveBack } = await desktop.clipboard.lend('two\nlines', NO_PROCESS, signal);
    expect(await desktop.clipboard.readText(signal)).toBe('two\nlines');
    expect(await wine.probe('clipboardImage')).toBeNull();
    await giveBack();
    expect(await wine.probe('clipboardImage')).toBe('10203000');
  });

  test('an application that fetches after the loan gets the lent text, and others what was copied', async () => {
    const form = await open();
    const { pid } = (await form.info()).process;
    await wine.probe('clipboardImage', '10203000');
    await (await desktop.clipboard.lend('late', pid, signal)).giveBack();
    expect(await wine.probe('clipboardImage')).toBe('10203000');
    await form.chord('ctrl', 'v');
    await form.reaches({ customer: 'late' });

    await desktop.clipboard.writeText(' copied', signal);
    await (await desktop.clipboard.lend('stopped', pid, signal)).giveBack({ withhold: true });
    await form.chord('ctrl', 'v');
    await form.chord('x');
    await form.reaches({ customer: 'latex' });
    await desktop.clipboard.settle(pid, signal);
    await form.chord('ctrl', 'v');
    await form.reaches({ customer: 'latex copied' });
  });

  test('what was copied is put back when the host is killed during a paste', async () => {
    await wine.probe('clipboardImage', '40506000');
    const before = await wine.processIds('desktop-server');
    const other = await openRemoteDesktop(wine);
    await other.clipboard.lend('lent', NO_PROCESS, signal);
    for (const pid of await wine.processIds('desktop-server'))
      if (!before.includes(pid)) process.kill(pid, 'SIGKILL');
    await expect.poll(() => wine.probe('clipboardImage')).toBe('40506000');
  });

  test('a native menu command is posted by its path, and a wrong one posts nothing', async () => {
    const paths = ['file/save as', 'File/Export/As CSV', 'File/Export/As PDF', 'File/Print', 'File/Export'];
    expect(await wine.probe('nativeMenus', ...paths)).toEqual([
      [true, 11],
      [true, 12],
      ['invalid_target'],
      ['not_found'],
      ['invalid_request'],
    ]);
  });
});

test('arguments for a Store application come back from Windows’ own parser unchanged', async () => {
  const lists = [['a b', '', 'C:\\folder name\\', 'say "x"', '\\"', 'plain', 'tab\there', 'é😀\\\\']];
  expect(await wine.probe('commandLines', JSON.stringify(lists))).toEqual(lists);
});

test('a bare name is started by the shell, and an unknown one is refused in plain words', async () => {
  const launch = (id: string) => desktop.processes.launch({ app: id, label: id, id }, [], signal);
  await expect(launch('no-such-program')).rejects.toThrow('it knows no such program');
  const { pid } = await launch('notepad');
  const window = async () => (await desktop.windows.list(signal)).find(({ process }) => process.pid === pid);
  await expect.poll(window).toMatchObject({ process: { app: 'notepad' } });
  await desktop.windows.operate((await window()).handle, { type: 'close' }, signal);
  await expect.poll(window).toBeUndefined();
});

test('a console program is started with a console', async () => {
  const app = { app: 'cmd', label: 'cmd', id: 'C:\\windows\\system32\\cmd.exe', terminal: true };
  await desktop.processes.launch(app, [], signal);
  const window = async () =>
    (await desktop.windows.list(signal)).find(({ process }) => process.app === 'conhost');
  await expect.poll(window).toBeDefined();
  await desktop.windows.operate((await window()).handle, { type: 'close' }, signal);
  await expect.poll(window).toBeUndefined();
});

test('a process is found by its connection, and its ancestors by it', async () => {
  const { pid, ppid, connected, ancestors } = await wine.probe('self');
  expect([connected, ancestors[0]]).toEqual([[pid], ppid]);
});

test('an overlay is made layered, click-through and unfocusable', async () => {
  expect((await wine.probe('overlay')) & 0x080800a0).toBe(0x080800a0);
});

test('while another desktop has the input, calls give desktop_unavailable, and then recover', async () => {
  const { command, args, env } = wine.node(PROBE, ['otherDesktop']);
  const prompt = spawn(command, args, { env, stdio: ['pipe', 'ignore', 'ignore'] });
  const listing = () => desktop.windows.list(signal).catch(({ code }) => code);
  try {
    await expect.poll(listing).toBe('desktop_unavailable');
    await expect(desktop.input.send([{ type: 'text', text: 'x' }], 0, signal)).rejects.toMatchObject({
      code: 'desktop_unavailable',
    });
  } finally {
    prompt.stdin.end();
    await once(prompt, 'exit');
  }
  await expect.poll(listing).toBeInstanceOf(Array);
});
