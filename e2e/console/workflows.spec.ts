import { execFile } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import { cli } from '../rig/agent.ts';
import { launchOrderForm } from '../rig/fixtures.ts';
import {
  approve,
  button,
  expect,
  expectAccessible,
  expectOnlyText,
  goTo,
  HOSTILE,
  requestIn,
  test,
} from './fixtures.ts';

const customers = async (form) => (await form.state()).orders.map(({ customer }) => customer);

test('a recording is promoted, run step by step, and its failed rows are rerun', async ({
  page,
  desktop,
  connect,
  deskhand,
}) => {
  const form = await launchOrderForm(desktop, 'gtk');
  const agent = await connect();
  await approve(page, agent, {
    task: 'Enter an order',
    apps: ['order-form-gtk'],
    can: ['see', 'act', 'record'],
  });
  await agent.ok('recording', { action: 'start' });
  await agent.ok('set_value', { window: form.window, selector: 'edit[name=Customer]', value: 'Ada' });
  await agent.ok('click', { window: form.window, selector: 'button[name=Submit]' });
  const id = path.basename((await agent.ok('recording', { action: 'stop' })).field('path'));
  await agent.close();
  await page.evaluate((item) => (location.hash = `#/recordings?item=${item}`), id);
  await button(page, 'Promote to a workflow').click();

  const customer = page.getByRole('textbox', { name: 'customer' });
  await expect(customer).toHaveValue('');
  await button(page, 'Use the example for customer').click();
  await expect(customer).toHaveValue('Ada');
  await customer.fill(HOSTILE);
  await expectAccessible(page, 'workflow');
  await button(page, 'Step by step').click();
  await expect(requestIn(page)).toContainText('Works windows of order-form-gtk');
  await expectAccessible(page, 'workflow-prompt');
  await button(requestIn(page), 'Always allow').click();
  await expect(page.getByText('step 1 of 2')).toBeVisible();
  await button(page, 'Next step').click();
  await expect(page.getByText('step 2 of 2')).toBeVisible();
  expect(await form.state()).toMatchObject({ customer: HOSTILE, orders: [{ customer: 'Ada' }] });
  await button(page, 'Continue').click();
  await expect(page.getByText('Completed', { exact: true })).toBeVisible();
  expect(await customers(form)).toEqual(['Ada', HOSTILE]);
  await expectOnlyText(page);

  const promoted = path.join(deskhand.home, 'workflows', 'enter_an_order.yaml');
  const rule = () => /sha256:\w+/.exec(readFileSync(path.join(deskhand.home, 'policy.yaml'), 'utf8'))[0];
  const approved = rule();
  writeFileSync(promoted, '# Edited.\n', { flag: 'a' });
  await goTo(page, 'Access');
  await expect(page.getByText('Out of date')).toBeVisible();
  await expectAccessible(page, 'rule-out-of-date');
  await button(page, 'Approve the new text').click();
  await expect(page.getByText('Out of date')).toHaveCount(0);
  const unattended = [cli, 'run', promoted, '--unattended', '--client', 'console', '--param', 'customer=Al'];
  await promisify(execFile)(process.execPath, unattended, { env: { DESKHAND_HOME: deskhand.home } });
  expect([rule() === approved, await customers(form)]).toEqual([false, ['Ada', HOSTILE, 'Al']]);

  // The second row waits for a status that only the third brings about.
  const [rows, file] = ['rows.csv', 'rows.yaml'].map((name) => path.join(desktop.home, name));
  writeFileSync(rows, 'customer,after\nBo,3\nCy,5\nDi,4\n');
  writeFileSync(
    file,
    `name: orders
params: [{ name: customer }, { name: after }]
defaults: { timeout: 500ms, retry: with_recovery }
anchors: { form: { type: Root, process: order-form-gtk, selector: "*" } }
phases:
  - name: enter
    mount: [form]
    steps:
      - { intent: wait for its turn, action: { type: NoOp }, expect: { type: ElementFound, scope: form, selector: ">> text[name=Submitted {param.after}]" } }
      - { intent: enter the customer, action: { type: SetValue, scope: form, selector: ">> edit[name=Customer]", value: "{param.customer}" }, expect: { type: Always } }
      - { intent: submit, action: { type: Invoke, scope: form, selector: ">> button[name=Submit]" }, expect: { type: Always } }`,
  );
  await goTo(page, 'Workflows');
  execFile(process.execPath, [cli, 'run', file, '--each', rows, '--key', 'customer'], {
    env: { DESKHAND_HOME: deskhand.home },
  });
  await button(requestIn(page), 'Allow').click();
  await expect(page.getByRole('link', { name: /^orders Failed/ })).toContainText('2 done, 1 failed');
  await expectAccessible(page, 'workflows');
  await page.getByRole('link', { name: /^orders/ }).click();
  await page.getByRole('button', { name: /^Cy/ }).click();
  await expect(page.getByAltText('The window when the step failed')).toBeVisible();
  await expectAccessible(page, 'workflow-run');
  await button(page, 'Rerun the failed').click();
  await button(requestIn(page), 'Allow').click();
  await expect(page.getByText('3 done')).toBeVisible();
  await expect.poll(() => customers(form)).toEqual(['Ada', HOSTILE, 'Al', 'Bo', 'Di', 'Cy']);

  // Electron reads a sheet where it lies, so a pause must not go on with values that have since been mended.
  const sheet = path.join(desktop.home, 'more.csv');
  writeFileSync(sheet, 'id,customer\n1,Eve\n2,Fya\n');
  await goTo(page, 'Workflows');
  await page.getByRole('link', { name: /^enter_an_order Yours/ }).click();
  await page.getByRole('link', { name: 'For each row of a sheet' }).click();
  await page.locator('input[type=file]').setInputFiles(sheet);
  await button(page, 'Try the first row').click();
  await expect(page.getByText('Paused between rows')).toBeVisible();
  writeFileSync(sheet, 'id,customer\n1,Eve\n2,Fay\n');
  await button(page, 'Continue').click();
  await expect(page.getByText('The sheet has been saved since this run read it')).toBeVisible();
  await page.getByRole('link', { name: 'Mend the sheet' }).click();
  await button(page, 'Go on').click();
  await expect(page.getByText('Completed', { exact: true })).toBeVisible();
  await expect.poll(async () => (await customers(form)).slice(6)).toEqual(['Eve', 'Fay']);
  expect(readFileSync(path.join(desktop.home, 'more.results.csv'), 'utf8')).toMatch(/1,done.*2,done/s);
});

