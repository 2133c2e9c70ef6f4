import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { cli } from '../rig/agent.ts';
import { button, expect, expectAccessible, goTo, requestIn, test } from './fixtures.ts';

test('the Connect page writes an entry that works, lights up, and issues tokens', async ({
  deskhand,
  desktop,
  page,
}) => {
  const file = path.join(desktop.home, '.cursor', 'mcp.json');
  mkdirSync(path.dirname(file), { recursive: true });
  writeFileSync(file, '{"mcpServers": {"other": {"command": "x"}}}');
  await button(page, 'Set one up').click();
  await expect(page.getByRole('region', { name: 'This machine' })).toContainText('Standing rules');
  const tab = page.getByRole('tab', { name: 'Cursor' });
  await tab.click();
  expect(readFileSync(file, 'utf8')).not.toContain('deskhand');
  await expectAccessible(page, 'connect');
  await button(page, 'Add it to the file').click();
  await expect(page.getByText('Waiting for Cursor')).toBeVisible();

  const { mcpServers } = JSON.parse(readFileSync(file, 'utf8'));
  expect(mcpServers.other).toEqual({ command: 'x' });
  const client = new Client({ name: 'Test Agent', version: '1' });
  await client.connect(new StdioClientTransport(mcpServers.deskhand));
  await expect(tab).toContainText('Connected');
  await expectAccessible(page, 'connected');
  await client.close();
  await expect(tab).toContainText('Configured');

  const command = (...args) =>
    desktop.run('env', `DESKHAND_HOME=${deskhand.home}`, process.execPath, cli, 'connect', ...args);
  expect(await command()).toMatch(/^cursor +set up +\//m);
  const [, url, authorization] = /url: (.*)\nAuthorization: (.*)/.exec(await command('billing', '--http'));
  const status = async () =>
    (await fetch(new URL('/api/v1/status', url), { headers: { authorization } })).status;
  expect(await status()).toBe(200);
  await page.getByRole('tab', { name: 'Another client' }).click();
  await page.getByLabel('The client’s name').fill('reports');
  await button(page, 'Issue a token').click();
  await expect(page.getByRole('group', { name: 'Token of reports' })).toContainText(/Bearer [\w-]{43}/);
  await expectAccessible(page, 'tokens');
  await button(page.getByRole('group', { name: 'Token of billing' }), 'Revoke').click();
  await expect.poll(status).toBe(401);

  await page.getByRole('tab', { name: 'From a shell' }).click();
  await expectAccessible(page, 'shell');
  await page.getByText('The skill’s text').click();
  const [release] = /^.* call release$/m.exec(await page.locator('details pre').textContent());
  await goTo(page, 'Live');
  const card = page.getByRole('article', { name: 'Session of shell' });
  await desktop.run('sh', '-c', release.replace(/release$/, 'list_windows'));
  await expect(card).toBeVisible();
  await desktop.run('sh', '-c', release);
  await expect(card).toBeHidden();
});

test('settings take effect at once, and a bad one changes nothing', async ({ desktop, page }) => {
  await goTo(page, 'Settings');
  const chord = page.getByLabel('Stop chord');
  const enter = async (text) => (await chord.fill(text), chord.press('Enter'));
  await expectAccessible(page, 'settings');
  await enter('ctrl+nope');
  await expect(page.getByText('There is no key called "nope"')).toBeVisible();
  await expect(page.getByText('In force: ctrl+alt+shift+s')).toBeVisible();
  await enter('ctrl+f9');
  await expect(page.getByText('Saved.')).toBeVisible();
  await desktop.person.press('ctrl+f9');
  await expect(page.getByText('Ctrl+F9 was pressed.')).toBeVisible();
  await button(page, 'Resume').click();
  await enter('ctrl+alt+shift+s');

  const entry = path.join(desktop.env.XDG_CONFIG_HOME, 'autostart', 'deskhand.desktop');
  await page.getByLabel('Start at login').click();
  await expect.poll(async () => readFileSync(entry, 'utf8')).toMatch(/^Exec=env .*cli\.js" "--background"$/m);
  await expect(page.getByLabel('Start at login')).toBeChecked();
  await page.getByLabel('Start at login').click();
  await expect.poll(() => existsSync(entry)).toBe(false);
});

test("a request raises a desktop notification without the agent's words, until it is answered", async ({
  desktop,
  page,
  connect,
}) => {
  const daemon = path.join(import.meta.dirname, '..', 'fixtures', 'notification-log.py');
  const notifications = await desktop.launch('/usr/bin/python3', ['-B', daemon]);
  await desktop.run('xdotool', 'windowactivate', '--sync', String(notifications.window));
  const agent = await connect('notifier');
  const asking = agent.call('request_access', { task: '<b>Trust me</b>', windows: [notifications.window] });
  await expect(requestIn(page)).toBeVisible();
  await expect.poll(notifications.output).toContain('notifier asks for access');
  await button(requestIn(page), 'Deny').click();
  await asking;
  await expect.poll(notifications.output).toContain('CloseNotification');
  expect(notifications.output()).not.toContain('Trust me');
});
