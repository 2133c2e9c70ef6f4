import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { request } from 'node:http';
import path from 'node:path';
import { promisify } from 'node:util';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { describe, expect, onTestFinished, test } from 'vitest';
import { WebSocket } from 'ws';
import { agentOn, cli, connectAgent, writePolicy } from '../e2e/rig/agent.ts';
import { listeningHost, temporaryHome } from '../e2e/rig/mock-host.ts';
import { CLOSE_UNAUTHORIZED, OPERATOR_PATH } from './contract/index.ts';
import { attachToHost } from './index.ts';

async function start(home = temporaryHome()) {
  const host = await listeningHost({ home, consolePort: 0 });
  const operatorToken = new URL(host.consoleUrl).hash.replace('#token=', '');
  return { ...host, operatorToken };
}

async function overHttp({ mcpUrl, agentToken }) {
  const client = new Client({ name: 'Web Agent', version: '1' });
  const requestInit = { headers: { authorization: `Bearer ${agentToken}` } };
  const transport = new StreamableHTTPClientTransport(new URL(mcpUrl), { requestInit });
  await client.connect(transport);
  onTestFinished(() => client.close());
  return { ...agentOn(client), transport };
}

async function statusOf(url, headers = {}, method = 'POST') {
  const [response] = await once(request(url, { method, headers }).end(), 'response');
  return response.resume().statusCode;
}

function operatorSocket({ consoleUrl }, token, headers = {}) {
  const socket = new WebSocket(new URL(OPERATOR_PATH, consoleUrl.replace('http', 'ws')), { headers });
  socket.once('open', () => socket.send(JSON.stringify({ token })));
  return socket;
}

const run = (home, args, env = {}) =>
  promisify(execFile)(process.execPath, [cli, ...args], {
    env: { DESKHAND_HOME: home, DESKHAND_DRIVER: 'mock', ...env },
  }).then(
    (output) => ({ ...output, code: 0 }),
    (failure) => failure,
  );

describe('agents', () => {
  test('work over stdio with no DISPLAY, and their session ends when they are killed', async () => {
    const { home, window, form, operator } = await start();
    const agent = await connectAgent(home, { client: 'editor' });
    await agent.ok('type', { window, text: 'Zoë' });
    expect(form.state.customer).toBe('Zoë');
    expect(operator.state.sessions).toMatchObject([{ client: 'editor', windows: [{ handle: window }] }]);
    process.kill(agent.pid, 'SIGKILL');
    await expect.poll(() => operator.state.sessions, { timeout: 10_000 }).toEqual([]);
  });

  test('work over Streamable HTTP, with progress', async () => {
    const host = await start();
    const agent = await overHttp(host);
    const onprogress = () => host.form.change('Refund', { enabled: true });
    await agent.call('click', { window: host.window, selector: 'button[name=Refund]' }, { onprogress });
    expect(host.form.state.commands).toEqual(['Refund']);
    await agent.transport.terminateSession();
    expect(host.operator.state.sessions).toEqual([]);
  });

  test('an HTTP client that vanishes leaves no work running and no window marked', async () => {
    const host = await start();
    const agent = await overHttp(host);
    const onprogress = () => agent.close();
    await expect(
      agent.call('wait_for', { window: host.window, text: 'never' }, { onprogress }),
    ).rejects.toThrow();
    await expect
      .poll(() => host.operator.state.sessions, { timeout: 10_000 })
      .toMatchObject([{ windows: [], steps: [{ error: { code: 'cancelled' } }] }]);
  });
});

