import { DeskhandError, type ExtractedTable } from '../../contract/index.ts';
import { controlLabel, withoutDirectionMarks } from '../../base/text.ts';
import type { OpenTable } from './open-table.ts';
import type { Scroller } from './scroller.ts';
import { sameCells, type Reading } from './source.ts';
import { Unfolding } from './unfolding.ts';

const MAX_READINGS = 4;

/** Every row, as the table held them at one moment. The table is left as it was found. */
export function readWhole(
  scroller: Scroller,
  open: OpenTable,
  { expand }: { expand: boolean },
): Promise<Reading> {
  const { table, source } = open;
  const unfolding = new Unfolding(scroller, open);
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
      if (agree(earlier, reading)) break;
      scroller.step.progress.log('it changed while it was read');
    }
    return reading;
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

export const plainCell = (text: string): string => withoutDirectionMarks(text).replace(/\r\n?/g, '\n');

/** A name for each column that no other has. One with no header goes by its number. */
export function columnNames({ headers, rows }: Pick<Reading, 'headers' | 'rows'>): string[] {
  const length = rows.reduce((most, { cells }) => Math.max(most, cells.length), headers.length);
  const given = Array.from({ length }, (_, at) =>
    plainCell(headers[at] ?? '')
      .replace(/\s+/g, ' ')
      .trim(),
  );
  const taken = new Set(given);
  return given.map((header, at) => {
    if (header && given.indexOf(header) === at) return header;
    let [name, number] = [header || `Column ${at + 1}`, 1];
    const stem = name;
    while (taken.has(name)) name = `${stem} ${++number}`;
    taken.add(name);
    return name;
  });
}

export function asExtracted(reading: Reading): ExtractedTable {
  const headers = columnNames(reading);
  return {
    headers,
    rows: reading.rows.map(({ cells }) => headers.map((_, at) => plainCell(cells[at] ?? ''))),
  };
}

/** A last column with no header and nothing in it only fills the width, or holds the button that chooses columns. */
export function withoutFiller(reading: Reading): Reading {
  const { headers, rows } = reading;
  const last = headers.length - 1;
  if (headers[last] || !headers.some(Boolean) || rows.some(({ cells }) => cells[last])) return reading;
  const shortened = rows.map((row) => ({ ...row, cells: row.cells.slice(0, last) }));
  return withoutFiller({ ...reading, headers: headers.slice(0, last), rows: shortened });
}
