import { writeFileSync } from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { temporaryHome } from '../../../e2e/rig/mock-host.ts';
import { workbookOf, zipOf } from '../../../e2e/rig/workbooks.ts';
import { readRows, rowsOf } from './rows.ts';
import { readWorkbook, workbookTable } from './xlsx.ts';

// Some of these files are large, and the machine may be busy.
vi.setConfig({ testTimeout: 180_000 });

const flow = { workflow: { params: [{ name: 'value', default: '' }], phases: [], verify: [] } };
const header = ['id', 'value'];
const listOf = (...cells) => [header, ...cells.map((cell, at) => [at + 1, cell])];

async function values(sheets, { sheet, locale = 'en-US', ...options } = {}) {
  const book = await readWorkbook(await workbookOf(sheets, options));
  const table = workbookTable(book, { key: 'id', params: ['value'] }, sheet, locale);
  return rowsOf(table, flow, { key: 'id' }).items.map(({ params }) => params.value);
}

async function readFile(bytes, choices = {}) {
  const file = path.join(temporaryHome(), 'rows.xlsx');
  writeFileSync(file, await bytes);
  return readRows(file, flow, { key: 'id', ...choices });
}

test.each([
  [{ value: 7, format: '000' }, '007'],
  ['007', '007'],
  [{ value: 1234.5, format: 4 }, '1,234.50', '1.234,50'],
  [{ value: -6, format: '#,##0.00_);(#,##0.00)' }, '(6.00)', '(6,00)'],
  [{ value: 0.075, format: '0.0%' }, '7.5%', '7,5%'],
  [{ value: 1.005, format: 2 }, '1.01', '1,01'],
  [{ value: 0.1 + 0.2, formula: '0.1+0.2' }, '0.3', '0,3'],
  [{ value: 0, formula: '1-1' }, '0'],
  [{ value: 'ab', formula: '"a"&"b"' }, 'ab'],
  [{ value: '', formula: '""' }, undefined],
  [123456789012345, '123456789012345'],
  [{ value: 123456789012, format: '@' }, '123456789012'],
  [1e-7, '0.0000001', '0,0000001'],
  [true, 'TRUE'],
  [{ value: 46037, format: 'yyyy-mm-dd' }, '2026-01-15'],
  [{ value: 46037, format: 14 }, '1/15/2026', '15.01.2026'],
  [{ value: 46037, format: 'm/d/yy' }, '1/15/26'],
  [{ value: 46037.75, format: 22 }, '1/15/2026 18:00', '15.01.2026 18:00'],
  [{ value: '2026-01-15T00:00:00', type: 'd', format: 'dd/mm/yyyy' }, '15/01/2026'],
  [{ value: 1.5, format: '[h]:mm' }, '36:00'],
  ['two_x000D_\nlines', 'two\nlines'],
])('%j shows as %j', async (cell, english, german = english) => {
  expect(await values({ a: listOf(cell) })).toEqual([english]);
  expect(await values({ a: listOf(cell) }, { locale: 'de-DE' })).toEqual([german]);
});

test.each(['1', 'true'])(
  'with date1904="%s", days count from 1904, and times and numbers stay',
  async (flag) => {
    const cells = [{ value: 44575, format: 'yyyy-mm-dd' }, { value: 1.5, format: '[h]:mm' }, 44575];
    expect(await values({ a: listOf(...cells) }, { properties: `date1904="${flag}"` })).toEqual([
      '2026-01-15',
      '36:00',
      '44575',
    ]);
  },
);

test.each([
  ['with no addresses', (xml) => xml.replace(/ r="\w+"/g, '')],
  ['with a prefix on each tag', (xml) => xml.replace(/<(\/?)/g, '<$1x:').replace('xmlns=', 'xmlns:x=')],
])('a sheet %s', async (_, edit) =>
  expect(await values({ a: listOf('a', 2) }, { edit })).toEqual(['a', '2']),
);

test.each([
  [{ formula: 'A2*2' }, /B2 has a formula whose value was never computed/],
  [{ formula: 'A2*2', value: 0 }, /B2 has a formula whose value was never computed/],
  [{ formula: '1/0', value: '#DIV/0!', type: 'e' }, /B2 shows the error "#DIV\/0!"/],
  [{ value: 4111111111111110 }, /B2 has more than 15 digits/],
  [{ value: -3, format: 14 }, /B2 holds -3, which its format cannot show/],
])('%j is refused, but only in a column that is used', async (cell, message) => {
  const options = { calculation: 'fullCalcOnLoad="1"' };
  await expect(values({ a: listOf(cell) }, options)).rejects.toThrow(message);
  expect(
    await values(
      {
        a: [
          [...header, 'aside'],
          [1, 'a', cell],
        ],
      },
      options,
    ),
  ).toEqual(['a']);
});

