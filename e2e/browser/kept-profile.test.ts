import path from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { processStatus } from '../../native/linux/process-identity.ts';
import { serveHost } from '../rig/agent.ts';
import { startTestDesktop } from '../rig/desktop.ts';
import { filesHolding } from '../teaching/rig.ts';
import { installChromium, named } from './bench.ts';
import { startSite } from './site.ts';

const SAVES_TABS_AFTER_MS = 2500;

test('what a field holds, as a password does once its page has shown it, is not left in the profile', async ({
  onTestFinished,
}) => {
  const [site, desktop] = await Promise.all([startSite(), startTestDesktop()]);
  installChromium(desktop, []);
  const host = await serveHost({
    env: desktop.env,
    allow: [{ app: 'chromium', can: ['see', 'act', 'input', 'launch', 'window'] }],
  });
  onTestFinished(() => host.close().then(site.close).finally(desktop.close));
  const { ok } = await host.agent();
  const launched = await ok('launch', {
    app: 'chromium',
    args: [site.origin + site.add('<input aria-label=Word>')],
  });
  const [window, pid] = [parseInt(launched.field('window')), Number(/pid=(\d+)/.exec(launched.text)[1])];
  await ok('type', { window, ...named('Word'), text: 'swordfish' });
  await ok('browser', { window, action: 'navigate', url: site.origin + site.add('<p>Next</p>') });
  await pause(2 * SAVES_TABS_AFTER_MS);
  process.kill(pid);
  await expect.poll(() => processStatus(pid)).toBeUndefined();
  expect(filesHolding(path.join(host.home, 'browsers'), 'swordfish')).toEqual([]);
});
