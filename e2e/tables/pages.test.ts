import { afterAll, beforeAll, expect, test } from 'vitest';
import { serveHost } from '../rig/agent.ts';
import { step } from '../rig/workflows.ts';
import { openPage } from '../twins/page-fixtures.ts';
import { extract, runOn, selectRow } from './rig.ts';
import { stockHeaders, stockRows } from './stock-rows.ts';

const GRID = '>> [role=data grid]';
let page;
let host;

beforeAll(async () => {
  page = await openPage('cdp', 'tables');
  const allow = [
    { app: 'chromium', client: 'watcher', can: ['see'] },
    ...['cli', 'test-agent'].map((client) => ({ app: 'chromium', client, can: ['see', 'act', 'input'] })),
  ];
  host = await serveHost({ env: page.desktop.env, home: page.home, allow });
});
afterAll(async () => {
  await host?.close();
  await page?.close();
});

async function run(scene, steps, more?) {
  await page.fixture.show(scene);
  return runOn(host, { process: 'chromium' }, steps, more);
}

async function extracted(scene, selector = GRID) {
  const { outputs, error } = await run(scene, [extract(selector)]);
  expect(error).toBeUndefined();
  return outputs.rows;
}

async function agentOn(scene, client?) {
  await page.fixture.show(scene);
  const agent = await host.agent({ client });
  return (tool, args) => agent.ok(tool, { window: page.window, ...args });
}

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
});

test.each([
  ['grid of 500', GRID, 'SKU', 'SKU-321'],
  ['grid with boxes', GRID, 'SKU', 'SKU-55'],
  ['choices', '>> table', 'Customer', 'Ann'],
])('in "%s", the row with a value is selected', async (scene, selector, column, value) => {
  expect((await run(scene, [selectRow(selector, column, value)])).error).toBeUndefined();
  expect((await page.fixture.model()).selected).toEqual([value]);
});

test('an agent reads rows beyond the view, and the grid is put back', async () => {
  const ok = await agentOn('grid of 500');
  const { text } = await ok('read_text', { selector: '[role=data grid]', range: '301-340' });
  const lines = [stockHeaders, ...stockRows(340).slice(300)].map((cells) => cells.join('\t'));
  expect(text).toBe(['rows 301-340 of 500; for more, use range "341-"', ...lines].join('\n'));
  expect((await page.fixture.model()).top).toBe(0);
});

test('an agent reads all of an editor that draws only the lines in view', async () => {
  const ok = await agentOn('code');
  const { text } = await page.fixture.model();
  const read = await ok('read_text', { selector: '[name=Code]' });
  expect(read.text.slice(read.text.indexOf('\n') + 1)).toBe(text);
  expect((await page.fixture.model()).top).toBe(0);
});

test.each([
  ['grid of 500', '[role=data grid]'],
  ['code', '[name=Code]'],
])(
  'an agent that may only see is told that it has a part of "%s", and nothing is scrolled',
  async (scene, selector) => {
    const ok = await agentOn(scene, 'watcher');
    expect((await ok('read_text', { selector })).text).toMatch(/^.*partial: .*"act"/);
    expect((await page.fixture.model()).top).toBeUndefined();
  },
);
