import { statSync } from 'node:fs';
import { quote } from '../../base/text.ts';
import { DeskhandError, type ItemRecord, type RowDecision } from '../../contract/index.ts';
import { mistake } from '../language/mistake.ts';
import { countsOf, type BatchState } from '../ledger/batch-state.ts';
import type { Batches } from '../ledger/batches.ts';
import { FileLedger, readLedger, type Reading } from '../ledger/file-ledger.ts';
import type { Ledger } from '../ledger/ledger.ts';
import { placeToGoOn } from './going-on.ts';
import { writeResultsOf } from './results-file.ts';
import type { RunStore, StoredRun } from '../ledger/run-store.ts';
import { verdictOf } from './verdict.ts';

/** A console asks for a batch's rows a page at a time. */
const KEEP_READING_MS = 60_000;

/** The runs that are not going on, as their ledgers tell of them. */
export class PastRuns {
  readonly #store: RunStore;
  readonly #batches: Batches;
  #latest?: { stamp: string; reading: Promise<Reading>; timer: NodeJS.Timeout };
  /** By run, for those whose host was killed. */
  readonly #counts = new Map<string, { stamp: string; counts: StoredRun['counts'] }>();

  constructor(store: RunStore, batches: Batches) {
    this.#store = store;
    this.#batches = batches;
  }

  async summaryOf(run: StoredRun): Promise<StoredRun> {
    if (run.endedAt !== undefined) return run;
    const stamp = this.#stampOf(run);
    const known = this.#counts.get(run.id);
    const counts = known?.stamp === stamp ? known.counts : countsOf(await this.rowsOf(run));
    this.#counts.set(run.id, { stamp, counts });
    return {
      ...run,
      counts,
      status: run.fleet ? 'detached' : 'interrupted',
      position: undefined,
      pausesAfterRow: undefined,
    };
  }

  async rowsOf(run: StoredRun): Promise<readonly ItemRecord[]> {
    const stamp = this.#stampOf(run);
    if (this.#latest?.stamp !== stamp) {
      clearTimeout(this.#latest?.timer);
      const timer = setTimeout(() => (this.#latest = undefined), KEEP_READING_MS).unref();
      this.#latest = { stamp, timer, reading: readLedger(this.#batches.fileOfRun(run)) };
    }
    return (await this.#latest.reading).state.settle().rowsOf(run.id);
  }

  /** For a batch that no run has. Gives the row as it stood. */
  async decide(id: string, key: string, decision: RowDecision): Promise<ItemRecord> {
    const stored = this.#store.read(id);
    // That takes in a run of release 0.1.0, and tells of a ledger that has lost its end.
    const batches = stored.rows && !stored.dryRun ? await this.#batches.of(stored.name) : [];
    const run = this.#store.read(id);
    const file = this.#batches.fileOfRun(run);
    const reading = batches.find((batch) => batch.id === run.batch) ?? (await readLedger(file));
    if (reading.flaw)
      throw mistake(`What the run ${id} has done cannot be told: its ledger is lost or damaged.`);
    const ledger = new FileLedger(file, reading, run.batch && this.#store.journalOf(id));
    const before = await decideIn(ledger, key, decision).finally(() => ledger.close());
    this.followLedger(ledger.state);
    if (run.batch) await writeResultsOf(run, file);
    return before;
  }

  /** Brings the summaries of a batch's runs up to date with it. */
  followLedger(state: BatchState, except?: string): void {
    for (const run of state.runs.flatMap((id) => (id === except ? [] : (this.#store.find(id) ?? [])))) {
      const verdict = verdictOf(state.rowsOf(run.id));
      if (verdict.status === 'completed')
        this.#store.save({ ...run, ...verdict, endedAt: run.endedAt ?? Date.now() });
      else if (run.endedAt !== undefined)
        this.#store.save({ ...run, ...(run.status === 'completed' ? verdict : { counts: verdict.counts }) });
    }
  }

  #stampOf(run: StoredRun): string {
    const file = this.#batches.fileOfRun(run);
    const { size, mtimeMs } = statSync(file, { throwIfNoEntry: false }) ?? {};
    return `${file} ${size} ${mtimeMs}`;
  }
}

/** Gives the row as it stood. */
export async function decideIn(ledger: Ledger, key: string, decision: RowDecision): Promise<ItemRecord> {
  const row = ledger.state.row(key);
  if (!row) throw new DeskhandError('not_found', `That batch has no row ${quote(key, 80)}.`);
  if (row.status === 'running') throw mistake(`The row ${quote(key, 80)} is being entered just now.`);
  if (ledger.state.away?.keys.has(key))
    throw mistake(
      `A fleet has the row ${quote(key, 80)}, and may enter it at any moment.`,
      'Fetch what it has done with "deskhand fleet attach", or cancel the run.',
    );
  if (row.status === 'done' && decision.decision === 'skip')
    throw mistake(`The row ${quote(key, 80)} is done, so it cannot be skipped.`);
  if (decision.from && decision.decision !== 'rerun')
    throw mistake('Only a row that is run again goes on from a place.');
  const from = decision.decision === 'rerun' ? placeToGoOn(ledger.state, row, decision.from) : undefined;
  const before = { ...row };
  await ledger.add({ fact: 'decided', key, ...decision, from });
  return before;
}
