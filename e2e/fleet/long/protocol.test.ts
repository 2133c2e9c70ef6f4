// What the fleet assumes of Temporal, tried on the server itself. It also writes the histories that replay.test.ts lacks.
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { hostname } from 'node:os';
import path from 'node:path';
import { Readable } from 'node:stream';
import { expect, onTestFinished, test } from 'vitest';
import { shelves } from '../../../host/fleet/job.ts';
import { releaseBatch, startBatch } from '../../../host/fleet/temporal/batch-life.ts';
import { Pool } from '../../../host/fleet/temporal/pool.ts';
import { names, PROTOCOL } from '../../../host/fleet/temporal/protocol.ts';
import { reportsOf } from '../../../host/fleet/temporal/reports.ts';
import { workflowBundle } from '../../../host/fleet/temporal/sdk.ts';
import { FleetServer, valueIn } from '../../../host/fleet/temporal/server.ts';
import { shelve, unshelve } from '../../../host/fleet/temporal/shelf.ts';
import { until } from '../../rig/temporal.ts';
import { fleetOn, sharedServer } from '../rig.ts';

const temporal = sharedServer();

async function connect(pool) {
  const server = await FleetServer.connect(
    { address: temporal.address, pool },
    { DESKHAND_FLEET_KEY: 'not the worker’s' },
  );
  onTestFinished(() => server.close());
  return server;
}

test('a value over the limit of a payload comes back from the shelf whole', async () => {
  const server = await connect('shelf');
  const value = Array.from({ length: 150_000 }, () => crypto.randomUUID());
  await shelve(server, 'large', value);
  expect(await unshelve(server, 'large')).toEqual(value);
});

test('a lost attempt’s row moves only if it was not claimed, and a superseded attempt is refused', async () => {
  const fleet = fleetOn(temporal);
  // With another key it takes no rows, and only runs the Temporal workflows.
  const worker = await fleet.worker({ home: path.join(fleet.folder, 'worker') });
  const server = await connect(fleet.pool);
  const { activity, workflow } = server.client;
  const [pool, batch] = [new Pool(server), names.batch(fleet.pool, 'one')];
  await startBatch(pool, 'one', { shelf: 'shelf' }, [4, ...Array(9).fill(1)]);
  const reports = reportsOf(server, batch, 'shelf', new AbortController().signal).toArray();

  const [seen, lost] = [[], []];
  while (seen.length < 15) {
    const polled = await server.poll(batch, { timeoutMs: 30_000 });
    const { taskToken, activityId: attempt, workflowExecution } = polled;
    const { part, row, failedOn } = valueIn(polled.input);
    const [name, key, rows] = [`${part}/${attempt}`, `${part}/${row}`, shelves.rows('shelf', part)];
    const sealed = (place, how) => server.seal.close(place, { key, worker: how, facts: [] });
    const claim = () =>
      workflow
        .getHandle(workflowExecution.workflowId)
        .signal('note', { attempt, index: 0, facts: sealed(shelves.note(rows, attempt, 0), 'lost') });
    seen.push(`${name}${failedOn.join()}`);
    if (name === '0/0.1') await claim();
    if (name === '0/0.1' || name === '0/1.1') lost.push({ taskToken, claim });
    else if (name === '0/2.1') await activity.complete(taskToken, { status: 'back', failedOn: ' after a' });
    else {
      if (name === '0/1.2')
        await lost
          .at(-1)
          .claim()
          .then(() => lost.at(0).claim());
      await activity.complete(taskToken, {
        status: 'done',
        report: sealed(shelves.report(rows, attempt), 'done'),
      });
    }
  }
  expect(seen.filter((name) => name.startsWith('0/')).toSorted()).toEqual([
    '0/0.1',
    '0/1.1',
    '0/1.2',
    '0/2.1',
    '0/2.2 after a',
    '0/3.1',
  ]);
  const ofFirstPart = (await reports)
    .filter(({ key }) => key.startsWith('0/'))
    .map(({ key, worker }) => `${key} ${worker}`);
  expect(ofFirstPart.toSorted()).toEqual(['0/0 lost', '0/1 done', '0/2 done', '0/3 done']);
  for (const { taskToken } of lost)
    await expect(server.call(() => activity.heartbeat(taskToken))).rejects.toMatchObject({
      code: 'not_found',
    });

  await workflow.getHandle(batch).signal('resumed');
  expect(await until(() => pool.batch('one').then((one) => one.isOver && one), 'the end')).toMatchObject({
    tally: { done: 12, needs_review: 1 },
  });
  const part = await workflow.getHandle(names.part(batch, 0)).fetchHistory();
  await releaseBatch(pool, 'one');
  await workflow.getHandle(batch).result();
  const [presence] = await Readable.from(
    workflow.list({ query: "WorkflowType = 'deskhandWorker'" }),
  ).toArray();
  await worker.kill();
  await fleet.worker({ home: path.join(fleet.folder, 'worker') });
  await workflow.getHandle(presence.workflowId).result();

  const folder = path.join(import.meta.dirname, '..', 'histories', String(PROTOCOL));
  if (existsSync(folder)) return;
  const { historyToJSON } = createRequire((await workflowBundle()).codePath)(
    '@temporalio/common/proto-utils',
  );
  mkdirSync(folder, { recursive: true });
  for (const [name, workflowId, history] of [
    ['batch', batch],
    ['part', names.part(batch, 0), part],
    ['worker', presence.workflowId],
  ]) {
    const json = JSON.parse(
      historyToJSON(history ?? (await workflow.getHandle(workflowId).fetchHistory())).replaceAll(
        `@${hostname()}`,
        '@host',
      ),
    );
    writeFileSync(path.join(folder, `${name}.json`), `${JSON.stringify({ workflowId, history: json })}\n`);
  }
});
