import {
  DeskhandError,
  type Control,
  type DrawnPart,
  type DrawnRow,
  type Point,
} from '../../contract/index.ts';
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
import { ByNumber, ByOverlap, type Stitching } from './stitching.ts';

const DRAWS_MS = 10_000;
const FILLS_MS = 1500;
const LOADS_MORE_MS = 600;
const LOOK_AGAIN_MS = 40;
const MAX_MISSES = 8;

/** A table, list or editor of which only what it has drawn can be read. */
export interface Surface {
  look(): Promise<DrawnPart>;
  moveTo(place: Point): Promise<void>;
  cell(row: DrawnRow, column: number): Promise<Control | undefined>;
  /** A row's `top` is its place in the whole, however the view has been scrolled. */
  readonly tellsPlaces: boolean;
  /** More rows may be added once its end shows. */
  readonly mayGrow: boolean;
  /** One look sees it at one moment. */
  readonly isInstant?: boolean;
}

/** Reads such a table by scrolling it from its start to its end. */
export class ScrolledTable implements TableSource {
  readonly #scroller: Scroller;
  readonly #table: Placed;
  readonly #surface: Surface;
  readonly #home: Point;
  #part: DrawnPart;
  /** The columns that have been seen, each with how far the view was to the right. */
  #columns: { at: number; x: number }[] = [];
  /** How far it could be scrolled when its end was last shown and no more came. */
  #fullAt?: number;

  /** `part` is what it has drawn now. */
  constructor(scroller: Scroller, table: Placed, surface: Surface, part: DrawnPart) {
    this.#scroller = scroller;
    this.#table = table;
    this.#surface = surface;
    this.#part = part;
    this.#home = part.view;
  }

  get isPartial(): boolean {
    return this.#part.partial;
  }

