// How a batch that was sent to a fleet becomes known in a home that did not send it.
import { DeskhandError, type FleetPlace, type ItemRecord } from '../../contract/index.ts';
import { StillAway } from './away.ts';
import { hasActed, type BatchState } from './batch-state.ts';
import type { Batches } from './batches.ts';
import { rowsFacts, type Fact } from './facts.ts';
import { FileLedger, readLedger } from './file-ledger.ts';
import { isRunId, type RunStore, type StoredRun } from './run-store.ts';

export interface Handover {
  run: StoredRun;
  /** Enough to begin a ledger in which that run's rows stand as they do in the sender's. */
  facts: Fact[];
}

/** What the ledger knows of a row beyond its values, for another ledger. Its picture stays behind. */
export function knownOf(state: BatchState, row: ItemRecord): Fact | undefined {
  if (row.status === 'pending' && !hasActed(row)) return undefined;
  const item = { ...row, failure: row.failure && { ...row.failure, frame: undefined } };
  return { fact: 'taken', item, stages: state.trailOf(row.key)?.stages };
}

export function handoverOf(run: StoredRun, state: BatchState, queued: Fact): Handover {
  const rows = state.rowsOf(run.id);
  const sheet = rows.map(({ key, params, lines, inSheet = params, linesInSheet = lines }) => ({
    key,
    params: inSheet,
    lines: linesInSheet,
  }));
  const facts = [state.header, ...rows.map((row) => knownOf(state, row)), state.sitting];
  return { run, facts: [...facts.filter((fact) => !!fact), ...rowsFacts(sheet), queued] };
}

/** `fleet` is where it was found: the sender may know that server by another address. */
export async function takeOver(
  { run, facts }: Handover,
  fleet: FleetPlace,
  store: RunStore,
  batches: Batches,
): Promise<void> {
  if (!isRunId(run.id))
    throw new DeskhandError('protocol_mismatch', 'The fleet has a batch that belongs to no run.');
  const file = batches.fileOfRun(run);
  const reading = await readLedger(file);
  const { state } = reading;
  if (state.away) throw new StillAway(state.sitting?.run ?? run.id, state.away);
  const isNews = (fact: Fact) => {
    if (fact.fact === 'batch') return !state.header;
    const own = fact.fact === 'taken' && state.row(fact.item.key);
    return !own || (own.status !== 'done' && (hasActed(fact.item) || !hasActed(own)));
  };
  const own = store.find(run.id);
  // Whoever has the key may have written the handover, so it names no file that this home will write.
  store.save({ ...run, fleet, resultsFile: own?.resultsFile, status: 'detached', endedAt: Date.now() });
  const ledger = new FileLedger(file, reading, run.batch && store.journalOf(run.id));
  try {
    for (const fact of facts.filter(isNews))
      await ledger.add(fact.fact === 'queued' ? { ...fact, ...fleet, isOwn: false } : fact);
  } finally {
    await ledger.close();
  }
}
