import { existsSync, readdirSync } from 'node:fs';
import path from 'node:path';
import { sha256 } from '../../base/home.ts';
import type { RunStore, StoredRun } from './run-store.ts';
import { BatchState } from './batch-state.ts';
import { chooseBatch, type KnownBatch } from './choose-batch.ts';
import { LEDGER_VERSION, type Fact } from './facts.ts';
import { factsIn, FileLedger, readLedger, type Reading } from './file-ledger.ts';

export type StoredBatch = KnownBatch & Reading;

const ENDING = '.jsonl';
/** A ledger's name tells its workflow, even if nothing else can be read of it. */
const prefixOf = (workflow: string) => `${sha256(workflow).slice(0, 12)}-`;

/** The folder `batches`: one ledger for each batch, whatever becomes of its runs, sheets and results. */
export class Batches {
  readonly #folder: string;
  readonly #runs: RunStore;

  constructor(home: string, runs: RunStore) {
    this.#folder = path.join(home, 'batches');
    this.#runs = runs;
  }

  fileOf(id: string): string {
    return path.join(this.#folder, path.basename(id) + ENDING);
  }

  /** A single run and a dry run are batches of their own, and their journal is their ledger. */
  fileOfRun({ id, batch }: Pick<StoredRun, 'id' | 'batch'>): string {
    return batch ? this.fileOf(batch) : this.#runs.journalOf(id);
  }

  /** The first fact of a batch that `run` begins. */
  headerFor(run: string, workflow: string, keyColumn: string): Extract<Fact, { fact: 'batch' }> {
    const id = prefixOf(workflow) + run;
    return { fact: 'batch', version: LEDGER_VERSION, id, workflow, keyColumn, at: Date.now() };
  }

  /** Every batch of a workflow, the latest first, with those whose ledger has been lost. */
  async of(workflow: string): Promise<StoredBatch[]> {
    const runs = this.#runs.all().filter((run) => run.name === workflow && run.rows && !run.dryRun);
    for (const run of runs.filter(({ version }) => version === 1).reverse()) await this.#takeIn(run);
    const batches = await this.#read(workflow);
    const traces = [...runs.filter(({ batch }) => batch), ...this.#runs.unreadable().map((id) => ({ id }))];
    for (const trace of traces) await this.#checkAgainst(batches, workflow, trace);
    return latestFirst([...batches.values()]);
  }

  async #read(workflow: string): Promise<Map<string, StoredBatch>> {
    const batches = new Map<string, StoredBatch>();
    for (const name of existsSync(this.#folder) ? readdirSync(this.#folder) : []) {
      if (!name.startsWith(prefixOf(workflow)) || !name.endsWith(ENDING)) continue;
      const id = name.slice(0, -ENDING.length);
      const reading = await readLedger(this.fileOf(id));
      const { run = id.slice(prefixOf(workflow).length), file } = reading.state.settle().sitting ?? {};
      batches.set(id, {
        ...reading,
        id,
        run,
        file,
        flaw: reading.flaw && this.#describeFlaw(id, reading.flaw),
      });
    }
    return batches;
  }

  /** A run's folder tells of a ledger that has gone or been cut short, and its journal shows which rows that had. */
  async #checkAgainst(
    batches: Map<string, StoredBatch>,
    workflow: string,
    { id: run, batch: named, rows }: Pick<StoredRun, 'id'> & Partial<StoredRun>,
  ): Promise<void> {
    const journal = await readLedger(this.#runs.journalOf(run));
    const { header, sitting } = journal.state.settle();
    const isReleased = !journal.last && !!journal.state.allRows[0]?.key;
    const takenIn = [...batches.values()].find(({ state }) => state.runs.includes(run));
    const id =
      named ?? takenIn?.id ?? (header?.workflow === workflow ? header.id : isReleased ? run : undefined);
    const batch = id === undefined ? undefined : batches.get(id);
    if (id === undefined || (batch?.state.sitting && batch.last >= journal.lastInput)) return;
    const flaw =
      id === run
        ? `The file run.json of the run ${run} cannot be read`
        : this.#describeFlaw(id, batch ? 'has lost its end' : 'has gone');
    // Each of a lost batch's runs may know other rows.
    if (batch) batch.flaw = flaw;
    batches.set(`${id} ${run}`, { ...journal, id, run, file: rows?.file ?? sitting?.file, flaw });
  }

  #describeFlaw(id: string, flaw: string): string {
    return `The ledger ${this.fileOf(id)} ${flaw}`;
  }

  /** Release 0.1.0 had no restart, so its runs of the same rows are one batch. */
  async #takeIn(run: StoredRun): Promise<void> {
    const journal = this.#runs.journalOf(run.id);
    const { state, flaw } = await readLedger(journal);
    const batches = latestFirst([...(await this.#read(run.name)).values()]);
    const header = this.headerFor(run.id, run.name, run.rows?.key ?? '');
    let batch = batches.find((one) => one.state.runs.includes(run.id) && one.state.sitting?.run !== run.id);
    if (!batch && !flaw && run.rows) {
      const sheet = { ...run.rows, items: state.allRows, columns: state.sitting?.columns ?? [] };
      const choice = await chooseBatch(sheet, batches, { start: 'continue' }).catch(() => undefined);
      batch = choice?.batch;
      const ledger = new FileLedger(
        this.fileOf(batch?.id ?? header.id),
        batch ?? { state: new BatchState(), last: 0 },
      );
      await ledger.add(...(batch ? [] : [header]));
      for (const fact of choice?.facts ?? []) await ledger.add(fact);
      for await (const fact of factsIn(journal))
        await ledger.add(
          fact.fact === 'sitting' ? { ...fact, at: run.startedAt, file: run.rows.file } : fact,
        );
      await ledger.close();
    }
    this.#runs.save(Object.assign(run, { version: 2, batch: batch?.id ?? header.id }));
  }
}

function latestFirst(batches: StoredBatch[]): StoredBatch[] {
  const byTime = batches.sort((a, b) => (b.state.sitting?.at ?? 0) - (a.state.sitting?.at ?? 0));
  // The clock may have been set back in between.
  const isReplaced = ({ id }: StoredBatch) => Number(batches.some(({ state }) => state.replaces.has(id)));
  return byTime.toSorted((a, b) => isReplaced(a) - isReplaced(b));
}
