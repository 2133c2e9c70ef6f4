import type { Rect } from './geometry.ts';

/** Some rows of a table. Its columns are those that show, in the order in which they show. */
export interface TablePage {
  headers: string[];
  rows: string[][];
  totalRows: number;
  /** For each of those columns, its number as a cell's place gives it, where the two differ. */
  columns?: number[];
  /** In a table of one column, the texts that each of these rows is made of, such as a name and a town. */
  parts?: string[][];
  /** The rows among these that the application has hidden, by their number in the table. */
  hiddenRows?: number[];
  /** The cells among these at which a tree is folded. */
  folded?: { row: number; column: number }[];
  /** Its application may load more rows once the last has been scrolled into view. */
  mayGrow?: boolean;
}

export interface DrawnRow {
  /** As `cellAt` takes it: in the whole table if its rows are numbered, and otherwise among those that are drawn. */
  index: number;
  /** The same for as long as this row stays drawn. */
  key?: string;
  /** `null` for a column that is not drawn. */
  cells: (string | null)[];
  /** In the units of `view`. */
  top: number;
  bottom: number;
  /** The column whose cell unfolds it, if it is a folded row of a tree. */
  foldedAt?: number;
  selected?: boolean;
}

/** What a table, list or editor has drawn at one moment. */
export interface DrawnPart {
  headers: (string | null)[];
  rows: DrawnRow[];
  isNumbered: boolean;
  /** Where it tells. */
  totalRows?: number;
  /** It has rows or columns that it has not drawn. */
  partial: boolean;
  /** It is loading, or has not yet drawn what is in view. */
  busy: boolean;
  /** The part in view, within all that it scrolls over. */
  view: Rect;
  /** Between which places the corner of `view` moves, to show all of it. */
  room: { top: number; bottom: number; right: number };
}