test('the Inspector lights up matches, and describes the control that is pointed at', async ({
  page,
  desktop,
}) => {
  await launchOrderForm(desktop, 'gtk');
  await goTo(page, 'Inspector');
  const selector = page.getByLabel('Selector', { exact: true });
  await selector.fill('[nme=x]');
  await expect(page.getByText('wrong at column 2')).toBeVisible();
  await selector.fill('radio button');
  const lit = page.locator('.picture-mark.lit');
  await expect(lit).toHaveCount(2);
  await lit.last().click({ force: true });
  await expect(page.getByRole('region', { name: 'Best selector' })).toContainText(
    '>> [role=radio button][name=Express]',
  );
  await expectAccessible(page, 'inspector');

  const [, x, y] = /at (\d+), (\d+)/.exec(await page.getByRole('region', { name: 'Properties' }).innerText());
  await page.getByRole('group', { name: 'Ancestors' }).getByRole('button').first().click();
  await expect(page.getByRole('region', { name: 'Best selector' })).toContainText('*:first');
  await button(page, 'Follow my pointer').click();
  await desktop.run(
    'xdotool',
    'search',
    '--name',
    'Order Form',
    'windowraise',
    'mousemove',
    String(Number(x) + 5),
    String(Number(y) + 5),
  );
  await expect(page.getByRole('region', { name: 'Properties' })).toContainText('Express');
});
