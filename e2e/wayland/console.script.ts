import { writeFileSync } from 'node:fs';
import { launchConsole } from '../rig/console.ts';
import { startTestDesktop } from '../rig/desktop.ts';
import { launchOrderForm } from '../rig/fixtures.ts';
import { button, chooseFromMenu, expect, expectAccessible, goTo, test } from '../console/fixtures.ts';

const args = ['--ozone-platform=x11'];

test('in GNOME, a prompt is answered by the person alone, the work is watched, and its recording plays', async () => {
  const desktop = await startTestDesktop({ width: 1600, height: 1000 });
  const deskhand = await launchConsole(desktop, { args });
  try {
    const { gnome, person } = desktop;
    const page = await deskhand.pageAt('index');
    await expect.poll(() => gnome.windows()).toHaveLength(1);
    const form = await launchOrderForm(desktop, 'gtk');
    const { window } = form;
    const agent = await deskhand.agent({ client: 'claude-code' });
    const can = ['see', 'act', 'input', 'window'];
    const asking = agent.call('request_access', { task: 'Enter an order', windows: [window], can });
    const prompt = await deskhand.pageAt('prompt');
    const allow = button(prompt, 'Allow');
    await prompt.getByLabel('Record').selectOption('With video');
    await expect(allow).toBeEnabled();

    const own = async () => (await gnome.windows()).filter(({ handle }) => handle !== window);
    await expect.poll(own).toHaveLength(2);
    for (const { handle } of await own())
      expect((await agent.call('press', { window: handle, keys: 'enter', route: 'foreground' })).code).toBe(
        'hard_denied',
      );
    await person.click(await deskhand.placeOf(allow));
    expect((await asking).isError).toBeFalsy();

    await agent.ok('window', { window, action: 'move', x: 900, y: 380 });
    await agent.ok('type', {
      window,
      selector: 'edit[name=Customer]',
      text: 'Zoë 山田',
      route: 'foreground',
    });
    await agent.ok('click', { window, selector: 'button[name=Submit]' });
    await expect.poll(form.state).toMatchObject({ orders: [{ customer: 'Zoë 山田' }] });
    await expect(page.getByText('button "Submit"').first()).toBeVisible();
    await expect(page.locator('.picture img').first()).toBeVisible();
    expect(await deskhand.overlays()).toEqual([]);
    if (process.env.DESKHAND_SCREENSHOTS)
      writeFileSync(`${process.env.DESKHAND_SCREENSHOTS}/gnome.png`, await gnome.screenshot());
    await agent.ok('release');

    await person.press('escape');
    await expect(page.getByText('All agents stopped')).toBeVisible();
    await goTo(page, 'Recordings');
    await page.getByRole('link', { name: /Enter an order/ }).click();
    await page.getByRole('radio', { name: 'Video', exact: true }).click();
    const video = page.locator('video');
    await expect.poll(() => video.evaluate(({ videoWidth }) => videoWidth)).toBeGreaterThan(300);
    const from = await video.evaluate((one) => one.play().then(() => one.currentTime));
    await expect.poll(() => video.evaluate(({ currentTime }) => currentTime)).toBeGreaterThan(from);
    await agent.close();
    expect(deskhand.pageErrors).toEqual([]);
  } finally {
    await deskhand.close();
    await desktop.close();
  }
});

test('the Connect page installs the extension, tells of the login, and removes it', async () => {
  const desktop = await startTestDesktop({ gnome: { extension: false } });
  const deskhand = await launchConsole(desktop, { args });
  try {
    const page = await deskhand.pageAt('index');
    await expect(page.getByText('which is not installed')).toBeVisible();
    await page.getByRole('link', { name: 'Open the Connect page' }).click();
    await expect(button(page, 'Install the extension')).toBeVisible();
    await expectAccessible(page, 'gnome-install');
    await button(page, 'Install the extension').click();
    await expect(page.getByText('Log out, and log in again.').first()).toBeVisible();
    await chooseFromMenu(page, 'Remove', 'Remove it');
    await expect(button(page, 'Install the extension')).toBeVisible();
  } finally {
    await deskhand.close();
    await desktop.close();
  }
});
