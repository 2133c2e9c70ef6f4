import { accessSync, constants, createReadStream, lstatSync, realpathSync, statSync } from 'node:fs';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { openPromise } from 'yauzl';
import { describeDiskError } from '../../base/errno.ts';
import type { ResultsFormat } from '../../contract/index.ts';
import { mistake } from '../language/mistake.ts';

/** After the key. Every release has written these, so they tell a results file from any other. */
export const FIRST_COLUMNS = ['status', 'failed_step', 'error'];
export const RESULTS_SHEET = 'Deskhand results';
/** A spreadsheet may have saved it again, with its own delimiter and quotes. */
const OUR_HEADER = new RegExp(
  String.raw`^\uFEFF?("([^"]|"")*"|[^,;\t\n]*)${FIRST_COLUMNS.map((name) => String.raw`[,;\t]"?${name}"?`).join('')}([,;\t\r\n]|$)`,
);
const MAX_HEAD_BYTES = 64 * 1024;
const ELSEWHERE = 'Move it away, or name another file with --results.';

export const formatOfResults = (file: string): ResultsFormat => (/\.xlsx$/i.test(file) ? 'xlsx' : 'csv');

export const defaultResultsFile = (sheet: string): string =>
  `${sheet.replace(/\.(csv|tsv|txt|xls[xm])$/i, '')}.results.csv`;

/** A workbook to which someone has added a sheet is theirs. */
async function isOurWorkbook(file: string): Promise<boolean> {
  const zip = await openPromise(file);
  for await (const entry of zip.eachEntry()) {
    if (entry.fileName !== 'xl/workbook.xml' || entry.uncompressedSize > MAX_HEAD_BYTES) continue;
    const [sheet, ...others] =
      (await text(await zip.openReadStreamPromise(entry))).match(/<sheet\s[^<>]*>/g) ?? [];
    return !others.length && !!sheet?.includes(` name="${RESULTS_SHEET}"`);
  }
  return false;
}

async function holdsResults(file: string): Promise<boolean> {
  const stats = statSync(file, { throwIfNoEntry: false });
  if (!stats?.isFile()) return false;
  if (!stats.size || OUR_HEADER.test(await text(createReadStream(file, { end: MAX_HEAD_BYTES }))))
    return true;
  return isOurWorkbook(file).catch(() => false);
}

/** Where results by that name go, once links are followed. Throws if they would replace anything but results. */
export async function resultsPlace(file: string): Promise<string> {
  if (!lstatSync(file, { throwIfNoEntry: false })) return file;
  if (await holdsResults(file)) return realpathSync(file);
  throw mistake(`${file} is no results file, and the results would replace it.`, ELSEWHERE);
}

/** For before anything is sent. */
export async function requireResultsPlace(file: string): Promise<void> {
  if (/\.(xls|xlsm|xlsb|ods)$/i.test(file))
    throw mistake(`Results cannot be written as ${path.extname(file)}.`, 'End the name in .csv or .xlsx.');
  const folder = path.dirname(await resultsPlace(file));
  try {
    accessSync(folder, constants.W_OK);
  } catch (error) {
    throw mistake(
      `The results cannot be written to ${file}: ${describeDiskError(error)}`,
      'Name another file with --results.',
    );
  }
}
