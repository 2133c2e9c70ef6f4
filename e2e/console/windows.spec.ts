import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { Transformer } from '@napi-rs/image';
import { cli, serveHost } from '../rig/agent.ts';
import { launchConsole } from '../rig/console.ts';
import { windowsTitled } from '../rig/desktop.ts';
import { launchInputLog } from '../rig/fixtures.ts';
import { approve, button, expect, test } from './fixtures.ts';

const activeWindow = async (desktop) => Number(await desktop.run('xdotool', 'getactivewindow'));

async function screenColour(desktop, { x, y }) {
  const area = `1x1+${x}+${y}`;
  return /#([\dA-F]{6})/.exec(
    await desktop.run('import', '-window', 'root', '-crop', area, '-depth', '8', 'txt:-'),
  )[1];
}

test('with the console closed, a prompt appears and takes no keys; `deskhand` opens it again', async ({
  deskhand,
  desktop,
  page,
  connect,
}) => {
  await (await deskhand.app.browserWindow(page)).evaluate((window) => window.close());
  const [log, agent] = await Promise.all([launchInputLog(desktop), connect()]);
  const asking = agent.ok('request_access', { task: 'Type', windows: [log.window] });
  const prompt = await deskhand.pageAt('prompt');
  await expect(button(prompt, 'Allow')).toBeEnabled();
  const allow = await deskhand.placeOf(button(prompt, 'Allow'));

  await desktop.person.press('a');
  await expect.poll(log.typed).toBe('a');
  expect(await activeWindow(desktop)).toBe(log.window);
  expect(await prompt.evaluate(() => document.activeElement.tagName)).toBe('BODY');
  await desktop.person.click(allow);
  await asking;
  await expect.poll(() => deskhand.pagesAt('prompt')).toEqual([]);

  const second = spawn(process.execPath, [cli], { env: { ...desktop.env, DESKHAND_HOME: deskhand.home } });
  expect(await once(second, 'exit')).toEqual([0, null]);
  await expect((await deskhand.pageAt('index')).getByRole('article')).toBeVisible();
});

test('overlays follow the window, take no input, are in no capture, and go with the client', async ({
  deskhand,
  desktop,
  page,
  connect,
}) => {
  const [log, agent] = await Promise.all([launchInputLog(desktop), connect('marker')]);
  const { window } = log;
  await approve(page, agent, { windows: [window], can: ['see', 'act', 'input', 'window'] });
  await expect((await deskhand.pageAt('banner')).locator('body')).toContainText(
    /marker\s*is working here\s*Escape stops/,
  );
  const border = async () =>
    (await deskhand.overlays()).map(({ bounds }) => bounds).find(({ height }) => height > 100);

  await agent.ok('window', { window, action: 'move', x: 300, y: 200, width: 500, height: 300 });
  await expect.poll(async () => Math.abs((await border())?.x - 300)).toBeLessThan(10);
  const edge = { x: (await border()).x + 1, y: 300 };
  const [red, green, blue] = (
    await page.locator('article .dot').evaluate((dot) => dot.style.backgroundColor)
  ).match(/\d+/g);
  const colour = Buffer.from([red, green, blue]);
  const hex = colour.toString('hex').toUpperCase();
  await expect.poll(() => screenColour(desktop, edge)).toBe(hex);

  // At the screen's edge the border lies on the window itself.
  await agent.ok('window', { window, action: 'maximize' });
  const onBorder = { x: 1, y: 400 };
  await expect.poll(() => screenColour(desktop, onBorder)).toBe(hex);
  const shot = await agent.ok('snapshot', { window, image: true });
  const pixels = await new Transformer(shot.images[0]).rawPixels();
  expect(pixels.includes(colour)).toBe(false);
  // A black strip, with or without an alpha channel.
  for (const black of [0, Uint8Array.of(0, 0, 0, 255)])
    expect(pixels.includes(Buffer.alloc(300, black))).toBe(false);

  const presses = () => log.events().filter(({ type, down }) => type === 'button' && down).length;
  await agent.ok('click', { window, x: 1, y: 300, observation: shot.field('observation') });
  await expect.poll(presses).toBe(1);
  await desktop.person.click(onBorder);
  await expect.poll(presses).toBe(2);
  expect(await activeWindow(desktop)).toBe(window);

  await expect
    .poll(async () => {
      await agent.call('click', { window, selector: 'edit', count: 0 });
      return (await deskhand.overlays()).length;
    })
    .toBe(3);
  process.kill(agent.pid, 'SIGKILL');
  await expect.poll(deskhand.overlays).toEqual([]);
  expect(await screenColour(desktop, onBorder)).not.toBe(hex);
});

