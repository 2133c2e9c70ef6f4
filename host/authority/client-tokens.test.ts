import { readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { expect, onTestFinished, test } from 'vitest';
import { mockHost } from '../../e2e/rig/mock-host.ts';
import { startAgentServer } from '../transport/http/agent-server.ts';

async function serve(options?) {
  const host = mockHost(options);
  const server = await startAgentServer(host.engine, 0);
  onTestFinished(() => server.close());
  const headersOf = (token) => ({ authorization: `Bearer ${token}` });
  async function connect(token) {
    const client = new Client({ name: 'Test Agent', version: '1' });
    const requestInit = { headers: headersOf(token) };
    await client.connect(new StreamableHTTPClientTransport(new URL(server.url), { requestInit }));
    onTestFinished(() => client.close());
  }
  const rest = async (token) =>
    (await fetch(new URL('/api/v1/tools', server.url), { headers: headersOf(token) })).status;
  const clients = () => host.operator.state.sessions.map(({ client }) => client);
  return { ...host, connect, rest, clients };
}

test('a token names its client across restarts, and is not on disk', async () => {
  const { home, operator } = mockHost();
  const token = await operator.call('issueToken', { client: 'billing' });
  expect(readFileSync(path.join(home, 'tokens.json'), 'utf8')).not.toContain(token);
  const { connect, rest, clients } = await serve({ home });
  await connect(token);
  expect(clients()).toEqual(['billing']);
  const [{ sha256 }] = JSON.parse(readFileSync(path.join(home, 'tokens.json'), 'utf8')).tokens;
  expect([await rest(sha256), await rest('')]).toEqual([401, 401]);
});

test.each(['revokeToken', 'issueToken'])(
  "%s ends the old token and that client's sessions alone",
  async (name) => {
    const { operator, connect, rest, clients } = await serve();
    const token = await operator.call('issueToken', { client: 'billing' });
    await connect(token);
    expect(await rest(token)).toBe(200);
    await connect(await operator.call('issueToken', { client: 'other' }));
    await operator.call(name, { client: 'billing' });
    await expect.poll(clients).toEqual(['other']);
    expect(await rest(token)).toBe(401);
  },
);

test('bad names and a file of another version are refused, and nothing is overwritten', async () => {
  const { home, operator } = mockHost();
  await expect(operator.call('issueToken', { client: 'http' })).rejects.toThrow(/host's own token/);
  await expect(operator.call('issueToken', { client: '../x' })).rejects.toThrow(/64 letters/);
  await expect(operator.call('revokeToken', { client: 'nobody' })).rejects.toThrow(/has no token/);
  writeFileSync(path.join(home, 'tokens.json'), '{"version": 2}');
  await expect(operator.call('issueToken', { client: 'a' })).rejects.toThrow(/newer Deskhand/);
  expect(readFileSync(path.join(home, 'tokens.json'), 'utf8')).toBe('{"version": 2}');
});
