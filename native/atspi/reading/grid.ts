import { centre, plainLabel, type Rect } from '../../port/index.ts';
import { ifUnanswered, type Accessible } from '../objects/accessible.ts';
import { knownByPlace } from './java-items.ts';

const SEARCH_CELLS = 500;
const MAX_ROWS_IN_VIEW = 200;
const HEADER = /column header$/;

export function range(start: number, end: number): number[] {
  return Array.from({ length: Math.max(0, end - start) }, (_, index) => start + index);
}

/** A table, tree or list, read by row and column. */
export class Grid {
  constructor(
    readonly node: Accessible,
    readonly rows: number,
    readonly columns: number,
  ) {}

  static async of(node: Accessible): Promise<Grid> {
    const { rows, columns } = await gridSize(node);
    return new Grid(node, rows, columns);
  }

  async cell(row: number, column: number): Promise<Accessible | undefined> {
    return knownByPlace(this.node, this.node.adopt(await this.peek(row, column)), row, column);
  }

  /** A cell that is only read, and of which nothing need be remembered. */
  async peek(row: number, column: number): Promise<Accessible | undefined> {
    return renewed(await this.node.find('Table', 'GetAccessibleAt', 'ii', row, column), /cell$|item$/);
  }

  /** Java gives one object for all headers, which takes the name of the last that was asked for. */
  async headerNamesInJava(): Promise<string[]> {
    const names = [];
    for (const column of this.node.app.toolkit === 'java' ? range(0, this.columns) : [])
      names.push((await (await this.node.find('Table', 'GetColumnHeader', 'i', column))?.name()) ?? '');
    return names;
  }

  async headers(): Promise<(Accessible | undefined)[]> {
    // Qt makes up a header for a plain list.
    const { role } = await this.node.stableFacts();
    if (role === 'list' || this.node.app.toolkit === 'java') return [];
    const found = range(0, this.columns).map(async (column) => {
      // Qt makes a new object each time that it is asked for a header, but keeps those that it gives as children.
      const index = role === 'tree' ? column : column + 1;
      const child =
        this.node.app.toolkit === 'qt' && (await this.node.find('Accessible', 'GetChildAtIndex', 'i', index));
      const isHeader =
        child &&
        (await renewed(child, HEADER)?.stableFacts().catch(ifUnanswered))?.role.endsWith('column header');
      return isHeader
        ? child
        : renewed(await this.node.find('Table', 'GetColumnHeader', 'i', column), HEADER);
    });
    return (await Promise.all(found)).map((header) => this.node.adopt(header));
  }

  async placeOf(cell: Accessible): Promise<{ row: number; column: number }> {
    const index = await cell.ask<number>('Accessible', 'GetIndexInParent');
    // Qt's own answer for a tree is the row among its siblings; its children are a header row, then the cells.
    if (this.node.app.toolkit === 'qt' && (await this.node.stableFacts()).role === 'tree') {
      return { row: Math.floor(index / this.columns) - 1, column: index % this.columns };
    }
    const ask = (member: string) => this.node.ask<number>('Table', member, 'i', index);
    const [row, column] = await Promise.all([ask('GetRowAtIndex'), ask('GetColumnAtIndex')]);
    return { row, column };
  }

