import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { convertBinary } from '@borgar/xlsx-convert';
import { parse } from 'csv-parse/sync';
import { describe, expect, test } from 'vitest';
import { at, formWorkflow, step, workflowHost } from '../../../e2e/rig/workflows.ts';
import { formatTable } from '../batch/sheet-writing.ts';
import { checkWorkflow } from '../format/load.ts';

const extract = (more = {}) => step({ type: 'ExtractTable', ...at('Products'), key: 'products', ...more });
const write = (file, key = 'products') => step({ type: 'WriteTable', key, path: file });
const select = (value, more = {}) => step({ type: 'SelectRow', ...at('Products'), value, ...more });
const items = (count) => Array.from({ length: count }, (_, row) => [`Item ${row + 1}`]);
const flow = (...steps) => formWorkflow(steps, { defaults: { retry: 'none' } });

function allowing(can, rows = 200) {
  const host = workflowHost({ allow: [{ app: '*', can }] });
  host.form.close();
  return { ...host, form: host.desktop.openOrderForm({ rows }) };
}

describe('a table', () => {
  test('is an output, and is written as a sheet', async () => {
    const host = allowing(['see', 'exec'], 450);
    const { status, outputs } = await host.run(flow(extract(), write('products.csv')));
    expect([status, outputs]).toEqual([
      'completed',
      { products: { headers: ['Product'], rows: items(450) } },
    ]);
    const saved = readFileSync(path.join(host.home, 'files', 'products.csv'));
    expect(parse(saved, { bom: true })).toEqual([['Product'], ...items(450)]);
  });

  test('past the limit fails with that limit, and no file is written', async () => {
    const host = allowing(['see', 'exec'], 20_001);
    const { failure } = await host.run(flow(extract(), write('products.csv')));
    expect(failure.message).toContain('more than the limit of 20000 rows');
    expect(existsSync(path.join(host.home, 'files', 'products.csv'))).toBe(false);
  });

  test.each([
    ['once is read again', 2, 'completed'],
    ['all the time fails its step', Infinity, 'failed'],
  ])('that changes %s', async (_, lastChange, ending) => {
    const host = allowing(['see'], 450);
    const driver = await host.desktop.driverFor(undefined, new AbortController().signal);
    const table = driver.table.bind(driver);
    let [calls, version] = [0, 0];
    driver.table = async (...args) => {
      const page = await table(...args);
      if (++calls <= lastChange) version++;
      return {
        ...page,
        rows: page.rows.map(([name]) => [`${name}.${calls > lastChange ? 'last' : version}`]),
      };
    };
    const { status, outputs } = await host.run(flow(extract()));
    const whole = { products: { headers: ['Product'], rows: items(450).map(([name]) => [`${name}.last`]) } };
    expect([status, outputs]).toEqual([ending, ending === 'completed' ? whole : {}]);
  });

  test('names its columns where one that is asked for is not among them', async () => {
    const { failure } = await allowing(['see']).run(flow(extract({ columns: ['Price'] })));
    expect(failure).toMatchObject({ code: 'invalid_request', hint: 'Its columns are "Product".' });
  });
});

test('a row is selected by its whole value, and a value that no row has selects none', async () => {
  const host = allowing(['see', 'act', 'input']);
  const { failure } = await host.run(flow(select('Item 18'), select('Item', { column: 'product' })));
  expect(failure).toMatchObject({ code: 'not_found', step: 2 });
  expect(host.form.state.product).toBe('Item 18');
});

test.each([
  [[write('a.csv', 'product')], /No ExtractTable has the key "product"/],
  [[write('a.xls')], /must end in .csv or .xlsx/],
  [[step({ type: 'Extract', ...at('Customer'), key: 'products' })], /both a table and a text/],
  [[step({ type: 'WriteOutput', key: 'products', path: 'a.csv' })], /WriteTable/],
])('the checker refuses %j', (steps, said) => {
  const { findings } = checkWorkflow({ yaml: JSON.stringify(flow(extract(), ...steps)), folder: '/nowhere' });
  expect(findings.map(({ severity, message, suggestion }) => `${severity} ${message} ${suggestion}`)).toEqual(
    [expect.stringMatching(new RegExp(`^error .*${said.source}`))],
  );
});

describe('a sheet', () => {
  const table = {
    headers: ['=Code', 'Count', 'Note'],
    rows: [
      ['007', '12.50', '=HYPERLINK("x")'],
      ['120', '', '@a, "b"\nc'],
      ['', '-3', '+47 22'],
    ],
  };

  test('as CSV has no cell that a spreadsheet takes for a formula', async () => {
    expect(parse(await formatTable('csv', table), { bom: true })).toEqual([
      ["'=Code", 'Count', 'Note'],
      ['007', '12.50', `'=HYPERLINK("x")`],
      ['120', '', `'@a, "b"\nc`],
      ['', '-3', "'+47 22"],
    ]);
  });

  test('of one column keeps its empty rows', async () => {
    const written = await formatTable('csv', { headers: ['Note'], rows: [[''], ['a']] });
    expect(parse(written, { bom: true, skip_empty_lines: true })).toEqual([['Note'], [''], ['a']]);
  });

  test('as a workbook has the very texts, and numbers only in a column of numbers', async () => {
    const { cells } = (await convertBinary(await formatTable('xlsx', table), 'table.xlsx')).sheets[0];
    expect(Object.values(cells).filter(({ f }) => f)).toEqual([]);
    expect(['A1', 'A2', 'A3', 'B2', 'B4', 'C2', 'C3'].map((address) => cells[address].v)).toEqual([
      ...['=Code', '007', '120', 12.5, -3],
      ...['=HYPERLINK("x")', '@a, "b"\nc'],
    ]);
  });

  test('as a workbook is refused, and not cut, where a cell is too long for one', async () => {
    await expect(formatTable('xlsx', { headers: ['Note'], rows: [['x'.repeat(32_768)]] })).rejects.toThrow(
      /32767/,
    );
  });
});
