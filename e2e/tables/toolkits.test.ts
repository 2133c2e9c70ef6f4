import { beforeAll, describe, expect, test } from 'vitest';
import { sharedHost } from '../workflows/rig.ts';
import { extract, launchStock, runOn, selectRow } from './rig.ts';
import { stockHeaders, stockRows } from './stock-rows.ts';

const rig = sharedHost();
const rows = stockRows(130);
const table = (name) => `>> [name=${name}]`;
const accounts = [
  ['Assets', '10'],
  ['Bank', '7'],
  ['Savings', '7'],
  ['Cash', '3'],
  ['Equity', ''],
  ['Expenses', '5'],
  ['Rent', '5'],
];

function stockIn(toolkit, parts) {
  const stock = {
    run: (...steps) => runOn(rig.host, { pid: stock.pid, process: `stock-${toolkit}` }, steps),
  };
  beforeAll(async () => {
    Object.assign(stock, await launchStock(rig.desktop, toolkit, rows, parts));
    return stock.close;
  });
  return stock;
}

describe.each(['gtk', 'qt'])('in %s', (toolkit) => {
  const stock = stockIn(toolkit, ['stock', 'accounts']);

  test('a table comes out whole, under the columns that show, and a tree with its folded rows', async () => {
    const { outputs, error } = await stock.run(
      extract(table('Stock')),
      extract(table('Accounts'), { key: 'all' }),
      extract(table('Accounts'), { key: 'tops', expand: false }),
    );
    expect(error).toBeUndefined();
    expect(outputs.rows).toEqual({ headers: stockHeaders, rows });
    const ticks = (row) => (toolkit === 'gtk' ? [...row, String(row[0] === 'Cash')] : row);
    expect(outputs.all.rows).toEqual(accounts.map(ticks));
    expect(outputs.tops.rows.map(([name]) => name)).toEqual(['Assets', 'Equity', 'Expenses']);
    await expect.poll(() => stock.last('Unfolded')).toEqual([]);
  });

  test('a snapshot has one line a row, with each cell under its header', async () => {
    const agent = await rig.host.agent();
    const { text } = await agent.ok('snapshot', { window: stock.window });
    const lines = text.split('\n').filter((line) => line.includes(' | '));
    const cells = lines.map((line) => [...line.matchAll(/"(.*?)"/g)].map(([, cell]) => cell));
    const first = cells.findIndex(([header]) => header === 'SKU');
    expect(cells.slice(first, first + 5), text).toEqual([stockHeaders, ...rows.slice(0, 4)]);
    await agent.ok('release');
  });

  test('the row with a value is selected, out of view or folded away, and none if several have it', async () => {
    const { error } = await stock.run(
      selectRow(table('Stock'), 'SKU', 'SKU-12'),
      selectRow(table('Stock'), 'bin', '0121'),
      selectRow(table('Accounts'), 'Account', 'Savings'),
      selectRow(table('Stock'), 'SKU', 'SKU-18'),
    );
    expect(error).toMatchObject({ code: 'ambiguous', message: expect.stringContaining('3 rows of') });
    await expect.poll(() => stock.last('Stock').map((row) => row.at(-1))).toEqual(['SKU-121']);
    await expect.poll(() => stock.last('Accounts').map(([name]) => name)).toEqual(['Savings']);
    await expect.poll(() => stock.last('Unfolded')).toEqual(['Assets']);
  });
});

describe('Qt', () => {
  const stock = stockIn('qt', ['lazy', 'orders', 'sortable']);

  test('rows that load late are read, hidden ones are not, and a merged cell counts for each of its rows', async () => {
    const { outputs, error } = await stock.run(
      extract(table('Lazy')),
      extract(table('Orders'), { key: 'orders' }),
    );
    expect(error).toBeUndefined();
    expect(outputs.rows.rows).toEqual(rows);
    expect(outputs.orders.rows.map(String)).toEqual(['A-1,Nut', 'A-1,Bolt', 'A-1,Pin', 'A-3,']);
  });

  test('a table that has been sorted still has headers, and cells under them', async () => {
    const agent = await rig.host.agent();
    const ok = (tool, args) => agent.ok(tool, { window: stock.window, ...args });
    for (const header of ['Name', 'Count', 'Name']) {
      await ok('click', { selector: `[name=Sortable] > [role=header item][name=${header}]` });
      const { text } = await ok('find', { selector: '[name=Sortable] > [role=header item]' });
      expect(text.match(/(?<=header item ")\w+/g)).toEqual(['Name', 'Count']);
      expect((await ok('find', { selector: '[name=Sortable] > [role=data item]' })).text).toMatch(
        /^found 6 /,
      );
    }
    expect((await ok('read_text', { selector: '[name=Sortable]' })).text).toBe(
      'rows 1-3 of 3\nName\tCount\nApple\t3\nFig\t1\nPear\t2',
    );
    await agent.ok('release');
  });
});
