// Brings what a fleet does with a run's rows into the run's ledger.
import path from 'node:path';
import { writePrivateFileAsync } from '../../base/atomic-file.ts';
import { sha256 } from '../../base/home.ts';
import { plural } from '../../base/text.ts';
import { DeskhandError, hasCode, type ItemRecord, type RunFailure } from '../../contract/index.ts';
import type { Away } from '../../workflow/ledger/away.ts';
import type { Fact } from '../../workflow/ledger/facts.ts';
import { paceAfter, type RunAtWork } from '../../workflow/runs/work.ts';
import { shelves, type RowReport } from '../job.ts';
import type { FleetLine } from '../lines.ts';
import type { PoolBatch } from '../temporal/pool.ts';
import { PROTOCOL } from '../temporal/protocol.ts';
import { wrongKey } from '../temporal/seal.ts';
import { DelayWatch } from './delays.ts';

/** A server keeps even a closed workflow for at least an hour. */
const SURELY_KEPT_MS = 50 * 60_000;

export class Forgotten extends DeskhandError {
  constructor({ address, keys }: Away & { keys: Set<string> }) {
    super(
      'not_found',
      `The Temporal server at ${address} no longer has this batch, so it cannot be told what became of ${plural(keys.size, 'row')}. Nothing was sent.`,
      {
        hint: 'Check TEMPORAL_NAMESPACE, and that the server has its old database. If that is lost, look in the application, take the rows that are done out of the sheet, and add --restart.',
      },
    );
  }
}

/** The server's record of the rows that are away. Nothing if their sender was cut off before it started them. */
export async function batchOf(
  line: FleetLine,
  away: Away & { keys: Set<string> },
): Promise<PoolBatch | undefined> {
  const batch = await line('batch', away.id);
  if (batch && batch.protocol !== PROTOCOL)
    throw new DeskhandError(
      'protocol_mismatch',
      'That batch was sent by an incompatible version of Deskhand.',
      {
        hint: 'Follow it with that version.',
      },
    );
  if (batch && !batch.about) throw wrongKey('That batch was sealed with');
  if (batch || !away.keys.size) return batch;
  const isShelved = await line('unshelve', shelves.job(shelves.of(away))).then(
    () => true,
    (error: unknown) => (hasCode(error, 'not_found') ? false : Promise.reject(error)),
  );
  if (isShelved && Date.now() - away.at < SURELY_KEPT_MS) return undefined;
  throw new Forgotten(away);
}

/** Until the fleet can do no more. Gives the failure of a run that has no sheet. */
export async function collect(
  line: FleetLine,
  run: RunAtWork,
  batch: PoolBatch | undefined,
  onRerun?: (row: ItemRecord) => void,
): Promise<RunFailure | undefined> {
  const { ledger, aborted } = run;
  const { away } = ledger.state;
  if (!away) return undefined;
  const { id } = away;
  if (batch?.about) {
    await line('follow', { id, shelf: batch.about.shelf });
    const delays = new DelayWatch(line, id, (message) => run.say('WARN', message));
    try {
      let rowMs: number | undefined;
      for (
        let since = performance.now(), reports;
        (reports = await line('reports', id, aborted)).length;
        since = performance.now()
      ) {
        delays.rowEnded();
        rowMs = paceAfter((performance.now() - since) / reports.length, rowMs);
        for (const report of reports)
          if (away.keys.has(report.key)) await takeIn(run, report, rowMs, onRerun);
      }
    } finally {
      delays.close();
      await line('unfollow', id).catch(() => undefined);
    }
  }
  // Its start may still be on its way to the server.
  if (!batch && away.keys.size) await line('stop', id);
  await ledger.add({ fact: 'returned' });
  // Otherwise it lapses by itself.
  if (away.isOwn && batch) await line('release', id).catch(() => undefined);
  return run.stored.rows ? undefined : run.rows()[0]?.failure;
}

async function takeIn(
  run: RunAtWork,
  report: RowReport,
  rowMs: number,
  onRerun?: (row: ItemRecord) => void,
): Promise<void> {
  const { key, worker, events = [], outputs } = report;
  const row = run.ledger.state.row(key);
  if (!row) return;
  if (row.status === 'needs_review' && report.facts.some(({ fact }) => fact === 'began')) onRerun?.(row);
  run.rowBegins(key);
  run.say('INFO', `worker: ${worker}`);
  for (const event of events) {
    if (event.type === 'Log') run.say(event.level, event.message, event.topic);
    else run.events.emit(event);
  }
  for (const fact of report.facts) await run.ledger.add(await withPictureHere(fact, report, run.folder));
  await run.ledger.add({ fact: 'back', key, worker });
  run.rowEnded(row, { outputs: outputs ?? row.outputs, failure: row.failure }, rowMs);
}

/** A path that a worker has named means nothing here. */
async function withPictureHere(fact: Fact, { key, frames = {} }: RowReport, folder: string): Promise<Fact> {
  if (!('failure' in fact) || !fact.failure?.frame) return fact;
  const picture = frames[fact.failure.frame];
  const file = path.join(folder, `frame-${sha256(`${fact.fact} ${key}`).slice(0, 12)}.png`);
  const frame =
    picture &&
    (await writePrivateFileAsync(file, Buffer.from(picture, 'base64')).then(
      () => file,
      () => undefined,
    ));
  return { ...fact, failure: { ...fact.failure, frame } };
}
