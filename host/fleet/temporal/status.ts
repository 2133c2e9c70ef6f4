import type { FleetBatch, FleetDesktop, FleetStatus } from '../../contract/index.ts';
import { isGoing, type Pool, type PoolBatch } from './pool.ts';
import { addTally, names, noTally, type Tally } from './protocol.ts';

export async function statusOf(pool: Pool): Promise<FleetStatus> {
  const [isStopped, workers, listed] = await Promise.all([pool.isStopped(), pool.workers(), pool.batches()]);
  const desktops = workers.flatMap((worker) => (worker.isSilent ? [] : worker.desktops));
  const current = await Promise.all(listed.map(({ id }) => pool.batch(id)));
  const open = current.flatMap((batch) => (batch && !batch.isClosed ? batch : []));
  const batches = await Promise.all(open.map((batch) => viewOf(pool, batch, isStopped, desktops)));
  return { ...pool.server.place, isStopped, workers, batches };
}

async function viewOf(
  pool: Pool,
  batch: PoolBatch,
  poolIsStopped: boolean,
  desktops: FleetDesktop[],
): Promise<FleetBatch> {
  const { id, about, startedAt, rows, open = [], workflowId } = batch;
  const parts = await Promise.all(open.map((part) => pool.server.describe(names.part(workflowId, part))));
  const tally = parts
    .map((part) => (part?.memo?.tally ?? noTally()) as Tally)
    .reduce(addTally, batch.tally ?? noTally());
  const left = rows - tally.done - tally.failed - tally.needs_review;
  const running = Math.min(left, desktops.filter(({ row }) => row?.batch === id).length);
  const status = !isGoing(batch)
    ? 'finished'
    : poolIsStopped || (await pool.isStopped(id))
      ? 'stopped'
      : 'running';
  const atWork = desktops.filter(
    ({ pace, problems }) => pace?.batch === id && !problems.some(({ batch = id }) => batch === id),
  );
  const rowsAMs = atWork.reduce((sum, { pace }) => sum + 1 / (pace?.rowMs || 1), 0);
  return {
    id,
    about: about && { workflow: about.workflow, run: about.run, sheet: about.sheet, by: about.by },
    startedAt,
    status,
    counts: { ...tally, running, pending: left - running, skipped: 0 },
    rowMs: status === 'running' && rowsAMs ? 1 / rowsAMs : undefined,
  };
}
