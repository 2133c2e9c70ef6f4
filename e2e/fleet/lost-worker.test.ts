import { expect, test } from 'vitest';
import { customers, fleetOn, sharedServer, sheetOf } from './rig.ts';

const server = sharedServer();

test('a sheet outlives its submitter and a worker, no row acts twice, and the server can read none', async () => {
  const fleet = fleetOn(server);
  const names = customers(6);
  fleet.write('rows.csv', sheetOf(names));
  expect((await fleet.submit(['--detach']).ended).code).toBe(0);

  const desk = await fleet.desk({ onStored: () => desk.stored.length === 3 && first.signal('SIGKILL') });
  const first = fleet.start(['worker', ...fleet.place()], { DESKHAND_HOME: desk.home });
  await first.ended;
  await fleet.worker(desk);
  const { code, stderr } = await fleet.submit().ended;

  expect(code, stderr).toBe(1);
  expect(desk.stored).toEqual([...new Set(desk.stored)]);
  const rows = fleet.results().map((row, at) => ({ ...row, name: names[at] }));
  expect(rows.find(({ name }) => name === desk.stored[2])).toMatchObject({
    status: 'needs_review',
    once_sent: 'yes',
    error: expect.stringContaining('Its worker was lost'),
  });
  // On a machine that stalls, another row's permit may lapse too.
  const done = rows.filter(({ status }) => status !== 'needs_review');
  expect(done.map(({ status }) => status)).toEqual(done.map(() => 'done'));
  expect(desk.stored).toEqual(expect.arrayContaining(done.map(({ name }) => name)));
  expect(done.length).toBeGreaterThan(0);
  const stored = server.bytes();
  expect([fleet.pool, 'Customer', 'rows.csv'].map((text) => stored.includes(text))).toEqual([
    true,
    false,
    false,
  ]);
});
