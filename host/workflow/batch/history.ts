import { realpathSync } from 'node:fs';
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { ItemRecord } from '../../contract/index.ts';
import { plural, quote, word } from '../../base/text.ts';
import { parseDecimal } from '../language/decimal.ts';
import { mistake } from '../language/mistake.ts';
import type { RunSummary } from '../../contract/index.ts';
import { plainName } from './columns.ts';
import type { Item } from './rows.ts';

export interface Sheet {
  file: string;
  key: string;
  items: readonly Item[];
  /** The params that its columns fill, secret ones aside. They tell one row from another with the same key. */
  params: readonly string[];
}

export interface PastRun {
  run: Pick<RunSummary, 'id' | 'rows' | 'status' | 'counts'>;
  /** Every row that it has ever had. */
  records(): readonly ItemRecord[];
}

/** What earlier runs of a workflow have done with a sheet's rows. */
export interface History {
  /** The runs that had this sheet or rows of it, the latest first. */
  runs: PastRun['run'][];
  /** The run to go on with. */
  latest?: PastRun['run'];
  /** By the sheet's key, the rows whose input has gone out. `changed` marks those that the sheet now has otherwise. */
  acted: Map<string, { record: ItemRecord; run: string; changed: boolean }>;
  /** A run of this file whose journal has gone. */
  lost?: string;
}

const ROWS_A_TURN = 5000;
const hasActed = ({ status }: ItemRecord) => status === 'done' || status === 'needs_review';

/** A spreadsheet that saves the file again turns 001 into 1, and 1.50 into 1.5. */
const asSaved = (text: string) =>
  (text.length < 100 ? parseDecimal(text)?.toFixed() : undefined) ?? text.trim();

function realFile(file: string): string {
  try {
    return realpathSync.native(file);
  } catch {
    return file;
  }
}

/** Finds in one earlier run the record of each of the sheet's rows. */
function finderIn(records: readonly ItemRecord[], sheet: Sheet, keyColumn: string) {
  const columns = sheet.params.filter((name) => records.some(({ params }) => Object.hasOwn(params, name)));
  const valuesOf = ({ params }: Item) => JSON.stringify(columns.map((name) => asSaved(params[name] ?? '')));
  const sameKeys = plainName(keyColumn) === plainName(sheet.key);
  const sheetKeys = new Set(sheet.items.map(({ key }) => key));
  const exact = new Map(sameKeys ? records.map((record) => [record.key, record]) : []);
  // With another key column, only the values can tell the rows.
  const looseKey = (row: Item) => (sameKeys ? asSaved(row.key) : valuesOf(row));
  const others = sameKeys ? records.filter(({ key }) => !sheetKeys.has(key)) : columns.length ? records : [];
  const loose = new Map(others.map((record) => [looseKey(record), record]));
  return (item: Item) => {
    const record = exact.get(item.key) ?? (loose.size ? loose.get(looseKey(item)) : undefined);
    if (!record) return undefined;
    const differs = (name: string) => record.params[name] !== item.params[name];
    return { record, same: !columns.some(differs) || valuesOf(record) === valuesOf(item) };
  };
}

/**
 * A run had this sheet if it had one whole row of it, whatever the file was called, or left this very file
 * unfinished. So January and February, each with keys from 1, are strangers. `past` has the latest first.
 */
export async function historyOf(sheet: Sheet, past: readonly PastRun[]): Promise<History> {
  const history: History = { runs: [], acted: new Map() };
  const file = realFile(sheet.file);
  // Rows that a later start has taken up afresh.
  const settled = new Set<string>();
  for (const { run, records: read } of past) {
    const records = read();
    const sameFile = realFile(run.rows?.file ?? '') === file;
    if (sameFile && !records.length && !history.latest && run.status !== 'waiting') history.lost ??= run.id;
    const find = finderIn(records, sheet, run.rows?.key ?? '');
    const found = [];
    for (const [index, item] of sheet.items.entries()) {
      if (index % ROWS_A_TURN === 0) await nextTurn();
      const match = find(item);
      if (match) found.push({ key: item.key, ...match });
    }
    if (!found.some(({ same }) => same) && !(sameFile && run.status !== 'completed')) continue;
    history.runs.push(run);
    // A start that was refused took up nothing.
    if (records.every(({ status }) => status === 'pending')) continue;
    history.latest ??= run;
    for (const { key, record, same } of found.filter(({ key }) => !settled.has(key))) {
      if (hasActed(record)) history.acted.set(key, { record, run: run.id, changed: !same });
      if (hasActed(record) || same) settled.add(key);
    }
  }
  history.latest ??= history.runs[0];
  return history;
}

export const listKeys = (keys: readonly string[]): string =>
  `${keys
    .slice(0, 5)
    .map((key) => quote(key, 40))
    .join(', ')}${keys.length > 5 ? ', …' : ''}`;

/** The run that this start goes on with, if any. Throws where starting would repeat a row unasked. */
export function runToGoOnWith(history: History, sheet: Sheet, wish: 'fresh' | 'resume'): string | undefined {
  const { latest, acted, lost } = history;
  if (lost) {
    throw mistake(
      `The journal of ${lost}, an earlier run of this file, has gone, so it cannot be told which rows are done.`,
      'Take the rows that are done out of the sheet, and add --restart.',
    );
  }
  if (wish === 'fresh') {
    const [first] = acted.values();
    if (!first) return undefined;
    throw mistake(
      `The run ${first.run} has already worked on ${plural(acted.size, 'row')} of this sheet: ${listKeys([...acted.keys()])}.`,
      'Add --resume to run only the other rows, or --restart to run every row again.',
    );
  }
  if (!latest) {
    throw mistake(
      'No earlier run of this workflow had any of these rows, so there is nothing to resume.',
      'Leave out --resume to run them all.',
    );
  }
  if (plainName(latest.rows?.key ?? '') === plainName(sheet.key)) return latest.id;
  throw mistake(
    `The earlier run of these rows had the key column ${word(latest.rows?.key ?? '')}.`,
    'Give that as --key.',
  );
}
