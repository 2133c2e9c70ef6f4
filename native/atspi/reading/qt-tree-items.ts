import { ifUnanswered, type Accessible } from '../objects/accessible.ts';
import type { Grid } from './grid.ts';

/** Beyond those just read, so that a row keeps its object when it is scrolled away and back. */
const MAX_SPARE = 200;

/**
 * The headers of a Qt tree, and then its cells at these places. Qt makes a new object each time that it is asked for
 * one, but the old ones live on and follow their items. So those are asked where they are now, and used again.
 */
export async function qtTreeItems(
  grid: Grid,
  columns: number,
  places: readonly { row: number; column: number }[],
): Promise<[headers: (Accessible | undefined)[], cells: (Accessible | undefined)[]]> {
  const { node } = grid;
  const earlier = node.app.treeItems.get(node.path);
  const oldHeaders = earlier?.headers.map((path) => node.at(path)) ?? [];
  const oldCells = earlier?.cells.map((path) => node.at(path)) ?? [];
  const [headerIndexes, cellIndexes] = await Promise.all([indexesOf(oldHeaders), indexesOf(oldCells)]);
  // A row of headers comes first. An item that has been folded away answers with the index of its header.
  const inPlace = oldCells
    .map((cell, at) => [cellIndexes[at] ?? -1, cell] as const)
    .filter(([index]) => index >= columns);
  const byIndex = new Map(inPlace.toReversed());
  const headersLast = oldHeaders.length === grid.columns && headerIndexes.every((index, at) => index === at);
  const [headers, cells] = await Promise.all([
    headersLast ? oldHeaders.map((header) => node.adopt(header)) : grid.headers(),
    Promise.all(
      places.map(
        async ({ row, column }) =>
          node.adopt(byIndex.get((row + 1) * columns + column)) ?? grid.cell(row, column),
      ),
    ),
  ]);
  const read = pathsOf(cells);
  const kept = new Set([...read, ...pathsOf(inPlace.map(([, cell]) => cell))]);
  node.app.treeItems.set(node.path, {
    headers: pathsOf(headers),
    cells: [...kept].slice(0, read.length + MAX_SPARE),
  });
  return [headers, cells];
}

const pathsOf = (nodes: readonly (Accessible | undefined)[]) => nodes.flatMap((one) => one?.path ?? []);

function indexesOf(nodes: readonly Accessible[]): Promise<(number | undefined)[]> {
  return Promise.all(
    nodes.map((one) => one.ask<number>('Accessible', 'GetIndexInParent').catch(ifUnanswered)),
  );
}
