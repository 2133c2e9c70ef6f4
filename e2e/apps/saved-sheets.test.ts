// Files that LibreOffice has really saved, and what it makes of the results.
import { execFile } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { parse } from 'csv-parse/sync';
import { expect, test } from 'vitest';
import { writeResults } from '../../host/workflow/batch/results.ts';
import { readRows } from '../../host/workflow/batch/rows.ts';
import { temporaryHome } from '../rig/mock-host.ts';
import { workbookOf } from '../rig/workbooks.ts';

const AS_SHOWN = 'csv:Text - txt - csv (StarCalc):44,34,76';
const flow = { workflow: { params: [{ name: 'value' }], phases: [], verify: [] } };
const valuesIn = async (file) =>
  (await readRows(file, flow, { key: 'id' })).items.map(({ params }) => params.value);

/** Has LibreOffice open the files and save them. Gives the place of what it wrote, by name. */
async function saveAs(format, file, ...more) {
  const folder = temporaryHome();
  const profile = `-env:UserInstallation=${pathToFileURL(path.join(path.dirname(file), 'profile'))}`;
  await promisify(execFile)(
    'localc',
    [profile, '--headless', '--convert-to', format, '--outdir', folder, ...more, file],
    { timeout: 120_000 },
  );
  return (name) => path.join(folder, name);
}

test('a workbook that LibreOffice has saved gives what LibreOffice shows', async () => {
  const cells = [
    { value: 7, format: '000' },
    { value: 44575, format: 'yyyy-mm-dd' },
    { value: 44575.75, format: 'd mmm yyyy hh:mm' },
    { value: -1234.5, format: '#,##0.00' },
    { formula: '0.1+0.2' },
    { formula: 'B2&" x"' },
    { value: 0.075, format: '0.0%' },
    'Zoë\nO’Neil',
  ];
  const rows = [['id', 'value'], ...cells.map((cell, at) => [at + 1, cell])];
  const [plain, filtered] = ['plain.xlsx', 'filtered.xlsx'].map((name) => path.join(temporaryHome(), name));
  writeFileSync(plain, await workbookOf({ May: rows }, { properties: 'date1904="1"' }));
  writeFileSync(filtered, await workbookOf({ May: { rows, hiddenRows: { 3: 1 } } }));

  const saved = await saveAs('xlsx', plain, filtered);
  const shown = ['007', '2026-01-15', '15 Jan 2026 18:00', '-1,234.50', '0.3', '7 x', '7.5%', 'Zoë\nO’Neil'];
  expect(await valuesIn(saved('plain.xlsx'))).toEqual(shown);
  expect(await valuesIn((await saveAs(AS_SHOWN, plain))('plain.csv'))).toEqual(shown);
  await expect(valuesIn(saved('filtered.xlsx'))).rejects.toThrow(/Row 3 is hidden/);
  await expect(valuesIn((await saveAs('xls', plain))('plain.xls'))).rejects.toThrow(/an \.xls file/);
  await expect(valuesIn((await saveAs('ods', plain))('plain.ods'))).rejects.toThrow(/OpenDocument/);
});

test('LibreOffice opens results with their letters and numbers, and computes no cell', async () => {
  const outputs = ['=1+1', '-6.5', 'Zoë', 'a;=2+2'];
  const items = outputs.map((value, at) => ({ key: `00${at}`, status: 'done', outputs: { value } }));
  const folder = temporaryHome();
  const files = ['plain.csv', 'typed.xlsx'].map((name) => path.join(folder, name));
  for (const file of files) await writeResults(file, 'id', items);
  // Without its import dialog, LibreOffice does not look at the byte order mark.
  const saved = [
    await saveAs(AS_SHOWN, files[0], '--infilter=CSV:44/59,34,76'),
    await saveAs(AS_SHOWN, files[1]),
  ];
  const [plain, typed] = ['plain.csv', 'typed.csv'].map((name, at) =>
    parse(readFileSync(saved[at](name)), { columns: true, bom: true }),
  );
  expect(plain.map(({ value }) => value)).toEqual(["'=1+1", ...outputs.slice(1)]);
  expect(typed.map(({ id, value }) => [id, value])).toEqual(
    items.map(({ key, outputs }) => [key, outputs.value]),
  );
});
