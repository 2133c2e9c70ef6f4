// `npm run test:editor`: the editor's longer journeys, in Chromium on the mock desktop and in Electron on real programs.
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { checkWorkflow } from '../../host/workflow/format/load.ts';
import { addToLibrary, ORDER } from '../rig/order-workflow.ts';
import { test as inBrowser } from './browser-fixtures.ts';
import { codeIn, GTK_ORDER, launchUpdatedForm, openWorkflow } from './editor-fixtures.ts';
import {
  button,
  expect,
  expectAccessible,
  expectOnlyText,
  goTo,
  HOSTILE,
  requestIn,
  test,
} from './fixtures.ts';

const read = (file) => readFileSync(file, 'utf8');
const problemsIn = (page) => page.getByRole('list', { name: 'Problems' });

async function edit(page, id) {
  await openWorkflow(page, id);
  await page.getByRole('link', { name: 'Edit', exact: true }).click();
  await expect(page.getByRole('region', { name: 'Steps' })).toBeVisible();
}

async function typeAfter(page, text, typed) {
  await codeIn(page).locator('.cm-line', { hasText: text }).click();
  await page.keyboard.press('End');
  await page.keyboard.press('End');
  await page.keyboard.insertText(typed);
}

inBrowser('a step is written with completion, and a pasted selector is put right', async ({ page, host }) => {
  const file = addToLibrary(host.home, 'order.yaml', ORDER);
  await edit(page, 'order');
  await codeIn(page).press('Control+End');
  const complete = async (typed, option) => {
    await page.keyboard.type(typed);
    await page.getByRole('option', { name: option, exact: true }).click();
  };
  await page.keyboard.insertText('      - intent: note it\n        expect: { type: Always }\n        ');
  await complete('act', 'action');
  await page.keyboard.type('Set');
  await expect(page.getByText('Checks or unchecks it.').or(page.getByText(/^Sets its text/))).toBeVisible();
  await expect(problemsIn(page)).toContainText('is not a known type');
  await expect(page.getByRole('option', { name: 'SetValue', exact: true })).toBeInViewport();
  await expectAccessible(page, 'editor-completion');
  await complete('V', 'SetValue');
  await page.keyboard.press('Tab');
  await page.keyboard.insertText('edit[name=Notes]');
  await page.keyboard.press('Tab');
  await complete('{param.c', 'param.customer');
  await page.keyboard.press('Control+End');
  await page.keyboard.insertText(
    '\n        fallback: { type: Click, scope: form, selector: >> [role=button][name=Coupon] }\n',
  );
  await expect(problemsIn(page)).toContainText('Put it in quotes');
  await expectAccessible(page, 'editor-problem');
  await button(page, 'Fix it in line 27').click();
  await expect(page.getByText('The checker finds nothing wrong.')).toBeVisible();
  await button(page, 'Save').click();
  await expect.poll(() => read(file).slice(ORDER.length)).toBe(`      - intent: note it
        expect: { type: Always }
        action: { type: SetValue, scope: form, selector: ">> edit[name=Notes]", value: "{param.customer}" }
        fallback: { type: Click, scope: form, selector: '>> [role=button][name=Coupon]' }
`);
});

