import { quote } from '../../base/text.ts';
import type { OpenTable } from './open-table.ts';
import { mayNotScroll, type Scroller } from './scroller.ts';
import { notWhole, requireWithinLimit, type Reading, type TableRow } from './source.ts';

const TURNS_MS = 5000;
const LOADS_MS = 1000;

interface Opened {
  row: TableRow;
  column: number;
  /** How many rows that brought. */
  gained: number;
}

/** Unfolds a tree so that all its rows can be read, and folds it again. */
export class Unfolding {
  readonly #scroller: Scroller;
  readonly #open: OpenTable;
  /** In the order in which they were unfolded, so that each row's number is right again when its turn comes back. */
  readonly #opened: Opened[] = [];

  constructor(scroller: Scroller, open: OpenTable) {
    this.#scroller = scroller;
    this.#open = open;
  }

  /** Unfolds each folded row of this reading once. False if it has none. */
  async deeper({ rows }: Reading): Promise<boolean> {
    const folded = rows.filter(({ foldedAt }) => foldedAt !== undefined);
    if (folded.length && !this.#scroller.isAllowed) throw mayNotScroll(this.#open.table);
    let changed = false;
    for (const row of folded.toReversed()) {
      const column = row.foldedAt ?? 0;
      const gained = await this.#turn(row, column, true);
      if (gained) this.#opened.push({ row, column, gained });
      changed ||= gained > 0;
    }
    return changed;
  }

  /** With `kept`, the rows above that one in the tree stay open. Gives its number then. */
  async foldBack(kept = -1): Promise<number> {
    let index = kept;
    const way: { opened: Opened; offset: number }[] = [];
    for (const opened of this.#opened.splice(0).toReversed()) {
      const { row, column, gained } = opened;
      await this.#turn(row, column, false);
      if (index > row.index + gained) index -= gained;
      else if (index > row.index) {
        way.unshift({ opened, offset: index - row.index });
        index = row.index;
      }
    }
    for (const { opened, offset } of way) {
      await this.#turn({ ...opened.row, index }, opened.column, true);
      index += offset;
    }
    return index;
  }

  /** Gives the number of rows that came or went. A folder may turn out to be empty. */
  async #turn(row: TableRow, column: number, expanded: boolean): Promise<number> {
    const { table, source } = this.#open;
    const refused = notWhole(
      table.control,
      `its row ${quote(row.cells.find(Boolean) ?? '', 60)} could not be ${expanded ? 'unfolded' : 'folded again'}`,
      'Unfold it in an earlier step, or add "expand: false" to take only the rows that are unfolded.',
    );
    this.#scroller.prepare(table);
    const before = await source.count();
    requireWithinLimit(table.control, before);
    const control = await source.cellOf(row, column);
    if (!control || !(await this.#scroller.perform({ ...table, control }, { type: 'expand', expanded })))
      throw refused;
    const { step } = this.#scroller;
    let after = before;
    const hasChanged = async () => (after = await source.count()) !== before;
    const hasTurned = async () => (await source.cellOf(row, column))?.expanded === expanded;
    if (
      await step.until(TURNS_MS, async () =>
        (await hasChanged()) || (await hasTurned()) ? undefined : refused,
      )
    )
      throw refused;
    // Its rows may be loaded only now.
    if (after === before && expanded)
      await step.until(LOADS_MS, async () => ((await hasChanged()) ? undefined : refused));
    return Math.abs(after - before);
  }
}
