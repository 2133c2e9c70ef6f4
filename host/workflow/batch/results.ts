import { stringify } from 'csv-stringify/sync';
import { writeAtomically } from '../../base/atomic-file.ts';
import { outputText, type ItemRecord, type ResultsFormat } from '../../contract/index.ts';
import { FIRST_COLUMNS, formatOfResults, RESULTS_SHEET, resultsPlace } from './results-place.ts';

type Cell = string | boolean | undefined;

const CHANGED = 'changed: The row was entered with other values, and was not sent again.';
const LAST_COLUMNS = ['once_sent', 'verified', 'application_said', 'picture', 'decision'];
/** Only where records have lines, or have stopped somewhere. */
const RECORD_COLUMNS = ['lines', 'stopped_in', 'stopped_at_line', 'checkpoint'];
const MAX_CELL_LENGTH = 32_767;

/** One line a row. A name that an earlier column has gets a prefix, so that no two columns are called the same. */
function resultsTable(
  keyColumn: string,
  items: readonly ItemRecord[],
): { header: string[]; lines: Cell[][]; outputs: number } {
  const outputs = [...new Set(items.flatMap((item) => Object.keys(item.outputs)))];
  const taken = new Set(FIRST_COLUMNS);
  const named = (prefix: string) => (wanted: string) => {
    let name = wanted;
    while (taken.has(name.toLowerCase())) name = `${prefix}.${name}`;
    taken.add(name.toLowerCase());
    return name;
  };
  const hasRecords = items.some(({ lines, progress }) => lines ?? progress);
  const header = [
    named('key')(keyColumn),
    ...FIRST_COLUMNS,
    ...outputs.map(named('output')),
    ...[...LAST_COLUMNS, ...(hasRecords ? RECORD_COLUMNS : [])].map(named('row')),
  ];
  const lines = items.map(
    ({ key, status, failure, changed, spent, verified, decided, outputs: own, ...rest }) => [
      key,
      status,
      failure?.intent,
      failure
        ? `${failure.code}: ${failure.message.replace(/\s*\n\s*/g, '; ')}`
        : changed
          ? CHANGED
          : undefined,
      ...outputs.map((name) => (Object.hasOwn(own, name) ? outputText(own[name] ?? '') : undefined)),
      !!spent,
      verified,
      failure?.said,
      failure?.frame,
      decided?.decision,
      ...(hasRecords ? recordCells(status, rest) : []),
    ],
  );
  return { header, lines, outputs: outputs.length };
}

function recordCells(status: ItemRecord['status'], { lines, progress }: Partial<ItemRecord>): Cell[] {
  const { at, checkpoint } = (status !== 'done' && status !== 'failed' && progress) || {};
  const lastCheckpoint =
    checkpoint && `${checkpoint.phase}${checkpoint.line ? `, line ${checkpoint.line}` : ''}`;
  return [lines?.length.toString(), at?.phase, at?.line?.toString(), lastCheckpoint];
}

/** A spreadsheet takes a cell that starts so for a formula, unless it is a negative number. */
const asText = (cell: string) =>
  /^(\s*[=+@＝＋＠－-]|[\t\r])/.test(cell) && !/^-\d[\d.,]*$/.test(cell) ? `'${cell}` : cell;

function asCsv({ header, lines }: ReturnType<typeof resultsTable>): Buffer {
  // A spreadsheet may also split at these.
  const options = { bom: true, quoted_match: /[;\t\r]/ };
  const cast = { string: asText, boolean: (value: boolean) => (value ? 'yes' : 'no') };
  return Buffer.from(stringify([header, ...lines], { ...options, cast }));
}

/** Only if the number would show as the very same text, so that 007 and a 16-digit account stay text. */
function asNumber(text: string) {
  const [number, fraction = ''] = /^(?!-0\.?0*$)-?(?:0|[1-9]\d*)(\.\d+)?$/.exec(text) ?? [];
  if (!number || number.replace(/\D/g, '').length > 15) return undefined;
  return { type: Number, value: Number(number), format: `0${fraction.replace(/\d/g, '0')}` };
}

async function asWorkbook({ header, lines, outputs }: ReturnType<typeof resultsTable>): Promise<Buffer> {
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
  const isOutput = (column: number) =>
    column > FIRST_COLUMNS.length && column <= FIRST_COLUMNS.length + outputs;
  const typed = (cell: Cell, column: number) =>
    typeof cell === 'boolean' ? cell : cell ? (isOutput(column) && asNumber(cell)) || text(cell) : null;
  const widthOf = (name: string, column: number) =>
    lines.reduce((widest, line) => Math.max(widest, String(line[column] ?? '').length), name.length);
  const columns = header.map((name, column) => ({ width: Math.min(60, widthOf(name, column) + 2) }));
  const cells = [
    header.map((name) => ({ ...text(name), fontWeight: 'bold' as const })),
    ...lines.map((line) => line.map(typed)),
  ];
  return writeWorkbook(cells, { sheet: RESULTS_SHEET, stickyRowsCount: 1, columns }).toBuffer();
}

export async function formatResults(
  format: ResultsFormat,
  keyColumn: string,
  items: readonly ItemRecord[],
): Promise<Buffer> {
  return (format === 'xlsx' ? asWorkbook : asCsv)(resultsTable(keyColumn, items));
}

export async function writeResults(
  file: string,
  keyColumn: string,
  items: readonly ItemRecord[],
): Promise<void> {
  const content = await formatResults(formatOfResults(file), keyColumn, items);
  writeAtomically(await resultsPlace(file), content, 0o600);
}
