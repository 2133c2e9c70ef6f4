// Starting a batch on the server, and ending it.
import { setTimeout as pause } from 'node:timers/promises';
import type { About } from '../job.ts';
import { isGoing, type Pool } from './pool.ts';
import { LOST_AFTER_MS, names, PROTOCOL, type BatchInput, type BatchMemo } from './protocol.ts';
import { unlessMissing, unlessStarted } from './server.ts';

const LOOK_EVERY_MS = 100;
const LISTED_WITHIN_MS = 10_000;
const ACTIVITY_STARTED = 2;

/** Its job and rows are on the shelf by now. If another submitter has just started the same rows, that stands. */
export async function startBatch(pool: Pool, id: string, about: About, parts: number[]): Promise<void> {
  const { seal, place } = pool.server;
  const workflowId = names.batch(place.pool, id);
  const rows = parts.reduce((sum, count) => sum + count, 0);
  const memo = { protocol: PROTOCOL, about: seal.close(workflowId, about), rows } satisfies BatchMemo;
  const options = {
    workflowId,
    memo,
    taskQueue: names.pool(place.pool),
    args: [{ parts } satisfies BatchInput],
  };
  await pool.server.call(({ workflow }) =>
    unlessStarted(workflow.start('deskhandBatch', { ...options, workflowIdReusePolicy: 'REJECT_DUPLICATE' })),
  );
  // Workers and other submitters find it by the server's index.
  await within(
    LISTED_WITHIN_MS,
    async () => (await pool.batches({ startingWith: id, closedToo: true })).length > 0,
  );
  await pool.announce();
}

/** Ends a batch before its time. The attempts in hand are stopped, and get the time to say what they have sent. */
export async function withdrawBatch(pool: Pool, id: string): Promise<void> {
  const { server } = pool;
  const batch = await pool.batch(id);
  if (!batch || !isGoing(batch)) return;
  await pool.stop(id);
  await within(LOST_AFTER_MS, async () => {
    const { open = [] } = (await pool.batch(id)) ?? {};
    const parts = await Promise.all(open.map((part) => server.describe(names.part(batch.workflowId, part))));
    return !parts.some((part) =>
      part?.raw.pendingActivities?.some(({ state }) => state === ACTIVITY_STARTED),
    );
  });
  await unlessMissing(
    server.call(({ workflow }) => workflow.getHandle(batch.workflowId).terminate('Withdrawn')),
  );
}

/** The submitter's ledger has all the results, so the server may forget them. */
export async function releaseBatch(pool: Pool, id: string): Promise<void> {
  const workflowId = names.batch(pool.server.place.pool, id);
  await unlessMissing(pool.server.call(({ workflow }) => workflow.getHandle(workflowId).signal('fetched')));
  await pool.lift(id);
}

async function within(maxMs: number, holds: () => Promise<boolean>): Promise<void> {
  for (const deadline = Date.now() + maxMs; !(await holds()) && Date.now() < deadline;)
    await pause(LOOK_EVERY_MS);
}
