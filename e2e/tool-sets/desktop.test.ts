import { readFile } from 'node:fs/promises';
import path from 'node:path';
import { Transformer } from '@napi-rs/image';
import { expect, test } from 'vitest';
import { everyday, mockHost } from '../rig/mock-host.ts';
import { superviseDesktop } from '../rig/session.ts';
import { all, flag, list, number, text } from './shapes.ts';

const box = all(number, 'x y width height centerX centerY');
const node = {
  id: expect.stringMatching(/^uia:rt:\d+-\d+$/),
  depth: number,
  ...all(text, 'name automationId className controlType'),
  ...all(flag, 'isEnabled isOffscreen hasKeyboardFocus'),
  boundingBox: box,
};
const fullNode = {
  ...node,
  ...all(number, 'processId nativeWindowHandle'),
  ...all(text, 'localizedControlType runtimeId'),
  patterns: list,
};

function speaking(agent) {
  const used = new Set();
  const call = (name, args) => (
    used.add(`windows_computer_use_${name}`),
    agent.call(`windows_computer_use_${name}`, args)
  );
  return {
    used,
    call,
    async ok(name, args = {}) {
      const reply = await call(name, args);
      expect(reply.isError, reply.text).toBe(false);
      const result = JSON.parse(reply.text);
      expect(result).toMatchObject({ ok: true, id: number });
      return { ...result, images: reply.images };
    },
    async fails(name, args = {}) {
      const reply = await call(name, args);
      expect(reply.isError, reply.text).toBe(true);
      return reply.text;
    },
  };
}

async function onMock(options = {}, env = {}) {
  const host = mockHost(options);
  const { x, y } = host.form.boundsOf('Submit');
  return {
    ...host,
    submit: { x: x + 5, y: y + 5 },
    ...speaking(await host.agent({ tools: 'desktop', env })),
  };
}

