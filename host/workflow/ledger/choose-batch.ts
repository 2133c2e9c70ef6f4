// Which batch a sheet belongs to. Wherever that cannot be told, it refuses, and says what it found.
import { plural, quote, word } from '../../base/text.ts';
import { DeskhandError, isSameFleet, type FleetPlace, type ItemRecord } from '../../contract/index.ts';
import { ChoiceNeeded } from '../batch/choice-needed.ts';
import { plainName } from '../language/spelling.ts';
import { fileIdentity } from '../batch/written-files.ts';
import { mistake } from '../language/mistake.ts';
import { StillAway } from './away.ts';
import { hasActed, type BatchState } from './batch-state.ts';
import type { Fact } from './facts.ts';
import { overlapOf, type Overlap, type Sheet } from './overlap.ts';

export interface KnownBatch {
  id: string;
  state: BatchState;
  /** Its latest run, and the sheet that that read. */
  run: string;
  file?: string;
  isGoing?: boolean;
  /** Set if its ledger is lost or damaged. `state` is then only what could still be read of it. */
  flaw?: string;
}

export interface Wish {
  /** `fresh` refuses rows that have been acted on. `continue` resumes if there is anything to resume. */
  start: 'fresh' | 'resume' | 'continue' | 'restart';
  /** A run of the batch that is meant. */
  run?: string;
  /** Where the rows are to be done. It may already have some of them. */
  fleet?: FleetPlace;
}

export interface Choice<Batch> {
  /** Absent for a new batch. */
  batch?: Batch;
  replaces: string[];
  /** What the batch must learn before it takes this sheet. */
  facts: Fact[];
  /** By the sheet's key, what is known of each row. */
  known: Map<string, ItemRecord>;
}

type Fit<Batch = KnownBatch> = Batch & Overlap & { sameFile: boolean };

const BOTH_WAYS = 'Add --resume to run only the other rows, or --restart to run every row again.';

export const listKeys = (keys: readonly string[]): string =>
  `${keys
    .slice(0, 5)
    .map((key) => quote(key, 40))
    .join(', ')}${keys.length > 5 ? ', …' : ''}`;

const rowsOf = ({ rows }: Overlap) => [...rows.values()].map(({ row }) => row);

/** `batches` has the latest first. */
export async function chooseBatch<Batch extends KnownBatch>(
  sheet: Sheet,
  batches: readonly Batch[],
  { start, run, fleet }: Wish,
): Promise<Choice<Batch>> {
  const all: Fit<Batch>[] = [];
  for (const batch of batches) {
    const sameFile = !!batch.file && fileIdentity(batch.file) === fileIdentity(sheet.file);
    all.push({ ...batch, ...(await overlapOf(sheet, batch.state)), sameFile });
  }
  const named = all.find(({ state }) => run !== undefined && state.runs.includes(run));
  if (run !== undefined && !named && start === 'resume')
    throw mistake(`${quote(run, 60)} is no run of a batch of this workflow.`, 'The console lists the runs.');
  const whole = all.filter((one) => one.hasWholeRow || one === named || (one.flaw && one.sameFile));
  const fitting = whole.length ? whole : byKeysAlone(sheet, all, start);
  const going = fitting.find(({ isGoing }) => isGoing);
  if (going) throw new DeskhandError('rate_limited', `That run is still going, as ${going.run}.`);
  // A lost ledger has its own refusal, which --restart gets past.
  const away = fitting.flatMap((one) =>
    one.state.away && !one.flaw ? { ...one, ...one.state.away, batch: one.id } : [],
  );
  const stranded = away.find((one) => start === 'restart' || !isSameFleet(one, fleet));
  if (stranded) throw new StillAway(stranded.run, stranded);
  if (start === 'restart') return { replaces: fitting.map(({ id }) => id), facts: [], known: new Map() };

  const current = withoutReplaced(fitting);
  const batch = (named && current.find(({ id }) => id === named.id)) ?? current[0];
  for (const one of current) requireWhole(one);
  if (!batch) {
    if (start === 'resume') throw nothingToResume(all);
    return { replaces: [], facts: [], known: new Map() };
  }
  const isNamed = batch.id === named?.id;
  const others = current.filter((one) => one !== batch);
  const known = new Map([...batch.rows].map(([key, { row }]) => [key, row]));
  const facts: Fact[] = [...known].flatMap(([to, { key }]) =>
    key === to ? [] : { fact: 'renamed', key, to },
  );
  const elsewhere = others.flatMap(({ rows, state }) =>
    [...rows].map(([key, fit]) => ({ key, ...fit, state })),
  );
  for (const { key, row, same, state } of elsewhere) {
    const own = known.get(key);
    if (!hasActed(row) || (own && (hasActed(own) || !same)) || (isNamed && !same)) continue;
    known.set(key, { ...row, key });
    facts.push({ fact: 'taken', item: { ...row, key }, stages: state.trailOf(row.key)?.stages });
  }

  const unjoinable = away.find((one) => one.batch !== batch.id || facts.length);
  if (unjoinable) throw new StillAway(unjoinable.run, unjoinable);
  const acted = [...known].filter(([, row]) => hasActed(row)).map(([key]) => key);
  if (start === 'fresh' && acted.length && !away.length) {
    const message = `The run ${batch.run} has already worked on ${plural(acted.length, 'row')} of this sheet: ${listKeys(acted)}.`;
    throw new ChoiceNeeded('start', message, BOTH_WAYS);
  }
  const foreign = current.find(
    ({ state }) => plainName(state.header?.keyColumn ?? '') !== plainName(sheet.key),
  );
  if (foreign) {
    if (!acted.length && !away.length)
      return { replaces: current.map(({ id }) => id), facts: [], known: new Map() };
    const column = word(foreign.state.header?.keyColumn ?? '');
    throw mistake(`The earlier run of these rows had the key column ${column}.`, 'Give that as --key.');
  }
  const rival = others.find(({ rows }) => [...rows.keys()].some((key) => batch.rows.has(key)));
  if (rival && !isNamed) {
    throw mistake(
      `These rows fit two batches: those of the runs ${batch.run} (${describe(batch)}) and ${rival.run} (${describe(rival)}).`,
      'Say which is meant, with --resume --run RUN.',
    );
  }
  requireKeysKept(sheet, batch, known, start === 'fresh' || isNamed);
  return { batch, replaces: isNamed ? [] : others.map(({ id }) => id), facts, known };
}

