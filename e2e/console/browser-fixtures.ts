import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { InMemoryTransport } from '@modelcontextprotocol/sdk/inMemory.js';
import { test as base, expect } from '@playwright/test';
import { startHost } from '../../host/index.ts';
import { openAgent } from '../../host/mcp/agent.ts';
import { serveMcp } from '../../host/mcp/server.ts';
import { MockDesktop } from '../../native/mock/index.ts';
import { agentOn } from '../rig/agent.ts';
import { launchChromium } from '../rig/console.ts';

/** The real pages in Chromium, each test with a host of its own on the mock desktop. */
export const test = base.extend({
  chromium: [
    // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern.
    async ({}, use) => {
      const browser = await launchChromium();
      await use(browser);
      await browser.close();
    },
    { scope: 'worker', timeout: 90_000 },
  ],
  hostEnv: [{}, { option: true }],
  async host({ hostEnv }, use) {
    const home = mkdtempSync(path.join(tmpdir(), 'deskhand-test-'));
    const desktop = new MockDesktop();
    const form = desktop.openOrderForm();
    const host = await startHost({ home, desktop, port: 0, consolePort: 0, env: hostEnv });
    async function agent(client = 'bot') {
      const [near, far] = InMemoryTransport.createLinkedPair();
      await serveMcp(await openAgent(host.engine, { client, toolSet: 'deskhand', env: {} }), far);
      const mcp = new Client({ name: 'Test Agent', version: '1.0.0' });
      await mcp.connect(near);
      return agentOn(mcp);
    }
    const { operator } = host;
    const allow = (...rules) =>
      operator.call('saveRules', { revision: operator.state.policy.revision, rules });
    await use({ ...host, home, desktop, form, window: form.handle, agent, allow });
    await host.close();
    rmSync(home, { recursive: true, force: true });
  },
  /** Opens one more console. */
  async openConsole({ chromium, host }, use) {
    const context = await chromium.newContext({ viewport: { width: 1280, height: 800 } });
    const errors = [];
    context.on('weberror', (error) => errors.push(error.error().message));
    await use(async () => {
      const page = await context.newPage();
      await page.goto(host.consoleUrl);
      await expect(page.getByRole('heading', { level: 1 })).toHaveText('Live');
      return page;
    });
    await context.close();
    expect(errors).toEqual([]);
  },
  page: async ({ openConsole }, use) => use(await openConsole()),
});
