import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { PROTOCOL } from '../../host/fleet/temporal/protocol.ts';
import { loadSdk, workflowBundle } from '../../host/fleet/temporal/sdk.ts';

const folder = path.join(import.meta.dirname, 'histories', String(PROTOCOL));

// If this fails, the change would strand batches that are running. Guard it with Temporal's `patched`, or raise PROTOCOL.
test('the histories that were written under this protocol replay', async () => {
  const { DefaultLogger, Runtime, Worker } = loadSdk('worker');
  Runtime.install({ logger: new DefaultLogger('ERROR'), shutdownSignals: [] });
  const names = readdirSync(folder);
  const histories = names.map((name) => JSON.parse(readFileSync(path.join(folder, name), 'utf8')));
  const errors = [];
  for await (const { error } of Worker.runReplayHistories(
    { workflowBundle: await workflowBundle() },
    histories,
  ))
    errors.push(error?.message);
  expect([names, errors]).toEqual([
    ['batch.json', 'part.json', 'worker.json'],
    [undefined, undefined, undefined],
  ]);
});
