import { DeskhandError, hasCode, type Control, type TablePage } from '../../contract/index.ts';
import { WindowReader } from '../reading/window-reader.ts';
import type { Placed } from '../shown/window-tree.ts';
import type { Scroller } from './scroller.ts';
import {
  notWhole,
  requireWithinLimit,
  sameCells,
  type Reading,
  type TableRow,
  type TableSource,
  type Wanted,
} from './source.ts';

/** So that one question stays well within an application's time to answer. */
const CELLS_A_CALL = 1000;
const LOADS_MORE_MS = 300;
/** A spreadsheet says that it has every row that it could have, until a reading reaches its empty part. */
const SHEET_ROWS = 2 ** 16;

/** A table that gives any row by its number, in view or not. */
export class IndexedTable implements TableSource {
  readonly #scroller: Scroller;
  readonly #table: Placed;
  readonly #reader: WindowReader;
  #columns?: number[];
  /** The rows that were in view before it was scrolled. */
  #firstView?: number[];
  #hasMoved = false;
  /** Its row count when its end was last shown and no more came. */
  #fullAt?: number;

  constructor(scroller: Scroller, table: Placed) {
    this.#scroller = scroller;
    this.#table = table;
    this.#reader = new WindowReader(scroller.step);
  }

  async read({ from = 0, isEnough }: Wanted = {}): Promise<Reading> {
    let page = await this.#page(from, 1);
    if (!isEnough && page.mayGrow && this.#scroller.isAllowed && !(await this.#showsEnd(page)))
      this.#scroller.prepare(this.#table);
    const rows: TableRow[] = [];
    let { headers } = page;
    const isSheet =
      (this.#table.control.grid?.rows ?? 0) >= SHEET_ROWS && (this.#table.control.grid?.columns ?? 0) >= 256;
    const count = Math.min(200, Math.ceil(CELLS_A_CALL / Math.max(1, headers.length)));
    for (let next = from; ;) {
      if (!isEnough) requireWithinLimit(this.#table.control, isSheet ? next : page.totalRows);
      page = await this.#page(next, count);
      if (page.headers.length > headers.length) headers = page.headers;
      const found = rowsOf(page, next);
      rows.push(...found);
      const end = Math.min(next + count, page.totalRows);
      // A spreadsheet leaves out the empty rows at the end of what was asked for.
      if (isSheet)
        for (let index = next + found.length; index < end; index++) rows.push({ index, cells: [] });
      else if (next + page.rows.length < end)
        throw notWhole(this.#table.control, `it gave no row ${next + page.rows.length + 1}`);
      next = Math.max(next, end);
      const { totalRows } = page;
      if (next < totalRows) {
        if (isEnough?.(found)) return { headers, rows, totalRows, goesOn: true };
        continue;
      }
      while (isSheet && rows.length && !rows.at(-1)?.cells.some(Boolean)) rows.pop();
      const totalShown = isEnough ? totalRows : undefined;
      const reading = { headers, rows: rows.filter(({ index }) => index < totalRows), totalRows: totalShown };
      if (!page.mayGrow || (await this.#showsEnd(page))) return reading;
      if (!this.#scroller.isAllowed) return { ...reading, needsScrolling: true };
      if (!(await this.#loadsMore(totalRows))) return reading;
    }
  }

  async count(): Promise<number> {
    return (await this.#page(0, 0)).totalRows;
  }

  async reread({ index }: TableRow): Promise<TableRow | undefined> {
    return rowsOf(await this.#page(index, 1), index)[0];
  }

  async cellOf(row: TableRow, column: number): Promise<Control | undefined> {
    if (!sameCells((await this.reread(row))?.cells ?? [], row.cells)) return undefined;
    const cell = await this.#reader.cellAt(this.#table, {
      row: row.index,
      column: this.#columns?.[column] ?? column,
    });
    return (
      cell ??
      this.#reader.findItem(this.#table, row.cells[column] ?? '').catch((error: unknown) => {
        if (!hasCode(error, 'unsupported_action')) throw error;
        return undefined;
      })
    );
  }

  async putBack(): Promise<void> {
    const rows = this.#firstView ?? [];
    if (this.#hasMoved && rows.length) await this.#show(rows[0] ? (rows[rows.length >> 1] ?? 0) : 0);
  }

  async #page(start: number, count: number): Promise<TablePage> {
    const page = await this.#reader.table(this.#table, { start, count });
    this.#columns = page.columns;
    return page;
  }

  async #showsEnd({ totalRows }: TablePage): Promise<boolean> {
    const { control, holder } = this.#table;
    this.#firstView ??= [
      ...new Set(
        (await this.#reader.tree({ root: control.id }, holder)).root.children.flatMap(
          ({ cell, offscreen }) => (cell && !offscreen ? cell.row : []),
        ),
      ),
    ];
    const showsAll = !this.#hasMoved && this.#firstView.length >= totalRows;
    return showsAll || this.#fullAt === totalRows;
  }

  async #loadsMore(rows: number): Promise<boolean> {
    this.#hasMoved = true;
    await this.#show(rows - 1);
    const none = new DeskhandError('not_found', 'No more rows have come.');
    const failed = await this.#scroller.step.until(LOADS_MORE_MS, async () =>
      (await this.count()) > rows ? undefined : none,
    );
    if (failed) this.#fullAt = rows;
    return !failed;
  }

  async #show(row: number): Promise<void> {
    const control = await this.#reader.cellAt(this.#table, { row, column: this.#columns?.[0] ?? 0 });
    if (control) await this.#scroller.perform({ ...this.#table, control }, { type: 'scrollIntoView' });
  }
}

function rowsOf({ rows, hiddenRows, folded, columns }: TablePage, start: number): TableRow[] {
  const hidden = new Set(hiddenRows);
  const folds = new Map(folded?.map(({ row, column }) => [row, columns?.indexOf(column) ?? column]));
  return rows
    .map((cells, offset) => ({ cells, index: start + offset, foldedAt: folds.get(start + offset) }))
    .filter(({ index }) => !hidden.has(index));
}
