// What the specification asks of a server, shown with raw messages: the SDKs' clients never send the wrong ones.
import { createInterface } from 'node:readline';
import { describe, expect, test } from 'vitest';
import { listeningHost } from '../../e2e/rig/mock-host.ts';
import { MAX_REQUEST_BYTES } from '../base/limits.ts';
import { connectToHost } from '../client/connect.ts';

const [OLD, NEW] = ['2025-11-25', '2026-07-28'];
const clientInfo = { name: 'Raw', version: '1' };
const handshake = (capabilities = {}) => ({ protocolVersion: OLD, capabilities, clientInfo });

function request(revision, id, method, params = {}) {
  const envelope = revision !== OLD && {
    'io.modelcontextprotocol/protocolVersion': revision,
    'io.modelcontextprotocol/clientCapabilities': {},
  };
  return { jsonrpc: '2.0', id, method, params: { ...params, _meta: { ...params._meta, ...envelope } } };
}

async function start() {
  const host = await listeningHost();
  const { window } = host;
  const endless = { name: 'wait_for', arguments: { window, text: 'never' }, _meta: { progressToken: 0 } };
  const lastFailure = () => host.operator.state.sessions.at(-1).steps[0]?.error?.code;
  return { ...host, endless, lastFailure };
}

describe.each([OLD, NEW])('stdio, revision %s', (revision) => {
  async function open(toolSet = 'deskhand', before = '') {
    const host = await start();
    const socket = await connectToHost(host.home, { role: 'agent', client: 'raw', toolSet, env: {} });
    const heard = [];
    createInterface({ input: socket }).on('line', (line) => heard.push(JSON.parse(line)));
    const send = (message) => socket.write(`${JSON.stringify(message)}\n`);
    const answerTo = async (id) => {
      const find = () => heard.findIndex((message) => !message.method && message.id === id);
      await expect.poll(find, { timeout: 10_000, interval: 5 }).toBeGreaterThan(-1);
      return heard.splice(find(), 1)[0];
    };
    const ask = (method, params?) => (send(request(revision, 'asked', method, params)), answerTo('asked'));
    socket.write(before);
    const opened = await (revision === OLD ? ask('initialize', handshake()) : ask('server/discover'));
    expect(opened.result.capabilities.tools).toBeDefined();
    return { ...host, socket, heard, send, answerTo, ask };
  }

  test('a line that is no request is answered with an error, and the session goes on', async () => {
    const { socket, send, answerTo, ask, heard } = await open('deskhand', '\r\n');
    socket.write('{"jsonrpc": "2.0", \n');
    expect((await answerTo(undefined)).error.code).toBe(-32700);
    send({ jsonrpc: '2.0', id: 7, method: 'tools/list', params: 'all' });
    expect((await answerTo(7)).error.code).toBe(-32600);
    send({ jsonrpc: '2.0', method: 'notifications/unheard-of', params: 'any' });
    expect((await ask('tools/list')).result.tools).not.toEqual([]);
    expect(heard).toEqual([]);
  });

  test('errors have the codes that the revision gives them', async () => {
    const { ask } = await open('portmanteau');
    const codeOf = async (method, params?) => (await ask(method, params)).error?.code;
    expect({
      method: await codeOf('tools/dance'),
      call: await codeOf('tools/call', { arguments: {} }),
      list: await codeOf('tools/call', { name: 'automation_system', arguments: [] }),
      cursor: await codeOf('tools/list', { cursor: 'never given' }),
      prompt: await codeOf('prompts/get', { name: 'none' }),
      resource: await codeOf('resources/read', { uri: 'none://none' }),
      templates: await codeOf('resources/templates/list'),
    }).toEqual({
      method: -32601,
      call: -32602,
      list: -32602,
      cursor: -32602,
      prompt: -32602,
      resource: revision === OLD ? -32002 : -32602,
      templates: undefined,
    });
  });

  test('a cancelled call stops, and nothing more is sent for it', async () => {
    const { send, heard, ask, endless, lastFailure } = await open();
    send(request(revision, 1, 'tools/call', endless));
    await expect.poll(() => heard[0]?.params, { timeout: 10_000 }).toMatchObject({ progressToken: 0 });
    send({ jsonrpc: '2.0', method: 'notifications/cancelled', params: { requestId: 1 } });
    await expect.poll(lastFailure, { timeout: 5000 }).toBe('cancelled');
    await ask('tools/list');
    expect(heard.filter(({ method }) => !method)).toEqual([]);
  });
});