inBrowser(
  'a draft outlives the page, and meets another editor’s changes and a standing rule',
  async ({ page, host }) => {
    const file = addToLibrary(host.home, 'order.yaml', ORDER);
    await host.allow({
      app: 'order-form',
      can: ['see'],
      name: 'order',
      workflow: checkWorkflow({ file }).hash,
    });
    await edit(page, 'order');
    await typeAfter(page, 'intent: send it', ' now');
    await expect(page.getByText('the standing rule for order will no longer match')).toBeVisible();
    await goTo(page, 'Live');
    await page.reload();
    await edit(page, 'order');
    await button(page, 'Save').click();
    await expect(page.getByText('The standing rule for order no longer matches')).toBeVisible();

    const theirs = read(file).replace('one order', 'an order');
    writeFileSync(file, theirs);
    await expect(codeIn(page)).toContainText('Enters an order');
    await typeAfter(page, 'intent: send it', ', please');
    await typeAfter(page, 'name: order', ' # mine');
    const later = theirs.replace('send it now', 'post it').replace('40ms', '2s');
    writeFileSync(file, later);
    await button(page, 'Save').click();
    await expect(page.getByRole('group', { name: 'In the file now' })).toContainText('post it');
    await expectAccessible(page, 'editor-conflict');
    expect(read(file)).toBe(later);
    await button(page, 'Save with those lines').click();
    await expect.poll(() => read(file)).toBe(later.replace('name: order', '$& # mine'));

    await typeAfter(page, 'intent: post it', ' twice');
    rmSync(file);
    await button(page, 'Save').click();
    await button(page, 'Save a copy').click();
    await button(page, 'Create').click();
    const copy = file.replace('.yaml', ' copy.yaml');
    await expect.poll(() => existsSync(copy) && read(copy)).toContain('post it twice');
  },
);

inBrowser('doubts and fragile steps show at their steps, also in a narrow window', async ({ page, host }) => {
  const fragile = ORDER.replace('once: true', '$&\n        pixels: true');
  const doubt = (text, at, words) => text.replace(at, `$&\n        doubt: ${JSON.stringify(words)}`);
  const file = addToLibrary(
    host.home,
    'order.yaml',
    doubt(doubt(fragile, 'send it', HOSTILE), 'the quantity', 'Nothing showed that this was taken.'),
  );
  await openWorkflow(page, 'order');
  await expect(page.getByText('Look at 2 steps before you rely on it.')).toBeVisible();
  await expect(page.getByRole('listitem').filter({ hasText: 'send it' })).toContainText(/Fragile.*<img/s);
  await expectOnlyText(page);
  await expectAccessible(page, 'workflow-doubts');
  await button(page, 'Dismiss the doubt at “send it”').click();
  await expect(page.getByText('Look at 1 step before')).toBeVisible();

  await page.getByRole('link', { name: 'Edit', exact: true }).click();
  await page.getByRole('button', { name: /^2 enter the quantity/ }).click();
  for (const width of [900, 620]) {
    await page.setViewportSize({ width, height: 700 });
    await expectAccessible(page, `editor-${width}`);
    expect(await page.getByRole('main').evaluate((main) => main.scrollWidth - main.clientWidth)).toBe(0);
  }
  await button(page, 'Dismiss the doubt at “enter the quantity”').click();
  await button(page, 'Save').click();
  await expect.poll(() => read(file)).toBe(fragile);
});

test('a real button that was renamed and moved is mended in one click', async ({
  page,
  desktop,
  deskhand,
}) => {
  const form = await launchUpdatedForm(desktop);
  const file = addToLibrary(deskhand.home, 'order.yaml', GTK_ORDER);
  await openWorkflow(page, 'order');
  await button(page, 'Use the example for customer').click();
  await button(page, 'Run').click();
  await button(requestIn(page), 'Allow').click();
  const offers = page.getByRole('group', { name: 'Mend the workflow' }).getByRole('listitem');
  await expect(offers.first()).toContainText('Place order');
  await expectAccessible(page, 'failure-real');
  expect([(await form.state()).orders, read(file)]).toEqual([[], GTK_ORDER]);

  await offers.first().getByRole('button').click();
  await expect(page.getByText('The workflow is mended.')).toBeVisible();
  await page.getByLabel('I have checked the application').check();
  await expectAccessible(page, 'failure-mended');
  await button(page, 'Run again').click();
  await button(requestIn(page), 'Allow').click();
  await expect(page.getByText('Completed', { exact: true })).toBeVisible();
  expect((await form.state()).orders).toEqual([{ customer: 'Ada', quantity: '2' }]);
});

