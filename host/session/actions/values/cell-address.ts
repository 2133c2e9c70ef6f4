import {
  DeskhandError,
  flatten,
  pickOption,
  type ControlNode,
  type TablePage,
} from '../../../contract/index.ts';
import { controlLabel, plural, quote } from '../../../base/text.ts';
import type { Step } from '../../pipeline/step.ts';
import { WindowReader } from '../../reading/window-reader.ts';
import type { Placed } from '../../shown/window-tree.ts';
import { openInPage } from '../../tables/open-table.ts';
import { Scroller } from '../../tables/scroller.ts';
import type { TableSource } from '../../tables/source.ts';

/** Each is a number from 1, or a text: a column's header, or what one cell of the row shows. */
export interface CellAddress {
  row?: number | string;
  column?: number | string;
}

const ROWS_AT_ONCE = 500;

export async function allRows(step: Step, table: Placed): Promise<TablePage> {
  const read = (start: number) => new WindowReader(step).table(table, { start, count: ROWS_AT_ONCE });
  const all = await read(0);
  for (let page = all; page.rows.length && all.rows.length < page.totalRows;) {
    page = await read(all.rows.length);
    all.rows.push(...page.rows);
    all.parts?.push(...(page.parts ?? page.rows));
  }
  return all;
}

/** The cell of a table at this address. */
export async function cellOf(step: Step, table: Placed, { row, column }: CellAddress): Promise<Placed> {
  const label = controlLabel(table.control);
  if (row === undefined || column === undefined)
    throw new DeskhandError('invalid_request', 'A cell needs both "row" and "column".');
  // A text can probe what the table holds.
  if (typeof row === 'string' || typeof column === 'string') await step.need('see');
  const scrolled = step.may('see') ? await openInPage(new Scroller(step), table) : undefined;
  if (scrolled?.isPartial) return scrolledCell(scrolled, table, row, column);
  const reader = new WindowReader(step);
  const drawn = rowsOf((await reader.tree({ root: table.control.id }, table.holder)).root);
  const readPage = () =>
    typeof row === 'string' ? allRows(step, table) : reader.table(table, { start: 0, count: 1 });
  const page: TablePage = table.control.grid ? await readPage() : drawn.page;
  if (!table.control.grid && !page.rows.length)
    throw new DeskhandError('invalid_target', `${label} has no rows.`, {
      hint: 'Name the table as the target.',
    });
  const headers = page.headers.map((name, index) => ({ name, index }));
  const shownAt =
    typeof column === 'number' ? column - 1 : pickOption(headers, column, `the columns of ${label}`).index;
  if (page.columns && shownAt >= page.columns.length)
    throw new DeskhandError('not_found', `${label} shows ${plural(page.columns.length, 'column')}.`);
  const place = {
    row: typeof row === 'number' ? row - 1 : rowWith(page, row, label),
    column: page.columns?.[shownAt] ?? shownAt,
  };
  const isAt = ({ cell }: ControlNode) => cell?.row === place.row && cell.column === place.column;
  const control = table.control.grid
    ? ((await reader.cellAt(table, place)) ?? drawn.nodes.find(isAt))
    : drawn.cells[place.row]?.[place.column];
  if (control) return { control, holder: table.holder };
  const { rows, columns } = table.control.grid ?? {
    rows: page.totalRows,
    columns: page.rows[0]?.length ?? 0,
  };
  const isInside = place.row < rows && place.column < columns;
  throw new DeskhandError(
    'not_found',
    `${label} shows no cell in row ${place.row + 1}, column ${place.column + 1}.`,
    {
      hint: isInside ? 'Scroll to it.' : `It has ${plural(rows, 'row')} and ${plural(columns, 'column')}.`,
    },
  );
}

/** In a grid that draws only the rows in view. */
async function scrolledCell(
  source: TableSource,
  table: Placed,
  row: number | string,
  column: number | string,
): Promise<Placed> {
  const label = controlLabel(table.control);
  const { headers, rows } = await source.read(
    typeof row === 'number'
      ? { from: row - 1, isEnough: (read) => read.some(({ index }) => index >= row - 1) }
      : {},
  );
  const named = headers.map((name, index) => ({ name, index }));
  const at =
    typeof column === 'number' ? column - 1 : pickOption(named, column, `the columns of ${label}`).index;
  const found =
    typeof row === 'number'
      ? rows.find(({ index }) => index === row - 1)
      : rows[rowWith({ rows: rows.map(({ cells }) => cells) }, row, label)];
  const control = found && (await source.cellOf(found, at));
  if (control) return { control, holder: table.holder };
  throw new DeskhandError(
    'not_found',
    `${label} shows no cell in row ${quote(String(row))}, column ${at + 1}.`,
  );
}

function rowWith({ rows }: Pick<TablePage, 'rows'>, text: string, label: string): number {
  const [only, ...others] = rows.flatMap((cells, index) => (cells.includes(text) ? [index] : []));
  if (only === undefined)
    throw new DeskhandError('not_found', `No row of ${label} has ${quote(text, 80)}.`, {
      hint: "Give a cell's whole text, or the row's number.",
    });
  if (!others.length) return only;
  throw new DeskhandError('ambiguous', `${others.length + 1} rows of ${label} have ${quote(text, 80)}.`, {
    hint: `Give the row's number: ${[only, ...others]
      .slice(0, 20)
      .map((index) => index + 1)
      .join(', ')}.`,
  });
}

/** For a table that is only rows of cells in the tree. */
function rowsOf(table: ControlNode) {
  const nodes = flatten(table);
  const isCell = ({ role }: ControlNode) => role === 'data item';
  const rows = nodes.filter((node) => node !== table && isCell(node) && node.children.some(isCell));
  const textOf = (cell: ControlNode) =>
    flatten(cell)
      .map(({ name, value }) => value ?? name)
      .find(Boolean) ?? '';
  const named = nodes.filter(({ role }) => role === 'header item');
  const firstRow = nodes.find((node) => node !== table && isCell(node));
  const headers = named.length || !firstRow || rows.includes(firstRow) ? named : firstRow.children;
  const headerRows = nodes.filter((node) => node.rowNumber && !rows.includes(node)).length;
  const cells: ControlNode[][] = [];
  for (const { children, rowNumber } of rows) {
    const own = children.filter((child) => isCell(child) || child.role === 'header item');
    (cells[rowNumber ? rowNumber - headerRows - 1 : cells.length] ??= []).push(...own);
  }
  const page = {
    headers: headers.map(textOf),
    rows: cells.map((row) => row.map(textOf)),
    totalRows: cells.length,
  };
  return { nodes, cells, page };
}
