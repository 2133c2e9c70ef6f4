import type { Workbook } from '@borgar/xlsx-convert';
import { readSmallFile } from '../format/read-file.ts';
import { limits } from '../language/limits.ts';
import { mistake } from '../language/mistake.ts';
import { csvTable } from './csv.ts';
import type { HeaderSigns, Table } from './table.ts';

export interface SheetChoices {
  sheet?: string;
  encoding?: string;
}

export interface SheetFile {
  /** Of a workbook, those that are not hidden. */
  sheets?: string[];
  table(signs: HeaderSigns, choices: SheetChoices): Table & { sheet?: string };
}

const ZIP = Buffer.from('PK\x03\x04');
/** An .xls file is a compound file, and so is an .xlsx that has a password. */
const COMPOUND_FILE = Buffer.from('d0cf11e0a1b11ae1', 'hex');

/** The console asks about one workbook again after each choice. */
let latest: { bytes: Buffer; book: Workbook } | undefined;

/** Goes by what the file holds, since programs give all of these each other's endings. */
export async function openSheetFile(file: string): Promise<SheetFile> {
  const bytes = readSmallFile(file, limits.rowsFileBytes, 'Split it into smaller files.');
  const startsWith = (mark: Buffer) => bytes.subarray(0, mark.length).equals(mark);
  if (startsWith(COMPOUND_FILE)) {
    throw bytes.includes('EncryptedPackage', 0, 'utf16le')
      ? mistake('The workbook is encrypted.', 'Open it in a spreadsheet, and save a copy with no password.')
      : mistake(
          'This is an .xls file, which cannot be read.',
          'Open it in a spreadsheet, and save it as .xlsx.',
        );
  }
  if (/^(\xEF\xBB\xBF)?\s*<(\?xml|!doctype|html|table)\b/i.test(bytes.toString('latin1', 0, 200)))
    throw mistake(
      'This is a web page or XML, and no CSV file.',
      'Open it in a spreadsheet, and save it as .xlsx.',
    );
  if (!startsWith(ZIP)) {
    return {
      table(signs, { sheet, encoding }) {
        if (sheet !== undefined) throw mistake('A CSV file has no sheets.', 'Leave out --sheet.');
        return csvTable(bytes, signs, encoding);
      },
    };
  }
  // Loaded only here, since every command that reads a workflow waits for the helper to start.
  const { readWorkbook, visibleSheets, workbookTable } = await import('./xlsx.ts');
  if (!latest?.bytes.equals(bytes)) latest = undefined;
  const { book } = (latest ??= { bytes, book: await readWorkbook(bytes) });
  return {
    sheets: visibleSheets(book).map(({ name }) => name),
    table: (signs, { sheet }) => workbookTable(book, signs, sheet),
  };
}
