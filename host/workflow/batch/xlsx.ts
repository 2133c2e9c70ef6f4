import { convertBinary, type Workbook } from '@borgar/xlsx-convert';
import { isDateFormat } from 'numfmt';
import { quote } from '../../base/text.ts';
import { DeskhandError, messageOf } from '../../contract/index.ts';
import { mistake, suggest } from '../language/mistake.ts';
import { numberText, type Showing } from './cell-text.ts';
import { ChoiceNeeded } from './choice-needed.ts';
import { plainName } from '../language/spelling.ts';
import {
  hasColumn,
  HEADER_WITHIN_LINES,
  isFilled,
  likeliestHeader,
  namesAmong,
  requireFewEnough,
  type CellFlaw,
  type HeaderSigns,
  type Line,
  type Table,
} from './table.ts';
import { checkedWorkbook, SAVE_AGAIN } from './xlsx-archive.ts';

type Worksheet = Workbook['sheets'][number];
type Cell = Worksheet['cells'][string];

export async function readWorkbook(bytes: Buffer): Promise<Workbook> {
  try {
    const options = { skipMerged: false, cellFormulas: true, skipStyledEmptyCells: true };
    return await convertBinary(await checkedWorkbook(bytes), 'rows.xlsx', options);
  } catch (error) {
    if (error instanceof DeskhandError) throw error;
    throw mistake(`The workbook is damaged: ${quote(messageOf(error), 200)}.`, SAVE_AGAIN);
  }
}

export const visibleSheets = ({ sheets }: Workbook): Worksheet[] => sheets.filter(({ hidden }) => !hidden);

/** The row from 1, and the column from 0. */
function placeOf(address: string): { row: number; column: number } {
  const digits = address.search(/\d/);
  const letters = [...address.slice(0, digits).toUpperCase()];
  const column = letters.reduce((sum, letter) => sum * 26 + parseInt(letter, 36) - 9, 0) - 1;
  return { row: Number(address.slice(digits)), column };
}

const patternOf = (book: Workbook, cell: Cell) => book.styles?.[cell.s ?? 0]?.numberFormat;

function shownIn(
  book: Workbook,
  address: string,
  cell: Cell,
  showing: Showing,
): { text: string; flaw?: CellFlaw } {
  const { v: value, f: formula } = cell;
  const flawed = (text: string, what: string, hint: string) => ({
    text,
    flaw: { message: `The cell ${address} ${what}.`, hint },
  });
  // A program that cannot compute leaves no value, or leaves 0 and asks for the workbook to be computed.
  const isUncomputed = value === undefined || (!value && book.calculationProperties?.fullCalcOnLoad);
  if (formula !== undefined && isUncomputed) {
    const hint = 'Open the file in a spreadsheet, have it recalculated, and save it.';
    return flawed(`=${formula}`, 'has a formula whose value was never computed', hint);
  }
  if (cell.t === 'e')
    return flawed(String(value), `shows the error ${quote(String(value), 20)}`, 'Mend its formula.');
  if (typeof value === 'boolean') return { text: value ? 'TRUE' : 'FALSE' };
  if (typeof value !== 'number') return { text: (value ?? '').replace(/\r\n?/g, '\n') };
  try {
    return { text: numberText(value, patternOf(book, cell), showing) };
  } catch (error) {
    return flawed(String(value), messageOf(error), 'Give it the format Text, and enter it again.');
  }
}

