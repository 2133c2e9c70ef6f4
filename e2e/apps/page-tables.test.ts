// AG Grid, CodeMirror, and tables that a page draws by itself.
import { expect, test } from 'vitest';
import { step } from '../rig/workflows.ts';
import { GRID, tablesPage } from '../tables/page-rig.ts';
import { extract, selectRow } from '../tables/rig.ts';
import { stockHeaders, stockRows } from '../tables/stock-rows.ts';

const { run, extracted, agentOn, model } = tablesPage();

test.each([
  ['grid of 60', 60, GRID],
  ['hand-made', 120, '>> table'],
  ['endless', 60, '>> table'],
])('"%s" is scrolled, and comes out as in its model', async (scene, count, selector) => {
  expect(await extracted(scene, selector)).toEqual({ headers: stockHeaders, rows: stockRows(count) });
});

test('so are the columns of a grid that draws only some', async () => {
  const weeks = Array.from({ length: 14 }, (_, at) => at).filter((at) => at !== 5);
  expect(await extracted('wide grid')).toEqual({
    headers: weeks.map((at) => `Week ${at + 1}`),
    rows: Array.from({ length: 30 }, (_, row) => weeks.map((at) => `${row}.${at}`)),
  });
});

test('a grid that changes while it is read is read again, or fails', async () => {
  const sorted = stockRows(60).sort(([one], [other]) => (one < other ? 1 : one > other ? -1 : 0));
  expect((await extracted('grid that is sorted midway')).rows).toEqual(sorted);
  expect((await run('restless grid', [extract(GRID)])).error.message).toContain('changed each time');
});

test('a loop gathers pages into one table, and one page alone is not taken for the whole', async () => {
  const next = { scope: 'app', selector: '>> button[name=Next Page]' };
  const phases = [
    { name: 'read', mount: ['app'], steps: [extract(GRID)] },
    {
      name: 'is_last',
      flow_control: {
        condition: { type: 'Not', condition: { type: 'ElementEnabled', ...next } },
        go_to: 'end',
      },
    },
    { name: 'turn', steps: [step({ type: 'Invoke', ...next })] },
    { name: 'again', flow_control: { condition: { type: 'Always' }, go_to: 'read' } },
    { name: 'end', steps: [step({ type: 'NoOp' })] },
  ];
  const { outputs, error } = await run('grid in pages', [], { phases });
  expect(error).toBeUndefined();
  expect(outputs.rows.rows).toEqual(stockRows(45));
  const twice = await run('grid in pages', [extract(GRID), { ...extract(GRID), timeout: '200ms' }]);
  expect(twice.error.message).toContain('still shows the rows');
  expect((await run('grid in pages', [extract(GRID)])).error.message).toContain('20 of the 45 rows');
});

test.each([
  ['grid of 500', GRID, 'SKU', 'SKU-321'],
  ['grid with boxes', GRID, 'SKU', 'SKU-55'],
  ['choices', '>> table', 'Customer', 'Ann'],
])('in "%s", the row with a value is selected', async (scene, selector, column, value) => {
  expect((await run(scene, [selectRow(selector, column, value)])).error).toBeUndefined();
  expect((await model()).selected).toEqual([value]);
});

test.each([
  ['grid of 500', 'SKU-321', 'data item "SKU-321"', '[rows=500]'],
  ['code', 'line334;', 'edit "Code"', 'edit "Code"'],
])('an agent is told that "%s" is partial, and finds what lies beyond', async (scene, text, found, shown) => {
  const ok = await agentOn(scene);
  const snapshot = (await ok('snapshot')).text;
  expect(snapshot).toContain(shown);
  expect(snapshot).toContain('is partial: only the part in view');
  const reply = await ok('find', { text });
  expect(reply.text).toContain(found);
  if (scene === 'code') return;
  await ok('click', { ref: reply.ref(found) });
  expect((await model()).selected).toEqual([text]);
});

test.each([
  ['grid of 500', '[role=data grid]'],
  ['code', '[name=Code]'],
])(
  'an agent that may only see is told that it has a part of "%s", and nothing is scrolled',
  async (scene, selector) => {
    const ok = await agentOn(scene, 'watcher');
    expect((await ok('read_text', { selector })).text).toMatch(/^.*partial: .*"act"/);
    expect((await model()).top).toBeUndefined();
  },
);

test('an agent sets a cell whose row is not drawn', async () => {
  const ok = await agentOn('grid to edit');
  await ok('set_value', { selector: '[role=data grid]', row: 'SKU-55', column: 'Name', value: 'Washer' });
  expect((await model()).edited).toEqual(['SKU-55', 'Washer']);
});

test('10,000 rows of AG Grid come out cell for cell', async () => {
  expect(await extracted('grid of 10000')).toEqual({ headers: stockHeaders, rows: stockRows(10_000) });
}, 900_000);
