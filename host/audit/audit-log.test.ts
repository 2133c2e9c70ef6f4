import { appendFileSync, readdirSync, rmSync } from 'node:fs';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { mockHost, temporaryHome } from '../../e2e/rig/mock-host.ts';
import { formatAudit } from './audit-export.ts';
import { AuditLog } from './audit-log.ts';

function openLog(maxFileBytes?) {
  const log = new AuditLog(temporaryHome(), maxFileBytes);
  onTestFinished(() => log.close());
  return log;
}

test('has a line for each call and decision, with nothing switched on', async () => {
  const { agent: connect, answer, operator, window } = mockHost({ allow: [] });
  const agent = await connect();
  await agent.call('snapshot', { window });
  await agent.call('snapshot', { window: 'not a number' });
  await Promise.all([
    agent.call('request_access', { task: 'Order', windows: [window] }),
    answer('deny', { note: 'Not now' }),
  ]);
  const read = async (filter) =>
    (await operator.call('readAudit', { limit: 99, ...filter })).entries.reverse();

  expect(await read({})).toMatchObject([
    {
      event: 'snapshot',
      outcome: 'permission_denied',
      client: 'test-agent',
      app: 'order-form',
      input_sent: 'no',
    },
    { event: 'snapshot', outcome: 'invalid_request' },
    { event: 'asked' },
    { event: 'denied', detail: expect.stringContaining('Not now') },
    { event: 'request_access' },
  ]);
  expect(await read({ show: 'decisions' })).toHaveLength(2);
  expect(await read({ show: 'failures', text: 'SNAPSHOT order-form' })).toHaveLength(1);
  expect(await read({ to: Date.now() - 60_000 })).toEqual([]);
  expect(await read({ from: Date.now() + 60_000 })).toEqual([]);
});

test('rotates, and reads across its files, the latest first', async () => {
  const log = openLog(300);
  for (let count = 0; count < 30; count++) log.write({ kind: 'call', event: String(count) });
  expect(readdirSync(log.folder).length).toBeGreaterThan(5);
  const { entries, next } = await log.page({ limit: 20 });
  expect(entries.map(({ event }) => Number(event))).toEqual(
    Array.from({ length: 20 }, (_, index) => 29 - index),
  );
  expect(next).toBeDefined();
});

test('names damage, and goes on after its folder is deleted', async () => {
  const log = openLog();
  log.write({ kind: 'call', event: 'first' });
  appendFileSync(path.join(log.folder, readdirSync(log.folder)[0]), 'rubbish\n');
  expect(await log.page({ limit: 9 })).toMatchObject({
    entries: [{ event: 'first' }],
    problem: expect.stringContaining('1 line'),
  });
  rmSync(log.folder, { recursive: true });
  log.write({ kind: 'call', event: 'second' });
  expect((await log.page({ limit: 9 })).entries).toMatchObject([
    { event: 'second' },
    { event: 'audit_file_missing' },
  ]);
});

test('foreign text stays text in a spreadsheet', async () => {
  const log = openLog();
  log.write({ kind: 'call', event: 'click', client: '=1+1', detail: 'a "b",\nc' });
  const csv = await text(formatAudit(log.reader.read({}), 'csv'));
  expect(csv).toContain(`"'=1+1"`);
  expect(csv).toContain('"a ""b"",\nc"');
});
