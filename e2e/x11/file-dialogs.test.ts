import { describe, expect, test } from 'vitest';
import { testFileDialogs } from '../apps/file-dialogs.ts';
import { mockHost } from '../rig/mock-host.ts';

describe('GTK 3', () => testFileDialogs('mousepad', ['--disable-server']));

test('another dialog takes no path, and gets no Enter', async () => {
  const host = mockHost();
  const dialog = host.form.openDialog('Confirm', 'Clear the form?', { OK() {} });
  const agent = await host.agent();
  const { code } = await agent.call('set_value', { window: host.window, selector: 'dialog', value: '/a' });
  expect([code, dialog.log]).toEqual(['unsupported_action', []]);
});
