// Tables that are long, that change, that are only painted, and that are GTK 4's.
import { describe, expect, onTestFinished, test } from 'vitest';
import { extract, launchStock, runOn, selectRow } from '../tables/rig.ts';
import { stockHeaders, stockRows } from '../tables/stock-rows.ts';
import { workplace } from './workplace.ts';

const place = workplace();

async function open(toolkit, rows, parts, headers?) {
  const app = await launchStock(place.desktop, toolkit, rows, parts, headers);
  onTestFinished(app.close);
  return { ...app, run: (...steps) => runOn(place.host, { process: `stock-${toolkit}` }, steps) };
}

test.each(['gtk', 'qt'])(
  '10,000 rows of a %s table come out cell for cell',
  async (toolkit) => {
    const rows = stockRows(10_000);
    const { outputs, error } = await (await open(toolkit, rows, ['stock'])).run(extract('>> [name=Stock]'));
    expect(error).toBeUndefined();
    expect(outputs.rows).toEqual({ headers: stockHeaders, rows });
  },
  900_000,
);

test('a table that never holds still fails, and gives no mixture of its states', async () => {
  const { outputs, error } = await (await open('gtk', [], ['ticker'])).run(extract('>> [name=Ticker]'));
  if (error) expect(error.message).toContain('changed each time');
  else expect(new Set(outputs.rows.rows.map(([tick]) => tick)).size).toBe(1);
});

test("GTK 4's column view is read whole, and a row in view selected", async () => {
  const rows = stockRows(50);
  const app = await open('gtk4', rows, []);
  const { outputs, error } = await app.run(extract('*'), selectRow('*', 'SKU', 'SKU-11'));
  expect(error).toBeUndefined();
  expect(outputs.rows).toEqual({ headers: stockHeaders, rows });
  expect(app.last('Stock')).toEqual([rows[10]]);
});

test('one with more rows than GTK 4 tells of fails, and is not cut', async () => {
  const { error } = await (await open('gtk4', stockRows(260), [])).run(extract('*'));
  expect(error.message).toContain('only about 200 rows');
});

describe('a painted grid', () => {
  const headers = ['Customer', 'Town', 'Balance'];
  const names = ['Anna Berg', 'Peter Lund', 'Maria Holm', 'Oscar Dahl', 'Karen Moen'];
  const rows = Array.from({ length: 24 }, (_, row) => [
    names[row % 5],
    row % 4 ? 'Bergen' : '',
    `${(row - 4) * 37}.25`,
  ]);
  const painted = '>> [name=Painted]';

  test('is read only where the step asks for OCR, and then whole', async () => {
    const app = await open('gtk', rows, ['painted'], headers);
    expect((await app.run(extract(painted))).error.hint).toContain('"ocr: true"');
    const { outputs, error } = await app.run(extract(painted, { ocr: true }));
    expect(error).toBeUndefined();
    expect(outputs.rows).toEqual({ headers, rows });
  }, 900_000);

  test.each(['✓', '¤ʭ§', 'A name that is much too long for its column'])(
    'fails for a cell with %s, unless its column is left out',
    async (odd) => {
      const app = await open('gtk', [rows[0], [names[1], odd, '']], ['painted'], headers);
      expect((await app.run(extract(painted, { ocr: true }))).error.message).toContain('OCR is not sure');
      const { outputs } = await app.run(extract(painted, { ocr: true, columns: ['Customer'] }));
      expect(outputs.rows.rows).toEqual([[names[0]], [names[1]]]);
    },
  );
});
