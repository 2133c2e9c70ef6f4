// What would let a sheet be read in two ways. Each is refused with its line.
import { quote } from '../../base/text.ts';
import { mistake } from '../language/mistake.ts';
import { plainName } from '../language/spelling.ts';
import { filledCount, isFilled, namesAmong, type Line, type Table } from './table.ts';

export interface Body extends Table {
  /** The lines below the header, but for those that repeat it. */
  rows: Line[];
  keyColumn: number;
  /** The columns whose params have no default. */
  required: number[];
}

const TOTAL =
  /^((grand|sub|sous)[\s-]?)?(totals?|totale|totaal|sum|summe|gesamt(summe|ergebnis)?|summa|suma|итого|合計|合计)\s*:?$/iu;
const isLabel = (cell = '') => TOTAL.test(cell.trim());
const hasDigit = (text = '') => /\d/.test(text);

const followsGap = (line: Line, before?: Line) =>
  !!before && line.number > before.number + before.cells.join().split('\n').length;

/** Tells a key that does not look like those of `rows`: a word among numbers, or a phrase among codes. */
function oddKeyTest(rows: Line[], keyColumn: number): (key?: string) => boolean {
  const traits = [hasDigit, (key: string) => !/\s/.test(key)].filter(
    (trait) => rows.length && rows.every(({ cells }) => trait(cells[keyColumn]?.trim() ?? '')),
  );
  return (key = '') => traits.some((trait) => !trait(key.trim()));
}

export function requireOneTable({ unit, header, lines, rows, keyColumn }: Body): void {
  const names = new Set(header.cells.map(plainName));
  const key = plainName(header.cells[keyColumn] ?? '');
  const twoTables = (first: Line, second: Line) =>
    mistake(
      `${unit} ${second.number} starts a second table, with other columns than ${unit.toLowerCase()} ${first.number}.`,
      'Put all rows under one header, or give each table a file of its own.',
    );

  const above = lines.filter(({ number }) => number < header.number);
  const isHeading = (line: Line) => namesAmong(line, names) > 1 || namesAmong(line, new Set([key])) > 0;
  // A heading with nothing under it is a title, or the upper part of the header.
  const earlier = above.find((line, at) => {
    const next = above[at + 1];
    return isHeading(line) && next && !isHeading(next) && next.number === line.number + 1;
  });
  if (earlier) throw twoTables(earlier, header);
  const shapeOf = ({ cells }: Line) =>
    header.cells
      .map((_, column) => (hasDigit(cells[column]) ? '9' : isFilled(cells[column]) ? 'a' : ' '))
      .join('');
  const shape = rows[0] && shapeOf(rows[0]);
  const misplaced = above.find(
    (line) => filledCount(line) > 1 && hasDigit(line.cells[keyColumn]) && shapeOf(line) === shape,
  );
  if (misplaced) {
    throw mistake(
      `${unit} ${misplaced.number} looks like a row, but stands above the header.`,
      'Move the header to the top, or remove what is no row.',
    );
  }

  let numeric = header.cells.map((_, column) => column);
  rows.forEach((line, at) => {
    const isWords = filledCount(line) > 1 && !line.cells.some(hasDigit);
    const namesColumns =
      plainName(line.cells[keyColumn] ?? '') === key || (isWords && namesAmong(line, names) > 1);
    const headsOthers =
      followsGap(line, rows[at - 1]) &&
      isWords &&
      at < rows.length - 1 &&
      numeric.includes(keyColumn) &&
      isFilled(line.cells[keyColumn]);
    if (namesColumns || headsOthers) throw twoTables(header, line);
    numeric = numeric.filter((column) => hasDigit(line.cells[column]));
  });
}

