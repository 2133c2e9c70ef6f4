// These functions are sent to the page as text, so each must stand alone.
import type { Span, TablePage } from '../../port/index.ts';

/** A table's cells by row and column. A grid that draws only what is in view leaves gaps. */
export interface Cells {
  headers: HTMLElement[];
  rows: HTMLElement[][];
}

export function cellsOf(table: Node): Cells {
  const root = table as HTMLElement;
  const drawn = root instanceof HTMLTableElement ? root.rows : root.querySelectorAll('[role=row]');
  const all: HTMLElement[][] = [];
  for (const row of drawn) {
    // A grid with pinned columns draws one row in several parts.
    const cells = (all[(Number(row.ariaRowIndex) || all.length + 1) - 1] ??= []);
    const marked = row.querySelectorAll<HTMLElement>('[role$=cell], [role$=header]');
    const own = row instanceof HTMLTableRowElement ? row.cells : marked.length ? marked : row.children;
    for (const cell of own) cells[(Number(cell.ariaColIndex) || cells.length + 1) - 1] = cell as HTMLElement;
  }
  const isHeader = (cells?: HTMLElement[]) => cells?.every((cell) => cell.matches('th, [role=columnheader]'));
  let first = 0;
  while (isHeader(all[first]) && (!first || !(root instanceof HTMLTableElement))) first++;
  all.length = Math.max(all.length, Math.min(Number(root.ariaRowCount) || 0, 2 ** 31));
  return { headers: all[first - 1] ?? [], rows: all.slice(first) };
}

export function tablePage({ headers, rows }: Cells, { start, count }: Span): TablePage {
  const MAX_ROWS = 10_000;
  const texts = (row: HTMLElement[]) => Array.from(row, (cell) => cell?.innerText.trim() ?? '');
  const page = rows.slice(start, start + Math.min(count ?? MAX_ROWS, MAX_ROWS));
  return {
    headers: texts(headers),
    rows: Array.from(page, (row) => (row ? texts(row) : ['(not drawn: scroll to this row)'])),
    totalRows: rows.length,
  };
}

export function cellAmong(
  { rows }: Cells,
  { row, column }: { row: number; column: number },
): Node | undefined {
  return rows[row]?.[column];
}