test('a banner whose words change while it loads is loaded once, and shows the last words', async ({
  deskhand,
  desktop,
  page,
  connect,
}) => {
  const [{ window }, agent] = await Promise.all([launchInputLog(desktop), connect('early')]);
  const loads = await deskhand.app.evaluateHandle(({ session }) => {
    const held = [];
    const { webRequest } = session.defaultSession;
    webRequest.onBeforeRequest(({ url }, go) => (url.includes('/banner.html') ? held.push(go) : go({})));
    const release = () => (webRequest.onBeforeRequest(null), held.map((go) => go({})).length);
    return { held, release };
  });
  let released;
  try {
    await approve(page, agent, { windows: [window], can: ['see', 'act', 'record'] });
    await expect.poll(() => loads.evaluate(({ held }) => held.length)).toBe(1);
    await agent.ok('recording', { action: 'start' });
    await button(page, 'Pause').click();
    await expect(button(page, 'Continue')).toBeVisible();
  } finally {
    released = await loads.evaluate(({ release }) => release());
  }
  expect(released).toBe(1);
  await expect((await deskhand.pageAt('banner')).locator('#status')).toHaveText('is paused · ● recording');
  await button(page, 'Continue').click();
  await expect((await deskhand.pageAt('banner')).locator('#status')).toHaveText(/^is working here/);
});

test('at twice the scale, a console attaches to a running host, marks its windows, and ends with it', async ({
  desktop,
}) => {
  const home = path.join(desktop.home, 'attached');
  const host = await serveHost({ env: desktop.env, home, allow: [{ app: 'input-log', can: ['window'] }] });
  try {
    const [attached, { window }, agent] = await Promise.all([
      launchConsole(desktop, { home, args: ['--background', '--force-device-scale-factor=2'] }),
      launchInputLog(desktop),
      host.agent(),
    ]);
    const closed = attached.app.waitForEvent('close', { timeout: 0 });
    await agent.ok('window', { window, action: 'move', x: 400, y: 300, width: 500, height: 300 });
    await expect.poll(attached.overlays).toHaveLength(2);
    const inside = await screenColour(desktop, { x: 410, y: 580 });
    for (const x of [396, 903]) await expect.poll(() => screenColour(desktop, { x, y: 580 })).toBe('2563EB');
    expect(inside).not.toBe('2563EB');
    await host.close();
    await closed;
  } finally {
    await host.close();
  }
});

test('in a Wayland session, a console that is still starting hears a second `deskhand`, and drops an unwanted login entry', async ({
  desktop,
}) => {
  const home = path.join(desktop.home, 'slow');
  const entry = path.join(desktop.env.XDG_CONFIG_HOME, 'autostart', 'deskhand.desktop');
  mkdirSync(path.dirname(entry), { recursive: true });
  writeFileSync(entry, `[Desktop Entry]\nExec=env "DESKHAND_HOME=${home}" "deskhand" "--background"\n`);
  const host = await serveHost({ env: desktop.env, home });
  const env = { ...desktop.env, DESKHAND_HOME: home, XDG_SESSION_TYPE: 'wayland', WAYLAND_DISPLAY: 'absent' };
  const run = (...args) => once(spawn(process.execPath, [cli, ...args], { env, stdio: 'ignore' }), 'exit');
  const consoles = async () => (await windowsTitled(desktop, 'Deskhand Console')).length;
  const before = await consoles();
  process.kill(host.pid, 'SIGSTOP');
  const first = run('--background');
  try {
    await expect.poll(() => readdirSync(home, { recursive: true }).join()).toContain('SingletonSocket');
    expect(await run()).toEqual([0, null]);
    process.kill(host.pid, 'SIGCONT');
    await expect.poll(consoles).toBe(before + 1);
    expect(existsSync(entry)).toBe(false);
  } finally {
    process.kill(host.pid, 'SIGCONT');
    await host.close();
    await first;
  }
});
