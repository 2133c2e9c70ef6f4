import { stringify } from 'csv-stringify/sync';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readRows } from './rows.ts';

const workflow = { params: [{ name: 'order_no' }, { name: 'customer' }, { name: 'quantity', default: '1' }] };
const read = (text, options = {}) => readRows(Buffer.from(text), workflow, { key: 'order_no', ...options });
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
  [plain.replace('Bo', '"Bo'), /Quote Not Closed/],
  [plain.replace('quantity', 'Customer'), /two columns/],
  [plain.replace('order_no', 'order'), /no column "order_no"/],
  ['order_no,customer\n', /no rows/],
  ['', /no column/],
])('refuses %j', (text, message) => expect(() => read(text)).toThrow(message));

test('any cell that is not blank comes back as it was written', () => {
  const cell = fc.string({ unit: fc.constantFrom(...',;\t|"\n 0é') });
  fc.assert(
    fc.property(fc.array(cell, { minLength: 1 }), fc.constantFrom(',', ';', '\t'), (cells, delimiter) => {
      const text = stringify(
        [['order_no', 'customer'], ...cells.map((customer, index) => [`k${index}`, customer])],
        { delimiter },
      );
      expect(read(text).items.map(({ params }) => params.customer)).toEqual(
        cells.map((one) => (one.trim() ? one : undefined)),
      );
    }),
  );
});