test('a control is picked by a real click, which the application does not get', async ({
  page,
  desktop,
  deskhand,
}) => {
  const form = await launchUpdatedForm(desktop);
  addToLibrary(deskhand.home, 'picked.yaml', GTK_ORDER.replace('name: order', 'name: picked'));
  await goTo(page, 'Inspector');
  await page.getByLabel('Selector', { exact: true }).fill('[name=Place order]');
  await page.getByRole('group', { name: 'Matches' }).getByRole('button').click();
  const [, x, y] = /at (\d+), (\d+)/.exec(await page.getByRole('region', { name: 'Properties' }).innerText());
  await expectAccessible(page, 'inspector');

  await edit(page, 'picked');
  await page.getByRole('button', { name: /^3 send it/ }).click();
  await button(page, 'Pick a control').click();
  const inFront = () => desktop.run('xdotool', 'getactivewindow', 'getwindowname');
  await desktop.run('xdotool', 'search', '--name', '^Deskhand Console', 'windowactivate', '--sync');
  await button(page, 'Click it on the screen').click();
  await expect(page.getByText('Click the control now.')).toBeVisible();
  await desktop.run('xdotool', 'mousemove', String(Number(x) + 9), String(Number(y) + 9), 'click', '1');
  await expect(page.getByRole('group', { name: 'Use it' })).toContainText('Place order');
  await expect.poll(inFront).toContain('Deskhand Console');
  await expectAccessible(page, 'editor-picker');
  await button(page, 'Use it in this step').click();
  await expect(page.locator('[aria-current=step]')).toContainText('Press the button “Place order”');
  expect((await form.state()).orders).toEqual([]);
  await button(page, 'Try it').click();
  await button(requestIn(page), 'Allow').click();
  await expect(page.getByRole('region', { name: 'Trial' })).toContainText('Completed');
  expect((await form.state()).orders).toHaveLength(1);

  await page.getByRole('button', { name: /^1 enter the customer/ }).click();
  await button(page, 'Try it').click();
  await expect(page.getByRole('alert')).toContainText('needs a value for "customer"');
  await button(page, 'Use the example for customer').click();
  await button(page, 'Try it').click();
  await button(requestIn(page), 'Allow').click();
  await expect(button(page, 'Use the button “Place order”')).toBeVisible();
  await expectAccessible(page, 'editor-trial');
  await button(page, 'Use the button “Place order”').click();
  await expect(codeIn(page)).not.toContainText('Submit]');
});

test('Mousepad replaces with nothing, and its own error is quoted', async ({ page, desktop }) => {
  const [file, saved] = ['in.txt', 'out.txt'].map((name) => path.join(desktop.home, name));
  writeFileSync(file, 'a draft note\n');
  const run = async (values) => {
    for (const [name, value] of Object.entries(values)) {
      await page.getByRole('textbox', { name, exact: true }).fill(value);
      await page.keyboard.press('Enter');
    }
    await button(page, 'Run').click();
    await page.getByLabel('Leave replacement empty').check();
    await button(page, 'Run').click();
    await button(requestIn(page), 'Allow').click();
  };
  await openWorkflow(page, 'linux/mousepad-replace');
  await run({ file, find: 'draft ', save_as: saved });
  await expect(page.getByText('Completed', { exact: true })).toBeVisible({ timeout: 90_000 });
  expect(read(saved)).toBe('a note\n');

  await page.getByRole('link', { name: 'Open the workflow' }).click();
  await run({ save_as: path.join(desktop.home, 'no such folder', 'out.txt') });
  await expect(page.getByRole('figure', { name: 'The application said' })).toContainText(/folder|directory/, {
    timeout: 90_000,
  });
  await expect(page.getByText('no dialog is open, or the button “Replace” is there')).toBeVisible();
  await expect(page.getByText(/AnyOf\(/).filter({ visible: true })).toHaveCount(0);
  await expectAccessible(page, 'failure-said');
  // Electron's pipes stay open for as long as a program that its host started does.
  await desktop.run('xdotool', 'search', '--name', 'in.txt', 'windowkill');
});
