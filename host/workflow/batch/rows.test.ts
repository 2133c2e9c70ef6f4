import { stringify } from 'csv-stringify/sync';
import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { csvTable } from './csv.ts';
import { rowsOf } from './rows.ts';

// Some of these files are large, and the machine may be busy.
vi.setConfig({ testTimeout: 180_000 });

const params = [{ name: 'order_no' }, { name: 'customer' }, { name: 'quantity', default: '1' }];
const flow = { workflow: { params, phases: [], verify: [] } };
const read = (text, { encoding, key = 'order_no' } = {}) =>
  rowsOf(csvTable(Buffer.from(text), { key, params: [] }, encoding), flow, { key });
const items = [
  { key: '007', params: { order_no: '007', customer: 'Zoë, Ltd', quantity: '1.50' } },
  { key: '008', params: { order_no: '008', customer: 'Bo' } },
];
const plain = 'order_no,customer,quantity\n007,"Zoë, Ltd",1.50\n008,Bo,\n';
const semicolons = 'Order No;Customer;QUANTITY\r\n007;Zoë, Ltd;1.50\r\n008;Bo;\r\n';

test.each([
  ['plain', plain],
  ['spaces after the commas', 'order_no, customer, quantity\n007, "Zoë, Ltd", 1.50\n008, Bo,\n'],
  ['semicolons', semicolons],
  ['a byte order mark and a sep line', `\uFEFFsep=;\r\n${semicolons}`],
  ['a title and empty rows', `Orders, May;;\n;;\n\n${semicolons.replace('008', ';;\n\n008')};;\n`],
  ['a title that is the key’s name', `Order No\n${plain}`],
  ['facts above the header', `Customer,ACME\nPrinted,2026-01-15\n\n${plain}`.replace('Customer', 'Shop')],
  ['a header in two tiers', `Order No,Who and how many,\n${plain}`],
  ['tabs in UTF-16', Buffer.from(`\uFEFF${semicolons.replaceAll(';', '\t')}`, 'utf16le')],
  ['zeros kept by a formula', plain.replace('007', '"=""007"""').replace('008', '="008"')],
  ['a repeated header and a short row', plain.replace('008,Bo,', 'order_no,customer,quantity\n008,Bo')],
])('%s', (_, text) => expect(read(text).items).toEqual(items));

test('another encoding is refused unless it is named', () => {
  const bytes = Buffer.from(plain, 'latin1');
  expect(() => read(bytes)).toThrow(/Line 2 .* not UTF-8/);
  expect(read(bytes, { encoding: 'windows-1252' }).items).toEqual(items);
});

test.each([
  [plain.replace('008', '007'), /Lines 2 and 3 have the same key/],
  [plain.replace('008', ' '), /Line 3 has nothing in the key column/],
  [plain.replace('Bo,', 'Bo,Jr,2'), /Line 3 has more cells/],
  [plain.replace('008,Bo,', '008'), /Line 3 ends before/],
  [plain.replace('Bo', '"Bo'), /Line 3 opens a quote that is never closed/],
  [plain.replace('quantity', 'Customer'), /two columns/],
  [plain.replace('order_no', 'order'), /no column "order_no"/],
  ['order_no,customer\n', /no rows/],
  ['', /is empty/],
])('refuses %j', (text, message) => expect(() => read(text)).toThrow(message));

test('a cell may have lines that are no rows', () => {
  const notes = [
    '12 Main St\nSpringfield, IL, 62701',
    'one\ntwo\nthree',
    'Dear Bo,\nthanks, and see you, Ann',
    'a\nb,c,d',
  ];
  const text = stringify([['order_no', 'quantity', 'customer'], ...notes.map((note, at) => [at, 1, note])]);
  expect(read(text).items.map(({ params }) => params.customer)).toEqual(notes);
});

test.each([
  ['an empty cell', '1,Ann,1\n2,Bo,2\n3,,3', 'order_no'],
  ['a company called Total', '1,Ann,1\n2,Bo,2\n3,Total,7', 'order_no'],
  ['a key that is a word', '1,Ann,1\n2,Bo,2\nrush,Cy,7', 'order_no'],
  ['a key called Total', '1,Ann,1\n2,Bo,2\n4,Total,7', 'customer'],
  ['a row of words below a gap', 'a,Ann,one\n\nb,Bo,two\nc,Cy,three', 'order_no'],
])('%s makes no footer and no second table', (_, rows, key) =>
  expect(read(`order_no,customer,quantity\n${rows}`, { key }).items).toHaveLength(3),
);