describe('Streamable HTTP', () => {
  async function open(route = '') {
    const host = await start();
    const post = (body, headers = {}, method = 'POST') =>
      fetch(host.mcpUrl + route, {
        method,
        body: body && JSON.stringify(body),
        headers: {
          authorization: `Bearer ${host.agentToken}`,
          accept: 'application/json, text/event-stream',
          'content-type': 'application/json',
          ...headers,
        },
      });
    async function initialize(capabilities?) {
      const { headers } = await post(request(OLD, 1, 'initialize', handshake(capabilities)));
      const session = { 'mcp-session-id': headers.get('mcp-session-id'), 'mcp-protocol-version': OLD };
      expect((await post({ jsonrpc: '2.0', method: 'notifications/initialized' }, session)).status).toBe(202);
      return session;
    }
    return { ...host, post, initialize };
  }
  const failure = async (response) => [response.status, (await response.json()).error.code];
  const naming = (revision, method) => ({ 'mcp-protocol-version': revision, 'mcp-method': method });

  test('2026-07-28: headers must be there and match the body', async () => {
    const { post } = await open();
    const list = request(NEW, 1, 'tools/list');
    expect(await failure(await post(list, { 'mcp-method': 'tools/list' }))).toEqual([400, -32020]);
    expect(await failure(await post(list, naming(OLD, 'tools/list')))).toEqual([400, -32020]);
    expect(await failure(await post(list, naming(NEW, 'tools/call')))).toEqual([400, -32020]);
    const ancient = request('1900-01-01', 1, 'tools/list');
    expect(await failure(await post(ancient, naming('1900-01-01', 'tools/list')))).toEqual([400, -32022]);
    expect(await failure(await post(request(NEW, 1, 'ping'), naming(NEW, 'ping')))).toEqual([404, -32601]);
    const large = request(NEW, 1, 'tools/list', { text: 'x'.repeat(MAX_REQUEST_BYTES) });
    expect((await post(large, naming(NEW, 'tools/list'))).status).toBe(413);
  });

  test('2025-11-25: a session is needed, keeps to known revisions, and ends on DELETE', async () => {
    const { post, initialize, operator } = await open();
    const list = request(OLD, 2, 'tools/list');
    expect((await post(list)).status).toBe(400);
    const session = await initialize();
    expect((await post(list, { ...session, 'mcp-protocol-version': 'latest' })).status).toBe(400);
    expect((await post(undefined, session, 'DELETE')).status).toBe(200);
    expect((await post(list, session)).status).toBe(404);
    expect(operator.state.sessions).toEqual([]);
  });

  test('2025-11-25: the stream of a cancelled call ends', async () => {
    const { post, initialize, endless, lastFailure } = await open();
    const session = await initialize();
    const stream = await post(request(OLD, 2, 'tools/call', endless), session);
    await post({ jsonrpc: '2.0', method: 'notifications/cancelled', params: { requestId: 2 } }, session);
    expect(await stream.text()).not.toContain('"result"');
    await expect.poll(lastFailure, { timeout: 5000 }).toBe('cancelled');
  });

  test("2025-11-25: sampling is asked for on the call's own stream", async () => {
    const { post, initialize } = await open('/portmanteau');
    const plan = { name: 'automation_mission', arguments: { request: { operation: 'plan', goal: 'Order' } } };
    const { body } = await post(request(OLD, 2, 'tools/call', plan), await initialize({ sampling: {} }));
    const { value } = await body.pipeThrough(new TextDecoderStream()).getReader().read();
    expect(value).toContain('sampling/createMessage');
  });

  test('a refusal that belongs to no request has no id', async () => {
    const { post } = await open();
    const refused = await post(request(OLD, 1, 'ping'), { origin: 'https://site.example' });
    expect([refused.status, Object.keys(await refused.json())]).toEqual([403, ['jsonrpc', 'error']]);
  });
});