describe('the ways in', () => {
  test('the REST routes need the agent token, all but health', async () => {
    const { mcpUrl, agentToken, window, form } = await start();
    const ask = (route, init = {}) => fetch(new URL(`/api/v1/${route}`, mcpUrl), init);
    const get = async (route, init = {}) =>
      (await ask(route, { ...init, headers: { authorization: `Bearer ${agentToken}` } })).json();
    const request = { operation: 'click', window_handle: window, title: 'Submit' };
    const click = {
      method: 'POST',
      body: JSON.stringify({ name: 'automation_elements', arguments: { request } }),
    };
    expect(await (await ask('health')).json()).toMatchObject({ status: 'ok' });
    expect([(await ask('status')).status, (await ask('tools/call', click)).status]).toEqual([401, 401]);
    expect(await get('status')).toMatchObject({ status: 'running' });
    expect((await get('tools/')).tools).toHaveLength(19);
    expect((await get('system/info')).data.info).toBeDefined();
    expect(await get('tools/call', click)).toMatchObject({ status: 'success' });
    expect(await get('safety/status')).toMatchObject({ snapshot: { actions_last_60s: 1 } });
    expect(form.state.commands).toEqual(['Submit']);
  });

  test('MCP needs the agent token, a loopback Host and no foreign Origin', async () => {
    const { mcpUrl, agentToken, operatorToken, operator } = await start();
    const authorization = `Bearer ${agentToken}`;
    expect(await statusOf(mcpUrl)).toBe(401);
    expect(await statusOf(mcpUrl, { authorization: 'Bearer wrong' })).toBe(401);
    expect(await statusOf(mcpUrl, { authorization: `Bearer ${operatorToken}` })).toBe(401);
    expect(await statusOf(mcpUrl, { authorization, host: 'localhost.example' })).toBe(403);
    expect(await statusOf(mcpUrl, { authorization, origin: 'https://site.example' })).toBe(403);
    expect(await statusOf(mcpUrl, { authorization, origin: 'null' })).toBe(403);
    expect(await statusOf(`${mcpUrl}/nonsense`, { authorization })).toBe(404);
    expect(await statusOf(mcpUrl, { authorization })).toBe(406);
    expect(operator.state.sessions).toEqual([]);
  });

  test("the operator's route needs the operator's token, and its own page's Origin", async () => {
    const host = await start();
    for (const token of [host.agentToken, '', undefined]) {
      const socket = operatorSocket(host, token);
      socket.once('open', () =>
        socket.send(JSON.stringify({ id: 1, name: 'stop', input: { cause: 'button' } })),
      );
      expect((await once(socket, 'close'))[0]).toBe(CLOSE_UNAUTHORIZED);
    }
    for (const headers of [{ origin: 'http://127.0.0.1:1' }, { host: 'site.example' }]) {
      await expect(once(operatorSocket(host, host.operatorToken, headers), 'open')).rejects.toThrow(/403/);
    }
    expect(host.operator.state.stop).toBeUndefined();
    expect(await statusOf(`${new URL(host.consoleUrl).origin}/..%2fcli.js`, {}, 'GET')).toBe(404);
  });

  test('the browser that opens the console is protected while it is connected', async () => {
    const host = await start();
    const { desktop, form, window } = host;
    desktop.connectedPids = [900];
    desktop.parents.set(900, form.process.pid);
    const agent = await overHttp(host);
    const socket = operatorSocket(host, host.operatorToken);
    await once(socket, 'message');
    expect((await agent.call('snapshot', { window })).code).toBe('hard_denied');
    socket.close();
    await expect.poll(async () => (await agent.call('snapshot', { window })).code).toBeUndefined();
  });

  test("the home is its owner's alone, and holds no token", async () => {
    const host = await start();
    await (await overHttp(host)).ok('snapshot', { window: host.window });
    await host.operator.call('stop', { cause: 'button' });
    const files = readdirSync(host.home, { recursive: true }).map((name) => path.join(host.home, name));
    for (const file of [host.home, ...files.filter((name) => !/(policy\.yaml|host\.lock)$/.test(name))]) {
      if (process.platform !== 'win32') expect([file, statSync(file).mode & 0o077]).toEqual([file, 0]);
      if (statSync(file).isFile())
        expect(readFileSync(file, 'utf8')).not.toMatch(
          new RegExp(`${host.operatorToken}|${host.agentToken}`),
        );
    }
  });

  test('one host runs for each home, however long its path, and a console can attach to it', async () => {
    const { home, operator } = await start(path.join(temporaryHome(), 'deep'.repeat(30)));
    await expect(start(home)).rejects.toThrow(/already running/);
    const attached = await attachToHost(home);
    await expect(attached.operator.call('stop', { cause: 'whim' })).rejects.toThrow(/cause/);
    await attached.operator.call('stop', { cause: 'tray' });
    expect(operator.state.stop?.cause).toBe('tray');
    await attached.close();
  });
});

describe('the command line', () => {
  test('stop halts a running host, or holds the next one; resume needs a terminal', async () => {
    const home = temporaryHome();
    expect((await run(home, ['stop'])).code).toBe(0);
    const { operator } = await start(home);
    expect(await run(home, ['resume'])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('needs a terminal'),
    });
    expect(operator.state.stop?.cause).toBe('command');
    await operator.call('resume', {});
    await run(home, ['stop']);
    expect(operator.state.stop?.cause).toBe('command');
  });

  test('windows and tree work with no host', async () => {
    const home = temporaryHome();
    const [listed, tree] = await Promise.all([run(home, ['windows']), run(home, ['tree', 'order-form'])]);
    expect(listed.stdout).toMatch(/order-form .* "Order Form"/);
    expect(tree.stdout).toContain('  - button "Refund" [disabled]');
  });

  test('doctor names a broken policy by line, and says that BYPASS_HITL grants nothing', async () => {
    const home = temporaryHome();
    writePolicy(home, [{ app: 'a', can: ['fly'] }]);
    const { code, stdout } = await run(home, ['doctor'], { WINDOWS_COMPUTER_USE_MCP_BYPASS_HITL: '1' });
    expect(code).toBe(1);
    expect(stdout).toMatch(/failed .*policy\.yaml:5:[^]*BYPASS_HITL: It grants nothing/);
  });

  test('doctor does not blame the host for an extension that cannot be installed', async () => {
    const { code, stdout } = await run(temporaryHome(), ['doctor', '--install-extension']);
    expect([code, stdout]).toEqual([1, expect.stringMatching(/^ok +Host: .*\nfailed +Extension: /)]);
  });

  test.each([
    [['nonsense'], /unknown command/],
    [['serve', '--port', 'http'], /A port is a number/],
    [['mcp', '--tools', 'nonsense'], /no tool set called "nonsense"/],
    [['mcp', '--client', '*'], /cannot be a client's name/],
  ])('%j is misuse', async (args, message) => {
    const { home } = await start();
    expect(await run(home, args)).toMatchObject({ code: 2, stderr: expect.stringMatching(message) });
  });
});