test.each(['1', 'true'])(
  'a row with hidden="%s" is refused, unless it is blank or above the header',
  async (flag) => {
    const rows = [['Orders'], header, [1, 'a'], [], [2, 'b']];
    await expect(values({ a: { rows, hiddenRows: { 5: flag } } })).rejects.toThrow(/Row 5 is hidden/);
    expect(await values({ a: { rows, hiddenRows: { 1: flag, 4: flag } } })).toEqual(['a', 'b']);
  },
);

test('merged cells give each row their text or date, but one number is refused', async () => {
  const merged = (cell) =>
    values({ a: { rows: [['Orders'], ...listOf(cell, 'covered', '', 'own')], merges: ['A1:B1', 'B3:B5'] } });
  expect(await merged('Ann')).toEqual(['Ann', 'Ann', 'Ann', 'own']);
  expect((await merged({ value: 46037, format: 'yyyy' })).at(2)).toBe('2026');
  await expect(merged(90)).rejects.toThrow(/merged cells B3:B5 hold one number/);
});

test('a header in two tiers, and rows that are each two high', async () => {
  const rows = [['id', 'Details', ''], ['', 'value', 'more'], [1, 5, 'x'], [], [2, 6, 'y'], []];
  const merges = ['A1:A2', 'B1:C1', 'A3:A4', 'B3:B4', 'A5:A6', 'B5:B6'];
  expect(await values({ a: { rows, merges } })).toEqual(['5', '6']);
});

test('it takes the one visible sheet with such rows, and otherwise wants a name', async () => {
  const sheets = {
    Cover: [['Read me']],
    Old: { rows: listOf('old'), hidden: true },
    Blank: [header],
    May: listOf('may'),
  };
  expect(await values(sheets)).toEqual(['may']);
  expect(await values(sheets, { sheet: 'old' })).toEqual(['old']);
  await expect(values(sheets, { sheet: 'Mai' })).rejects.toMatchObject({ hint: 'Did you mean "May"?' });
  await expect(values({ ...sheets, June: listOf('june') })).rejects.toThrow(/Several sheets .*"May", "June"/);
});

const compound = Buffer.from('d0cf11e0a1b11ae1', 'hex');
const withDeclaredSize = (zip, size) => (zip.writeUInt32LE(size, zip.lastIndexOf('PK\x01\x02') + 24), zip);

test.each([
  ['an .xls file', () => compound, /an \.xls file/],
  [
    'an encrypted file',
    () => Buffer.concat([compound, Buffer.from('EncryptedPackage', 'utf16le')]),
    /encrypted/,
  ],
  [
    'an .ods file',
    () => zipOf({ mimetype: 'application/vnd.oasis.opendocument.spreadsheet' }),
    /OpenDocument/,
  ],
  ['another archive', () => zipOf({ 'word/document.xml': '' }), /not an \.xlsx workbook/],
  ['a web page', () => '<html><table><tr><td>id', /web page/],
  ['half a file', async () => (await workbookOf({ a: listOf(1) })).subarray(0, 900), /damaged/],
  [
    'too much once unpacked',
    async () => withDeclaredSize(await workbookOf({ a: listOf(1) }), 2 ** 30),
    /limit of 100 MB/,
  ],
  [
    'more than it declares',
    async () => withDeclaredSize(await workbookOf({ a: listOf(1) }), 9),
    /damaged.*too many bytes/,
  ],
  ['too many cells', () => zipOf({ 'xl/workbook.xml': '<c/>'.repeat(5_000_001) }), /a million cells/],
])('%s is refused, with what to do', async (_, bytes, message) => {
  await expect(readFile(bytes())).rejects.toMatchObject({
    message: expect.stringMatching(message),
    hint: expect.stringMatching(/save/),
  });
});

test('a CSV file that is called .xlsx is read, and has no sheets', async () => {
  expect((await readFile('id,value\n1,a')).items).toEqual([{ key: '1', params: { value: 'a' } }]);
  await expect(readFile('id,value\n1,a', { sheet: 'May' })).rejects.toThrow(/has no sheets/);
});

test('any text, and any amount in cents, comes back as it shows', async () => {
  const text = fc
    .string({ unit: fc.constantFrom(...'<>&"\',;\n =0é😀'), minLength: 1 })
    .map((one) => [`x${one}`, `x${one}`]);
  const amount = fc.bigInt(1n, 10n ** 14n).map((cents) => {
    const shown = `${cents / 100n}.${String(cents % 100n).padStart(2, '0')}`;
    return [{ value: Number(shown), format: '0.00' }, shown];
  });
  await fc.assert(
    fc.asyncProperty(fc.array(fc.oneof(text, amount), { minLength: 1 }), async (cells) => {
      expect(await values({ a: listOf(...cells.map(([cell]) => cell)) })).toEqual(
        cells.map(([, shown]) => shown),
      );
    }),
    { numRuns: 50 },
  );
});
