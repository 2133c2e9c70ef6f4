import { intersection, type ControlNode, type Rect, type Span, type TablePage } from '../../port/index.ts';
import { ifUnanswered, type Accessible } from '../objects/accessible.ts';
import type { Surroundings } from './describe.ts';
import { range, type Grid } from './grid.ts';
import { toScreen } from '../objects/projection.ts';

/** Reading ends at the first block of this size with nothing in it. */
const BLOCK = { rows: 20, columns: 8 };
const MAX_IN_VIEW = 64;
/** The application lists every selected cell to find one. */
const MAX_SELECTED = 100_000;

export function addressOf(row: number, column: number): string {
  const letters = (n: number): string =>
    n < 0 ? '' : letters(Math.floor(n / 26) - 1) + String.fromCharCode(65 + (n % 26));
  return `${letters(column)}${row + 1}`;
}

export function placeAt(address: string): { row: number; column: number } | undefined {
  const [, letters, digits] = /^([A-Z]{1,3})([1-9]\d{0,6})$/.exec(address) ?? [];
  const column = [...(letters ?? '')].reduce((sum, letter) => 26 * sum + letter.charCodeAt(0) - 64, 0) - 1;
  return letters ? { row: Number(digits) - 1, column } : undefined;
}

/**
 * A spreadsheet: billions of cells, nearly all empty, each named by its address. The application makes a new
 * object whenever a cell is asked for, so a cell's id is its address, and as little as possible is asked of it.
 */
export class Sheet {
  private constructor(private readonly grid: Grid) {}

  static of(grid: Grid): Sheet | undefined {
    return grid.rows >= 2 ** 16 && grid.columns >= 2 ** 8 ? new Sheet(grid) : undefined;
  }

  async cellAt(address: string): Promise<Accessible | undefined> {
    const place = placeAt(address);
    const cell = place && (await this.grid.cell(place.row, place.column));
    return cell?.knownAs(`${this.grid.node.id}@${address}`);
  }

  /** The cells in `view`, which is in the toolkit's units. */
  async cellsIn(view: Rect, { projection, clip }: Surroundings): Promise<ControlNode[]> {
    const corner = await this.grid.node.childAt({ x: view.x + 2, y: view.y + 2 });
    const { row: top = 0, column: left = 0 } = placeAt((await corner?.name()) ?? '') ?? {};
    const [rows, columns] = await Promise.all([
      this.#strip(
        top,
        (row) => [row, left],
        ({ y }) => y < view.y + view.height,
      ),
      this.#strip(
        left,
        (column) => [top, column],
        ({ x }) => x < view.x + view.width,
      ),
    ]);
    const current = await this.#current();
    const cells = rows.flatMap(([row, { y, height }]) =>
      columns.map(async ([column, { x, width }]): Promise<ControlNode> => {
        const value = await textOf(await this.grid.cell(row, column));
        const [name, bounds] = [addressOf(row, column), toScreen(projection, { x, y, width, height })];
        return {
          id: `${this.grid.node.id}@${name}`,
          role: 'data item',
          nativeRole: 'table cell',
          name,
          value,
          bounds,
          enabled: true,
          focused: name === current,
          offscreen: clip === null || !intersection(bounds, clip ?? bounds),
          can: [],
          cell: { row, column },
          children: [],
        };
      }),
    );
    return Promise.all(cells);
  }

  /** The rows as far as they are in use, with the columns' letters as headers. */
  async page({ start, count }: Span): Promise<TablePage> {
    const end = Math.min(start + count, this.grid.rows);
    const rows: string[][] = [];
    for (let from = start; from < end; from += BLOCK.rows) {
      const block = await this.#wholeRows(range(from, Math.min(from + BLOCK.rows, end)));
      rows.push(...block);
      if (!block.flat().some(Boolean)) break;
    }
    const width = Math.max(0, ...rows.map((row) => row.findLastIndex(Boolean) + 1));
    const used = rows.slice(0, rows.findLastIndex((row) => row.some(Boolean)) + 1);
    return {
      headers: range(0, width).map((column) => addressOf(0, column).slice(0, -1)),
      rows: used.map((row) => range(0, width).map((column) => row[column] ?? '')),
      totalRows: rows.length - used.length >= BLOCK.rows ? start + used.length : this.grid.rows,
    };
  }

  /** From the first of the selected cells to the last. */
  async selected(): Promise<string | undefined> {
    const { node } = this.grid;
    const count = await node.get<number>('Selection', 'NSelectedChildren');
    if (count < 1 || count > MAX_SELECTED) return undefined;
    const ends = [...new Set([0, count - 1])].map(async (index) =>
      (await node.find('Selection', 'GetSelectedChild', 'i', index))?.name(),
    );
    return (await Promise.all(ends)).join(':') || undefined;
  }

  /** The address of the cell that keys would go to. */
  async #current(): Promise<string | undefined> {
    const cell = await this.grid.node.find('Selection', 'GetSelectedChild', 'i', 0);
    return (await cell?.states())?.has('focused') ? cell?.name() : undefined;
  }

  async #wholeRows(numbers: number[]): Promise<string[][]> {
    const rows: string[][] = numbers.map(() => []);
    for (let from = 0; from < this.grid.columns; from += BLOCK.columns) {
      const columns = range(from, from + BLOCK.columns);
      const block = await Promise.all(
        numbers.map((row) =>
          Promise.all(columns.map(async (column) => textOf(await this.grid.cell(row, column)))),
        ),
      );
      if (!block.flat().some(Boolean)) break;
      block.forEach((texts, index) => rows[index]?.push(...texts));
    }
    return rows;
  }

  /** The rows or columns from `first` on that show, each with the place of one of its cells. */
  async #strip(
    first: number,
    cellOf: (index: number) => [row: number, column: number],
    shows: (place: Rect) => boolean,
  ): Promise<[number, Rect][]> {
    const found: [number, Rect][] = [];
    for (let from = first; found.length < MAX_IN_VIEW; from += BLOCK.rows) {
      const before = found.length;
      const places = await Promise.all(
        range(from, from + BLOCK.rows).map(async (index) =>
          (await this.grid.cell(...cellOf(index)))?.extents(),
        ),
      );
      places.forEach((place, offset) => place && shows(place) && found.push([from + offset, place]));
      if (found.length === before || places.some((place) => place && !shows(place))) break;
    }
    return found;
  }
}

async function textOf(cell?: Accessible): Promise<string> {
  return (await cell?.ask<string>('Text', 'GetText', 'ii', 0, -1).catch(ifUnanswered)) ?? '';
}
