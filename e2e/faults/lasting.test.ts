import { existsSync, readdirSync } from 'node:fs';
import path from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as pause } from 'node:timers/promises';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { expect, onTestFinished, test, vi } from 'vitest';
import { MAX_JSON_VALUES } from '../../host/base/limits.ts';
import { connectToHost } from '../../host/client/connect.ts';
import { Trajectory } from '../../host/recording/trajectory.ts';
import { verifyRecording } from '../../host/recording/verify.ts';
import { decodeImage } from '../../host/vision/decode.ts';
import { MockControl } from '../../native/mock/index.ts';
import { blankPng, longLine } from '../bench/stop/inputs.ts';
import { agentOn, connectAgent, serveHost, writePolicy } from '../rig/agent.ts';
import { everyday, temporaryHome } from '../rig/mock-host.ts';
import { deskhand } from '../workflows/rig.ts';
import { hostIn, put } from './mock-scene.ts';
import { MAX_SESSIONS } from '../../host/session/registry/sessions.ts';

function begin(more = {}) {
  const home = temporaryHome();
  writePolicy(home, [{ app: 'order-form', can: everyday, actions_per_minute: 1000, ...more }]);
  return hostIn(home);
}

async function overStdio({ home }) {
  const agent = await connectAgent(home);
  onTestFinished(agent.close);
  return agent;
}

async function overHttp({ mcpUrl, agentToken }) {
  const client = new Client({ name: 'Web Agent', version: '1' });
  const requestInit = { headers: { authorization: `Bearer ${agentToken}` } };
  await client.connect(new StreamableHTTPClientTransport(new URL(mcpUrl), { requestInit }));
  return agentOn(client);
}

/** Ends the host after the first thing that it sends. */
function quitMidway(host) {
  host.desktop.afterChunk = () => {
    void host.close();
    return pause(100);
  };
}

test('a client outlives a restart, is told so once, and nothing is repeated', async () => {
  const first = await begin();
  const agent = await overStdio(first);
  quitMidway(first);
  const cut = await agent.call('type', { window: first.window, text: 'abc', route: 'foreground' });
  expect([cut.code, cut.field('input_sent'), first.form.state.customer]).toEqual([
    'completion_unknown',
    'unknown',
    'a',
  ]);
  await first.closed;

  const waiting = agent.ok('type', { window: first.window, text: 'x' });
  const second = await hostIn(first.home);
  expect((await waiting).text).toContain('refs, observations and grants are gone');
  expect((await agent.ok('type', { window: first.window, text: 'y' })).text).not.toContain('are gone');
  expect(second.form.state.customer).toBe('xy');
  expect(second.operator.state.sessions).toMatchObject([{ claimedName: 'Test Agent' }]);

  await second.close();
  expect((await agent.call('list_windows')).text).toMatch(/^transport_error: .*none is running/);
  await hostIn(first.home);
  await agent.ok('list_windows');
});

test('a script that asks and closes at once is answered', async () => {
  const { home } = await begin();
  const mcp = deskhand({ DESKHAND_HOME: home }, 'mcp');
  mcp.child.stdin.end([1, 2, 3].map((id) => `{"jsonrpc":"2.0","id":${id},"method":"tools/list"}\n`).join(''));
  expect(
    (await mcp).stdout
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line).id),
  ).toEqual([1, 2, 3]);
});

test('sessions whose clients have gone give way; one that is connected, or paused, stays', async () => {
  const host = await begin();
  const { window, operator } = host;
  const token = await operator.call('issueToken', { client: 'paused' });
  const [stays, paused] = [await overStdio(host), await overHttp({ ...host, agentToken: token })];
  const kept = operator.state.sessions.map(({ sessionId }) => sessionId);
  await operator.call('pauseSession', { sessionId: kept[1] });
  await paused.close();
  for (let count = 0; count < MAX_SESSIONS + 2; count++) {
    const agent = await overHttp(host);
    await agent.ok('find', { window, text: 'Submit' });
    if (count % 2) await agent.ok('release');
    await agent.close();
  }
  await (await overStdio(host)).ok('type', { window, text: 'a' });
  expect((await stays.ok('type', { window, text: 'b' })).text).not.toContain('new session');
  expect(host.form.state.customer).toBe('ab');
  expect(operator.state.sessions.map(({ sessionId }) => sessionId)).toEqual(expect.arrayContaining(kept));
});

