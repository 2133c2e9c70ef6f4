import { expect, test, vi } from 'vitest';
import { mockHost } from '../../../e2e/rig/mock-host.ts';
import { DeskhandError } from '../../../native/port/index.ts';

test('a command that is disabled for a moment is waited for, and runs once', async () => {
  const host = mockHost();
  const driver = await host.desktop.driverFor(host.form.info, new AbortController().signal);
  vi.spyOn(driver, 'menu').mockRejectedValueOnce(new DeskhandError('target_unavailable', 'It is disabled.'));
  await (await host.agent()).ok('menu', { window: host.window, path: ['File', 'New'] });
  expect(host.form.state.commands).toEqual(['New']);
});
