import { setImmediate as nextTurn } from 'node:timers/promises';
import type { ItemRecord } from '../../contract/index.ts';
import { plainName } from '../language/spelling.ts';
import type { Item } from '../batch/rows.ts';
import { hasActed, type BatchState } from './batch-state.ts';
import { asSaved, haveSameCells, likenessOf, lineColumns } from './same-cells.ts';

export interface Sheet {
  file: string;
  key: string;
  /** Without their secrets. */
  items: readonly Item[];
  /** The params that its columns fill, secret ones aside. They tell one row from another with the same key. */
  columns: readonly string[];
}

/** What a sheet and an earlier batch have in common. */
export interface Overlap {
  /** By the sheet's key, the batch's row, and whether it has had the sheet's values, or most of them. */
  rows: Map<string, { row: ItemRecord; same: boolean; near: boolean }>;
  hasWholeRow: boolean;
  /** The rows that it has acted on, and that the sheet no longer has. */
  vanished: ItemRecord[];
  /** The sheet's keys that are new to the batch, though a vanished row had just their values. */
  lookalikes: string[];
}

const ROWS_A_TURN = 2000;

export async function overlapOf(sheet: Sheet, state: BatchState): Promise<Overlap> {
  const all = state.allRows;
  const columns = sheet.columns.filter((name) => state.sitting?.columns?.includes(name) ?? true);
  const cellsOf = (cells: Item['params'], names: string[]) => names.map((name) => asSaved(cells[name] ?? ''));
  const ofLines = lineColumns(columns);
  const valuesOf = ({ params, lines = [] }: Item) =>
    JSON.stringify([
      cellsOf(params, columns),
      lines.map((line) => JSON.stringify(cellsOf(line, ofLines))).sort(),
    ]);
  const sameKeys = plainName(state.header?.keyColumn ?? sheet.key) === plainName(sheet.key);
  const keys = new Set(sheet.items.map(({ key }) => key));
  // With another key column, only the values can tell the rows.
  const looseKey = (row: Item) => (sameKeys ? asSaved(row.key) : valuesOf(row));
  const others = new Map<string, ItemRecord[]>();
  for await (const rows of inPieces(sameKeys || columns.length ? all : [])) {
    for (const row of rows.filter(({ key }) => !sameKeys || !keys.has(key))) {
      const alike = others.get(looseKey(row)) ?? [];
      others.set(looseKey(row), alike);
      alike.push(row);
    }
  }

  const rows: Overlap['rows'] = new Map();
  const found = new Set<ItemRecord>();
  for await (const items of inPieces(sheet.items)) {
    for (const item of items) {
      const isSame = ({ key }: ItemRecord) => state.hasHad(key, item, columns);
      const exact = sameKeys ? state.row(item.key) : undefined;
      const alike = exact || !others.size ? [] : (others.get(looseKey(item)) ?? []);
      const row = exact ?? alike.splice(Math.max(0, alike.findIndex(isSame)), 1)[0];
      if (!row) continue;
      found.add(row);
      const same = isSame(row);
      rows.set(item.key, { row, same, near: same || isMostlySame(row, item, columns) });
    }
  }

  const vanished = all.filter((row) => hasActed(row) && !found.has(row));
  const strangers = vanished.length ? sheet.items.filter(({ key }) => !rows.has(key)) : [];
  const gone = new Set<string>();
  const lookalikes: string[] = [];
  for await (const piece of inPieces(strangers.length && columns.length ? vanished : []))
    for (const row of piece) gone.add(valuesOf(row));
  for await (const piece of inPieces(gone.size ? strangers : []))
    lookalikes.push(...piece.filter((item) => gone.has(valuesOf(item))).map(({ key }) => key));
  return { rows, hasWholeRow: [...rows.values()].some(({ same }) => same), vanished, lookalikes };
}

/** Mending fills empty cells, and changes few of the others. */
function isMostlySame(old: Item, mended: Item, columns: readonly string[]): boolean {
  const filled = columns.filter((name) => old.params[name]);
  const changed = filled.filter((name) => !haveSameCells(old.params, mended.params, [name]));
  // A line may have been put in or taken out, so its cells are looked for in the whole column.
  const stayed = lineColumns(columns).flatMap((name) => {
    const now = new Set(mended.lines?.map((line) => likenessOf(line[name])));
    return (old.lines ?? []).flatMap((line) => (line[name] ? now.has(likenessOf(line[name])) : []));
  });
  const gone = stayed.filter((isThere) => !isThere);
  return changed.length + gone.length <= (columns.length > 1 ? (filled.length + stayed.length) / 2 : 1);
}

/** A long sheet must not keep Stop waiting. */
async function* inPieces<One>(list: readonly One[]): AsyncGenerator<One[]> {
  for (let at = 0; at < list.length; at += ROWS_A_TURN) {
    if (at) await nextTurn();
    yield list.slice(at, at + ROWS_A_TURN);
  }
}
