import { parse } from 'csv-parse/sync';
import { messageOf } from '../../contract/index.ts';
import { decodeText } from '../../base/decode-text.ts';
import { quote } from '../../base/text.ts';
import type { Workflow } from '../format/schema.ts';
import { mistake, suggest } from '../language/mistake.ts';
import { paramsOfColumns, plainName, type ColumnChoices } from './columns.ts';

export interface Item {
  key: string;
  params: Record<string, string>;
}

interface Rows {
  items: Item[];
  /** The params that have a column. */
  used: string[];
  /** The columns that name no param. */
  unused: string[];
}

interface Line {
  cells: string[];
  number: number;
}

const delimiters = [',', ';', '\t', '|'];
/** The header is looked for this far down, below any title. */
const HEADER_WITHIN_LINES = 20;

function split(text: string, delimiter: string, to?: number, ltrim = false): Line[] {
  const options = {
    delimiter,
    record_delimiter: '\n',
    relax_column_count: true,
    relax_quotes: true,
    info: true,
  };
  const records = parse(text, { ...options, to, ltrim }) as unknown as {
    record: string[];
    info: { lines: number };
  }[];
  return records
    .map(({ record, info }) => ({
      // A spreadsheet's way of keeping leading zeros: ="007".
      cells: record.map((cell) => cell.replace(/^="(.*)"$/s, '$1')),
      number: info.lines,
    }))
    .filter(({ cells }) => cells.some((cell) => cell.trim()));
}

function decodeRows(bytes: Uint8Array, encoding?: string): string {
  const hint = 'Save the sheet as "CSV UTF-8", or name its encoding, as in --encoding windows-1252.';
  const text = decodeText(bytes, { encoding, subject: 'the rows', hint });
  if (text.includes('\0')) throw mistake('The rows are not text: they hold a NUL.', hint);
  return text.replace(/\r\n?/g, '\n');
}

/** The delimiter and line that give the widest header with the key column in it. */
function findHeader(text: string, key: string): Line & { delimiter: string } {
  const tops = delimiters.flatMap((delimiter) => {
    try {
      return split(text, delimiter, HEADER_WITHIN_LINES).map((line) => ({ ...line, delimiter }));
    } catch (error) {
      // A quote left open is then named by the full reading, under the right delimiter.
      const before = (error as { records?: number }).records;
      return before ? split(text, delimiter, before).map((line) => ({ ...line, delimiter })) : [];
    }
  });
  const width = ({ cells }: Line) => cells.filter((cell) => cell.trim()).length;
  const widest = tops.sort((a, b) => width(b) - width(a) || a.number - b.number);
  const header = widest.find(({ cells }) => cells.some((cell) => plainName(cell) === plainName(key)));
  if (header) return header;
  throw mistake(
    `The rows have no column ${quote(key)}.`,
    suggest(key, widest[0]?.cells ?? []) ?? 'The file is empty.',
  );
}

/** Reads a sheet into one item a row. Cells stay text; an empty one gives its param no value. */
export function readRows(
  bytes: Uint8Array,
  workflow: Workflow,
  options: ColumnChoices & { encoding?: string },
): Rows {
  let header: Line & { delimiter: string };
  let lines: Line[];
  try {
    const text = decodeRows(bytes, options.encoding);
    header = findHeader(text, options.key);
    // A header typed as "a, b, c" shows that the spaces after the delimiters are not part of the values.
    const spaced = header.cells.length > 1 && header.cells.slice(1).every((cell) => cell.startsWith(' '));
    lines = split(text, header.delimiter, undefined, spaced);
  } catch (error) {
    throw error instanceof Error && error.name === 'DeskhandError'
      ? error
      : mistake(`The rows cannot be read: ${messageOf(error)}.`);
  }
  const names = header.cells.map(plainName);
  const keyColumn = names.indexOf(plainName(options.key));
  const params = paramsOfColumns(header.cells, workflow.params, options);
  if (params[keyColumn]?.secret)
    throw mistake('The key column is a secret param, but keys are kept in the results.');

  const seen = new Map<string, number>();
  const isRow = ({ cells, number }: Line) =>
    number > header.number && cells.map(plainName).join() !== names.join();
  const items = lines.filter(isRow).map(({ cells, number }): Item => {
    const key = cells[keyColumn]?.trim() ?? '';
    if (cells.slice(names.length).some((cell) => cell.trim())) {
      throw mistake(
        `Line ${number} has more cells than the header.`,
        `Put a value with ${quote(header.delimiter)} in it in quotes.`,
      );
    }
    if (!key)
      throw mistake(
        `Line ${number} has nothing in the key column ${quote(options.key)}.`,
        'Fill it in, or remove the line.',
      );
    if (seen.has(key))
      throw mistake(
        `Lines ${seen.get(key)} and ${number} have the same key, ${quote(key)}.`,
        'Each row needs a key of its own.',
      );
    // One cell alone is more likely a footer than a row.
    if (
      (cells.length === 1 && names.length > 1) ||
      cells.length <= params.findLastIndex((param) => param && param.default === undefined)
    ) {
      throw mistake(`Line ${number} ends before all its required cells.`, 'Fill it in, or remove the line.');
    }
    seen.set(key, number);
    const values = params.flatMap((param, column) => {
      const cell = cells[column] ?? '';
      return param && cell.trim() ? [[param.name, cell] as const] : [];
    });
    return { key, params: Object.fromEntries(values) };
  });
  if (!items.length) throw mistake('There are no rows below the header.');
  const chosen = new Set(Object.keys(options.columns ?? {}).map(plainName));
  return {
    items,
    used: params.flatMap((param) => param?.name ?? []),
    unused: header.cells.filter(
      (cell, column) =>
        cell.trim() && !params[column] && column !== keyColumn && !chosen.has(plainName(cell)),
    ),
  };
}
