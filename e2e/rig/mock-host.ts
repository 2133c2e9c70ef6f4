import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { InMemoryTransport } from '@modelcontextprotocol/sdk/inMemory.js';
import { onTestFinished, vi } from 'vitest';
import { Engine } from '../../host/engine.ts';
import { startHost } from '../../host/index.ts';
import { openAgent } from '../../host/mcp/agent.ts';
import { serveMcp } from '../../host/mcp/server.ts';
import { createOperator } from '../../host/operator/index.ts';
import { MockDesktop } from '../../native/mock/index.ts';
import { agentOn, writePolicy } from './agent.ts';

export const everyday = ['see', 'act', 'input', 'window'];

export function temporaryHome() {
  const home = mkdtempSync(path.join(tmpdir(), 'deskhand-test-'));
  onTestFinished(() => rmSync(home, { recursive: true, force: true }));
  return home;
}

/** The whole host, listening on its socket and on HTTP, on the mock desktop with one order form open. */
export async function listeningHost({ home = temporaryHome(), ...options } = {}) {
  writePolicy(home, [{ app: 'order-form', can: everyday }]);
  const desktop = new MockDesktop();
  const form = desktop.openOrderForm();
  const host = await startHost({ home, desktop, port: 0, env: {}, ...options });
  onTestFinished(() => host.close());
  return { ...host, home, desktop, form, window: form.handle };
}

/** An engine on the mock desktop with one order form open, for one Vitest test. `allow` is its standing rules. */
export function mockHost({ allow = [{ app: 'order-form', can: everyday }], ...options } = {}) {
  const home = options.home ?? temporaryHome();
  writePolicy(home, allow);
  const desktop = new MockDesktop();
  const form = desktop.openOrderForm();
  const engine = new Engine({ home, desktop, ...options });
  onTestFinished(() => engine.close());
  const operator = createOperator(engine);
  return {
    home,
    desktop,
    form,
    window: form.handle,
    engine,
    operator,
    /** A real MCP client, in this process. */
    async agent({ client = 'test-agent', tools = 'deskhand', env = {}, capabilities = {} } = {}) {
      const [near, far] = InMemoryTransport.createLinkedPair();
      const opened = await openAgent(engine, { client, toolSet: tools, env });
      await serveMcp(opened, far);
      const mcp = new Client({ name: 'Test Agent', version: '1.0.0' }, { capabilities });
      await mcp.connect(near);
      return { ...agentOn(mcp), session: opened.session };
    },
    /** Waits for a prompt, and answers it as the operator. */
    async answer(decision, more = {}) {
      const prompt = await vi.waitUntil(() => operator.state.prompts[0], { timeout: 25_000, interval: 2 });
      await operator.call('answerPrompt', { id: prompt.id, decision, ...more });
      return prompt;
    },
  };
}