  async read(wanted: Wanted = {}): Promise<Reading> {
    const { isAllowed } = this.#scroller;
    let part = await this.#look();
    if (!wanted.isEnough) requireWithinLimit(this.#table.control, part.totalRows ?? part.rows.length);
    while (!part.partial && isAllowed && !wanted.isEnough && (await this.#growsAtEnd())) {
      part = this.#part;
      requireWithinLimit(this.#table.control, part.rows.length);
    }
    const { partial, room, headers, rows, totalRows } = this.#part;
    const canMove = room.bottom > room.top || room.right > 0;
    if (partial && canMove && isAllowed) return this.#sweep(wanted);
    this.#columns = columnsIn(headers, rows).map((at) => ({ at, x: part.view.x }));
    return {
      ...this.#reading(headers, rows),
      totalRows,
      isInstant: this.#surface.isInstant,
      needsScrolling: partial && canMove,
    };
  }

  async count(): Promise<number> {
    return (await this.#look()).totalRows ?? (await this.read()).rows.length;
  }

  async reread(row: TableRow): Promise<TableRow | undefined> {
    const drawn = this.#find(await this.#look(), row);
    return drawn && { ...row, selected: drawn.selected };
  }

  async cellOf(row: TableRow, column: number): Promise<Control | undefined> {
    const { at = column, x = 0 } = this.#columns[column] ?? {};
    let part = await this.#look();
    const place = () => {
      const drawn = this.#find(part, row);
      return typeof drawn?.cells[at] === 'string' ? drawn : undefined;
    };
    const { view, partial } = part;
    const isInView = (drawn?: DrawnRow) =>
      drawn && drawn.top >= view.y && drawn.bottom <= view.y + view.height;
    if (partial && !isInView(place())) part = await this.#lookAt({ x, y: (row.top ?? 0) - view.height / 2 });
    const drawn = place();
    return drawn && this.#surface.cell(drawn, at);
  }

  async putBack(): Promise<void> {
    await this.#lookAt(this.#home);
  }

  /** The drawn row that is this one, and still shows its texts. */
  #find({ rows, isNumbered, partial }: DrawnPart, row: TableRow): DrawnRow | undefined {
    const agrees = ({ cells }: DrawnRow) =>
      this.#columns.every(({ at }, column) => [null, undefined, row.cells[column]].includes(cells[at]));
    if (isNumbered || !partial) return rows.find((drawn) => drawn.index === row.index && agrees(drawn));
    const away = ({ top }: DrawnRow) => Math.abs(top - (row.top ?? 0));
    return rows.filter(agrees).sort((one, other) => away(one) - away(other))[0];
  }

  async #sweep(wanted: Wanted): Promise<Reading> {
    const { isNumbered, room } = this.#part;
    const stitching = isNumbered ? new ByNumber() : new ByOverlap(this.#surface.tellsPlaces);
    const y = isNumbered && wanted.from ? await this.#placeOf(wanted.from) : room.top;
    const { headers, bands } = await this.#bands(y);
    if (bands.length > 1 && !isNumbered)
      throw notWhole(this.#table.control, 'it draws only some of its columns, and does not number its rows');
    let goesOn = false;
    for (const [band, x] of bands.entries()) {
      const length = stitching.rows.length;
      if (stitching instanceof ByNumber) stitching.rewind();
      let asked = 0;
      const isEnough = () => {
        const [{ rows }, from] = [stitching, asked];
        asked = rows.length;
        return band ? goesOn && asked >= length : !!wanted.isEnough?.(this.#rowsOf(rows.slice(from), from));
      };
      const stopped = await this.#down({ x, y }, stitching, isEnough);
      goesOn ||= stopped;
    }
    return { ...this.#reading(headers, stitching.rows), totalRows: this.#part.totalRows, goesOn };
  }

  /** A place from which row `index` is drawn, by its share of the whole. The start, if it is not drawn there. */
  async #placeOf(index: number): Promise<number> {
    const { room, view, totalRows } = this.#part;
    if (!totalRows) return room.top;
    const y = room.top + (index / totalRows) * (room.bottom + view.height - room.top) - view.height / 4;
    const { rows, view: now } = await this.#lookAt({ x: 0, y });
    return new ByNumber().add(rows)?.some((row) => row.index === index) ? now.y : room.top;
  }

  /** How far to the right the view must be put, in turn, for every column to be drawn. */
  async #bands(y: number): Promise<{ headers: DrawnPart['headers']; bands: number[] }> {
    const views: { x: number; columns: number[] }[] = [];
    const headers: DrawnPart['headers'] = [];
    for (let x = 0; ;) {
      const part = await this.#lookAt({ x, y });
      if (
        part.headers.some(
          (header, at) => header !== null && !part.isNumbered && (headers[at] ?? header) !== header,
        )
      )
        throw notWhole(this.#table.control, 'it draws only some of its columns, and does not number them');
      part.headers.forEach((header, at) => (headers[at] ??= header));
      views.push({ x, columns: columnsIn(part.headers, part.rows) });
      if (x >= part.room.right) break;
      x = Math.min(part.room.right, x + Math.max(1, part.view.width / 2));
    }
    const columns = new Map<number, number>();
    for (const at of [...new Set(views.flatMap((view) => view.columns))].sort((one, other) => one - other)) {
      if (columns.has(at)) continue;
      const fitting = views.filter((view) => view.columns.includes(at));
      const gain = (view: (typeof views)[number]) => view.columns.filter((one) => !columns.has(one)).length;
      const best = fitting.reduce((most, view) => (gain(view) > gain(most) ? view : most));
      for (const one of best.columns) if (!columns.has(one)) columns.set(one, best.x);
    }
    this.#columns = [...columns].map(([at, x]) => ({ at, x })).sort((one, other) => one.at - other.at);
    return { headers, bands: columns.size ? [...new Set(columns.values())] : [0] };
  }

  /** True if it ended because there were enough rows. */
  async #down({ x, y }: Point, stitching: Stitching, isEnough: () => boolean): Promise<boolean> {
    const { control } = this.#table;
    let last = await this.#lookAt({ x, y });
    let run = stitching.add(last.rows) ?? [];
    /** The share of the drawn rows' height by which it is moved. It shrinks when rows were passed over. */
    let share = 1;
    for (let misses = 0; !isEnough();) {
      requireWithinLimit(control, stitching.rows.length);
      const { view, room, totalRows } = last;
      const hasLast =
        totalRows !== undefined && stitching.rows.length >= totalRows && view.y >= room.bottom - 1;
      if (hasLast) return false;
      const height = (run.at(-3)?.top ?? 0) - (run[0]?.top ?? 0);
      const stride = share * Math.max(height, view.height / 2);
      let part = await this.#lookAt({ x, y: Math.min(room.bottom, view.y + stride) });
      const isAtEnd = part.view.y <= view.y;
      if (isAtEnd && (await this.#growsAtEnd())) part = this.#part;
      if (isAtEnd && part.room.bottom <= room.bottom && showSame(part, last)) return false;
      const before = stitching.rows.length;
      const added = stitching.add(part.rows);
      if (added) {
        if (isAtEnd && stitching.rows.length === before && part.room.bottom <= room.bottom) return false;
        [last, run, share, misses] = [part, added, Math.min(1, 1.05 * share), 0];
      } else if (++misses < MAX_MISSES) share /= 2;
      else
        throw notWhole(
          control,
          `the rows after its row ${before} could not be joined to it`,
          'It may be changing.',
        );
    }
    return true;
  }

  /** Shows its end, as a person would to have more rows loaded. */
  async #growsAtEnd(): Promise<boolean> {
    const { room, view, totalRows, partial } = this.#part;
    const showsAll = !partial && view.y >= room.bottom;
    if (!this.#surface.mayGrow || (totalRows && !partial) || this.#fullAt === room.bottom) return false;
    if (showsAll && room.bottom <= room.top) return false;
    await this.#lookAt({ x: view.x, y: room.bottom });
    const hasGrown = (part: DrawnPart) => part.room.bottom > room.bottom + 1;
    const grown = hasGrown(await this.#lookUntil(LOADS_MORE_MS, hasGrown));
    if (!grown) this.#fullAt = room.bottom;
    return grown;
  }

  async #lookAt({ x, y }: Point): Promise<DrawnPart> {
    const { view } = this.#part;
    if (Math.abs(view.x - x) < 1 && Math.abs(view.y - y) < 1) return this.#part;
    await this.#surface.moveTo({ x, y });
    return this.#look();
  }

  /** What it has drawn, once it has finished that. */
  async #look(): Promise<DrawnPart> {
    let part = await this.#lookUntil(DRAWS_MS, ({ busy }) => !busy);
    if (part.busy)
      throw new DeskhandError('timeout', `${this.#scroller.step.record.target} is still loading its rows.`);
    const awaitsData = ({ partial, headers, rows }: DrawnPart) =>
      partial &&
      headers.length > 0 &&
      rows.length > 1 &&
      rows.slice(-2).every(({ cells }) => !cells.some(Boolean));
    if (awaitsData(part)) part = await this.#lookUntil(FILLS_MS, (now) => !awaitsData(now));
    return part;
  }

  async #lookUntil(timeoutMs: number, isReady: (part: DrawnPart) => boolean): Promise<DrawnPart> {
    const deadline = performance.now() + timeoutMs;
    for (;;) {
      this.#part = await this.#surface.look();
      if (isReady(this.#part) || performance.now() > deadline) return this.#part;
      await this.#scroller.step.progress.pause(LOOK_AGAIN_MS);
    }
  }

  #reading(headers: DrawnPart['headers'], rows: readonly DrawnRow[]): Pick<Reading, 'headers' | 'rows'> {
    const known = new Set(this.#columns.map(({ at }) => at));
    // A table with no headers may have wider rows further down.
    for (const at of columnsIn([], rows)) if (!known.has(at)) this.#columns.push({ at, x: 0 });
    this.#columns.sort((one, other) => one.at - other.at);
    return {
      headers: headers.length ? this.#columns.map(({ at }) => headers[at] ?? '') : [],
      rows: this.#rowsOf(rows),
    };
  }

  #rowsOf(rows: readonly DrawnRow[], from = 0): TableRow[] {
    const { isNumbered } = this.#part;
    return rows.map(({ cells, index, top, foldedAt, selected }, place) => ({
      cells: this.#columns.map(({ at }) => cells[at] ?? ''),
      index: isNumbered ? index : from + place,
      top,
      selected,
      foldedAt:
        foldedAt === undefined
          ? undefined
          : Math.max(
              0,
              this.#columns.findIndex(({ at }) => at === foldedAt),
            ),
    }));
  }
}

const showSame = (one: DrawnPart, other: DrawnPart) =>
  one.rows.length === other.rows.length &&
  one.rows.every(({ cells }, at) => sameCells(cells, other.rows[at]?.cells ?? []));

/** The columns that are drawn, from the left. */
function columnsIn(headers: DrawnPart['headers'], rows: readonly DrawnRow[]): number[] {
  const columns = new Set<number>();
  for (const cells of [headers, ...rows.map((row) => row.cells)])
    cells.forEach((cell, at) => cell === null || columns.add(at));
  return [...columns].sort((one, other) => one - other);
}
