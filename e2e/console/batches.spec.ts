import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { stringify } from 'yaml';
import { workbookOf } from '../rig/workbooks.ts';
import { test } from './browser-fixtures.ts';
import {
  button,
  chooseFromMenu,
  expect,
  expectAccessible,
  expectOnlyText,
  goTo,
  HOSTILE,
} from './fixtures.ts';

const at = (name) => ({ scope: 'form', selector: `>> [name=${name}]` });
const always = { type: 'Always' };
/** A row whose note is "odd" fails after it has been submitted. */
const workflow = {
  name: 'orders',
  params: [{ name: 'customer' }, { name: 'note', default: '' }],
  defaults: { timeout: '100ms', retry: 'none' },
  anchors: { form: { type: 'Root', process: 'order-form', selector: '*' } },
  phases: [
    {
      name: 'enter',
      mount: ['form'],
      steps: [
        {
          intent: 'enter the customer',
          action: { type: 'SetValue', ...at('Customer'), value: '{param.customer}' },
          expect: always,
          timeout: '20s',
        },
        {
          intent: 'submit',
          once: true,
          action: { type: 'Invoke', ...at('Submit') },
          expect: always,
          timeout: '20s',
        },
        {
          intent: 'read the receipt',
          action: { type: 'NoOp' },
          expect: { type: 'EvalCondition', expr: "param.note != 'odd'" },
        },
      ],
    },
  ],
};

async function openSetup(page, host, opened = workflow) {
  mkdirSync(path.join(host.home, 'workflows'), { recursive: true });
  writeFileSync(path.join(host.home, 'workflows', 'orders.yaml'), stringify(opened));
  await host.allow({ app: 'order-form', can: ['see', 'act'], actions_per_minute: 6000 });
  await goTo(page, 'Workflows');
  await page.getByRole('link', { name: /^orders Yours/ }).click();
  await page.getByRole('link', { name: 'For each row of a sheet' }).click();
}
const choose = (page, name, content) =>
  page
    .locator('input[type=file]')
    .setInputFiles({ name, mimeType: 'application/octet-stream', buffer: Buffer.from(content) });
const entered = (host) => host.form.state.orders.map(({ customer }) => customer);
const row = (page, key) => page.getByRole('button', { name: new RegExp(`^${key}\\b`) });

test('a workbook is tried, run, reviewed, mended and downloaded', async ({ page, host }) => {
  const sheetWith = (third) =>
    workbookOf({
      April: [
        ['No', 'Customer'],
        [1, 'Old'],
      ],
      May: [
        ['No', 'Customer name', 'Note'],
        [{ value: 1, format: '000' }, HOSTILE],
        ['002', 'Bo', 'odd'],
        ['003', third],
        ['004', 'Di', 'odd'],
        ['005', 'Ed', 'odd'],
      ],
    });
  await openSetup(page, host);
  await choose(page, 'orders.xlsx', await sheetWith(''));
  await expect(page.getByRole('alert')).toContainText('Several sheets have such rows');
  await page.getByRole('combobox', { name: 'Sheet' }).selectOption('May');
  await expect(page.getByRole('alert')).toContainText('"Customer name" nearly names the param "customer"');
  await expect(button(page, 'Run all rows')).toHaveCount(0);
  await page.getByLabel('What Customer name fills').selectOption('customer');
  await expect(page.getByText('1 row will fail unsent')).toBeVisible();
  await expectOnlyText(page);
  await expectAccessible(page, 'batch-setup');
  expect(entered(host)).toEqual([]);

  await button(page, 'Try the first row').click();
  await expect(page.getByText('Paused between rows')).toBeVisible();
  await expect(page.getByText(/^About .* left$/)).toBeVisible();
  expect([entered(host), readdirSync(path.join(host.home, 'uploads'))]).toEqual([[HOSTILE], []]);
  await button(page, 'Continue').click();
  await expect(page.getByText('1 done, 1 failed, 3 to review')).toBeVisible();
  await page.getByRole('radio', { name: 'To review' }).click();
  await expect(row(page, '001')).toHaveCount(0);
  await row(page, '002').click();
  await expect(page.getByAltText('The window when the step failed')).toBeVisible();
  await expect(page.getByRole('region', { name: 'Rows' })).toContainText(
    /Step\s*read the receipt.*Param customer\s*Bo/s,
  );
  await expectAccessible(page, 'batch-review');
  await button(page, 'Mark done').click();
  await expect(row(page, '002')).toHaveCount(0);
  await row(page, '004').click();
  await button(page, 'Skip').click();
  await expect(row(page, '004')).toHaveCount(0);
  await row(page, '005').click();
  await expect(button(page, 'Run it again')).toBeDisabled();
  await page.getByLabel('I have looked').check();
  await button(page, 'Run it again').click();
  await expect(page.getByText('2 done, 1 failed, 1 skipped, 1 not run')).toBeVisible();

  await page.getByRole('link', { name: 'Mend the sheet' }).click();
  await choose(page, 'orders.xlsx', await sheetWith('Cy'));
  await button(page, 'Go on').click();
  await expect(page.getByText('3 done, 1 to review, 1 skipped')).toBeVisible();
  expect(entered(host)).toEqual([HOSTILE, 'Bo', 'Di', 'Ed', 'Cy', 'Ed']);

  const downloading = page.waitForEvent('download');
  await chooseFromMenu(page, 'Download the results', 'As CSV');
  const download = await downloading;
  expect([
    download.suggestedFilename(),
    readFileSync(await download.path(), 'utf8').match(/^\d+,\w+/gm),
  ]).toEqual(['orders.results.csv', ['001,done', '002,done', '003,done', '004,skipped', '005,needs_review']]);
  await goTo(page, 'Audit');
  for (const event of ['Row marked done', 'Row skipped', 'Row to be run again'])
    await expect(page.getByRole('cell', { name: event, exact: true })).toBeVisible();
});

