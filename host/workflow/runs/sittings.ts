import { quote } from '../../base/text.ts';
import { isSameFleet, type ItemRecord, type PhaseOutline, type RunSummary } from '../../contract/index.ts';
import type { Item } from '../batch/rows.ts';
import { fileIdentity } from '../batch/written-files.ts';
import { mistake } from '../language/mistake.ts';
import { StillAway } from '../ledger/away.ts';
import { BatchState, hasActed } from '../ledger/batch-state.ts';
import type { Batches, StoredBatch } from '../ledger/batches.ts';
import { chooseBatch, type Wish } from '../ledger/choose-batch.ts';
import { rowsFacts, type Fact } from '../ledger/facts.ts';
import { FileLedger, readLedger } from '../ledger/file-ledger.ts';
import type { Run, Sitting } from './run.ts';
import type { RunStore, StoredRun } from '../ledger/run-store.ts';

export interface SittingRequest extends Wish {
  workflow: string;
  /** Without their secrets. */
  items: Item[];
  rows?: RunSummary['rows'];
  columns: string[];
  /** Set if it is noted how far each record comes. */
  phases?: PhaseOutline[];
  dryRun?: boolean;
}

interface Places {
  store: RunStore;
  batches: Batches;
  active: readonly Run[];
}

/** A sitting, in a new run or in the `earlier` one that it goes on with. */
type Prepared = Sitting & { id: string; earlier?: StoredRun };

const blank = () => ({ state: new BatchState(), last: 0 });
const pending = (item: Item): ItemRecord => ({ ...item, status: 'pending', outputs: {} });

/** Finds the ledger for a start, and writes nothing to it. Throws where starting could repeat a row unasked. */
export async function prepareSitting(request: SittingRequest, places: Places): Promise<Prepared> {
  const { workflow, items, rows, columns, phases, dryRun, run } = request;
  const { store, batches, active } = places;
  if (!rows)
    return inOwnJournal(request, store, run === undefined ? undefined : singleRun(store.read(run), request));

  const sheet = { ...rows, items, columns };
  const runs = store.all().filter((one) => one.name === workflow && !one.dryRun);
  const isOfSheet = (one: StoredRun) => !!one.rows && fileIdentity(one.rows.file) === fileIdentity(rows.file);
  const stored = (await batches.of(workflow)).map((batch) => {
    const holder = active.find((one) => one.batch === batch.id);
    return holder ? { ...batch, run: holder.id, isGoing: true } : batch;
  });
  const known = [...active.flatMap((one) => asGoing(one, workflow, columns)), ...stored];
  // A start that was refused is the one thing that can be resumed without a batch.
  const refused = runs.find(
    (one) => one.version > 1 && !one.batch && (run ? one.id === run : isOfSheet(one)),
  );
  const wish: Wish = refused && request.start === 'resume' ? { start: 'continue' } : request;
  const choice = await chooseBatch(sheet, known, { ...wish, fleet: dryRun ? undefined : request.fleet });
  if (dryRun && choice.batch && [...choice.known.values()].some(hasActed))
    throw mistake('A dry run cannot go on with a real one: it would mark rows as done.');
  if (dryRun) return inOwnJournal(request, store);

  const { batch, replaces } = choice;
  const isFree = ({ id }: StoredRun) => !active.some((one) => one.id === id);
  const own = runs.filter((one) => isFree(one) && batch?.state.runs.includes(one.id));
  const earlier =
    own.find(({ id }) => id === run) ??
    own.find(isOfSheet) ??
    (!batch && refused && isFree(refused) ? refused : undefined);
  const id = earlier?.id ?? store.newId();
  const header = batches.headerFor(id, workflow, rows.key);
  const ledgerFile = batches.fileOf(batch?.id ?? header.id);
  const sitting: Fact = {
    fact: 'sitting',
    run: id,
    at: Date.now(),
    file: rows.file,
    columns,
    replaces,
    phases,
  };
  return {
    id,
    earlier,
    batch: batch?.id ?? header.id,
    ledgerFile,
    ledger: new FileLedger(ledgerFile, batch ?? blank(), store.journalOf(id)),
    opening: [...(batch ? choice.facts : [header]), sitting, ...rowsFacts(items)],
    rows: items.map((item) => choice.known.get(item.key) ?? pending(item)),
  };
}

/** For a run whose ledger has all that it needs: it only goes on with the sitting that it had. */
export async function reopenSitting(
  run: StoredRun,
  { store, batches }: Omit<Places, 'active'>,
): Promise<Sitting> {
  const ledgerFile = batches.fileOfRun(run);
  const reading = await readLedger(ledgerFile);
  if (reading.flaw) throw mistake(`The ledger of the run ${run.id} ${reading.flaw}.`);
  const ledger = new FileLedger(ledgerFile, reading, run.batch && store.journalOf(run.id));
  return { ledger, ledgerFile, batch: run.batch, opening: [], rows: [...ledger.state.rowsOf(run.id)] };
}

/** Another kind of run would have its records overwritten. */
function singleRun(run: StoredRun, { workflow, dryRun }: SittingRequest): StoredRun {
  if (run.name !== workflow)
    throw mistake(`The run ${run.id} is of another workflow, ${quote(run.name, 80)}.`);
  if (run.rows) throw mistake(`The run ${run.id} had a sheet.`, 'Give it again, with --each and --key.');
  if (run.dryRun || dryRun) throw mistake('A dry run and a real one cannot go on with each other.');
  return run;
}

async function inOwnJournal(
  { items, columns, phases, fleet }: SittingRequest,
  store: RunStore,
  earlier?: StoredRun,
): Promise<Prepared> {
  const id = earlier?.id ?? store.newId();
  const ledgerFile = store.journalOf(id);
  const reading = earlier ? await readLedger(ledgerFile) : undefined;
  if (reading?.flaw)
    throw mistake(`The journal of the run ${id} ${reading.flaw}, so it cannot be told what it has sent.`);
  const away = reading?.state.away;
  if (away && !isSameFleet(away, fleet)) throw new StillAway(id, away);
  const ledger = new FileLedger(ledgerFile, reading ?? blank());
  return {
    id,
    earlier,
    ledger,
    ledgerFile,
    opening: [{ fact: 'sitting', run: id, at: Date.now(), columns, phases }, ...rowsFacts(items)],
    rows: items.map((item) => ledger.state.row(item.key) ?? pending(item)),
  };
}

/** A run that is going on, by its sheet: its ledger may not have heard of it yet. */
function asGoing(run: Run, workflow: string, columns: string[]): StoredBatch[] {
  const { id, name, rows } = run.summary;
  if (name !== workflow || !rows || !run.batch) return [];
  const state = BatchState.of([
    { fact: 'batch', version: 1, id: run.batch, workflow, keyColumn: rows.key, at: 0 },
    { fact: 'sitting', run: id, at: 0, columns },
    { fact: 'rows', items: run.items },
  ]);
  return [{ id: run.batch, state, run: id, isGoing: true, last: 0, lastInput: 0 }];
}
