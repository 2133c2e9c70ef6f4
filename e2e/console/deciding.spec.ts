import { readFileSync } from 'node:fs';
import path from 'node:path';
import { abilities, abilityInPlainWords } from '../../host/contract/index.ts';
import { test } from './browser-fixtures.ts';
import { approve, button, expect, expectAccessible, goTo, requestIn } from './fixtures.ts';

const rulesIn = (page) => page.getByRole('list', { name: 'Rules in force' }).getByRole('listitem');

test('the Stop key and chord work in a browser, the key only while an agent has access', async ({
  page,
  host,
}) => {
  const stop = () => host.operator.state.stop?.cause;
  await page.keyboard.press('Escape');
  await page.keyboard.press('Control+Alt+Shift+KeyS');
  await expect.poll(stop).toBe('chord');
  await button(page, 'Resume').click();
  const agent = await host.agent();
  await approve(page, agent, { windows: [host.window] });
  await expect(page.getByText('Active', { exact: true })).toBeVisible();
  await page.keyboard.press('Escape');
  await expect.poll(stop).toBe('escape');
  expect((await agent.call('snapshot', { window: host.window })).code).toBe('user_interrupted');
});

test('all that Allow gives is in view down to 800 × 600, or must be scrolled to first', async ({
  page,
  host,
}) => {
  const agent = await host.agent();
  const request = requestIn(page);
  const asking = agent.call('request_access', {
    task: 'Enter the orders',
    apps: ['order-form'],
    can: abilities,
  });
  for (const [width, height] of [
    [1366, 650],
    [800, 600],
  ]) {
    await page.setViewportSize({ width, height });
    for (const words of Object.values(abilityInPlainWords))
      await expect(request.getByText(words)).toBeInViewport({ ratio: 1 });
    await expect(button(request, 'Allow')).toBeInViewport({ ratio: 1 });
  }
  await expect(request).toContainText('And each order-form that it starts');
  await expect(request).not.toContainText(/not running/i);
  await expectAccessible(page, 'request-800');
  await button(request, 'Allow').click();
  await asking;

  const text = Array.from({ length: 60 }, (_, n) => `Line ${n}`).join('\n');
  const typing = agent.ok('set_value', {
    window: host.window,
    selector: 'edit[name=Notes]',
    value: text,
    intent: 'send',
  });
  await expect(request.getByText('Scroll down to see all')).toBeVisible();
  await expect(button(request, 'Allow once')).toBeDisabled();
  await request.locator('.end-of-terms').scrollIntoViewIfNeeded();
  await button(request, 'Allow once').click();
  await typing;
});

/** The second click comes once the page has answered the first, as a person's does. */
async function slowDoubleClick(target, answered) {
  await expect(target).toBeEnabled();
  await target.hover();
  const { mouse } = target.page();
  for (const clickCount of [1, 2]) {
    await mouse.down({ clickCount });
    await mouse.up({ clickCount });
    if (clickCount === 1) await answered();
  }
}

test('a double click denies one request', async ({ page, host }) => {
  const agents = await Promise.all(['one', 'two'].map(host.agent));
  const asking = agents.map((agent) =>
    agent.call('request_access', { task: 'Order', windows: [host.window] }),
  );
  await expect(requestIn(page)).toContainText('1 of 2');
  await slowDoubleClick(button(requestIn(page), 'Deny'), async () => {
    await expect(requestIn(page)).not.toContainText('of 2');
    await expect(button(requestIn(page), 'Allow')).toBeEnabled();
  });
  await button(requestIn(page), 'Allow').click();
  expect((await Promise.all(asking)).map(({ code }) => code).sort()).toEqual(['denied', undefined]);
});

test('“Always allow” holds the task to its steps, and deleting the rule says what goes with it', async ({
  page,
  host,
}) => {
  await host.allow({ app: 'other', can: ['see'] });
  const agent = await host.agent();
  const asking = agent.ok('request_access', { task: 'Order', windows: [host.window] });
  await requestIn(page).getByRole('spinbutton', { name: 'Steps' }).fill('2');
  await button(requestIn(page), 'Always allow').click();
  await asking;
  const look = async () => (await agent.call('snapshot', { window: host.window })).code;
  expect([await look(), await look(), await look()]).toEqual([undefined, undefined, 'permission_denied']);
  await expect(page.getByText('No steps left')).toBeVisible();
  await expect(page.getByText('Active', { exact: true })).toBeHidden();
  await page.getByText('permission_denied').click();
  await expect(page.getByText('Grants and standing rules are on the Access page.')).toBeVisible();
  await expect(page.getByText('ask the user')).toBeHidden();
  await host.operator.call('extendGrant', {
    grantId: host.operator.state.sessions[0].grants[0].id,
    steps: 5,
  });

  await goTo(page, 'Access');
  await button(page, 'Delete the rule for order-form').dblclick();
  await expect(page.getByText('The grant of bot for order-form ends with it.')).toBeVisible();
  await expectAccessible(page, 'rule-deletion');
  expect(host.operator.state.policy.rules).toHaveLength(2);
  await slowDoubleClick(button(page, 'Delete the rule'), () => expect(rulesIn(page)).toHaveCount(1));
  await expect(page.getByText('No agent has access')).toBeVisible();
  expect([await look(), host.operator.state.policy.rules.length]).toEqual(['permission_denied', 1]);
});

