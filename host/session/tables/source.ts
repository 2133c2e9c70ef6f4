import { DeskhandError, type Control } from '../../contract/index.ts';
import { controlLabel } from '../../base/text.ts';

export const MAX_TABLE_ROWS = 20_000;

export interface TableRow {
  cells: string[];
  /** Its number among the table's rows, as its source counts them. */
  index: number;
  /** The column whose cell unfolds it, if it is a folded row of a tree. */
  foldedAt?: number;
  /** How far down it lies, in a table that is scrolled to be read. */
  top?: number;
  selected?: boolean;
}

export interface Reading {
  headers: string[];
  rows: TableRow[];
  /** How many rows it says that it has. That is more than were read, if others are on other pages. */
  totalRows?: number;
  /** It was read in one go, so it cannot have changed meanwhile. */
  isInstant?: boolean;
  /** The reading ended before the table did, as it was asked to. */
  goesOn?: boolean;
  /** There may be more, which only scrolling would show, and the step may not scroll. */
  needsScrolling?: boolean;
}

export interface Wanted {
  /** Earlier rows may be left out, in a table whose rows are numbered. */
  from?: number;
  /** Asked of the rows that have just been read. */
  isEnough?(rows: readonly TableRow[]): boolean;
}

/** One kind of table, as a step gets at its rows. */
export interface TableSource {
  read(wanted?: Wanted): Promise<Reading>;
  count(): Promise<number>;
  /** The control of a cell, which is scrolled to if it exists only in view. Nothing if the row shows other texts now. */
  cellOf(row: TableRow, column: number): Promise<Control | undefined>;
  /** The row as it is now, at its place. */
  reread(row: TableRow): Promise<TableRow | undefined>;
  /** Scrolls to where it was found. */
  putBack(): Promise<void>;
}

export function requireWithinLimit(table: Control, rows: number): void {
  if (rows <= MAX_TABLE_ROWS) return;
  throw new DeskhandError(
    'invalid_request',
    `${controlLabel(table)} has more than the limit of ${MAX_TABLE_ROWS} rows.`,
    {
      hint: 'Filter it in the application first.',
    },
  );
}

export function notWhole(table: Control, why: string, hint?: string): DeskhandError {
  return new DeskhandError('target_unavailable', `${controlLabel(table)} cannot be read whole: ${why}.`, {
    hint,
  });
}

type Cells = readonly (string | null)[];

export const sameCells = (one: Cells, other: Cells): boolean =>
  one.length === other.length && one.every((cell, column) => cell === other[column]);