test('an encoding is chosen by its preview, and rows that are done are not entered again', async ({
  page,
  host,
}) => {
  const first = Buffer.from('id;customer\r\n1;Zo\xeb O\x92Neil\r\n', 'latin1');
  const chooseIn = async (content) => {
    await openSetup(page, host);
    await choose(page, 'excel.csv', content);
    await expect(page.getByRole('alert')).toContainText(/Line 2 .* not UTF-8.*Choose the encoding/);
    await page.getByLabel('Encoding').selectOption('windows-1252');
    await expect(page.getByRole('cell', { name: 'Zoë O’Neil' })).toBeVisible();
    await button(page, 'Run all rows').click();
  };
  await chooseIn(first);
  await expect(page.getByText('Completed', { exact: true })).toBeVisible();
  await chooseIn(Buffer.concat([first, Buffer.from('2;Bo\r\n')]));
  await expect(page.getByRole('alert')).toContainText('has already worked on 1 row');
  await expect(button(page, 'Run every row again')).toBeDisabled();
  await button(page, 'Run only the other rows').click();
  await expect(page.getByText('2 done')).toBeVisible();
  expect(entered(host)).toEqual(['Zoë O’Neil', 'Bo']);
});

test('a long batch is paused between rows, and its rows are read a page at a time', async ({
  page,
  host,
}) => {
  await openSetup(page, host);
  await choose(
    page,
    'many.csv',
    ['id,customer', ...Array.from({ length: 5000 }, (_, at) => `k${at},c${at}`)].join('\n'),
  );
  await button(page, 'Run all rows').click();
  await expect.poll(() => entered(host).length, { timeout: 120_000 }).toBeGreaterThan(0);
  await button(page, 'Pause after this row').click();
  await expect(page.getByText('Paused between rows')).toBeVisible();
  await expect(page.getByText(`${entered(host).length} of 5,000 rows`)).toBeVisible();
  await button(page, 'Later rows').click();
  await expect(page.getByText('51–100 of 5,000')).toBeVisible();
  await expect(page.locator('.workflow-item')).toHaveCount(50);
  await page.getByLabel('Find a row by its key').fill('k4999');
  await expect(page.locator('.workflow-item')).toHaveText([/k4999.*Not run/]);
});