function linesOf(book: Workbook, sheet: Worksheet, locale: string): Line[] {
  const showing = { locale, is1904: book.calculationProperties?.epoch === 1904 };
  const byRow = new Map<number, Line>();
  for (const [address, cell] of Object.entries(sheet.cells)) {
    const { text, flaw } = shownIn(book, address, cell, showing);
    if (!isFilled(text)) continue;
    const { row, column } = placeOf(address);
    const line = byRow.get(row) ?? { cells: [], number: row };
    requireFewEnough(byRow.set(row, line).size, column + 1);
    put(line, column, text, flaw);
  }
  const lines = [...byRow.values()].sort((a, b) => a.number - b.number);
  for (const merged of sheet.merges ?? []) spread(merged, book, sheet, byRow);
  for (const { start, end, size } of sheet.rows ?? []) {
    for (let row = start; size === 0 && row <= end; row++)
      Object.assign(byRow.get(row) ?? {}, { hidden: true });
  }
  return lines.filter(({ cells }) => cells.some(isFilled));
}

function put(line: Line, column: number, text: string, flaw?: CellFlaw): void {
  while (line.cells.length < column) line.cells.push('');
  line.cells[column] = text;
  if (flaw) (line.flaws ??= new Map()).set(column, flaw);
  else line.flaws?.delete(column);
}

/** A merged cell shows its text in each of its rows, and covers whatever the other cells hold. */
function spread(merged: string, book: Workbook, sheet: Worksheet, byRow: Map<number, Line>): void {
  const [first = '', last = first] = merged.split(':');
  const [from, to] = [placeOf(first), placeOf(last)];
  const [cell, top] = [sheet.cells[first], byRow.get(from.row)];
  const isAmount = typeof cell?.v === 'number' && !isDateFormat(patternOf(book, cell) ?? 'General');
  const shared = {
    message: `The merged cells ${merged} hold one number, which may be meant for each row or for all together.`,
    hint: 'Unmerge them, and give each row its own.',
    mergedFrom: from.row,
  };
  const flaw = top?.flaws?.get(from.column);
  const text = top?.cells[from.column] ?? '';
  for (let row = from.row; row <= to.row; row++) {
    const line = byRow.get(row);
    if (!line) continue;
    for (let column = from.column; column <= Math.min(to.column, line.cells.length); column++)
      put(line, column, '');
    // A row that is only this cell's lower part stays blank.
    if (line === top) put(line, from.column, text, flaw);
    else if (line.cells.some(isFilled)) put(line, from.column, text, isAmount ? shared : flaw);
  }
}

function tableOf(book: Workbook, sheet: Worksheet, signs: HeaderSigns, locale: string): Table | undefined {
  const lines = linesOf(book, sheet, locale);
  const header = likeliestHeader(lines.slice(0, HEADER_WITHIN_LINES), signs);
  return header && { unit: 'Row', header, lines };
}

/** The sheet that is named, or else the one visible sheet that has the rows. */
export function workbookTable(
  book: Workbook,
  signs: HeaderSigns,
  name?: string,
  locale = new Intl.NumberFormat().resolvedOptions().locale,
): Table & { sheet: string } {
  const all = book.sheets.filter(Boolean);
  const named =
    all.find((one) => one.name === name) ?? all.find((one) => plainName(one.name) === plainName(name ?? ''));
  if (name !== undefined && !named) {
    const names = all.map((one) => one.name);
    throw new ChoiceNeeded('sheet', `The workbook has no sheet ${quote(name)}.`, suggest(name, names));
  }
  const tables = (named ? [named] : visibleSheets(book)).flatMap((sheet) => {
    const table = tableOf(book, sheet, signs, locale);
    return table ? { ...table, sheet: sheet.name } : [];
  });
  const params = new Set(signs.params.map(plainName));
  const fitting = tables.filter(
    ({ header, lines }) =>
      lines.at(-1) !== header &&
      (signs.key === undefined ? namesAmong(header, params) : hasColumn(header, signs.key)),
  );
  const [table, ...others] = fitting.length ? fitting : tables.slice(0, 1);
  if (!table) throw mistake('The sheet is empty.');
  if (!others.length) return table;
  const names = fitting.map(({ sheet }) => quote(sheet)).join(', ');
  throw new ChoiceNeeded('sheet', `Several sheets have such rows: ${names}.`, 'Name one with --sheet.');
}
