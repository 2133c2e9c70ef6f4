import { quote } from '../../base/text.ts';
import type { Flow } from '../format/load.ts';
import type { Declarations } from '../language/declarations.ts';
import { UNTICKED } from '../language/declarations.ts';
import { mistake, suggest } from '../language/mistake.ts';
import { plainName } from '../language/spelling.ts';
import { requireParams } from '../language/variables.ts';
import { requireNoFooter, requireNoStrayQuote, requireOneTable, type Body } from './ambiguities.ts';
import { ChoiceNeeded } from './choice-needed.ts';
import { paramsOfColumns, type ColumnChoices } from './columns.ts';
import { groupByKey, requireLineColumns, requireOneRecord } from './records.ts';
import { valuesInSelectors } from './selector-params.ts';
import { openSheetFile, type SheetChoices } from './sheet-file.ts';
import { isFilled, type Line, type Table } from './table.ts';

export interface Item {
  key: string;
  params: Record<string, string>;
  /** Only if the workflow has `lines`. */
  lines?: Record<string, string>[];
  /** Where each of them stands in the sheet. The ledger does not keep that. */
  sheetRows?: number[];
}

interface Rows {
  items: Item[];
  /** The params that have a column, and the same of a line's values. */
  used: string[];
  usedByLines: string[];
  /** The columns that name no param. */
  unused: string[];
}

/** Reads a CSV or .xlsx file into one item a row, or one for each key where the workflow has lines. */
export async function readRows(
  file: string,
  flow: Flow,
  choices: ColumnChoices & SheetChoices,
): Promise<Rows & { sheet?: string }> {
  const { params: own, lines = [] }: Declarations = flow.workflow;
  const params = [...own, ...lines].map(({ name }) => name);
  const table = (await openSheetFile(file)).table({ key: choices.key, params }, choices);
  const rows = rowsOf(table, flow, choices);
  const twice = rows.used.find((name) => choices.given?.includes(name));
  if (twice) throw mistake(`${quote(twice)} is given both by --param and by a column.`);
  requireParams(flow.workflow, [...(choices.given ?? []), ...rows.used]);
  return { ...rows, sheet: table.sheet };
}