/** A quote that was meant as text, such as 12" or a ditto mark, takes in all up to the next one. */
export function requireNoStrayQuote({ delimiter, header, rows, keyColumn }: Body): void {
  if (!delimiter) return;
  const isOneLine = ({ cells }: Line) => !cells.some((cell) => cell.includes('\n'));
  const width = rows
    .filter(isOneLine)
    .reduce((least, { cells }) => Math.min(least, cells.length), header.cells.length);
  const isOdd = oddKeyTest(rows, keyColumn);
  const isSpaced = (cells: string[]) =>
    cells.length > 1 && cells.slice(1).every((cell) => cell.startsWith(' '));
  const refusal = (message: string) =>
    mistake(
      message,
      'Remove the stray ", or write out what a ditto mark stands for. If the cell is meant so, save the sheet as .xlsx.',
    );

  for (const line of rows) {
    const [first = [], ...inner] = line.cells
      .join(delimiter)
      .split('\n')
      .map((text) => text.split(delimiter));
    const hidesDelimiter = (cell: string) =>
      cell.replace(/\d,\d/g, '').replaceAll(`${delimiter} `, '').includes(delimiter);
    if (
      line.cells.length < header.cells.length &&
      first.length >= header.cells.length &&
      line.cells.some(hidesDelimiter)
    )
      throw refusal(`Line ${line.number} has too few cells, since a quote takes in a ${quote(delimiter)}.`);
    // In an address or a sentence, a space follows each comma.
    const isRow = (cells: string[]) =>
      cells.length >= width &&
      isFilled(cells[keyColumn]) &&
      !isOdd(cells[keyColumn]) &&
      (!isSpaced(cells) ||
        (cells.length === header.cells.length && /^\s*\S*\d\S*$/.test(cells[keyColumn] ?? '') && width > 2));
    const swallowed = first.length >= width ? inner.findIndex(isRow) : -1;
    if (swallowed >= 0)
      throw refusal(
        `Line ${line.number} opens a quote that takes in line ${line.number + swallowed + 1}, which reads as a row of its own.`,
      );
  }
}

/** Its digits as a whole number of hundredths, however its thousands and decimals are marked. */
function amountOf(cell = ''): number {
  const [, whole = '', fraction = ''] =
    /^(.*?)(?:[.,](\d\d?))?$/s.exec(cell.slice(0, 40).replace(/[^\d.,]/g, '')) ?? [];
  return Number(whole.replace(/\D/g, '') + fraction.padEnd(2, '0')) * (/[-−(]/.test(cell) ? -1 : 1);
}

export function requireNoFooter({ unit, header, rows, keyColumn, required }: Body): void {
  const last = rows.at(-1);
  const ordinary = rows.filter((line) => line !== last && !isLabel(line.cells[keyColumn]));
  if (!last || !ordinary.length) return;
  const others = header.cells.flatMap((_, column) => (column === keyColumn ? [] : column));
  const alwaysFilled = others.filter((column) => ordinary.every(({ cells }) => isFilled(cells[column])));
  const gapsIn = ({ cells }: Line) => alwaysFilled.filter((column) => !isFilled(cells[column]));
  const isOdd = oddKeyTest(ordinary, keyColumn);

  const gaps = gapsIn(last);
  const sums = others.some((column) => {
    const total = amountOf(last.cells[column]);
    return total && total === ordinary.reduce((sum, { cells }) => sum + amountOf(cells[column]), 0);
  });
  const isSparse = gaps.some((column) => required.includes(column)) || gaps.length * 2 > alwaysFilled.length;
  const key = last.cells[keyColumn];
  const standsApart = filledCount(last) === 1 && gaps.length > 0 && followsGap(last, rows.at(-2));
  // A further line of a record may leave the record's own cells empty.
  const goesOn = ordinary.some(({ cells }) => cells[keyColumn]?.trim() === key?.trim());
  const isFooter =
    standsApart ||
    (last.cells.some(isLabel) && (sums || gaps.length > 0)) ||
    (isOdd(key) && (isSparse || (sums && ordinary.length > 1))) ||
    (sums && gaps.length > 0 && ordinary.length > 2 && !hasDigit(key));
  const isSubtotal = (line: Line) =>
    isLabel(line.cells[keyColumn]) && (isOdd(line.cells[keyColumn]) || gapsIn(line).length > 0);
  const footer = rows.find(isSubtotal) ?? (isFooter && !goesOn ? last : undefined);
  if (footer) throw footerRefusal(unit, footer, footer.cells[keyColumn]?.trim());
}

/** A record's own total has its key, above all where that is one merged cell. `varying` are the columns of a line. */
export function requireNoSubtotal({ unit, required }: Body, record: Line[], varying: number[]): void {
  const sums = varying.map(() => 0);
  for (const line of record) {
    const amounts = varying.map((column) => amountOf(line.cells[column]));
    const isTotal =
      line !== record[0] &&
      line.cells.some(isLabel) &&
      (required.some((column) => !isFilled(line.cells[column])) ||
        amounts.some((amount, at) => amount && amount === sums[at]));
    if (isTotal) throw footerRefusal(unit, line);
    amounts.forEach((amount, at) => (sums[at] = (sums[at] ?? 0) + amount));
  }
}

function footerRefusal(unit: string, footer: Line, key?: string) {
  return mistake(
    `${unit} ${footer.number} looks like a total or a footer, and not like a row: ${quote(key || (footer.cells.find(isLabel) ?? ''), 80)}.`,
    'Remove it. If it is a row, fill it in like the others.',
  );
}
