import { Readable } from 'node:stream';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { everyday, mockHost, temporaryHome } from '../../../../e2e/rig/mock-host.ts';
import { bridgeIn } from '../../../../e2e/rig/ui-control.ts';
import { boundedLines } from './protocol.ts';
import { Request } from './requests.ts';

test("holds a session to its grant's flags and its capability", async () => {
  const { engine, window, form } = mockHost({ allow: [{ app: '*', can: [...everyday, 'record'] }] });
  const bridge = await bridgeIn(engine);
  expect((await bridge.open({ window_handle: window, allow_everything: true })).opened.code).toBe(
    'invalid_request',
  );
  const { call, action } = await bridge.open({ window_handle: window, process_id: null });
  expect((await call('execute_action', await action({ action: 'click', x: 5, y: 5 }))).code).toBe(
    'raw_input_not_granted',
  );
  expect((await call('invoke_menu', { request: { path: ['File', 'New'] } })).code).toBe(
    'menu_invoke_not_granted',
  );
  expect((await call('recording_start', { request: { output_dir: temporaryHome() } })).code).toBe(
    'recording_not_granted',
  );
  expect((await call('snapshot', { window_capability: 'guess' })).code).toBe('permission_denied');
  expect(form.log).toEqual([]);
});

test('greets, lists windows, finds, waits and sets a frame', async () => {
  const { engine, window, form } = mockHost();
  const bridge = await bridgeIn(engine);
  const hello = await bridge.request('hello', { protocol_version: 1, client_name: 'script' });
  expect(hello).toMatchObject({ type: 'hello', client_name: 'script', capabilities: expect.any(Array) });
  const listed = async (params) => (await bridge.request('list_windows', params)).windows;
  expect(await listed({ window_title: 'Order Form' })).toMatchObject([
    { pid: form.process.pid, window_id: window, is_on_screen: true },
  ]);
  expect([await listed({ window_title: 'Order' }), await listed({ pid: 1 })]).toEqual([[], []]);

  const { call } = await bridge.open({ window_handle: window });
  const { observation_id } = await call('snapshot');
  const { matches, accessibility_state_id } = await call('find', {
    query: { text: 'customer', role: 'edit' },
  });
  const { element_index } = matches[0];
  const holds = (value) =>
    call('wait_for', { condition: { kind: 'value_equals', element_index, value, timeout_ms: 0 } });
  const action = { action: 'set_value', input_kind: 'semantic', element_index, text: 'Ada' };
  await call('execute_action', { observation_id, accessibility_state_id, action });
  expect(form.state.customer).toBe('Ada');
  expect([await holds('Ada'), await holds('Bob')]).toMatchObject([
    { success: true },
    { success: false, error_code: 'timeout' },
  ]);
  const frame = { x: 7, y: 9, width: 600, height: 500 };
  expect((await call('set_window_frame', { frame })).result.success).toBe(true);
  expect(form.bounds).toEqual(frame);
});

test('answers any frame with one reply of a known kind, and acts on none', async () => {
  const { engine, window, form } = mockHost();
  const bridge = await bridgeIn(engine);
  const { call, opened } = await bridge.open({ window_handle: window, allow_raw_input: true });
  const authority = {
    session_id: 'one',
    task_grant_id: 'task',
    window_capability: opened.window_capability,
  };
  const names = Request.options.flatMap(({ shape }) => Object.keys(shape.params.shape));
  const methods = Request.options
    .map(({ shape }) => shape.method.value)
    .filter((name) => name !== 'stop_session');
  const junk = fc.dictionary(fc.constantFrom(...names, '__proto__'), fc.jsonValue({ maxDepth: 2 }), {
    maxKeys: 3,
  });
  const frame = fc.record({
    request_id: fc.jsonValue(),
    method: fc.constantFrom(...methods),
    params: junk.map((more) => ({ ...authority, ...more })),
  });
  const cut = fc.tuple(frame, fc.nat(200)).map(([one, length]) => JSON.stringify(one).slice(0, length));
  const line = fc.oneof(
    fc.string({ unit: 'binary' }),
    fc.json(),
    cut,
    frame.map((one) => JSON.stringify(one)),
  );
  await fc.assert(
    fc.asyncProperty(line, async (text) => {
      const { type, code } = await bridge.send(text);
      expect(type).toEqual(expect.any(String));
      expect(code).not.toBe('backend_error');
    }),
    { numRuns: 500, examples: [['['.repeat(200_000) + ']'.repeat(200_000)]] },
  );
  expect(form.log).toEqual([]);
  expect((await call('get_window_state')).type).toBe('window_state');
});

test('finds the same lines wherever a stream is cut, and drops only those that are too long', () =>
  fc.assert(
    fc.asyncProperty(
      fc.array(fc.string({ unit: 'grapheme' })),
      fc.integer({ min: 1, max: 9 }),
      async (lines, size) => {
        const bytes = Buffer.from(lines.map((line) => `${line}\n`).join(''));
        const chunks = Array.from({ length: Math.ceil(bytes.length / size) }, (_, at) =>
          bytes.subarray(at * size, (at + 1) * size),
        );
        const found = [];
        for await (const line of boundedLines(Readable.from(chunks), 16)) found.push(line);
        expect(found).toEqual(lines.map((line) => (Buffer.byteLength(line) > 16 ? undefined : line)));
      },
    ),
  ));
