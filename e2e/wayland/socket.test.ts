import { readFileSync, statSync } from 'node:fs';
import { connect } from 'node:net';
import path from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import fc from 'fast-check';
import { afterAll, afterEach, beforeAll, expect, test } from 'vitest';
import { extensionFolder } from '../../native/gnome/extension-folder.ts';
import { MessageReader } from '../../native/gnome/message-reader.ts';
import { KEY_FILE, PROTOCOL, SOCKET } from '../../native/gnome/protocol.ts';
import { openDesktop } from '../../native/index.ts';
import { startTestDesktop } from '../rig/desktop.ts';
import { launchInputLog } from '../rig/fixtures.ts';

let desktop, log, key, file;
beforeAll(async () => {
  desktop = await startTestDesktop();
  log = await launchInputLog(desktop);
  key = readFileSync(path.join(extensionFolder(desktop.env), KEY_FILE), 'utf8');
  file = path.join(desktop.env.XDG_RUNTIME_DIR, SOCKET);
});
afterAll(() => desktop?.close());

/** The Shell still runs, and still serves a host that asks properly. */
afterEach(async () => {
  const host = await openDesktop({ env: desktop.env });
  const titles = async () => (await host.windows.list(AbortSignal.timeout(5000))).map(({ title }) => title);
  await expect.poll(titles).toContain('Input Log');
  await host.close();
  expect(await desktop.gnome.shell('new Gio.Credentials().get_unix_pid()')).toBe(desktop.gnome.pid);
});

function dial() {
  const socket = connect(file).on('error', () => undefined);
  const waiting = new Map();
  const reader = new MessageReader((message) => waiting.get(message.id)?.(message));
  socket.on('data', (chunk) => reader.push(chunk));
  const closed = new Promise((resolve) => socket.on('close', () => resolve({ closed: true })));
  const ask = (method, argument) => {
    const id = waiting.size;
    socket.write(`${JSON.stringify({ id, method, argument })}\n`);
    return Promise.race([new Promise((resolve) => waiting.set(id, resolve)), closed]);
  };
  return { socket, ask, closed };
}

/** The extension may not have heard yet that the last host has gone. */
async function greeted() {
  let line;
  await expect.poll(() => (line = dial()).ask('hello', { key, protocol: PROTOCOL })).toHaveProperty('value');
  return line;
}

test('only this account can reach the socket, or read the key', () => {
  const modes = [path.dirname(file), path.join(extensionFolder(desktop.env), KEY_FILE)].map(
    (one) => statSync(one).mode & 0o077,
  );
  expect(modes).toEqual([0, 0]);
});

test.each([
  ['a request with no greeting', 'layout', {}],
  ['no key', 'hello', { protocol: PROTOCOL }],
  ['a wrong key', 'hello', { key: 'f'.repeat(64), protocol: PROTOCOL }],
])('%s is refused, and hung up on', async (_, method, argument) => {
  const { ask, closed } = dial();
  expect(await ask(method, argument)).toMatchObject({ failure: { message: expect.stringContaining('key') } });
  await closed;
});

test('a second host is refused while the first is served', async () => {
  const first = await greeted();
  expect(await dial().ask('hello', { key, protocol: PROTOCOL })).toMatchObject({
    failure: { message: 'Another Deskhand is using this desktop.' },
  });
  expect(await first.ask('pointer', null)).toHaveProperty('value.x');
  first.socket.destroy();
});

test('bytes that are no request, and a line without end, close the connection', async () => {
  for (const bytes of [
    '}{\n',
    'null\n',
    '\n',
    Buffer.from([0xff, 0xfe, 0, 10]),
    'x'.repeat(9 * 1024 * 1024),
    `${'['.repeat(100_000)}\n`,
  ]) {
    for (const { socket, closed } of [dial(), await greeted()]) {
      socket.write(bytes);
      await closed;
    }
  }
});

test('hosts that go with a key and a button down, and a move under way, leave nothing down', async () => {
  const { frame } = (await desktop.gnome.windows()).find(({ handle }) => handle === log.window);
  const move = (by) => ({ type: 'move', to: { x: frame.x + 50 + by, y: frame.y + 150 } });
  for (let host = 0; host < 25; host++) {
    const { ask, socket } = await greeted();
    await ask('selfTest', null);
    await ask('send', [
      move(0),
      { type: 'key', code: 42, down: true },
      { type: 'button', code: 1, down: true },
    ]);
    void ask('send', [move(10)]);
    await pause(host % 5);
    socket.destroy();
    await expect.poll(() => desktop.gnome.shell('global.get_pointer()[2]')).toBe(0);
  }
});

test('a host that stops reading is let go', async () => {
  const { socket } = await greeted();
  socket.pause().write('{"id":1,"method":"layout","argument":{}}\n'.repeat(20_000));
  (await greeted()).socket.destroy();
  socket.destroy();
});

test('every request with any argument is answered', async () => {
  const number = fc.oneof(
    fc.integer({ min: -2, max: 5 }),
    fc.double(),
    fc.constantFrom(2 ** 31, 2 ** 53, -1e9, '1', null),
  );
  const rect = fc.record({ x: number, y: number, width: number, height: number }, { requiredKeys: [] });
  const window = fc.oneof(fc.constant(log.window), number);
  const words = fc.oneof(fc.string({ unit: 'binary' }), fc.constant('é'.repeat(6000)), fc.jsonValue());
  const type = (...names) => fc.constantFrom(...names, 'other');
  const shaped = {
    layout: fc.record({ awake: window }),
    at: rect,
    operate: fc.record({
      window,
      operation: fc.record({ type: type('frame', 'activate', 'maximize', 'restore'), bounds: rect }),
    }),
    restack: fc.record({ window, below: window }),
    capture: fc.record({ window, stamp: words }),
    send: fc.array(
      fc.record({
        type: type('move', 'wheel'),
        code: fc.double({ min: 300 }),
        to: rect,
        dx: number,
        dy: number,
      }),
      { maxLength: 3 },
    ),
    commit: words,
    hand: fc.record({ follows: fc.jsonValue(), catches: fc.jsonValue() }),
    overlays: fc.array(
      fc.record({
        bounds: rect,
        shape: fc.array(rect),
        colour: fc.oneof(fc.constant('#112233'), words),
        text: fc.record({ who: words, status: words, hint: words }),
      }),
      { maxLength: 2 },
    ),
    writeText: words,
    borrow: fc.record({ pid: number, text: words }),
    constructor: words,
  };
  const request = fc.oneof(
    ...Object.entries(shaped).map(([method, argument]) =>
      fc.tuple(fc.constant(method), fc.oneof(argument, fc.jsonValue())),
    ),
  );
  const { ask, socket } = await greeted();
  await ask('selfTest', null);
  await fc.assert(
    fc.asyncProperty(
      request,
      async ([method, argument]) => void expect(await ask(method, argument)).toHaveProperty('id'),
    ),
    { numRuns: 1000, endOnFailure: true },
  );
  socket.destroy();
});
