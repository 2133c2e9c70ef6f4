import { expect } from '@playwright/test';
import { test } from './browser-fixtures.ts';
import { button, expectAccessible, goTo } from './fixtures.ts';

test('the self-test is offered on Windows alone, and shows what its command says', async ({ host, page }) => {
  await goTo(page, 'Connect');
  const section = page.getByRole('region', { name: 'Self-test' });
  await expect(page.getByRole('region', { name: 'This machine' })).toContainText('Standing rules');
  await expect(section).toHaveCount(0);

  host.desktop.platform = 'win32';
  await host.operator.call('stop', { cause: 'button' });
  await expect(host.operator.call('startSelfTest', {})).rejects.toMatchObject({ code: 'user_interrupted' });
  await host.operator.call('resume', {});
  await button(section, 'Run the self-test').click();
  await expect(section).toContainText('The self-test is for Windows.');
  await expect(button(section, 'Run the self-test')).toBeEnabled();
  await expectAccessible(page, 'self-test');
});
