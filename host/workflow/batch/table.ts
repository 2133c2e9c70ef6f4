import { limits } from '../language/limits.ts';
import { mistake } from '../language/mistake.ts';
import { plainName } from '../language/spelling.ts';

/** Why a cell's text cannot be trusted. That matters only if its column is used. */
export interface CellFlaw {
  message: string;
  hint: string;
  /** It is a number that is merged with the cells above it, from this row down. Within one record that is no flaw. */
  mergedFrom?: number;
}

/** A row of a sheet that is not blank. */
export interface Line {
  cells: string[];
  /** Where it starts, from 1. */
  number: number;
  hidden?: boolean;
  /** By column. */
  flaws?: Map<number, CellFlaw>;
}

/** The cells of a CSV file, or of one sheet of a workbook. */
export interface Table {
  /** What the program that made it calls a row. */
  unit: 'Line' | 'Row';
  delimiter?: string;
  header: Line;
  /** All of them, the header and any titles too. */
  lines: Line[];
}

/** What tells the header from a title. */
export interface HeaderSigns {
  key?: string;
  params: readonly string[];
}

/** The header is looked for among this many lines, below any title. */
export const HEADER_WITHIN_LINES = 20;

export const isFilled = (cell: string | undefined): boolean => !!cell?.trim();
export const filledCount = ({ cells }: Line): number => cells.filter(isFilled).length;
export const hasColumn = ({ cells }: Line, name: string): boolean =>
  cells.some((cell) => plainName(cell) === plainName(name));

export function namesAmong({ cells }: Line, names: ReadonlySet<string>): number {
  return new Set(cells.map(plainName).filter((name) => name && names.has(name))).size;
}

/** The widest line with the key in it. Without one, the line that names most params, and then the widest. */
export function likeliestHeader<One extends Line>(
  tops: One[],
  { key, params }: HeaderSigns,
): One | undefined {
  const names = new Set(params.map(plainName));
  const keyed = tops.filter((line) => key !== undefined && hasColumn(line, key));
  const named = (line: Line) => (keyed.length ? 0 : namesAmong(line, names));
  return (keyed.length ? keyed : tops).toSorted(
    (a, b) => named(b) - named(a) || filledCount(b) - filledCount(a) || a.number - b.number,
  )[0];
}

export function requireFewEnough(lines: number, columns: number): void {
  const [most, widest] = [limits.sheetRows, limits.sheetColumns].map((limit) => limit.toLocaleString('en'));
  if (lines > limits.sheetRows + HEADER_WITHIN_LINES)
    throw mistake(`The sheet is over the limit of ${most} rows.`, 'Split it into smaller files.');
  if (columns > limits.sheetColumns)
    throw mistake(`The sheet is over the limit of ${widest} columns.`, 'Remove those that are not used.');
}
