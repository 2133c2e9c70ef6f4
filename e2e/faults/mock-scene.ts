import { mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { InMemoryTransport } from '@modelcontextprotocol/sdk/inMemory.js';
import { onTestFinished } from 'vitest';
import { startHost } from '../../host/index.ts';
import { openAgent } from '../../host/mcp/agent.ts';
import { serveMcp } from '../../host/mcp/server.ts';
import { MockDesktop } from '../../native/mock/index.ts';
import { agentOn } from '../rig/agent.ts';

export function put(file, content) {
  mkdirSync(path.dirname(file), { recursive: true });
  writeFileSync(file, content);
  return file;
}

/** The whole host on the mock desktop, in a home that is left as it is. */
export async function hostIn(home, options = {}) {
  const desktop = new MockDesktop();
  const form = desktop.openOrderForm();
  const host = await startHost({ home, desktop, port: 0, env: {}, ...options });
  onTestFinished(() => host.close());
  const { engine, operator } = host;
  return {
    ...host,
    home,
    desktop,
    form,
    window: form.handle,
    notices: () => (engine.guards.look(), operator.state.guards),
    async agent(client = 'test-agent', env = {}) {
      const [near, far] = InMemoryTransport.createLinkedPair();
      const opened = await openAgent(engine, { client, toolSet: 'deskhand', env });
      await serveMcp(opened, far);
      const mcp = new Client({ name: 'Test Agent', version: '1.0.0' });
      await mcp.connect(near);
      const agent = agentOn(mcp);
      const click = (name) => agent.call('click', { window: form.handle, selector: `button[name=${name}]` });
      return { ...agent, click, session: opened.session };
    },
    /** No prompt is ever allowed. The list that it gives grows with them. */
    allowNothing() {
      const asked = [];
      const { prompts } = engine.authority;
      prompts.changes.subscribe(() =>
        queueMicrotask(() => {
          for (const prompt of prompts.list()) {
            asked.push(prompt);
            prompts.withdraw(({ from: asker }) => asker.sessionId === prompt.from.sessionId);
          }
        }),
      );
      return asked;
    },
    async accepts(token) {
      const headers = { authorization: `Bearer ${token}` };
      return (await fetch(new URL('/api/v1/tools', host.mcpUrl), { headers })).status === 200;
    },
  };
}
