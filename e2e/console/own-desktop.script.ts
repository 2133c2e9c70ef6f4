import { execFile } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import { attachToHost } from '../../host/client/attach.ts';
import { launchInputLog } from '../rig/fixtures.ts';
import { approve, button, chooseFromMenu, expect, expectAccessible, test } from './fixtures.ts';

test("an agent works on its own desktop while the person's pointer, focus and keys stay theirs", async ({
  deskhand,
  desktop,
  page,
  connect,
}) => {
  const agent = await connect('apart');
  await chooseFromMenu(page, 'On your desktop', /Give it a desktop of its own/);
  const card = page.getByRole('article', { name: 'Session of apart' });
  await expect(card.getByRole('img', { name: 'The desktop of apart' })).toBeVisible();
  const display = /:\d+/.exec(await card.getByText(/^Its desktop, display/).innerText())[0];
  const there = async (...args) =>
    (await promisify(execFile)('xdotool', args, { env: { ...desktop.env, DISPLAY: display } })).stdout;
  await approve(page, agent, { apps: ['mousepad'], can: ['see', 'act', 'input', 'launch'] });

  const mine = await launchInputLog(desktop);
  await desktop.person.move({ x: 700, y: 400 });
  const seat = () => desktop.run('xdotool', 'getmouselocation', 'getwindowfocus', 'getactivewindow');
  await expect.poll(seat).toMatch(new RegExp(`^x:700 y:400 [^]*\\n${mine.window}\\n$`));
  const seats = new Set([await seat()]);
  let working = true;
  const watching = (async () => {
    while (working) seats.add(await seat());
  })();

  const file = path.join(desktop.home, 'apart.txt');
  await agent.ok('launch', { app: 'mousepad' });
  const window = Number(await there('search', '--sync', '--onlyvisible', '--class', 'mousepad'));
  expect((await agent.ok('list_windows')).text).not.toContain('input-log');
  await agent.ok('click', { window, selector: 'edit', count: 2 });
  const typing = agent.ok('type', { window, text: 'by the agent', route: 'foreground' });
  for (const key of ['m', 'e', 'escape']) await desktop.person.press(key);
  await typing;
  await agent.ok('press', { window, keys: 'ctrl+s' });
  await agent.ok('type', { window, selector: 'edit[name="Name:"]', text: file, replace: true });
  await agent.ok('click', { window, selector: 'dialog >> button[name=Save]' });
  await expect.poll(async () => readFileSync(file, 'utf8')).toBe('by the agent');
  working = false;
  await watching;
  expect([...seats]).toHaveLength(1);
  expect(mine.events().flatMap(({ down, key }) => (down ? key : []))).toEqual(['m', 'e', 'Escape']);
  expect(await deskhand.overlays()).toEqual([]);
  await mine.close();
  await expect(card.getByText(/apart.txt - Mousepad/).first()).toBeVisible();
  await expectAccessible(page, 'own-desktop');

  await test.step('only a take-over lets the operator in', async () => {
    const { operator, close } = await attachToHost(deskhand.home);
    const { sessions } = await new Promise((resolve) => operator.subscribe(resolve));
    const input = { sessionId: sessions[0].sessionId, events: [{ type: 'text', text: 'early' }] };
    await expect(operator.call('passInput', input).finally(close)).rejects.toThrow(/Take over first/);

    await button(card, 'Take over').click();
    const surface = card.getByRole('textbox', { name: 'The agent’s desktop' });
    await surface.click();
    const pointer = async () => (await there('getmouselocation')).match(/\d+/g).slice(0, 2).map(Number);
    await expect.poll(pointer).toEqual([expect.closeTo(640, -1), expect.closeTo(400, -1)]);
    await page.keyboard.press('Control+End');
    await page.keyboard.type(', and Ünal!');
    await page.keyboard.press('Control+s');
    await expect.poll(() => readFileSync(file, 'utf8')).toBe('by the agent, and Ünal!');
    expect((await agent.call('snapshot', { window })).code).toBe('user_active');
    await expectAccessible(page, 'own-desktop-taken-over');
    await button(card, 'Hand back').click();
    await expect.poll(async () => (await agent.call('snapshot', { window })).text).toContain('Ünal');
  });

  await test.step('the desktop outlasts a connection, until the operator closes it', async () => {
    await agent.close();
    const again = await connect('apart');
    expect((await again.ok('list_windows')).text).toContain('mousepad');
    await approve(page, again, { apps: ['mousepad'] });
    await chooseFromMenu(page, 'On its own desktop', /Close its desktop/);
    await expect.poll(() => existsSync(`/tmp/.X11-unix/X${display.slice(1)}`)).toBe(false);
    await expect(card).toContainText('No access');
    expect((await again.ok('list_windows')).text).not.toContain('mousepad');
  });
});
