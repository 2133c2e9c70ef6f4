import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { attachToHost } from '../../host/client/attach.ts';
import { orderProfile } from '../faults/damage.ts';
import { writePolicy } from '../rig/agent.ts';
import { launchOrderForm } from '../rig/fixtures.ts';
import {
  approve,
  button,
  chooseFromMenu,
  expect,
  expectAccessible,
  expectOnlyText,
  goTo,
  HOSTILE,
  requestIn,
  test,
} from './fixtures.ts';

const customer = 'edit[name=Customer]';

/** An order form and an agent; `write` is its attempt to fill in the customer, and gives any error's code. */
async function setUp(desktop, connect, options?) {
  const [form, agent] = await Promise.all([
    launchOrderForm(desktop, 'gtk', options),
    connect(options?.client),
  ]);
  const { window } = form;
  const write = async (text) =>
    (await agent.call('set_value', { window, selector: customer, value: text })).code;
  const holds = (text) => expect.poll(async () => (await form.state()).customer).toBe(text);
  return { form, agent, window, write, holds };
}

test('a denial carries its note, by keyboard alone, and Enter allows nothing', async ({
  page,
  desktop,
  connect,
}) => {
  const { agent, window, write, holds } = await setUp(desktop, connect);
  const asking = agent.call('request_access', { task: 'Order', windows: [window] });
  await expect(button(requestIn(page), 'Allow')).toBeEnabled();
  await page.keyboard.press('Alt+R');
  await expect(requestIn(page)).toBeFocused();
  await page.keyboard.press('Enter');
  const note = page.getByRole('textbox', { name: /Note to the agent/ });
  while (!(await note.evaluate((input) => input === document.activeElement)))
    await page.keyboard.press('Tab');
  await page.keyboard.type('Use the test shop');
  for (const key of ['Enter', 'Tab', 'Enter']) await page.keyboard.press(key);
  expect(await asking).toMatchObject({ isError: true, text: expect.stringContaining('Use the test shop') });
  expect(await write('Ada')).toBe('permission_denied');
  await holds('');
});

test('limits can be cut down but not raised, then extended and revoked', async ({
  page,
  desktop,
  connect,
}) => {
  const { agent, window, write, holds } = await setUp(desktop, connect);
  await approve(
    page,
    agent,
    { windows: [window], can: ['see', 'act', 'window'], minutes: 10 },
    async (request) => {
      await expect(button(request, 'Allow')).toBeEnabled();
      await request.getByLabel('Minutes').fill('11');
      await expect(button(request, 'Allow')).toBeDisabled();
      await request.getByLabel('Minutes').fill('3');
      await request.getByRole('spinbutton', { name: 'Steps' }).fill('1');
      await request.getByLabel('Move, resize').uncheck();
    },
  );
  expect((await agent.call('window', { window, action: 'minimize' })).code).toBe('permission_denied');
  expect([await write('first'), await write('second')]).toEqual([undefined, 'permission_denied']);
  await holds('first');

  await expect(page.getByRole('meter', { name: 'Time left' })).toHaveAttribute('aria-valuetext', '3 min');
  await chooseFromMenu(page, 'Extend', '15 more minutes');
  await expect(page.getByRole('meter', { name: 'Time left' })).toHaveAttribute(
    'aria-valuetext',
    /^1[78] min$/,
  );
  await chooseFromMenu(page, 'Extend', '50 more steps');
  await expect(page.getByRole('meter', { name: 'Steps left' })).toHaveAttribute('aria-valuetext', '50 of 51');
  expect(await write('third')).toBeUndefined();

  await goTo(page, 'Access');
  await button(page, 'Revoke').click();
  await expect(page.getByText('No agent has access')).toBeVisible();
  expect(await write('fourth')).toBe('permission_denied');
  await holds('third');
});

test('pause holds a call, take over refuses it, and Stop lasts until Resume', async ({
  page,
  desktop,
  connect,
}) => {
  const { agent, window, write, holds } = await setUp(desktop, connect);
  await approve(page, agent, { windows: [window] });

  await button(page, 'Pause').click();
  await expect(page.getByText('Paused', { exact: true })).toBeVisible();
  const held = write('after the pause');
  await expect(page.getByRole('img', { name: 'Running' })).toBeVisible();
  await holds('');
  await button(page, 'Continue').click();
  expect(await held).toBeUndefined();

  await button(page, 'Take over').click();
  await expect(page.getByText('You have control', { exact: true })).toBeVisible();
  expect([await write('taken over'), (await agent.call('snapshot', { window })).code]).toEqual([
    'user_active',
    'user_active',
  ]);
  await button(page, 'Hand back').click();

  await button(page, 'Stop').dblclick();
  await expect(page.getByRole('alert')).toContainText('All agents stopped');
  expect(await write('stopped')).toBe('user_interrupted');
  await holds('after the pause');
  await expectAccessible(page, 'stopped');
  await goTo(page, 'Audit');
  await button(page, 'Resume').click();
  await expect(button(page, 'Stop')).toBeEnabled();
  expect(await write('resumed')).toBeUndefined();
  await holds('resumed');
});