test('a letter is written and saved in Mousepad, through every one of the 22 tools', async () => {
  const { desktop, host, answer } = await superviseDesktop();
  const { window } = await desktop.launch('mousepad');
  const agent = await host.agent({ tools: 'desktop' });
  const { ok, used } = speaking(agent);
  const mousepad = { windowTitle: 'mousepad' };
  const file = path.join(desktop.home, 'letter.txt');

  expect(await ok('health')).toMatchObject({
    mode: 'persistent',
    failsafe: true,
    activeWindow: fullNode,
    virtualScreen: { width: 1280 },
  });
  expect((await ok('list_windows')).windows).toMatchObject([
    { ...fullNode, depth: 1, nativeWindowHandle: window },
  ]);
  const [shown] = await Promise.all([ok('snapshot', { ...mousepad, maxWidth: 640 }), answer('allow')]);
  expect(shown).toMatchObject({
    scope: 'active_window',
    viewMode: 'control',
    includeOffscreen: false,
    detailLevel: 'compact',
    truncated: false,
    ...all(number, 'nodeCount durationMs'),
    tree: { ...node, controlType: 'Window', children: list },
    screenshot: {
      mimeType: 'image/png',
      method: 'screen',
      imageScale: 0.5,
      origin: { x: 0, y: 0 },
      bounds: { width: 1280 },
      base64: expect.stringMatching(/^<\d+ base64 chars omitted>$/),
    },
  });
  expect(await readFile(shown.screenshot.path)).toEqual(shown.images[0]);
  expect(await ok('activate_window', mousepad)).toMatchObject({ activated: true, window: fullNode });
  expect(await ok('move_window', { ...mousepad, x: 60, y: 60 })).toMatchObject({
    moved: true,
    x: 60,
    y: 60,
    note: null,
  });

  const [editor] = (await ok('find', { ...mousepad, query: '', controlType: 'ed?t' })).results;
  const { centerX: x, centerY: y } = editor.boundingBox;
  expect(await ok('element_info', { x, y })).toMatchObject({
    element: { ...fullNode, id: editor.id },
    point: { x, y },
  });
  expect(await ok('set_value', { elementId: editor.id, value: 'Draft' })).toMatchObject({
    method: 'FocusSelectAllTypeFallback',
    length: 5,
  });
  expect(await ok('focus', { elementId: editor.id })).toMatchObject({
    action: 'focus',
    elementId: editor.id,
  });
  expect(await ok('move', { x, y })).toMatchObject({ x, y, elementId: null });
  expect(await ok('scroll', { x, y })).toMatchObject({ x, y, deltaX: 0, deltaY: 480 });
  expect(
    await ok('drag', {
      path: [
        { x, y },
        { x: x + 30, y },
      ],
    }),
  ).toMatchObject({ points: 2, button: 'left' });
  expect(await ok('double_click', { x, y })).toMatchObject({ method: 'sendinput', button: 'left' });
  expect(await ok('keypress', { ...mousepad, keys: ['Ctrl', 'A'] })).toMatchObject({
    keys: ['Ctrl', 'A'],
    sendKeys: '^a',
  });
  expect(await ok('type_text', { ...mousepad, text: 'Dear Zoë' })).toMatchObject({
    length: 8,
    method: 'sendinput-unicode',
    focusedControl: 'Edit',
  });
  const read = await ok('ocr', { ...mousepad, query: 'search' });
  expect(read).toMatchObject({
    source: 'window',
    image: text,
    matched: [{ word: all(number, 'x y'), control: { controlType: 'MenuItem' } }],
  });
  expect(read.lines[0]).toMatchObject({
    text,
    boundingBox: box,
    words: [{ text, ...all(number, 'x y width height') }, ...read.lines[0].words.slice(1)],
  });

  const named = async (name, controlType) =>
    (await ok('find', { nativeWindowHandle: window, query: name, controlType, maxDepth: 12 })).results.find(
      (one) => one.name.trim() === name,
    ).id;
  expect(
    await ok('click', { elementId: await named('File', 'MenuItem'), dispatch: 'foreground' }),
  ).toMatchObject({ method: 'sendinput' });
  expect(await ok('invoke', { elementId: await named('Save As...', 'MenuItem') })).toMatchObject({
    method: 'Invoke',
  });
  expect(await ok('wait_for', { windowTitle: 'Save As', timeoutMs: 30_000 })).toMatchObject({
    found: true,
    waitedMs: number,
  });
  expect(
    (await ok('accessibility_tree', { windowTitle: 'Save As', detailLevel: 'full' })).tree,
  ).toMatchObject(fullNode);
  await ok('set_value', { elementId: await named('Name:', 'Edit'), value: file });
  expect(await ok('click', { elementId: await named('Save', 'Button') })).toMatchObject({
    method: 'background:Invoke',
    ...all(number, 'x y'),
  });
  await expect.poll(() => readFile(file, 'utf8').catch(() => '')).toBe('Dear Zoë');

  expect(await ok('wait', { milliseconds: 1 })).toMatchObject({ milliseconds: 1 });
  expect(await ok('close_window', { nativeWindowHandle: window })).toMatchObject({ posted: true });
  expect([...used].sort()).toEqual((await agent.client.listTools()).tools.map(({ name }) => name).sort());
  expect(used.size).toBe(22);
});

test('a point moves with the window that was named', async () => {
  const { ok, form, submit } = await onMock();
  await ok('accessibility_tree', { windowTitle: 'order' });
  form.move({ x: form.bounds.x + 300 });
  expect(await ok('click', { windowTitle: 'order', ...submit })).toMatchObject({
    ...submit,
    homed: { dx: 300, dy: 0 },
  });
  expect(form.state.commands).toEqual(['Submit']);
});

test('a title that has come to mean another window is refused until that is looked at', async () => {
  const { ok, fails, form, desktop, submit } = await onMock();
  await ok('accessibility_tree', { windowTitle: 'Order' });
  form.close();
  const replacement = desktop.openOrderForm();
  expect(await fails('click', { windowTitle: 'order ', ...submit })).toMatch(
    /^identity_changed: .*\(pid \d+\)/,
  );
  expect(replacement.log).toEqual([]);
  await ok('accessibility_tree', { windowTitle: 'order' });
  await ok('click', { windowTitle: 'order', ...submit });
});

test('keys are refused for a window that is not in front, unless it may be activated', async () => {
  const { ok, fails, form, desktop } = await onMock({
    allow: [{ app: 'order-form', can: [...everyday, 'clipboard'] }],
  });
  desktop.openWindow({ app: 'mail' });
  const typing = { windowTitle: 'Order', text: 'hi' };
  expect(await fails('type_text', typing)).toMatch(/^Target window \('Order'\) is not the foreground window/);
  expect(form.log).toEqual([]);
  expect(await ok('type_text', { ...typing, activate: true })).toMatchObject({
    method: 'clipboard-paste',
    verifyValue: 'hi',
    restoreClipboard: true,
  });
  expect(form.state.notes).toBe('hi');
});

