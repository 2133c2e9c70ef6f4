import { readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { attachToHost } from '../../host/client/attach.ts';
import { centre } from '../../host/contract/index.ts';
import { launchOrderForm } from '../rig/fixtures.ts';
import { button, chooseFromMenu, expect, expectAccessible, goTo, requestIn, test } from './fixtures.ts';

test('a task is taught, and run for a sheet, with no terminal', async ({ page, desktop, deskhand }) => {
  const form = await launchOrderForm(desktop, 'gtk');
  const { operator, close } = await attachToHost(deskhand.home);
  const control = async (selector) =>
    (await operator.call('inspect', { window: form.window, selector })).matches[0];
  const click = async (selector) => desktop.person.click(centre((await control(selector)).bounds));
  const steps = page.getByRole('list', { name: 'Steps' }).getByRole('listitem');
  try {
    await goTo(page, 'Teach');
    await page.getByLabel('What is the task called?').fill('Taught order');
    await page.getByLabel('order-form-gtk').check();
    await expectAccessible(page, 'teach-setup');
    await button(page, 'Start the lesson').click();
    await expect(page.getByText('Listening')).toBeVisible();
    await expect((await deskhand.pageAt('banner')).locator('body')).toContainText('notes what you do here');

    await click('edit[name=Quantity]');
    await expect(steps).toHaveText(['In edit "Quantity"…']);
    await expect.poll(async () => (await control('edit[name=Quantity]')).focused).toBe(true);
    await desktop.run('xdotool', 'type', '25');
    await expect.poll(form.state).toMatchObject({ quantity: '125' });
    await click('[name="Gift wrap"]');
    await expect(steps).toHaveText(['Set edit "Quantity" to "125"', 'Tick check box "Gift wrap"']);
    await button(page, 'Drop the last step').click();
    await expect(steps).toHaveCount(1);
    await click('button[name=Submit]');
    await expect(steps.last()).toHaveText('Click button "Submit"');
    await button(page, 'Read this out…').click();
    await expect(page.getByText('Click what is to be read out')).toBeVisible();
    await click('text[name^=Submitted]');
    await expect(steps.last()).toHaveText('Read out text "Submitted 1"');
    await expectAccessible(page, 'teach');
    await button(page, 'Finish, and make the workflow').click();
    await expect.poll(deskhand.overlays).toEqual([]);

    await page.getByRole('link', { name: 'For each row of a sheet' }).click();
    const sheet = path.join(desktop.home, 'quantities.csv');
    writeFileSync(sheet, 'No,Quantity\n1,7\n2,030\n');
    await page.locator('input[type=file]').setInputFiles(sheet);
    await button(page, 'Run all rows').click();
    await button(requestIn(page), 'Allow').click();
    await expect(page.getByText('2 done')).toBeVisible({ timeout: 90_000 });
    expect((await form.state()).orders.map(({ quantity }) => quantity)).toEqual(['125', '7', '030']);
    const results = await deskhand.download(path.join(desktop.home, 'results.csv'), () =>
      chooseFromMenu(page, 'Download the results', 'As CSV'),
    );
    expect(readFileSync(results, 'utf8')).toMatch(/^1,done,.*Submitted 2.*\r?\n2,done,.*Submitted 3/m);
  } finally {
    await operator.call('finishLesson', {}).catch(() => undefined);
    await close();
  }
});