test('a risky step shows its control and is allowed once; a handoff becomes a take-over', async ({
  page,
  desktop,
  connect,
}) => {
  const { agent, window, form } = await setUp(desktop, connect);
  await approve(page, agent, { windows: [window] });
  const sending = agent.ok('click', { window, selector: 'button[name=Submit]', intent: 'send' });
  await expect(requestIn(page)).toContainText('button "Submit"');
  await expect(requestIn(page).locator('.picture-mark')).toBeVisible();
  await expectAccessible(page, 'risky-step');
  expect((await form.state()).orders).toEqual([]);
  await button(requestIn(page), 'Allow once').click();
  await sending;
  await expect.poll(async () => (await form.state()).orders).toHaveLength(1);

  const signingIn = agent.call('click', { window, selector: 'edit[name=Password]', intent: 'sign_in' });
  await button(requestIn(page), 'Take over').click();
  expect((await signingIn).isError).toBe(true);
  await expect(button(page, 'Hand back')).toBeVisible();
});

test('“Always allow” writes a rule, and rules can be added, edited and deleted', async ({
  deskhand,
  page,
  desktop,
  connect,
}) => {
  const { agent, window } = await setUp(desktop, connect, { client: 'regular' });
  const asking = agent.ok('request_access', { task: 'Order', windows: [window], can: ['see', 'act'] });
  await button(requestIn(page), 'Always allow').click();
  await asking;
  await agent.close();
  const later = await connect('regular');
  const write = async () =>
    (await later.call('set_value', { window, selector: customer, value: 'Ada' })).code;
  expect(await write()).toBeUndefined();

  await goTo(page, 'Access');
  await button(page, 'Edit the rule for order-form-gtk').click();
  await page.getByLabel('Press its buttons').uncheck();
  await expectAccessible(page, 'access');
  await button(page, 'Save rule').click();
  await expect(page.getByRole('form')).toBeHidden();
  expect(await write()).toBe('permission_denied');

  await button(page, 'Add rule').click();
  await page.keyboard.type('yes: #no');
  await page.keyboard.press('Enter');
  await button(page, 'Delete the rule for order-form-gtk').click();
  await button(page, 'Delete the rule').click();
  await expect(page.getByRole('list', { name: 'Rules in force' }).getByRole('listitem')).toHaveText([
    /^yes: #no/,
  ]);
  expect(readFileSync(path.join(deskhand.home, 'policy.yaml'), 'utf8')).toContain('"yes: #no"');
  expect((await later.call('snapshot', { window })).code).toBe('permission_denied');

  writePolicy(deskhand.home, [{ app: 'order-form-gtk', can: ['see'] }]);
  await expect(page.getByRole('list', { name: 'Rules that wait' })).toContainText('order-form-gtk');
  expect((await later.call('snapshot', { window })).code).toBe('permission_denied');
  await button(page, 'Accept').click();
  await expect(page.getByRole('list', { name: 'Rules in force' })).toContainText('order-form-gtk');
  await later.ok('snapshot', { window });

  writeFileSync(path.join(deskhand.home, 'policy.yaml'), 'version: 1\nallow:\n  - app: x\n    can: [fly]\n');
  await expect(page.getByRole('alert')).toContainText('line 4');
  await expect(button(page, 'Add rule')).toBeDisabled();
  writePolicy(deskhand.home, []);
  await expect(page.getByText('Every task asks first')).toBeVisible();
});

test('a profile that is damaged, and then removed, is named on every page', async ({ deskhand, page }) => {
  const file = path.join(deskhand.home, 'profiles', 'orders.json');
  mkdirSync(path.dirname(file), { recursive: true });
  writeFileSync(file, orderProfile());
  const { operator, close } = await attachToHost(deskhand.home);
  await operator.call('diagnose', {}).finally(close);
  writeFileSync(file, orderProfile({ [HOSTILE]: 'send' }));
  const notices = page.getByRole('banner');
  await expect(notices.getByText('no agent can act in the windows that it is for')).toBeVisible();
  await expectOnlyText(page);
  await expectAccessible(page, 'damaged-profile');
  rmSync(file);
  await goTo(page, 'Settings');
  await expectAccessible(page, 'removed-profile');
  await button(page, 'Accept the edit').click();
  await expect(notices.getByText(file)).toBeHidden();
});

test('a hostile title and task stay text', async ({ deskhand, page, desktop, connect }) => {
  const { agent, window } = await setUp(desktop, connect, { title: HOSTILE });
  await approve(page, agent, { task: HOSTILE, windows: [window] }, async () =>
    expectOnlyText(await deskhand.pageAt('prompt')),
  );
  await expect(page.getByRole('heading', { name: HOSTILE })).toBeVisible();
  await expectOnlyText(page);
});
