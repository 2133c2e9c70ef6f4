// `npm run screenshots`: takes the picture of docs/teaching.md from a real lesson.
import path from 'node:path';
import { attachToHost } from '../../host/client/attach.ts';
import { centre } from '../../host/contract/index.ts';
import { packageRoot } from '../../native/helper/package-root.ts';
import { launchConsole } from '../rig/console.ts';
import { startTestDesktop } from '../rig/desktop.ts';
import { launchOrderForm } from '../rig/fixtures.ts';
import { button, expect, goTo, test } from './fixtures.ts';

test('a lesson', async () => {
  const desktop = await startTestDesktop({ width: 1600, height: 640 });
  const deskhand = await launchConsole(desktop);
  const { operator, close } = await attachToHost(deskhand.home);
  try {
    // ImageMagick exits with 1 even when it has set the background.
    await desktop.run('display', '-window', 'root', '-size', '8x8', 'xc:#cfd8d4').catch(() => undefined);
    const page = await deskhand.pageAt('index');
    await expect.poll(deskhand.windows).toHaveLength(1);
    const frame = await deskhand.app.browserWindow(page);
    await frame.evaluate((window) => window.setBounds({ x: 15, y: 36, width: 900, height: 585 }));
    const { window } = await launchOrderForm(desktop, 'gtk');
    await desktop.run('xdotool', 'windowmove', '--sync', String(window), '940', '60');
    await goTo(page, 'Teach');
    await page.getByLabel('What is the task called?').fill('Enter an order');
    await page.getByLabel('order-form-gtk').check();
    await button(page, 'Start the lesson').click();
    await expect(page.getByText('Listening')).toBeVisible();

    const steps = page.getByRole('list', { name: 'Steps' });
    async function click(selector, listed) {
      const { matches } = await operator.call('inspect', { window, selector });
      await desktop.person.click(centre(matches[0].bounds));
      await expect(steps).toContainText(listed);
    }
    await click('edit[name=Customer]', 'Customer');
    await desktop.run('xdotool', 'type', '--delay', '60', 'Harbour Stores\t12');
    for (const name of ['Gift wrap', 'Express', 'Item 3', 'Submit']) await click(`[name=${name}]`, name);
    await button(page, 'Read this out…').click();
    await expect(page.getByText('Click what is to be read out')).toBeVisible();
    await click('[name^=Submitted]', 'Read out');
    await expect((await deskhand.pageAt('banner')).locator('body')).toContainText('7 steps');
    await page.mouse.move(0, 0);
    await desktop.run(
      'import',
      '-window',
      'root',
      '-strip',
      path.join(packageRoot, 'docs', 'images', 'teach.png'),
    );
  } finally {
    await close();
    await deskhand.close();
    await desktop.close();
  }
});
