import { describe, expect, test } from 'vitest';
import { click, menu, press, saveIn, set, type, waitFor, workplace } from './workplace.ts';

describe('DB Browser for SQLite', () => {
  const place = workplace();
  const batch = (...steps) => place.ok('batch', { steps: steps.map(([tool, args]) => ({ tool, ...args })) });

  test('a whole task takes under 15 KB of replies', async () => {
    await place.launch('sqlitebrowser');
    await place.ok('snapshot', { view: 'compact' });
    await batch(
      click('button[name=New Database]'),
      ...saveIn(place.file('stock.db')),
      waitFor('edit[name=Table]'),
    );
    await batch(
      set('edit[name=Table]', 'parts'),
      ...['name', 'qty', 'bin'].flatMap((name, index) => [
        click('dialog >> button[name=Add]'),
        set(`[name=Field${index + 1}]`, name),
      ]),
      click('dialog >> button[name=OK]'),
      click('[role=tab item][name=Browse Data]'),
    );
    const table = '[name=Browse Data] >> table';
    const cell = (row, column, value) => ['set_value', { selector: table, row, column, value }];
    const rows = [
      ['Nut', '30', '4'],
      ['Bolt', '12', '5'],
      ['Cap', '7', '4'],
    ];
    await batch(
      ...rows.flatMap((row, index) => [
        click('button[name=New Record]'),
        ...['name', 'qty', 'bin'].map((column, at) => cell(index + 1, column, row[at])),
      ]),
      cell('Bolt', 'qty', '70'),
      click('[role=tab item][name=Execute SQL]'),
    );
    await batch(type('select bin, sum(qty) from parts group by bin'), press('f5'), waitFor('[name=37]'));
    const result = await place.ok('read_text', { selector: '[name=Execute SQL] >> table' });
    expect(result.text).toContain('4\t37\n5\t70');
    await place.steps(menu('File', 'Write Changes'));
    await expect
      .poll(place.output('sqlite3', place.file('stock.db'), 'select * from parts'))
      .toBe('Nut|30|4\nBolt|70|5\nCap|7|4\n');
    expect(place.cost().bytes).toBeLessThan(15_000);
  });
});
