import { expect, onTestFinished, test } from 'vitest';
import { serveHost } from '../rig/agent.ts';
import { launchFixture } from '../rig/fixtures.ts';
import { superviseDesktop } from '../rig/session.ts';

const allow = [{ app: '*', can: ['see', 'act'] }];

test.each([
  ['is killed', 'SIGKILL'],
  ['quits', 'SIGTERM'],
])('when the host %s in a dialog that it opened, the person can finish it', async (_how, signal) => {
  const { desktop, host } = await superviseDesktop(allow);
  const { window, output, pid } = await launchFixture(desktop, 'menu-dialog');
  await (await host.agent()).ok('menu', { window, path: ['File', 'Ask'] });
  const dialog = await desktop.run('xdotool', 'search', '--sync', '--onlyvisible', '--name', '^Question$');
  await host.close(signal);
  // Only while something listens to it does GTK pass each key to the accessibility bus, where it could get stuck.
  const next = await serveHost({ env: desktop.env, allow });
  onTestFinished(() => next.close());
  await (await next.agent()).ok('snapshot', { window });

  await desktop.run('xdotool', 'windowactivate', '--sync', dialog.trim(), 'key', 'o', 'k', 'Return');
  await expect.poll(output).toBe('saved ok\n');
  const keepers = () => desktop.run('pgrep', '-f', `deskhand-socket-keeper ${pid}$`).catch(() => '');
  expect(await keepers()).not.toBe('');
  process.kill(pid);
  await expect.poll(keepers).toBe('');
});
