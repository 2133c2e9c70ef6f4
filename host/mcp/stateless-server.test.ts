import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { describe, expect, onTestFinished, test } from 'vitest';
import { cli, readReply } from '../../e2e/rig/agent.ts';
import { listeningHost, mockHost } from '../../e2e/rig/mock-host.ts';

const transports = {
  HTTP: ({ mcpUrl, agentToken }) =>
    new StreamableHTTPClientTransport(new URL(mcpUrl), {
      requestInit: { headers: { authorization: `Bearer ${agentToken}` } },
    }),
  stdio: ({ engine }) =>
    new StdioClientTransport({
      command: process.execPath,
      args: [cli, 'mcp'],
      env: { DESKHAND_HOME: engine.home },
    }),
};

describe.each(Object.keys(transports))('a client pinned to 2026-07-28, over %s', (name) => {
  async function start() {
    const host = await listeningHost();
    const { desktop, form } = host;
    const client = new Client(
      { name: 'New Agent', version: '2' },
      { versionNegotiation: { mode: { pin: '2026-07-28' } } },
    );
    await client.connect(transports[name](host));
    onTestFinished(() => client.close());
    const call = async (tool, args, options?) =>
      readReply(await client.callTool({ name: tool, arguments: { window: form.handle, ...args } }, options));
    return { host, desktop, form, client, call };
  }

  test('completes a task, with refs that last from call to call, and progress', async () => {
    const { host, form, client, call } = await start();
    expect(client.getNegotiatedProtocolVersion()).toBe('2026-07-28');
    expect(client.getInstructions()).toContain('request_access');
    expect((await client.listTools()).tools.map((tool) => tool.name)).toContain('snapshot');
    const shown = await call('snapshot', {});
    await call('type', { ref: shown.ref('"Customer"'), text: 'Zoë' });
    await call(
      'click',
      { ref: shown.ref('"Refund"') },
      { onprogress: () => form.change('Refund', { enabled: true }) },
    );
    expect(form.state).toMatchObject({ customer: 'Zoë', commands: ['Refund'] });
    expect(host.operator.state.sessions).toMatchObject([{ claimedName: 'New Agent' }]);
  });

  test('a call that is sent again after its stream broke does not act twice', async () => {
    const { host, desktop, form, call } = await start();
    const stream = new AbortController();
    const typing = { text: 'abcdef', route: 'foreground' };
    const failure = () => host.operator.state.sessions.at(-1).steps[0].error?.code;
    desktop.afterChunk = async () => {
      desktop.afterChunk = undefined;
      stream.abort();
      await expect.poll(failure, { timeout: 10_000 }).toBe('cancelled');
    };
    await expect(call('type', typing, { signal: stream.signal })).rejects.toThrow();
    await expect.poll(failure, { timeout: 10_000 }).toBe('cancelled');
    expect([(await call('type', typing)).code, form.state.customer]).toEqual(['completion_unknown', 'a']);
    await call('type', typing);
    expect(form.state.customer).toBe('aabcdef');
  });
});

test('the same call twice, both answered, acts twice', async () => {
  const { agent, window, form } = mockHost();
  const { ok } = await agent();
  await Promise.all([0, 1].map(() => ok('click', { window, selector: 'button[name=Submit]' })));
  expect(form.state.orders).toHaveLength(2);
});