/** Cells stay text; an empty one gives its param no value. */
export function rowsOf(table: Table, flow: Flow, choices: ColumnChoices): Rows {
  const { header, lines } = table;
  const { lines: ofLines = [] }: Declarations = flow.workflow;
  const names = header.cells.map(plainName);
  const keyColumn = names.indexOf(plainName(choices.key));
  if (keyColumn < 0) {
    const known = header.cells.filter(isFilled);
    throw new ChoiceNeeded(
      'key',
      `The rows have no column ${quote(choices.key)}.`,
      suggest(choices.key, known),
    );
  }
  const params = paramsOfColumns(header.cells, [...flow.workflow.params, ...ofLines], choices);
  if (params[keyColumn]?.secret)
    throw mistake('The key column is a secret param, but keys are kept in the results.');
  requireLineColumns(ofLines, params, keyColumn);

  const repeatsHeader = ({ cells }: Line) =>
    plainName(cells[keyColumn] ?? '') === names[keyColumn] &&
    cells.map(plainName).join().replace(/,+$/, '') === names.join().replace(/,+$/, '');
  const rows = lines.filter((line) => line.number > header.number && !repeatsHeader(line));
  const required = params.flatMap((param, column) => (param && param.default === undefined ? column : []));
  const body = { ...table, rows, keyColumn, required };
  requireOneTable(body);
  if (!rows.length) throw mistake('There are no rows below the header.');
  requireNoStrayQuote(body);
  requireNoFooter(body);
  const inSelectors = valuesInSelectors(flow);
  const all = params.flatMap((param, column) =>
    param ? { column, ...param, isOfLine: ofLines.includes(param) } : [],
  );
  const [used, varying] = [all.filter(({ isOfLine }) => !isOfLine), all.filter(({ isOfLine }) => isOfLine)];
  const columnsOf = (some: typeof all) => some.map(({ column }) => column);
  const read = [keyColumn, ...columnsOf(all)];
  const needed = columnsOf(all.filter(({ name }) => inSelectors.includes(name)));
  // After a record's first row, only the cells of its line must be there.
  const varies = (column: number) => varying.some((one) => one.column === column);
  const [later, laterNeeded] = [{ ...body, required: required.filter(varies) }, needed.filter(varies)];

  const records = groupByKey(rows, keyColumn, (line, first, keyOfRow) => {
    const isWithinRecord = (row: number) =>
      !!first && ofLines.length > 0 && keyOfRow(row) === keyOfRow(first.number);
    requireSound(line, first ? later : body, read, first ? laterNeeded : needed, isWithinRecord);
    if (!first || ofLines.length) return;
    throw mistake(
      `${table.unit}s ${first.number} and ${line.number} have the same key, ${quote(keyOfRow(first.number) ?? '')}.`,
      'Each row needs a key of its own. If they are lines of one record, give the workflow "lines".',
    );
  });
  const valuesIn = ({ cells }: Line, some: typeof all) =>
    Object.fromEntries(
      some.flatMap(({ column, name, tick }) =>
        isFilled(cells[column]) ? [[name, cells[column] ?? '']] : tick ? [[name, UNTICKED]] : [],
      ),
    );
  const items = [...records].map(([key, record]): Item => {
    const item = { key, params: valuesIn(record[0], used) };
    if (!ofLines.length) return item;
    requireOneRecord(later, key, record, used, columnsOf(varying));
    const sheetRows = record.map(({ number }) => number);
    return { ...item, lines: record.map((line) => valuesIn(line, varying)), sheetRows };
  });
  const chosen = new Set(Object.keys(choices.columns ?? {}).map(plainName));
  return {
    items,
    used: used.map(({ name }) => name),
    usedByLines: varying.map(({ name }) => name),
    unused: header.cells.filter(
      (cell, column) => isFilled(cell) && !read.includes(column) && !chosen.has(plainName(cell)),
    ),
  };
}

/** `read` are the columns that are used, and `needed` those of them that go into a selector. */
function requireSound(
  { cells, number, hidden, flaws }: Line,
  body: Body,
  read: number[],
  needed: number[],
  isWithinRecord: (row: number) => boolean,
): void {
  const { unit, delimiter, header, keyColumn, required } = body;
  const place = `${unit} ${number}`;
  const fillIn = `Fill it in, or remove the ${unit.toLowerCase()}.`;
  const titleOf = (column: number) => quote(header.cells[column]?.trim() ?? '');
  if (hidden) {
    throw mistake(
      `${place} is hidden or filtered out, so it cannot be told whether it is meant.`,
      'Show all rows to enter them all. To enter only those that show, copy them into a new sheet.',
    );
  }
  const flaw = (flaws ? read : [])
    .map((column) => flaws?.get(column))
    .find((one) => one && !(one.mergedFrom && isWithinRecord(one.mergedFrom)));
  if (flaw) throw mistake(flaw.message, flaw.hint);
  // In a workbook, a cell beside the table cannot have slipped there.
  if (delimiter && cells.slice(header.cells.length).some(isFilled))
    throw mistake(
      `${place} has more cells than the header.`,
      `Put a value with ${quote(delimiter)} in it in quotes.`,
    );
  if (!isFilled(cells[keyColumn]))
    throw mistake(`${place} has nothing in the key column ${titleOf(keyColumn)}.`, fillIn);
  // One cell alone is more likely a footer than a row.
  if (
    delimiter &&
    ((cells.length === 1 && header.cells.length > 1) || cells.length <= (required.at(-1) ?? -1))
  )
    throw mistake(`${place} ends before all its required cells.`, fillIn);
  const empty = needed.find((column) => !isFilled(cells[column]));
  if (empty !== undefined)
    throw mistake(
      `${place} has nothing in the column ${titleOf(empty)}, which says which control is meant.`,
      fillIn,
    );
}
