import { writeAtomically } from '../../base/atomic-file.ts';
import { outputText, type ItemRecord, type ResultsFormat } from '../../contract/index.ts';
import { FIRST_COLUMNS, formatOfResults, RESULTS_SHEET, resultsPlace } from './results-place.ts';
import { asCsv, asWorkbook, type Cell } from './sheet-writing.ts';

const CHANGED = 'changed: The row was entered with other values, and was not sent again.';
const LAST_COLUMNS = ['once_sent', 'verified', 'application_said', 'picture', 'decision'];
/** Only where records have lines, or have stopped somewhere. */
const RECORD_COLUMNS = ['lines', 'stopped_in', 'stopped_at_line', 'checkpoint'];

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

export async function formatResults(
  format: ResultsFormat,
  keyColumn: string,
  items: readonly ItemRecord[],
): Promise<Buffer> {
  const table = resultsTable(keyColumn, items);
  const isOutput = (column: number) =>
    column > FIRST_COLUMNS.length && column <= FIRST_COLUMNS.length + table.outputs;
  return format === 'xlsx' ? asWorkbook(table, RESULTS_SHEET, isOutput) : asCsv(table);
}

export async function writeResults(
  file: string,
  keyColumn: string,
  items: readonly ItemRecord[],
): Promise<void> {
  const content = await formatResults(formatOfResults(file), keyColumn, items);
  writeAtomically(await resultsPlace(file), content, 0o600);
}
