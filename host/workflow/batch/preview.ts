import { DeskhandError, type BatchPreview, type SheetReading } from '../../contract/index.ts';
import type { Flow } from '../format/load.ts';
import { missingParams } from '../language/variables.ts';
import { ChoiceNeeded } from './choice-needed.ts';
import { plainName } from '../language/spelling.ts';
import { rowsOf } from './rows.ts';
import { openSheetFile } from './sheet-file.ts';
import { isFilled, type Table } from './table.ts';

const SAMPLE_ROWS = 5;
const SAMPLE_CELL_LENGTH = 200;
const LISTED_KEYS = 5;

type Params = Flow['workflow']['params'];

function columnsOf(
  { header, lines }: Table,
  params: Params,
  chosen: Record<string, string>,
): BatchPreview['columns'] {
  const below = lines.filter(({ number }) => number > header.number);
  // Seeing the letters that differ between encodings is what lets the operator choose one.
  const telling = below.slice(SAMPLE_ROWS).find(({ cells }) => cells.some((cell) => /\P{ASCII}/u.test(cell)));
  const sample = [...below.slice(0, SAMPLE_ROWS), ...(telling ? [telling] : [])];
  const free = params.filter(({ name }) => !Object.values(chosen).includes(name));
  return header.cells.flatMap((name, column) => {
    if (!isFilled(name)) return [];
    const namesake = params.find((param) => plainName(param.name) === plainName(name));
    const param = Object.hasOwn(chosen, name)
      ? params.find((one) => one.name === chosen[name])
      : free.find((one) => one === namesake);
    const isSecret = param?.secret || namesake?.secret;
    const shown = sample.map(({ cells }) =>
      isSecret ? '[secret]' : (cells[column] ?? '').slice(0, SAMPLE_CELL_LENGTH),
    );
    return { name, param: param?.name, sample: shown };
  });
}

/** As much as can be told of how a sheet would be read, and the first thing that is wrong with it. */
export async function previewRows(flow: Flow, reading: SheetReading): Promise<BatchPreview> {
  const { name, lines } = flow.workflow;
  const params = [...flow.workflow.params, ...lines];
  const preview: BatchPreview = {
    name,
    params: flow.workflow.params,
    lines,
    columns: [],
  };
  try {
    const opened = await openSheetFile(reading.file);
    preview.sheets = opened.sheets;
    const table = opened.table({ key: reading.key, params: params.map((param) => param.name) }, reading);
    preview.sheet = table.sheet;
    preview.columns = columnsOf(table, params, reading.columns ?? {});
    const key = (preview.key = reading.key ?? preview.columns[0]?.name ?? '');
    const { items, used } = rowsOf(table, flow, { key, columns: reading.columns });
    const needed = new Set(used);
    const incomplete = items.filter(
      (item) =>
        missingParams(flow.workflow, Object.keys(item.params)).some((param) => needed.has(param.name)) ||
        item.lines?.some((cells) => missingParams({ params: lines }, Object.keys(cells)).length),
    );
    const keys = incomplete.slice(0, LISTED_KEYS).map((item) => item.key);
    const lineCount = items.reduce((sum, item) => sum + (item.lines?.length ?? 0), 0);
    preview.rows = {
      count: items.length,
      lines: lineCount || undefined,
      incomplete: { count: incomplete.length, keys },
    };
  } catch (error) {
    preview.problem = {
      ...DeskhandError.from(error).toJSON(),
      choice: error instanceof ChoiceNeeded ? error.choice : undefined,
    };
  }
  return preview;
}