test('the whole screen and the whole desktop show only what is granted', async () => {
  const { ok, desktop } = await onMock();
  const bank = desktop.openOrderForm({ app: 'bank', bounds: { x: 400, y: 300, width: 640, height: 400 } });
  const { tree, images, screenshot } = await ok('snapshot', { scope: 'desktop', maxWidth: 0 });
  expect(tree.children.map(({ children }) => children.length > 0)).toEqual([false, true]);
  const pixels = new Transformer(images[0]).rawPixelsSync();
  const { width, height } = screenshot.bounds;
  const channels = pixels.length / (width * height);
  const isBlack = (x, y) => pixels.readUIntBE((y * width + x) * channels, 3) === 0;
  expect([isBlack(105, 590), isBlack(bank.bounds.x + 5, 590), isBlack(1000, 690)]).toEqual([
    false,
    true,
    true,
  ]);
});

test('an id never resolves in another window', async () => {
  const { ok, fails, desktop, form } = await onMock();
  const [{ id }] = (await ok('find', { query: 'submit' })).results;
  const twin = desktop.openOrderForm();
  expect(await fails('invoke', { elementId: id, nativeWindowHandle: twin.handle })).toMatch(
    /^invalid_target/,
  );
  await ok('invoke', { elementId: 'uia:active.9' });
  expect([form.state.commands, twin.state.commands]).toEqual([[], ['Submit']]);
  form.remove('Submit');
  expect(await fails('invoke', { elementId: id })).toMatch(`Element '${id}' no longer exists (stale`);
});

test.each([
  ['keypress', { keys: ['Win', 'R'] }, 'The Windows key is blocked by design'],
  ['keypress', { keys: ['Ctrl'] }, 'A non-modifier key is required.'],
  ['keypress', { keys: ['a'], dispatch: 'background' }, 'background dispatch requires a window target'],
  ['type_text', {}, 'text is required.'],
  ['type_text', { text: 'a', method: 'background' }, "method:'background' requires a window target"],
  ['click', {}, 'Provide either elementId or x and y.'],
  ['click', { elementId: 'uia:rt:x' }, 'Malformed runtime element id'],
  ['click', { elementId: 'e1' }, 'Unsupported element id'],
  ['click', { x: 1, y: 1, windowTitle: 'absent' }, 'No top-level window matched the requested target.'],
  [
    'click',
    { x: 1, y: 1, nativeWindowHandle: 9 },
    "No UI Automation window found for nativeWindowHandle '9'",
  ],
  ['invoke', {}, 'elementId is required.'],
  [
    'invoke',
    { elementId: 'uia:active.1', fallbackClick: false },
    'Element has no supported invokable pattern.',
  ],
  [
    'set_value',
    { elementId: 'uia:active.9', value: 'x', fallbackType: false },
    'Element has no ValuePattern and fallbackType is false.',
  ],
  ['drag', { path: [{ x: 1, y: 1 }] }, 'path must contain at least two points.'],
  ['wait_for', {}, 'windowTitle is required for wait_for.'],
  ['move_window', { windowTitle: 'Order' }, 'x and y are required for move_window.'],
  ['close_window', {}, 'Provide windowTitle, processId, or nativeWindowHandle.'],
  ['fly', {}, 'Unknown tool: windows_computer_use_fly'],
])('%s %j fails in the documented words', async (tool, args, start) => {
  const { fails, form } = await onMock();
  expect((await fails(tool, args)).slice(0, start.length)).toBe(start);
  expect(form.log).toEqual([]);
});

test('WCU_FAILSAFE=0 clears no Stop, and WCU_FAILSAFE_CORNER holds only its own session', async () => {
  const off = await onMock({}, { WCU_FAILSAFE: '0' });
  await off.operator.call('stop', { cause: 'button' });
  expect(await off.fails('click', off.submit)).toMatch(/^EMERGENCY STOP:/);

  const { ok, call, desktop, submit, operator } = await onMock(
    {},
    { WCU_FAILSAFE_CORNER: '900,500', WCU_FAILSAFE_HOLD_MS: '0' },
  );
  desktop.person({ type: 'move', to: { x: 905, y: 495 } });
  await expect.poll(async () => (await call('health', {})).text).toMatch(/^EMERGENCY STOP: .*900,500/);
  expect(operator.state.stop).toBeUndefined();
  desktop.person({ type: 'move', to: { x: 500, y: 500 } });
  await ok('click', submit);
});
