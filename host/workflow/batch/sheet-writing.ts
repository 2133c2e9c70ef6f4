// Cells as a spreadsheet program opens them: none becomes a formula, and no text a number that reads otherwise.
import { stringify } from 'csv-stringify/sync';
import { quote } from '../../base/text.ts';
import type { ExtractedTable, ResultsFormat } from '../../contract/index.ts';
import { mistake } from '../language/mistake.ts';

export type Cell = string | boolean | undefined;

interface Sheet {
  header: string[];
  lines: Cell[][];
}

const MAX_CELL_LENGTH = 32_767;

/** A spreadsheet takes a cell that starts so for a formula, unless it is a negative number. */
const asText = (cell: string) =>
  /^(\s*[=+@＝＋＠－-]|[\t\r])/.test(cell) && !/^-\d[\d.,]*$/.test(cell) ? `'${cell}` : cell;

export function asCsv({ header, lines }: Sheet): Buffer {
  // A spreadsheet may also split at these.
  const options = { bom: true, quoted_match: /[;\t\r]/, quoted_empty: header.length === 1 || undefined };
  const cast = { string: asText, boolean: (value: boolean) => (value ? 'yes' : 'no') };
  return Buffer.from(stringify([header, ...lines], { ...options, cast }));
}

/** Only if the number would show as the very same text, so that 007 and a 16-digit account stay text. */
function asNumber(text: string) {
  const [number, fraction = ''] = /^(?!-0\.?0*$)-?(?:0|[1-9]\d*)(\.\d+)?$/.exec(text) ?? [];
  if (!number || number.replace(/\D/g, '').length > 15) return undefined;
  return { type: Number, value: Number(number), format: `0${fraction.replace(/\d/g, '0')}` };
}

export async function asWorkbook(
  { header, lines }: Sheet,
  name: string,
  takesNumbers: (column: number) => boolean,
): Promise<Buffer> {
  const { default: writeWorkbook } = await import('write-excel-file/node');
  // The format writes a character as _x0041_, and the library leaves out those that XML cannot hold.
  const escaped = (text: string) =>
    text.replace(
      /_(?=x[\da-f]{4}_)|(?![\t\n])\p{Cc}/giu,
      (unit) => `_x${unit.charCodeAt(0).toString(16).toUpperCase().padStart(4, '0')}_`,
    );
  const text = (value: string) => ({
    type: String,
    format: '@',
    value: escaped(value.length > MAX_CELL_LENGTH ? `${value.slice(0, MAX_CELL_LENGTH - 1)}…` : value),
  });
  const typed = (cell: Cell, column: number) =>
    typeof cell === 'boolean' ? cell : cell ? (takesNumbers(column) && asNumber(cell)) || text(cell) : null;
  const widthOf = (title: string, column: number) =>
    lines.reduce((widest, line) => Math.max(widest, String(line[column] ?? '').length), title.length);
  const columns = header.map((title, column) => ({ width: Math.min(60, widthOf(title, column) + 2) }));
  const cells = [
    header.map((title) => ({ ...text(title), fontWeight: 'bold' as const })),
    ...lines.map((line) => line.map(typed)),
  ];
  return writeWorkbook(cells, { sheet: name, stickyRowsCount: 1, columns }).toBuffer();
}

/** In a workbook, a column has numbers only if all its cells are numbers, so that codes such as 007 and 120 sort as one. */
export async function formatTable(format: ResultsFormat, { headers, rows }: ExtractedTable): Promise<Buffer> {
  const sheet = { header: headers, lines: rows };
  if (format === 'csv') return asCsv(sheet);
  const tooLong = rows.findIndex((cells) => cells.some(({ length }) => length > MAX_CELL_LENGTH));
  if (tooLong >= 0) {
    const header = headers[rows[tooLong]?.findIndex(({ length }) => length > MAX_CELL_LENGTH) ?? 0] ?? '';
    throw mistake(
      `In row ${tooLong + 1}, the cell under ${quote(header)} is over a workbook's limit of ${MAX_CELL_LENGTH} characters.`,
      'Write the table as CSV.',
    );
  }
  const isNumeric = headers.map((_, column) =>
    rows.every((cells) => !cells[column] || asNumber(cells[column])),
  );
  return asWorkbook(sheet, 'Table', (column) => !!isNumeric[column]);
}
