import { afterAll, beforeAll, expect, onTestFinished } from 'vitest';
import { serveHost } from '../rig/agent.ts';
import { openPage } from '../twins/page-fixtures.ts';
import { extract, runOn } from './rig.ts';

export const GRID = '>> [role=data grid]';

/** The page of tables in a launched browser, and a host, for one file of tests. The client "watcher" may only see. */
export function tablesPage() {
  let page;
  let host;
  beforeAll(async () => {
    page = await openPage('cdp', 'tables');
    const allow = [
      { app: 'chromium', client: 'watcher', can: ['see'] },
      ...['cli', 'test-agent'].map((client) => ({ app: 'chromium', client, can: ['see', 'act', 'input'] })),
    ];
    host = await serveHost({ env: page.desktop.env, home: page.home, allow });
  });
  afterAll(async () => {
    await host?.close();
    await page?.close();
  });

  async function run(scene, steps, more?) {
    await page.fixture.show(scene);
    return runOn(host, { process: 'chromium' }, steps, more);
  }
  return {
    run,
    model: () => page.fixture.model(),
    async extracted(scene, selector = GRID) {
      const { outputs, error } = await run(scene, [extract(selector)]);
      expect(error).toBeUndefined();
      return outputs.rows;
    },
    async agentOn(scene, client?) {
      await page.fixture.show(scene);
      const agent = await host.agent({ client });
      onTestFinished(() => agent.ok('release'));
      return (tool, args = {}) => agent.ok(tool, { window: page.window, ...args });
    },
  };
}