test.each([
  ['a narrower second table', `${plain}\norder_no,customer\n009,Cy\n`, /Line 5 starts a second table/],
  [
    'a second table in another order',
    `${plain}customer,order_no,quantity\nCy,009,1\n`,
    /Line 4 starts a second/,
  ],
  ['a second table of other things', `${plain}\nsku,price\nA1,5\n`, /Line 5 starts a second table/],
  ['a first table with no key', `customer,quantity\nAl,1\n\n${plain}`, /Line 4 starts a second table/],
  ['a header that was sorted down', `006,Al,3\n${plain}`, /Line 1 looks like a row/],
  ['two ditto marks in a row', `${plain}009,","\n`, /Line 4 has too few cells/],
  ['a sum with no label', `${plain}009,Cy,2.25\nall,x,3.75\n`, /Line 5 looks like a total/],
  [
    'a label beside a numbered key',
    `${plain.replace('Bo,', 'Bo,2')}009,Total:,3.50\n`,
    /Line 4 looks like a total/,
  ],
  ['one cell below a gap', `${plain},,\nv2,,\n`, /Line 5 looks like a total or a footer/],
  ['a subtotal', `${plain}Subtotal,,1.5\n009,Cy,1\n`, /Line 4 looks like a total/],
  ['a note with empty cells', `${plain}Printed on 2026-01-15,,\n`, /Line 4 looks like a total or a footer/],
])('refuses %s', (_, text, message) => expect(() => read(text)).toThrow(message));

test('a sheet past the limits is refused', () => {
  expect(() => read(`order_no\n${'1\n'.repeat(251_000)}`)).toThrow(/limit of 250,000 rows/);
  expect(() => read(`order_no${',a'.repeat(1000)}\n1`)).toThrow(/limit of 1,000 columns/);
  expect(() => read(`order_no${','.repeat(200_000)}\n1`)).toThrow(/limit of 1,000 columns/);
});

const delimiter = fc.constantFrom(',', ';', '\t');
const header = ['order_no', 'customer', 'quantity'];

test('any cell that is not blank comes back as it was written, unless its lines read as rows', () => {
  const cell = fc.string({ unit: fc.constantFrom(...',;\t|"\n 0é') });
  fc.assert(
    fc.property(fc.array(cell, { minLength: 1 }), delimiter, (cells, delimiter) => {
      fc.pre(!cells.some((one) => one.includes('\n') && one.split('\n')[0].includes(delimiter)));
      const text = stringify([header, ...cells.map((customer, at) => [`k${at}`, customer, 1])], {
        delimiter,
      });
      expect(read(text).items.map(({ params }) => params.customer)).toEqual(
        cells.map((one) => (one.trim() ? one : undefined)),
      );
    }),
  );
});

test('whatever quotes are typed into a sheet, it gives every row or is refused with a line', () => {
  const typed = fc.constantFrom('ok', 'ok', 'ok', '"', '"rush', 'pipe 12"', '"fine"', '5" x 7"');
  fc.assert(
    fc.property(
      fc.array(fc.tuple(typed, typed), { minLength: 1, maxLength: 6 }),
      delimiter,
      (rows, delimiter) => {
        const text = [header, ...rows.map((cells, at) => [at, ...cells])]
          .map((cells) => cells.join(delimiter))
          .join('\r\n');
        let items;
        try {
          ({ items } = read(text));
        } catch (error) {
          return void expect(error.message).toMatch(/^Line \d/);
        }
        expect(items.map(({ key }) => key)).toEqual(rows.map((_, at) => String(at)));
        expect(items.flatMap(({ params }) => Object.values(params)).join(' ')).not.toContain(delimiter);
      },
    ),
    { numRuns: 2000 },
  );
});

test('of two tables, in either order and of any length, no row is lost', () => {
  const table = fc.record({
    columns: fc.shuffledSubarray([...header.slice(1), 'note']),
    rows: fc.integer({ min: 1, max: 30 }),
  });
  fc.assert(
    fc.property(table, table, fc.constantFrom('', '\n', 'More\n'), (first, second, between) => {
      const [one, other] = [first, second].map(({ columns, rows }, at) =>
        stringify([
          ['order_no', ...columns],
          ...Array.from({ length: rows }, (_, row) => [at * 100 + row, ...columns.map(() => 'x')]),
        ]),
      );
      const reading = () => read(one + between + other).items;
      if (String(first.columns) !== String(second.columns)) expect(reading).toThrow(/^Line \d/);
      else if (between !== 'More\n') expect(reading()).toHaveLength(first.rows + second.rows);
    }),
  );
});
