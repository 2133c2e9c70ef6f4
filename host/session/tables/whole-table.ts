import { DeskhandError } from '../../contract/index.ts';
import { controlLabel } from '../../base/text.ts';
import { withColumns } from './columns.ts';
import type { OpenTable } from './open-table.ts';
import type { Scroller } from './scroller.ts';
import { sameCells, type Reading } from './source.ts';
import { Unfolding } from './unfolding.ts';

const MAX_READINGS = 4;

/** Every row, as the table held them at one moment. The table is left as it was found. */
export function readWhole(
  scroller: Scroller,
  open: OpenTable,
  { expand, columns }: { expand: boolean; columns?: readonly string[] },
): Promise<Reading> {
  const { table, source } = open;
  const unfolding = new Unfolding(scroller, open);
  const narrowed = (reading: Reading) => (columns ? withColumns(reading, columns, table.control) : reading);
  async function read(): Promise<Reading> {
    let reading = await source.read();
    const { dryRun } = scroller.step.session.context.restrictions;
    while (expand && !dryRun && (await unfolding.deeper(reading))) reading = await source.read();
    // No application holds still for us, but two readings that agree show that it did.
    for (let count = 1; !reading.isInstant && !reading.needsScrolling; count++) {
      if (count === MAX_READINGS) {
        throw new DeskhandError(
          'stale_observation',
          `${controlLabel(table.control)} changed each time that it was read.`,
          {
            hint: 'Wait until it has loaded, or stop what refreshes it.',
          },
        );
      }
      const earlier = reading;
      reading = await source.read();
      if (agree(narrowed(earlier), narrowed(reading))) break;
      scroller.step.progress.log('it changed while it was read');
    }
    return narrowed(reading);
  }
  return scroller.thenUndo(read, () => unfolding.foldBack().then(() => source.putBack()));
}

function agree(one: Reading, other: Reading): boolean {
  return (
    sameCells(one.headers, other.headers) &&
    one.rows.length === other.rows.length &&
    one.rows.every(({ cells }, at) => sameCells(cells, other.rows[at]?.cells ?? []))
  );
}