test('a record shows how far it came, and goes on from the line that is chosen', async ({ page, host }) => {
  const [enter, submit, check] = workflow.phases[0].steps;
  const sending = (value) => [{ ...enter, action: { ...enter.action, value } }, submit];
  const isRight = { ...check, expect: { type: 'EvalCondition', expr: "line.item != 'odd'" } };
  await openSetup(page, host, {
    ...workflow,
    lines: [{ name: 'item' }],
    phases: [
      { name: 'head', mount: ['form'], checkpoint: true, steps: sending('{param.customer}') },
      { name: 'items', for_each: 'lines', steps: [isRight, ...sending('{line.item}')] },
      { name: 'post', steps: sending('post') },
    ],
  });
  const sheetWith = (second) =>
    workbookOf({
      May: [
        ['No', 'Customer', 'Item'],
        ['A1', 'Ann', HOSTILE],
        ['A1', '', second],
        ['A1', '', 'Tape'],
      ],
    });
  await choose(page, 'orders.xlsx', await sheetWith('odd'));
  await expect(page.getByText('1 record with 3 lines')).toBeVisible();
  await button(page, 'Run all rows').click();
  await expect(page.getByText('0 done, 1 to review')).toBeVisible();
  await row(page, 'A1').click();
  await expect(page.getByRole('list', { name: 'How far it came' })).toContainText(
    /head.*last checkpoint.*Passed.*items.*line 2 of 3.*Stopped here.*post.*Not reached/s,
  );
  await expect(button(page, 'Run it again')).toHaveCount(0);
  await expectOnlyText(page);
  await button(page, 'Go on from there').scrollIntoViewIfNeeded();
  await expectAccessible(page, 'batch-record');

  const line = page.getByRole('spinbutton', { name: 'Line' });
  await expect(line).toHaveValue('2');
  for (const [other, assurance] of [
    ['1', 'nothing from this place on'],
    ['3', 'everything before this place'],
  ]) {
    await line.fill(other);
    await expect(page.getByLabel(assurance)).not.toBeChecked();
    await expect(button(page, 'Go on from there')).toBeDisabled();
  }
  await line.fill('2');
  await button(page, 'Go on from there').click();
  await expect(page.getByText('It will go on from items, line 2')).toBeVisible();
  await page.getByRole('link', { name: 'Mend the sheet' }).click();
  await choose(page, 'orders.xlsx', await sheetWith('Nut'));
  await button(page, 'Go on').click();
  await expect(page.getByText('Completed')).toBeVisible();
  expect(entered(host)).toEqual(['Ann', HOSTILE, 'Nut', 'Tape', 'post']);
});

test('a single run takes its lines from the form', async ({ page, host }) => {
  const [enter, submit] = workflow.phases[0].steps;
  const steps = [{ ...enter, action: { ...enter.action, value: '{param.customer} {line.item}' } }, submit];
  const phases = [{ name: 'items', mount: ['form'], for_each: 'lines', checkpoint: true, steps }];
  await openSetup(page, host, { ...workflow, lines: [{ name: 'item' }], phases });
  await page.goBack();
  await page.getByLabel('customer').fill('Ann');
  for (const [at, item] of ['Nut', 'Gone', 'Tape'].entries()) {
    if (at) await button(page, 'Add a line').click();
    await page
      .getByRole('group', { name: `Line ${at + 1}` })
      .getByLabel('item')
      .fill(item);
  }
  await button(page, 'Remove line 2').click();
  await button(page, 'Run').click();
  await expect(page.getByText('Completed')).toBeVisible();
  expect(entered(host)).toEqual(['Ann Nut', 'Ann Tape']);
});

test('a table that a run extracted is shown by its first rows, and downloaded whole', async ({
  page,
  host,
}) => {
  const steps = [
    { intent: 'read', action: { type: 'ExtractTable', ...at('Products'), key: 'products' }, expect: always },
  ];
  const reading = { ...workflow, params: [], phases: [{ name: 'read', mount: ['form'], steps }] };
  mkdirSync(path.join(host.home, 'workflows'), { recursive: true });
  writeFileSync(path.join(host.home, 'workflows', 'orders.yaml'), stringify({ ...reading, defaults: {} }));
  await host.allow({ app: 'order-form', can: ['see', 'act'] });
  await goTo(page, 'Workflows');
  await page.getByRole('link', { name: /^orders Yours/ }).click();
  await button(page, 'Run').click();
  await expect(page.getByText('The first 100 of 200 rows')).toBeVisible();
  await expect(page.getByRole('group', { name: 'Table products' }).getByRole('row')).toHaveCount(101);
  await expectAccessible(page, 'table');
  const downloading = page.waitForEvent('download');
  await chooseFromMenu(page, 'Download the table', 'As CSV');
  const download = await downloading;
  const lines = readFileSync(await download.path(), 'utf8')
    .trim()
    .split('\n');
  expect([download.suggestedFilename(), lines.length, lines.at(-1)]).toEqual([
    'products.csv',
    201,
    'Item 200',
  ]);
});
