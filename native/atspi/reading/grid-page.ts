import type { Span, TablePage } from '../../port/index.ts';
import { ifUnanswered, type Accessible } from '../objects/accessible.ts';
import { cellParts, range, type Grid } from './grid.ts';
import { isCheckable } from './meanings.ts';

/** A table's rows as a person sees them: under the columns that show, in the order in which they show. */
export async function pageOf(grid: Grid, { start, count }: Span): Promise<TablePage> {
  const { node } = grid;
  const isQt = node.app.toolkit === 'qt';
  const [{ role }, allHeaders] = await Promise.all([node.stableFacts(), grid.headers()]);
  const columns = isQt ? await shownColumns(grid, allHeaders) : range(0, grid.columns);
  const numbers = range(start, Math.min(start + count, grid.rows));
  const boxes =
    isQt || !numbers.length ? [] : await Promise.all(columns.map((column) => boxIn(grid, start, column)));
  const page: TablePage = { headers: [], rows: [], totalRows: grid.rows };
  const hiddenRows: number[] = [];
  const folded: NonNullable<TablePage['folded']> = [];

  async function textAt(cell: Accessible | undefined, row: number, at: number): Promise<string> {
    const parts = (cell && (await cellParts(cell).catch(ifUnanswered))) ?? [];
    if (columns.length === 1) (page.parts ??= [])[row - start] = parts;
    const text = parts.join(' ');
    if (text || !cell) return text;
    if (isQt) return emptyInQt(grid, cell, row, columns[at] ?? 0);
    const part = boxes[at];
    const box = part === 'own' ? cell : part === undefined ? undefined : (await cell.children())[part];
    return box ? String((await box.states()).has('checked')) : '';
  }
  async function noteState(row: number, cells: (Accessible | undefined)[]): Promise<void> {
    if (role !== 'tree' && role !== 'tree table') {
      if (isQt && cells[0] && !(await cells[0].extents())) hiddenRows.push(row);
      return;
    }
    // Qt says of a row's other cells that they are folded, whatever the row is.
    const asked = cells.map((cell, at) => (isQt && columns[at] ? undefined : cell?.states()));
    const states = await Promise.all(asked);
    const at = states.findIndex((one) => one?.has('expandable'));
    if (at >= 0 && !states[at]?.has('expanded')) folded.push({ row, column: columns[at] ?? 0 });
  }
  async function textsOf(row: number): Promise<string[]> {
    const cells = await Promise.all(columns.map((column) => grid.peek(row, column)));
    const [texts] = await Promise.all([
      Promise.all(cells.map(async (cell, at) => (await textAt(cell, row, at).catch(ifUnanswered)) ?? '')),
      noteState(row, cells).catch(ifUnanswered),
    ]);
    return texts;
  }

  [page.headers, page.rows] = await Promise.all([
    Promise.all(
      (allHeaders.length ? columns : []).map(async (column) => (await allHeaders[column]?.name()) ?? ''),
    ),
    Promise.all(numbers.map(textsOf)),
  ]);
  if (node.app.toolkit === 'java') page.headers = await grid.headerNamesInJava();
  if (columns.length !== grid.columns || columns.some((column, at) => column !== at)) page.columns = columns;
  if (hiddenRows.length) page.hiddenRows = hiddenRows;
  if (folded.length) page.folded = folded;
  if (isQt) page.mayGrow = true;
  return page;
}

/** Qt counts the columns of its model, also those that the view hides or that a person has dragged elsewhere. */
async function shownColumns(grid: Grid, headers: (Accessible | undefined)[]): Promise<number[]> {
  const all = range(0, grid.columns);
  if (!headers.length) return all;
  let places = await Promise.all(headers.map(async (header) => header?.extents()));
  if (!places.some(Boolean))
    places = await Promise.all(all.map(async (column) => (await grid.peek(0, column))?.extents()));
  const shown = all.filter((column) => places[column]);
  return shown.length ? shown.sort((one, other) => (places[one]?.x ?? 0) - (places[other]?.x ?? 0)) : all;
}

/** Where a column's cells have their check box: in themselves, or in their part of that number. */
async function boxIn(grid: Grid, row: number, column: number): Promise<'own' | number | undefined> {
  const cell = await grid.peek(row, column);
  if (!cell) return undefined;
  const isBox = async (one: Accessible) => isCheckable(await one.stableFacts(), await one.states());
  if (await isBox(cell).catch(ifUnanswered)) return 'own';
  const parts = (await cell.children().catch(ifUnanswered)) ?? [];
  const at = (await Promise.all(parts.map((part) => isBox(part).catch(ifUnanswered)))).indexOf(true);
  return at < 0 ? undefined : at;
}

/** A cell with no text may be ticked, or be merged with those above it, which then have the same place. */
async function emptyInQt(grid: Grid, cell: Accessible, row: number, column: number): Promise<string> {
  const [states, place, above] = await Promise.all([
    cell.states(),
    cell.extents(),
    row ? grid.peek(row - 1, column) : undefined,
  ]);
  if (states.has('checked')) return 'true';
  if (!place || !above || (await above.extents())?.y !== place.y) return '';
  return (await above.name()) || emptyInQt(grid, above, row - 1, column);
}