test('a pause, a take-over and a denial each show with their way out, also when the client has gone', async ({
  page,
  host,
}) => {
  await host.allow({ app: 'order-form', can: ['see'] });
  const decisions = page.getByRole('region', { name: 'Your decisions in force' });
  for (const [hold, wayOut] of [
    ['Pause', 'Continue'],
    ['Take over', 'Hand back'],
  ]) {
    const agent = await host.agent();
    await agent.ok('snapshot', { window: host.window });
    await button(page, hold).click();
    await expect(decisions).toContainText('bot');
    await agent.close();
    await expect(decisions).toContainText('It is not connected now');
    await button(decisions, wayOut).click();
    await expect(decisions).toBeHidden();
  }
  const agent = await host.agent();
  const request = { task: 'Order', windows: [host.window], can: ['see', 'act'] };
  const asking = agent.call('request_access', request);
  await button(requestIn(page), 'Deny').click();
  expect([(await asking).code, (await agent.call('request_access', request)).code]).toEqual([
    'denied',
    'denied',
  ]);
  await expectAccessible(page, 'decisions');
  await button(decisions, 'Lift').click();
  await expect(decisions).toBeHidden();
  await approve(page, agent, request);
});

test('two consoles that edit one rule do not both win', async ({ page, openConsole, host }) => {
  await host.allow({ app: 'order-form', can: ['see', 'act'] });
  const other = await openConsole();
  for (const one of [page, other]) {
    await goTo(one, 'Access');
    await button(one, 'Edit the rule for order-form').click();
  }
  await page.getByLabel('Press its buttons').uncheck();
  await other.getByLabel('Run programs').check();
  await button(other, 'Save rule').click();
  await expect(page.getByRole('alert')).toContainText('changed or deleted elsewhere');
  await expect(button(page, 'Save rule')).toBeDisabled();
  expect(host.operator.state.policy.rules).toEqual([{ app: 'order-form', can: ['see', 'act', 'exec'] }]);
});

test('a rule’s folders are edited and shown, and a request’s are in its prompt', async ({ page, host }) => {
  await goTo(page, 'Access');
  await button(page, 'Add rule').click();
  await page.getByLabel('Application', { exact: true }).fill('featherpad');
  await page.getByRole('textbox', { name: 'Folders to read', exact: true }).fill('Invoices');
  await button(page, 'Save rule').click();
  await expect(page.getByRole('form').getByRole('alert')).toContainText('no full path');
  await page
    .getByRole('textbox', { name: 'Folders to read', exact: true })
    .fill(' "/srv/Old invoices"\n\n~/Scans');
  await page.getByLabel('Folders to read and write').fill('/srv/orders');
  await button(page, 'Save rule').click();
  await expect(rulesIn(page)).toContainText('Reads and writes files in /srv/orders');
  const folders = { read: ['/srv/Old invoices', '~/Scans'], write: ['/srv/orders'] };
  expect(host.operator.state.policy.rules).toEqual([{ app: 'featherpad', can: ['see'], folders }]);

  const request = { task: 'Order', windows: [host.window], folders: { read: ['/srv/prices'] } };
  const asking = (await host.agent()).call('request_access', request);
  await expect(requestIn(page)).toContainText('Reads files in /srv/prices');
  await button(requestIn(page), 'Deny').click();
  expect((await asking).code).toBe('denied');
});

test('a rule or setting that would do nothing is refused at its field, until it is mended', async ({
  page,
  host,
}) => {
  await goTo(page, 'Access');
  await button(page, 'Add rule').click();
  await page.getByLabel('Application', { exact: true }).fill('/usr/bin/featherpad');
  await page.getByLabel('Client').fill('Cursor');
  await button(page, 'Save rule').click();
  await expect(page.getByRole('form').getByRole('alert')).toHaveText([
    /write "featherpad"/,
    /write "cursor"/,
  ]);
  await expectAccessible(page, 'rule-problems');
  await page.getByLabel('Application', { exact: true }).fill('featherpad');
  await page.getByLabel('Client').fill('cursor');
  await expect(page.getByRole('alert')).toHaveCount(0);
  await button(page, 'Save rule').click();
  await expect(rulesIn(page)).toHaveText([/^featherpad/]);

  host.desktop.ocr = undefined;
  await goTo(page, 'Settings');
  for (const [label, bad, cause, good] of [
    ['Stop chord', 'ctrl', 'A modifier alone', 'ctrl+f9'],
    ['Stop key', 'e', 'whenever you type it', 'pause'],
    ['Port for agents', '70000', 'The port must be at most 65535.', '4000'],
    ['OCR languages', 'eng deu', '"deu" is not installed', 'eng'],
  ]) {
    const field = page.getByLabel(label);
    await field.fill(bad);
    await field.press('Enter');
    await expect(page.locator('.setting', { has: field }).getByRole('alert')).toContainText(cause);
    if (label === 'OCR languages') await expectAccessible(page, 'setting-problem');
    await field.fill(good);
    await field.press('Enter');
    await expect(page.getByRole('alert')).toHaveCount(0);
  }
  await expect
    .poll(() => JSON.parse(readFileSync(path.join(host.home, 'settings.json'), 'utf8')))
    .toEqual({ version: 1, stop_chord: 'ctrl+f9', stop_key: 'pause', port: 4000 });
});

test('on a virtual desktop, no card says that it is yours', async ({ page, host }) => {
  Object.assign(host.desktop, { platform: 'x11' });
  Object.assign(host.engine.desktops.main, { virtual: true });
  await host.agent();
  await expect(button(page, 'On the shared virtual desktop')).toBeVisible();
});

test('“Follow my pointer” can be read while it is on and hovered', async ({ page }) => {
  await goTo(page, 'Inspector');
  await button(page, 'Follow my pointer').click();
  await expectAccessible(page, 'following');
});
