// Putting a table together from the parts that it draws as it is scrolled.
import type { DrawnRow } from '../../contract/index.ts';
import { sameCells } from './source.ts';

export interface Stitching {
  /** Those that follow each other without a gap. */
  readonly rows: readonly DrawnRow[];
  /** Gives the run of these rows that goes on from the earlier ones, or nothing if rows may lie between. */
  add(drawn: readonly DrawnRow[]): readonly DrawnRow[] | undefined;
}

/** A row whose data is still on its way is drawn empty. */
function merged(earlier: DrawnRow | undefined, row: DrawnRow): DrawnRow {
  const length = Math.max(row.cells.length, earlier?.cells.length ?? 0);
  const cells = Array.from(
    { length },
    (_, at) => row.cells[at] || (earlier?.cells[at] ?? row.cells[at] ?? null),
  );
  return { ...row, cells };
}

/** For rows that tell their numbers. A pinned row, or the one with the focus, is drawn wherever the view is. */
export class ByNumber implements Stitching {
  rows: DrawnRow[] = [];
  readonly #known = new Map<number, DrawnRow>();

  /** To go over the same rows again, for other columns. */
  rewind(): void {
    this.rows = [];
  }

  add(drawn: readonly DrawnRow[]): readonly DrawnRow[] | undefined {
    const run = longestRun(drawn);
    const [first] = run;
    const start = this.rows[0]?.index ?? first?.index ?? 0;
    if (first && first.index > start + this.rows.length) return undefined;
    for (const row of run) {
      const whole = merged(this.#known.get(row.index), row);
      this.#known.set(row.index, whole);
      if (row.index >= start) this.rows[row.index - start] = whole;
    }
    return run;
  }
}

function longestRun(rows: readonly DrawnRow[]): DrawnRow[] {
  const runs: DrawnRow[][] = [];
  rows.forEach((row, at) => {
    if (rows[at - 1]?.index !== row.index - 1) runs.push([]);
    runs.at(-1)?.push(row);
  });
  return runs.reduce((longest, run) => (run.length > longest.length ? run : longest), []);
}

/** For rows with no numbers. Each view must overlap the last, and equal rows must not be taken for one. */
export class ByOverlap implements Stitching {
  readonly rows: DrawnRow[] = [];
  readonly #trustsPlaces: boolean;

  /** Without `trustsPlaces`, a row's `top` says nothing of where it is in the whole. */
  constructor(trustsPlaces: boolean) {
    this.#trustsPlaces = trustsPlaces;
  }

  add(drawn: readonly DrawnRow[]): readonly DrawnRow[] | undefined {
    const { rows } = this;
    const start = rows.length && drawn.length ? this.#startOf(drawn) : rows.length;
    if (start === undefined) return undefined;
    drawn.forEach((row, at) => {
      if (start + at >= 0) rows[start + at] = row;
    });
    return drawn;
  }

  /** The number that the first of these rows has in the whole. */
  #startOf(drawn: readonly DrawnRow[]): number | undefined {
    const { rows } = this;
    const starts: number[] = [];
    for (let start = Math.max(0, rows.length - 3 * drawn.length); start < rows.length; start++) {
      if (drawn.every((row, at) => sameCells(row.cells, (rows[start + at] ?? row).cells))) starts.push(start);
    }
    const agreeing = (agree: (known: DrawnRow, row: DrawnRow) => boolean) =>
      starts.filter((start) => drawn.every((row, at) => agree(rows[start + at] ?? row, row)));
    const placed = this.#trustsPlaces ? agreeing((known, row) => Math.abs(known.top - row.top) < 2) : [];
    const kept = agreeing((known, row) => !!row.key && known.key === row.key);
    const hasOnlyTexts = !this.#trustsPlaces && !drawn[0]?.key;
    // By their texts alone, one equal row or two may be chance.
    const isTelling = (start: number) =>
      new Set(rows.slice(start).map(({ cells }) => JSON.stringify(cells))).size >= Math.min(3, drawn.length);
    const [only] =
      [placed, kept, hasOnlyTexts ? starts.filter(isTelling) : []].find(({ length }) => length === 1) ?? [];
    return only;
  }
}
