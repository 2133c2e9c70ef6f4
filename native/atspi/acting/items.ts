import {
  DeskhandError,
  flatten,
  plainLabel,
  type Control,
  type Span,
  type TablePage,
} from '../../port/index.ts';
import type { Accessible } from '../objects/accessible.ts';
import { Grid } from '../reading/grid.ts';
import { pageOf } from '../reading/grid-page.ts';
import { pageInGtk4 } from '../reading/gtk4-rows.ts';
import { readLocated, surroundingsOf } from '../reading/read-control.ts';
import type { Located, WindowFamily } from '../reading/window-family.ts';
import { gridIn, scrollToRow, type Poster } from './scrolling.ts';
import { addressOf, Sheet } from '../reading/sheet.ts';
import { Walk } from '../reading/walk.ts';

const MAX_LIST_NODES = 50_000;

export async function readTable(located: Located, rows: Span): Promise<TablePage> {
  const grid = await gridIn(located.node);
  if (grid) return Sheet.of(grid)?.page(rows) ?? pageOf(grid, rows);
  const inGtk4 = located.node.app.toolkit === 'gtk4' && (await pageInGtk4(located.node, rows));
  if (inGtk4) return inGtk4;
  const list = await wholeList(located);
  if (list.role !== 'list' && list.role !== 'tree') {
    throw new DeskhandError('unsupported_action', `This ${list.role} is no table or list.`);
  }
  const all = list.children.map((row) => [flatten(row).find(({ name }) => name)?.name ?? '']);
  return { headers: [], rows: all.slice(rows.start, rows.start + rows.count), totalRows: all.length };
}

export async function findItem(
  family: WindowFamily,
  located: Located,
  name: string,
  poster: Poster,
): Promise<Control | undefined> {
  const grid = await gridIn(located.node);
  if (grid) {
    const sheet = Sheet.of(grid);
    const cell = await (sheet
      ? sheet.cellAt(name)
      : findCell(grid, await family.locate(grid.node.id), name, poster));
    return cell && (await readLocated(await family.locate(cell.id))).control;
  }
  const items = flatten(await wholeList(located)).slice(1);
  const item =
    items.find((node) => node.name === name) ??
    items.find((node) => plainLabel(node.name) === plainLabel(name));
  return item && (await readLocated(await family.locate(item.id))).control;
}

export async function cellAt(
  family: WindowFamily,
  { node }: Located,
  { row, column }: NonNullable<Control['cell']>,
): Promise<Control | undefined> {
  const grid = await gridIn(node);
  if (!grid || row >= grid.rows || column >= grid.columns) return undefined;
  const cell = await (Sheet.of(grid)?.cellAt(addressOf(row, column)) ?? grid.cell(row, column));
  return cell && (await readLocated(await family.locate(cell.id))).control;
}

async function wholeList(located: Located) {
  const walk = new Walk({ hidden: true, budget: MAX_LIST_NODES });
  return walk.from(located.node, await surroundingsOf(located));
}

/** A Qt model may load more rows only when its view reaches the end. The view is put back afterwards. */
async function findCell(
  first: Grid,
  table: Located,
  name: string,
  poster: Poster,
): Promise<Accessible | undefined> {
  let grid = first;
  let { exact, loose } = await grid.search(name, 0);
  const view = await grid.node.extents();
  if (exact || !view || grid.node.app.toolkit !== 'qt') return exact ?? loose;
  const before = await grid.rowsIn(view);
  while (!exact) {
    const searched = grid.rows;
    await scrollToRow(grid, searched - 1, table, poster);
    grid = await Grid.of(grid.node);
    if (grid.rows <= searched) break;
    const found = await grid.search(name, searched);
    exact = found.exact;
    loose ??= found.loose;
  }
  await scrollToRow(grid, before[0] ? (before[before.length >> 1] ?? 0) : 0, table, poster);
  return exact ?? loose;
}
