import { DeskhandError, withLabel, type Control, type ExtractedTable } from '../../contract/index.ts';
import { controlLabel, quote, withoutDirectionMarks } from '../../base/text.ts';
import type { Reading } from './source.ts';

export const plainCell = (text: string): string => withoutDirectionMarks(text).replace(/\r\n?/g, '\n');

/** A name for each column that no other has. One with no header goes by its number. */
export function columnNames({ headers, rows }: Pick<Reading, 'headers' | 'rows'>): string[] {
  const length = rows.reduce((most, { cells }) => Math.max(most, cells.length), headers.length);
  const given = Array.from({ length }, (_, at) =>
    plainCell(headers[at] ?? '')
      .replace(/\s+/g, ' ')
      .trim(),
  );
  const taken = new Set(given);
  return given.map((header, at) => {
    if (header && given.indexOf(header) === at) return header;
    let [name, number] = [header || `Column ${at + 1}`, 1];
    const stem = name;
    while (taken.has(name)) name = `${stem} ${++number}`;
    taken.add(name);
    return name;
  });
}

export function asExtracted(reading: Reading): ExtractedTable {
  const headers = columnNames(reading);
  return {
    headers,
    rows: reading.rows.map(({ cells }) => headers.map((_, at) => plainCell(cells[at] ?? ''))),
  };
}

/** A last column with no header and nothing in it only fills the width, or holds the button that chooses columns. */
export function withoutFiller(reading: Reading): Reading {
  const { headers, rows } = reading;
  const last = headers.length - 1;
  if (headers[last] || !headers.some(Boolean) || rows.some(({ cells }) => cells[last])) return reading;
  const shortened = rows.map((row) => ({ ...row, cells: row.cells.slice(0, last) }));
  return withoutFiller({ ...reading, headers: headers.slice(0, last), rows: shortened });
}

/** By its header, or by its number from 1. A table of one column needs neither. */
export function columnOf(
  reading: Pick<Reading, 'headers' | 'rows'>,
  column: string | undefined,
  table: Control,
): number {
  const names = columnNames(reading).map((name, at) => ({ name, at }));
  if (!names.length || (column === undefined && names.length === 1)) return 0;
  const [named, another] = column === undefined ? [] : withLabel(names, column);
  const found = another
    ? undefined
    : (named ?? (/^\d+$/.test(column ?? '') ? names[Number(column) - 1] : undefined));
  if (found) return found.at;
  const what = column === undefined ? 'has several columns' : `has no one column ${quote(column)}`;
  throw new DeskhandError('invalid_request', `${controlLabel(table)} ${what}.`, {
    hint: `Its columns are ${names.map(({ name }) => quote(name, 60)).join(', ')}.`,
  });
}

export function withColumns(reading: Reading, wanted: readonly string[], table: Control): Reading {
  const names = columnNames(reading);
  const columns = wanted.map((column) => columnOf(reading, column, table));
  const rows = reading.rows.map((row) => ({ ...row, cells: columns.map((at) => row.cells[at] ?? '') }));
  return { ...reading, headers: columns.map((at) => names[at] ?? ''), rows };
}
