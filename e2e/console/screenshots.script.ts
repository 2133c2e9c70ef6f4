// `npm run screenshots`: takes the pictures in docs/images from a real run. As root, Mousepad shows a warning.
import path from 'node:path';
import { packageRoot } from '../../native/helper/package-root.ts';
import { launchConsole } from '../rig/console.ts';
import { startTestDesktop } from '../rig/desktop.ts';
import { approve, expect, goTo, test } from './fixtures.ts';

const image = (name) => path.join(packageRoot, 'docs', 'images', `${name}.png`);

const notes = [
  'Tuesday’s meeting\n\n',
  '• Zoë books the café for Friday\n',
  '• 李明 sends the figures\n',
  '• Launch on the 14th\n',
];

test('the main job, and its recording', async () => {
  const desktop = await startTestDesktop({ width: 1600, height: 780 });
  const deskhand = await launchConsole(desktop);
  const agent = await deskhand.agent({ client: 'notes-agent' });
  try {
    // ImageMagick exits with 1 even when it has set the background.
    await desktop.run('display', '-window', 'root', '-size', '8x8', 'xc:#cfd8d4').catch(() => undefined);
    const page = await deskhand.pageAt('index');
    await expect.poll(deskhand.windows).toHaveLength(1);
    const frame = await deskhand.app.browserWindow(page);
    await frame.evaluate((window) => window.setBounds({ x: 20, y: 36, width: 1060, height: 715 }));
    const { window } = await desktop.launch('mousepad', ['--disable-server']);
    const request = {
      task: 'Write up Tuesday’s meeting notes',
      apps: ['mousepad'],
      can: ['see', 'act', 'input', 'window'],
    };
    await approve(page, agent, request, (prompt) => prompt.getByLabel('Record').selectOption('Steps'));

    await agent.ok('window', { window, action: 'move', x: 1115, y: 230, width: 455, height: 300 });
    await agent.ok('snapshot', { window });
    for (const text of notes) await agent.ok('type', { window, selector: 'edit', text });
    await agent.ok('menu', { window, path: ['View', 'Line Numbers'] });
    const shown = await page.getByRole('img', { name: /Mousepad/ }).getAttribute('src');
    await agent.ok('type', { window, selector: 'edit', text: '• Next meeting in two weeks' });
    await expect(page.getByRole('img', { name: /Mousepad/ })).not.toHaveAttribute('src', shown);
    await expect((await deskhand.pageAt('banner')).locator('body')).toContainText('recording');
    await expect.poll(deskhand.overlays).toHaveLength(2);
    await page.mouse.move(0, 0);
    await desktop.run('import', '-window', 'root', '-strip', image('console'));

    await agent.ok('release');
    await frame.evaluate((window) => window.setBounds({ x: 0, y: 20, width: 1590, height: 700 }));
    await page.emulateMedia({ colorScheme: 'dark' });
    await goTo(page, 'Recordings');
    await page.getByRole('link', { name: /meeting notes/ }).click();
    await page.getByRole('option', { name: /type/ }).last().click();
    await expect(page.getByText('Next meeting')).toBeVisible();
    await expect(page.locator('.picture-mark')).toBeVisible();
    await expect(page.locator('.filmstrip button:not(:has(canvas))')).toHaveCount(0);
    await page.screenshot({ path: image('viewer') });
  } finally {
    await agent.close();
    await deskhand.close();
    await desktop.close();
  }
});