const describe = ({ file }: KnownBatch) => quote(file ?? '', 200);

/**
 * With no whole row in common, two sheets are strangers, as January and February are. The exceptions are a sheet of
 * unfinished rows that have been mended, perhaps with new rows beside them, and the very file that a run was cut off in.
 */
function byKeysAlone<One extends Fit>(sheet: Sheet, all: readonly One[], start: Wish['start']): One[] {
  const mayBeMended = (one: One, { status }: ItemRecord) =>
    status !== 'done' &&
    (status !== 'pending' || (!one.isGoing && !one.state.away && sheet.columns.length > 1));
  const areMended = (one: One, rows = [...one.rows.values()]) =>
    rows.every(({ row, near }) => near && mayBeMended(one, row));
  const isMending = (one: One) =>
    (one.rows.size === sheet.items.length || rowsOf(one).some(hasActed)) && areMended(one);
  // Rows that came later may be those of another sheet, which passed for the first one mended.
  const mendsFirstSheet = (one: One) => {
    const first = [...one.rows.values()].filter(({ row }) => one.state.cameFirst(row.key));
    return first.some(({ row }) => hasActed(row)) && areMended(one, first);
  };
  const wasCutOff = (one: One) => one.sameFile && rowsOf(one).some(({ status }) => status === 'pending');
  const fitting = all.filter(isMending).slice(0, 1);
  if (fitting.length || start === 'restart') return fitting;
  const cutOff = all.find((one) => wasCutOff(one) && rowsOf(one).some(hasActed));
  const doubtful = cutOff ?? all.find(mendsFirstSheet);
  if (!doubtful) return [];
  throw mistake(
    cutOff
      ? `The run ${cutOff.run} was cut off in this file, which still has its keys, but none of its values.`
      : `Some rows look like unfinished ones of the run ${doubtful.run} and others do not, so it cannot be told whether this is its sheet.`,
    `If these are the same rows, add --resume --run ${doubtful.run}. If they are others, add --restart.`,
  );
}

/** Takes from each batch the rows in which a later one stands in its place. */
function withoutReplaced<One extends Fit>(fitting: readonly One[]): One[] {
  return fitting.flatMap((one) => {
    const later = fitting.filter(({ state }) => state.replaces.has(one.id));
    const rows = new Map([...one.rows].filter(([key]) => !later.some((other) => other.rows.has(key))));
    return later.length && !rows.size ? [] : { ...one, rows };
  });
}

function requireWhole({ flaw, run, state }: Fit): void {
  if (!flaw) return;
  const acted = state.allRows.filter(hasActed).map(({ key }) => key);
  const found = acted.length
    ? ` What is left shows that it worked on at least ${plural(acted.length, 'row')}: ${listKeys(acted)}.`
    : '';
  throw mistake(
    `${flaw}, so it cannot be told which rows the run ${run} has done.${found}`,
    'Look in the application, take the rows that are done out of the sheet, and add --restart.',
  );
}

function nothingToResume(all: readonly Fit[]): DeskhandError {
  const near = all.find(
    (one) => one.flaw ?? (one.sameFile || one.lookalikes.length || rowsOf(one).some(hasActed)),
  );
  const message = 'No earlier run of this workflow had any of these rows, so there is nothing to resume.';
  if (!near) return mistake(message, 'Leave out --resume to run them all.');
  if (near.flaw) requireWhole(near);
  const acted = near.state.allRows.filter(hasActed).map(({ key }) => key);
  return mistake(
    `${message} The run ${near.run} (${describe(near)}) worked on ${plural(acted.length, 'row')} with other keys or values: ${listKeys(acted)}.`,
    `If a spreadsheet has changed the keys, put them back. If it has changed the values, add --run ${near.run}. Only if these are other rows, leave out --resume.`,
  );
}

/** Rows that are done have gone from the sheet while new keys have come: they may be the same rows. */
function requireKeysKept(sheet: Sheet, batch: Fit, known: Map<string, ItemRecord>, isAssured: boolean): void {
  const lookalikes = batch.lookalikes.filter((key) => !known.has(key));
  const added = sheet.items.filter(({ key }) => !known.has(key)).map(({ key }) => key);
  if (!lookalikes.length && (isAssured || !batch.vanished.length || !added.length)) return;
  const gone = `The sheet has lost ${plural(batch.vanished.length, 'key')} that the run ${batch.run} worked on (${listKeys(batch.vanished.map(({ key }) => key))})`;
  throw lookalikes.length
    ? mistake(
        `${gone}, and has their values under new keys (${listKeys(lookalikes)}).`,
        'If a spreadsheet has changed the keys, put them back. If those rows are new, run them from a sheet of their own.',
      )
    : mistake(
        `${gone}, and has new ones (${listKeys(added)}).`,
        `If a spreadsheet has changed the keys, put them back. If those rows are new, add --run ${batch.run}.`,
      );
}
