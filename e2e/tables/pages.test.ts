// The part of the tests on pages' tables that CI runs. The others are in e2e/apps/page-tables.test.ts.
import { expect, test } from 'vitest';
import { tablesPage } from './page-rig.ts';
import { stockHeaders, stockRows } from './stock-rows.ts';

const { extracted, agentOn, model } = tablesPage();

test('merged, hidden and nested cells and fields stand under their headers, and a password is not read', async () => {
  expect(await extracted('plain', '>> table')).toEqual({
    headers: ['Order', 'Item', 'Ordered Count', 'Sent Count', 'Paid'],
    rows: [
      ['A-1', 'Nut', '007', '5', 'true'],
      ['A-1', 'Bolt', '', '', 'false'],
      ['Total', '', '7', '2', ''],
    ],
  });
});

test('an agent reads rows beyond the view, and the grid is put back', async () => {
  const ok = await agentOn('grid of 500');
  const { text } = await ok('read_text', { selector: '[role=data grid]', range: '301-340' });
  const lines = [stockHeaders, ...stockRows(340).slice(300)].map((cells) => cells.join('\t'));
  expect(text).toBe(['rows 301-340 of 500; for more, use range "341-"', ...lines].join('\n'));
  await expect.poll(async () => (await model()).top).toBe(0);
});

test('an agent reads all of an editor that draws only the lines in view', async () => {
  const ok = await agentOn('code');
  const { text } = await model();
  const read = await ok('read_text', { selector: '[name=Code]' });
  expect(read.text.slice(read.text.indexOf('\n') + 1)).toBe(text);
  await expect.poll(async () => (await model()).top).toBe(0);
});
