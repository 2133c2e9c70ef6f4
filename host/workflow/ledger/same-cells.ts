import type { Item } from '../batch/rows.ts';
import { parseDecimal } from '../language/decimal.ts';
import { cellNamedBy } from '../language/variables.ts';

/** A spreadsheet that saves a file again turns 001 into 1, and 1.50 into 1.5. */
export const asSaved = (text: string): string =>
  (text.length < 100 ? parseDecimal(text)?.toFixed() : undefined) ?? text.trim();

const DATE = /^(\d{1,4})[-./](\d\d?)[-./](\d{1,4})$/;

/** It also writes a date in its own way. Which of 01/02 is the month cannot be told, so only a leading year frees the order. */
function isSameDate(a: string, b: string): boolean {
  const [first, second] = [a, b].map((text) => DATE.exec(text.trim())?.slice(1));
  if (!first || !second) return false;
  const anyOrder = (first[0]?.length === 4) !== (second[0]?.length === 4);
  const [one, other] = [first, second].map((parts) => {
    const numbers = parts.map((part) => Number(part) % 100);
    return String(anyOrder ? numbers.sort((x, y) => x - y) : numbers);
  });
  return one === other;
}

export function haveSameCells(a: Item['params'], b: Item['params'], columns: readonly string[]): boolean {
  return columns.every((name) => {
    const [one, other] = [a[name] ?? '', b[name] ?? ''];
    return one === other || asSaved(one) === asSaved(other) || isSameDate(one, other);
  });
}

/** A record's values. */
export type Values = Pick<Item, 'params' | 'lines'>;

/** Among a sheet's columns, those of its lines are called `line.x`. */
export const lineColumns = (columns: readonly string[]): string[] =>
  columns.flatMap((name) => cellNamedBy(name) ?? []);

/** The same for every spelling that a spreadsheet may give a cell, and for a few cells that differ. */
export function likenessOf(text = ''): string {
  const date = DATE.exec(text.trim())?.slice(1);
  return date ? String(date.map((part) => Number(part) % 100).sort((x, y) => x - y)) : asSaved(text);
}

const likenessOfLine = (line: Item['params'], names: readonly string[]) =>
  JSON.stringify(names.map((name) => likenessOf(line[name])));

/** With `anyOrder`, a sheet that has been sorted anew has the same lines. */
export function haveSameValues(a: Values, b: Values, columns: readonly string[], anyOrder = false): boolean {
  if (!haveSameCells(a.params, b.params, columns)) return false;
  if (!a.lines || !b.lines) return true;
  const names = lineColumns(columns);
  const agree = (one: Item['params'][], other: Item['params'][]) =>
    one.length === other.length && one.every((line, at) => haveSameCells(line, other[at] ?? {}, names));
  const sorted = (lines: Item['params'][]) =>
    lines
      .map((line) => ({ line, likeness: likenessOfLine(line, names) }))
      .sort((x, y) => Number(x.likeness > y.likeness) - Number(x.likeness < y.likeness))
      .map(({ line }) => line);
  return agree(a.lines, b.lines) || (anyOrder && agree(sorted(a.lines), sorted(b.lines)));
}

/** Whether two records have one whole row of their sheets in common. */
export function shareRow(a: Values, b: Values, columns: readonly string[]): boolean {
  if (!haveSameCells(a.params, b.params, columns)) return false;
  if (!a.lines?.length || !b.lines) return true;
  const names = lineColumns(columns);
  const known = new Map(a.lines.map((line) => [likenessOfLine(line, names), line]));
  return b.lines.some((line) => {
    const alike = known.get(likenessOfLine(line, names));
    return !!alike && haveSameCells(alike, line, names);
  });
}