test('a client that does not read is not read, and loses nothing', async () => {
  const host = await begin();
  const socket = await connectToHost(host.home, {
    role: 'agent',
    client: 'deaf',
    toolSet: 'deskhand',
    env: {},
  });
  onTestFinished(() => void socket.destroy());
  const line = (id, method, params?) => `${JSON.stringify({ jsonrpc: '2.0', id, method, params })}\n`;
  const lists = Array.from({ length: 200 }, (_, id) => line(id, 'tools/list'));
  socket.write(
    lists.join('') + line(200, 'tools/call', { name: 'type', arguments: { window: host.window, text: 'a' } }),
  );
  const other = await host.agent();
  // Each of these takes at least a turn of the event loop, in which the host could have taken a line.
  for (let turn = 0; turn < 300; turn++) await Promise.all([other.client.ping(), pause(1)]);
  expect(host.form.state.customer).toBe('');
  let answers = 0;
  createInterface(socket).on('line', () => answers++);
  await expect.poll(() => [answers, host.form.state.customer]).toEqual([201, 'a']);
});

test('a request with too many values is refused on both transports, and the session goes on', async () => {
  const host = await begin();
  for (const agent of [await overStdio(host), await overHttp(host)]) {
    const steps = Array(MAX_JSON_VALUES).fill({});
    await expect(agent.call('batch', { window: host.window, steps })).rejects.toThrow(
      `${MAX_JSON_VALUES} values`,
    );
    await agent.ok('set_value', {
      window: host.window,
      selector: '[name=Customer]',
      value: '[{,\\"'.repeat(10_000),
    });
    await agent.close();
  }
});

test('Stop is answered while a workflow is being checked', async () => {
  const host = await begin();
  const agent = await host.agent();
  const yaml = Array.from({ length: 30_000 }, (_, index) => `key${index}: 1\n`).join('');
  const checking = agent.call('workflow', { action: 'check', yaml });
  await vi.waitUntil(() => agent.session.idleMs === 0, { interval: 1, timeout: 20_000 });
  await host.operator.call('stop', { cause: 'button' });
  expect((await checking).code).toBe('user_interrupted');
});

test.each([
  ['type', { text: 'abc', route: 'foreground' }],
  ['drag', { selector: '[name=Discount]', to_selector: '[name=Notes]' }],
])('quitting during %s leaves the cut step in the recording', async (tool, args) => {
  const host = await begin({ record: true });
  quitMidway(host);
  await (await host.agent()).call(tool, { window: host.window, ...args }).catch(() => undefined);
  await host.closed;
  const folder = path.join(host.home, 'recordings', readdirSync(path.join(host.home, 'recordings'))[0]);
  expect(host.form.log).not.toEqual([]);
  expect((await Trajectory.read(folder)).steps).toContainEqual(
    expect.objectContaining({ verb: tool, error: expect.objectContaining({ code: 'cancelled' }) }),
  );
  expect((await verifyRecording(folder)).status).toBe('intact');
});

test('one Ctrl+C that arrives several times, as under npm, still ends the host in good order', async () => {
  const host = await serveHost({ home: temporaryHome(), env: { DESKHAND_DRIVER: 'mock' } });
  await host.agent();
  const again = setInterval(() => existsSync(`/proc/${host.pid}`) && process.kill(host.pid, 'SIGINT'), 1);
  await host.close('SIGINT').finally(() => clearInterval(again));
  expect(readdirSync(host.home)).not.toContain('accepted.mark');
});

test('an image is refused by its header, before any of it is unpacked', () => {
  // Its pixels are cut off, which only a decoder would find out.
  const bytes = blankPng(20_000).subarray(0, 100);
  expect(() => decodeImage({ name: 'It', bytes })).toThrow('20000x20000, which is too large');
});

test('a text past any use, and a selector that would compare too much, are refused before the work', async () => {
  const { agent, window, form } = await begin();
  const { call, ok } = await agent();
  expect((await call('find', { window, selector: '[name=a]'.repeat(2000) })).text).toContain(
    'more than 10000',
  );
  expect((await call('click', { window, ref: 'a/'.repeat(20_000) })).text).toContain('at most 32767');
  const box = { x: 0, y: 0, width: 5, height: 5 };
  for (let row = 0; row < 2000; row++)
    form.root.children.push(new MockControl({ role: 'text', name: `Row ${row}`, box }));
  expect((await call('find', { window, selector: `[name~=${'z|'.repeat(2000)}z]` })).text).toContain(
    'comparisons',
  );
  expect((await ok('find', { window, selector: '* >> [name~=row 1999|zz]' })).text).toMatch(/^found 1 /);
});

test("a recording's line that is past the limit is not gathered", async () => {
  const folder = path.dirname(put(path.join(temporaryHome(), 'trajectory.jsonl'), longLine(20)));
  expect((await verifyRecording(folder)).summary).toContain('over the limit of 16 MB');
});
