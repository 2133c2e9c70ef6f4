import { once } from 'node:events';
import { mkdtempSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { vi } from 'vitest';
import { packageRoot } from '../../native/helper/package-root.ts';
import { testFlags } from '../browser/chromium.ts';

/** The order form in a Chromium of its own, whose window shows the page alone. */
export async function launchPageForm(desktop, { title }) {
  const page = readFileSync(path.join(packageRoot, 'e2e/fixtures/order-form.html'), 'utf8').replace(
    'TITLE',
    title,
  );
  let state;
  const server = createServer(async (request, response) => {
    if (request.method === 'POST') state = JSON.parse(await text(request));
    response.setHeader('content-type', 'text/html').end(page);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const app = await desktop.launch('chromium', [
    ...testFlags,
    '--no-first-run',
    '--ozone-platform=wayland',
    '--remote-debugging-port=0',
    '--window-size=640,520',
    `--user-data-dir=${mkdtempSync(path.join(desktop.home, 'chromium-'))}`,
    `--app=http://127.0.0.1:${server.address().port}/`,
  ]);
  await vi.waitUntil(() => state, { timeout: 30_000 });
  return {
    state: async () => state,
    close: () => app.close().finally(() => server.close().closeAllConnections()),
  };
}
