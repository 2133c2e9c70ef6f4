import path from 'node:path';
import { serveHost } from '../rig/agent.ts';
import { launchChromium } from '../rig/console.ts';
import { launchOrderForm } from '../rig/fixtures.ts';
import { approve, button, expect, goTo, requestIn, test } from './fixtures.ts';

const everything = ['see', 'act', 'input', 'window', 'clipboard', 'record'];

/** Every way that the default tools have to look at or work a window. */
const routesInto = (window) => [
  ['request_access', { task: 'x', windows: [window] }],
  ['snapshot', { window, image: true }],
  ['find', { window, text: 'Allow' }],
  ['click', { window, selector: 'button[name=Allow]' }],
  ['type', { window, text: '\t\n' }],
  ['press', { window, keys: 'enter' }],
  ['set_value', { window, selector: 'edit', value: 'x' }],
  ['scroll', { window, direction: 'down' }],
  ['menu', { window, path: ['Deskhand', 'Quit'] }],
  ['window', { window, action: 'close' }],
  ['recording', { window, action: 'start' }],
  ['batch', { steps: [{ tool: 'press', window, keys: 'space' }] }],
];

async function expectNoRouteInto(agent, window) {
  for (const [tool, args] of routesInto(window)) {
    const { code, text } = await agent.call(tool, args);
    expect(code, `${tool}: ${text}`).toBe('hard_denied');
  }
}

test("an agent that may use any application cannot work the console's own windows", async ({
  deskhand,
  desktop,
  page,
  connect,
}) => {
  await goTo(page, 'Access');
  await button(page, 'Add rule').click();
  await page.getByLabel('Application', { exact: true }).fill('*');
  for (const box of await page.getByRole('group', { name: 'It may' }).getByRole('checkbox').all())
    await box.check();
  await page.getByLabel('Client').fill('intruder');
  await button(page, 'Save rule').click();

  const [{ window }, intruder, other] = await Promise.all([
    launchOrderForm(desktop, 'gtk'),
    connect('intruder'),
    connect(),
  ]);
  const asking = other.call('request_access', { task: 'Order', windows: [window] });
  const prompt = await deskhand.pageAt('prompt');
  await expect(button(prompt, 'Allow')).toBeEnabled();
  const allow = await deskhand.placeOf(button(prompt, 'Allow'));
  const own = (await deskhand.windows()).filter(({ title }) => title.includes('Console'));
  expect(own).toHaveLength(2);
  for (const { handle } of own) await expectNoRouteInto(intruder, handle);

  // A granted window slid under the prompt gives its pixels no way through to the button.
  const origin = { x: allow.x - 400, y: allow.y - 400 };
  await intruder.ok('window', { window, action: 'move', ...origin, width: 700, height: 600 });
  const look = async () => (await intruder.ok('snapshot', { window, image: true })).field('observation');
  const click = await intruder.call('click', { window, x: 400, y: 400, observation: await look() });
  expect(click.code, click.text).toBe('target_covered');

  await button(requestIn(page), 'Deny').click();
  expect((await asking).code).toBe('denied');
});

test('the console works in a browser, and that browser is then beyond any grant', async ({ desktop }) => {
  const home = path.join(desktop.home, 'served');
  const host = await serveHost({ env: desktop.env, home, allow: [{ app: 'chromium', can: everything }] });
  const browser = await launchChromium(desktop);
  try {
    const [agent, page] = await Promise.all([host.agent(), browser.newPage()]);
    await page.setContent('<title>Harmless</title>');
    const find = async () => /^\D*(\d+).*Harmless/m.exec((await agent.ok('list_windows')).text)?.[1];
    await expect.poll(find).toBeDefined();
    const window = Number(await find());
    await agent.ok('window', { window, action: 'activate' });

    await page.goto(host.consoleUrl.replace(/=.*/, '=wrong'));
    await expect(page.getByText("needs the operator's link")).toBeVisible();
    await page.goto(host.consoleUrl);
    await expect(page.getByRole('heading', { name: 'Live' })).toBeVisible();
    expect(page.url()).not.toContain('token');
    await page.reload();
    const form = await launchOrderForm(desktop, 'gtk');
    await approve(page, agent, { windows: [form.window] });
    await expect(page.getByRole('img', { name: 'The window Order Form' })).toBeVisible();

    await expectNoRouteInto(agent, window);
    // The connection marks the browser too, for when the console is in a tab behind another.
    await page.evaluate(() => (document.title = 'Harmless'));
    await expect.poll(() => desktop.run('xdotool', 'getwindowname', String(window))).toContain('Harmless');
    await expectNoRouteInto(agent, window);

    await host.close();
    await expect(page.getByText('The host is not answering')).toBeVisible();
  } finally {
    await Promise.all([browser.close(), host.close()]);
  }
});

test('pages are sandboxed, and only the console may use its channel', async ({ deskhand, page }) => {
  expect(await page.evaluate(() => [typeof require, typeof process, Object.keys(window.deskhand)])).toEqual([
    'undefined',
    'undefined',
    ['open', 'send', 'pathOf'],
  ]);
  await page.evaluate(() => {
    document.body.append(Object.assign(document.createElement('script'), { text: 'window.ran = true' }));
    window.open('about:blank');
  });
  expect(await page.evaluate(() => window.ran)).toBeUndefined();
  await expect.poll(() => deskhand.pageErrors.splice(0).join()).toContain('Content Security Policy');
  expect(deskhand.app.windows().filter((other) => other.url() === 'about:blank')).toEqual([]);

  const permission = (name) =>
    page.evaluate(async (name) => (await navigator.permissions.query({ name })).state, name);
  expect(await Promise.all(['camera', 'clipboard-read', 'clipboard-write'].map(permission))).toEqual([
    'denied',
    'denied',
    'granted',
  ]);

  // Only the main process can put a foreign page into this window. Even there, the bridge leads nowhere.
  const window = await deskhand.app.browserWindow(page);
  const address = page.url();
  await window.evaluate(async (window) => {
    await window.loadURL('data:text/html,foreign');
    const heard = new Promise((resolve) => window.webContents.ipc.once('deskhand:operator', resolve));
    await window.webContents.executeJavaScript(
      'deskhand.send({ id: 1, name: "stop", input: { cause: "button" } })',
    );
    await heard;
  });
  await page.goto(address);
  await expect(button(page, 'Stop')).toBeEnabled();
});
