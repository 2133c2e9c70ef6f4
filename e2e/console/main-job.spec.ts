import { readFileSync } from 'node:fs';
import path from 'node:path';
import { button, expect, expectAccessible, requestIn, test } from './fixtures.ts';

const TEXT = 'Déjà vu, Straße, señor\n你好，世界 こんにちは 한글\n🎉 👩‍💻 done';

test('an agent asks for Mousepad, a click approves, and the saved file is exact', async ({
  deskhand,
  desktop,
  page,
  connect,
}) => {
  const { window } = await desktop.launch('mousepad', ['--disable-server']);
  const agent = await connect('writer');
  const asking = agent.ok('request_access', { task: 'Write a greeting and save it', apps: ['mousepad'] });

  const prompt = await deskhand.pageAt('prompt');
  await expect(prompt.getByRole('heading', { level: 2 })).toHaveText('writer asks to use mousepad');
  await expect(prompt.getByRole('figure', { name: /agent’s own words/ })).toContainText('Write a greeting');
  await expect(prompt.getByRole('img', { name: /Mousepad/ })).toBeVisible();
  await expectAccessible(prompt, 'prompt');
  await expect(button(prompt, 'Allow')).toBeEnabled();
  await desktop.person.click(await deskhand.placeOf(button(prompt, 'Allow')));
  await asking;

  const file = path.join(desktop.home, 'greeting.txt');
  const editor = (await agent.ok('snapshot', { window })).ref('- edit');
  await agent.ok('type', { window, ref: editor, text: TEXT });
  await agent.ok('menu', { window, path: ['File', 'Save As'] });
  await agent.ok('type', { window, selector: 'edit[name="Name:"]', text: file, replace: true });
  await agent.ok('click', { window, selector: 'dialog >> button[name=Save]' });
  await agent.ok('wait_for', { window, selector: 'dialog', state: 'gone' });
  await expect.poll(async () => readFileSync(file, 'utf8')).toBe(TEXT);

  const session = page.getByRole('article', { name: 'Session of writer' });
  await expect(session.getByRole('list', { name: 'Steps' })).toContainText('"File" > "Save As"');
  await expect(session.getByRole('img', { name: /greeting.txt/ })).toBeVisible();
  await session.getByText('Capture provenance').click();
  await expect(session.getByText(/^mousepad \(\d+\)$/)).toBeVisible();
  await expectAccessible(page, 'live');
});

test('the demo button has a real agent ask for the calculator and work it', async ({ page, desktop }) => {
  await expect(page.getByText('No agent is working')).toBeVisible();
  await expectAccessible(page, 'first-run');
  await button(page, 'Run the demo').click();
  await button(requestIn(page), 'Deny').click();
  await expect(page.getByText('The demo did not finish')).toBeVisible();
  await button(page, 'Run the demo').click();
  await expect(requestIn(page)).toContainText('demo asks to use galculator');
  await expectAccessible(page, 'request');
  await button(requestIn(page), 'Allow').click();
  await expect(page.getByText('galculator showed 69104')).toBeVisible({ timeout: 60_000 });
  await button(page, 'Dismiss').click();
  const calculators = () => desktop.run('xdotool', 'search', '--class', 'galculator').catch(() => '');
  await expect.poll(calculators).toBe('');
});