  /** The rows that show inside `view`, which is in the toolkit's units. The cost does not grow with the table. */
  async rowsIn(view: Rect): Promise<number[]> {
    const anchor = this.rows ? await this.#anchor(view) : undefined;
    if (!anchor) return range(0, Math.min(this.rows, 30));
    const { row, place } = anchor;
    const shows = async (other: number) => {
      const rect = other >= 0 && other < this.rows && (await this.#place(other, anchor.column));
      return rect && rect.y < view.y + view.height && rect.y + rect.height > view.y;
    };
    // A guess from one row's height, then corrected for rows that differ.
    let first = Math.max(0, row - Math.floor((place.y - view.y) / place.height));
    let last = Math.min(this.rows - 1, row + Math.floor((view.y + view.height - place.y - 1) / place.height));
    while (first < row && !(await shows(first))) first++;
    while (last > row && !(await shows(last))) last--;
    while (last - first < MAX_ROWS_IN_VIEW && (await shows(first - 1))) first--;
    while (last - first < MAX_ROWS_IN_VIEW && (await shows(last + 1))) last++;
    return range(first, last + 1);
  }

  /** The first cell from row `start` on with exactly this name, else the first with the same plain label. */
  async search(name: string, start: number): Promise<{ exact?: Accessible; loose?: Accessible }> {
    const step = Math.ceil(SEARCH_CELLS / Math.max(1, this.columns));
    let loose: Accessible | undefined;
    for (let from = start; from < this.rows; from += step) {
      const rows = await Promise.all(
        range(from, Math.min(from + step, this.rows)).map((row) => this.#texts(row)),
      );
      const cellWith = async (fits: (text: string) => boolean) => {
        const row = rows.findIndex((texts) => texts.some(fits));
        return row < 0 ? undefined : this.cell(from + row, rows[row]?.findIndex(fits) ?? 0);
      };
      const exact = await cellWith((text) => text === name);
      if (exact) return { exact };
      loose ??= await cellWith((text) => plainLabel(text) === plainLabel(name));
    }
    return { loose };
  }

  #texts(row: number): Promise<string[]> {
    const texts = range(0, this.columns).map(async (column) => {
      const cell = await this.peek(row, column);
      return (cell && (await cellText(cell).catch(ifUnanswered))) ?? '';
    });
    return Promise.all(texts);
  }

  async #place(row: number, column: number): Promise<Rect | undefined> {
    return (await this.cell(row, column))?.extents();
  }

  /** Some cell that shows. Qt tells where hidden rows would be, so it can be homed in on; GTK is hit-tested. */
  async #anchor(view: Rect): Promise<{ row: number; column: number; place: Rect } | undefined> {
    let row = 0;
    for (let tries = 0; tries < 8; tries++) {
      const place = await this.#place(row, 0);
      if (!place) break;
      if (place.y + place.height > view.y && place.y < view.y + view.height) return { row, column: 0, place };
      row = Math.max(0, Math.min(this.rows - 1, row + Math.round((centre(view).y - place.y) / place.height)));
    }
    for (const share of [0.5, 0.25, 0.1, 0.75]) {
      const cell = await this.node.childAt({
        x: view.x + Math.min(20, view.width / 2),
        y: view.y + share * view.height,
      });
      const place = await cell?.extents();
      const at = cell && (await this.placeOf(cell));
      if (place && at && at.row >= 0) return { ...at, place };
    }
    return undefined;
  }
}

/** When its model is sorted or reset, Qt drops a table's objects without a word, and gives their paths to new ones. */
function renewed(node: Accessible | undefined, roles: RegExp): Accessible | undefined {
  const known = node?.app.toolkit === 'qt' && node.app.stableFacts.get(node.path);
  if (known && !roles.test(known.role)) node.app.stableFacts.delete(node.path);
  return node;
}

export async function gridSize(node: Accessible): Promise<{ rows: number; columns: number }> {
  const [rows, columns] = await Promise.all([
    node.get<number>('Table', 'NRows'),
    node.get<number>('Table', 'NColumns'),
  ]);
  return { rows, columns };
}

/** A GTK cell with an icon and a text is a nameless holder of two cells. */
export async function cellText(cell: Accessible): Promise<string> {
  return (await cellParts(cell)).join(' ');
}

export async function cellParts(cell: Accessible): Promise<string[]> {
  const name = await cell.name();
  if (name || cell.app.toolkit === 'qt') return [name];
  const parts = await Promise.all((await cell.children()).map((part) => part.name()));
  return [...new Set(parts.filter(Boolean))];
}
