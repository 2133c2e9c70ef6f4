import { readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { addToLibrary, ORDER } from '../rig/order-workflow.ts';
import { test } from './browser-fixtures.ts';
import { codeIn, openWorkflow } from './editor-fixtures.ts';
import { button, chooseFromMenu, expect, expectAccessible, goTo, requestIn } from './fixtures.ts';

const patient = ORDER.replace('40ms', '20s');
const mayWork = { app: 'order-form', can: ['see', 'act', 'input'], actions_per_minute: 6000 };

test('a workflow is written by pointing, tried and saved; a renamed button is mended in one click', async ({
  page,
  host,
}) => {
  const violations = [];
  page.on(
    'console',
    (message) => /Content Security Policy/.test(message.text()) && violations.push(message.text()),
  );
  const editorIsLoaded = () =>
    page.evaluate(() =>
      performance.getEntriesByType('resource').some(({ name }) => /editor-.*js/.test(name)),
    );
  await host.allow(mayWork);
  await goTo(page, 'Workflows');
  await button(page, 'New workflow').click();
  expect(await editorIsLoaded()).toBe(false);
  await page.getByRole('textbox', { name: 'Name of the new workflow' }).fill('orders');
  await button(page, 'Create').click();
  await expect(codeIn(page)).toContainText('name: orders');
  for (const [name, use] of [
    ['Customer', 'Fill it in'],
    ['Submit', 'Press it'],
  ]) {
    await button(page, 'Pick a control').click();
    await page.getByLabel('Find by name').fill(name);
    await page
      .getByRole('button', { name: `“${name}”` })
      .and(page.locator('.inspector-choices *'))
      .click();
    await button(page, use).click();
    await expect(page.locator('[aria-current=step]')).toContainText(name);
  }
  await page.getByText('Values to try it with').click();
  await page.getByRole('textbox', { name: 'customer' }).fill('Ada');
  await button(page, 'Run to here').click();
  await expect(page.getByRole('region', { name: 'Trial' })).toContainText('Completed');
  expect(host.form.state).toMatchObject({ customer: 'Ada', orders: [] });

  await codeIn(page).press('Control+End');
  await page.keyboard.insertText('defaults: { timeout: 300ms, retry: none }');
  await page.keyboard.press('Control+s');
  await expect
    .poll(() => readFileSync(path.join(host.home, 'workflows', 'orders.yaml'), 'utf8'))
    .toContain('300ms');
  await expectAccessible(page, 'editor');
  expect([await editorIsLoaded(), violations]).toEqual([true, []]);

  host.form.change('Submit', { name: 'Place order', box: { x: 480, y: 446, width: 140, height: 28 } });
  await page.getByRole('link', { name: 'Back to the workflow' }).click();
  await page.getByRole('textbox', { name: 'customer' }).fill('Bo');
  await button(page, 'Run').click();
  await expect(page.getByText('The button “Submit” could not be found.')).toBeVisible();
  await expect(page.locator('.failure-picture .picture-mark').first()).toBeVisible();
  await button(page, 'Use the button “Place order”').click();
  await expect(page.getByText('The workflow is mended.')).toBeVisible();
  await page.getByRole('textbox', { name: 'customer' }).fill('Cy');
  await page.getByLabel('I have checked the application').check();
  await button(page, 'Run again').click();
  await expect.poll(() => host.form.state.orders).toEqual([{ customer: 'Cy', quantity: '1' }]);
});

test('the form takes an empty value but no unseen line break, and a run shows how it stands', async ({
  page,
  host,
}) => {
  const padding = '      - { intent: rest, action: { type: NoOp }, expect: { type: Always } }\n'.repeat(12);
  const text = patient
    .replace('once: true', 'risk: send')
    .replace('    steps:\n', `$&${padding}`)
    .replace(', example: Ada', '');
  addToLibrary(host.home, 'order.yaml', text);
  await host.allow(mayWork);
  await openWorkflow(page, 'order');
  await page.getByRole('textbox', { name: 'quantity' }).press('Enter');
  await button(page, 'Run').click();
  await page.getByLabel('Leave customer empty').check();
  await button(page, 'Run').click();
  await expect(page.getByText('Waiting for approval')).toBeVisible();
  expect(host.form.state).toMatchObject({ customer: '', quantity: '2' });
  const log = page.locator('.workflow-log');
  await expect(log).toContainText("'send it'");
  await expect
    .poll(() =>
      log.evaluate((box) => [box.scrollTop > 0, box.scrollHeight - box.scrollTop - box.clientHeight < 2]),
    )
    .toEqual([true, true]);

  await button(requestIn(page), 'Deny').click();
  await expect(page.getByText('Denied', { exact: true })).toBeVisible();
  await expect(page.getByText('2 (its default)')).toBeVisible();
  await page.getByRole('link', { name: 'Open the workflow' }).click();
  await page.getByRole('textbox', { name: 'customer' }).fill('Ada');
  await button(page, 'Step by step').click();
  await expect(page.getByText('step 1 of 15')).toBeVisible();
  await host.operator.call('stop', { cause: 'button' });
  await expect(page.getByRole('main').getByText('Stopped', { exact: true })).toBeVisible();
  await expect(page.getByText('Failed', { exact: true })).toHaveCount(0);
});

test('a workflow is renamed, deleted and brought back; the Inspector’s line works as pasted', async ({
  page,
  host,
}) => {
  const file = addToLibrary(host.home, 'order.yaml', ORDER);
  // The library answers only once the page has said that it is reading it.
  const { promise: mayAnswer, resolve: letAnswer } = deferred();
  const call = host.operator.call.bind(host.operator);
  host.operator.call = async (name, ...rest) => (
    name === 'listWorkflows' && (await mayAnswer),
    call(name, ...rest)
  );
  await goTo(page, 'Workflows');
  await expect(page.getByText('Reading the library…')).toBeVisible().finally(letAnswer);

  await openWorkflow(page, 'order');
  await chooseFromMenu(page, 'More', 'Rename');
  await page.getByRole('textbox', { name: 'New name' }).fill('daily');
  await button(page, 'Rename').click();
  await expect(page.getByRole('heading', { name: 'daily' })).toBeVisible();
  await chooseFromMenu(page, 'More', 'Delete');
  await button(page, 'Undo').click();
  await expect(page.getByRole('heading', { name: 'daily' })).toBeVisible();
  expect(readFileSync(file.replace('order.yaml', 'daily.yaml'), 'utf8')).toBe(ORDER);

  await goTo(page, 'Inspector');
  await page.getByLabel('Selector', { exact: true }).fill('button[name="Coupon"]');
  const line = await page.getByText(/^selector: /).innerText();
  writeFileSync(file, patient.replace('selector: *submit', line).replace('^=Submitted', '=Ready'));
  await host.allow(mayWork);
  await call('runWorkflow', { file, params: { customer: 'Ada' } });
  await expect.poll(() => host.form.state.coupon).toBe(false);
  host.form.close();
  await expect(page.getByText('No window to inspect')).toBeVisible();
});

function deferred() {
  let resolve;
  return { promise: new Promise((settle) => (resolve = settle)), resolve };
}
