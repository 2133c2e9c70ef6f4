import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { parse } from 'yaml';
import { Pool } from '../../../host/fleet/temporal/pool.ts';
import { names, PROTOCOL } from '../../../host/fleet/temporal/protocol.ts';
import { FleetServer } from '../../../host/fleet/temporal/server.ts';
import { FLEET_KEY, freePort, until } from '../../rig/temporal.ts';
import { at, step } from '../../rig/workflows.ts';
import { customers, entering, fleetOn, sharedServer, sheetOf } from '../rig.ts';

const server = sharedServer();
const all = (count, status = 'done') => Array(count).fill(status);

test('a worker runs only what its own rules allow, says which rule it lacks, and leaves the rows queued', async () => {
  const fleet = fleetOn(server);
  fleet.write('rows.csv', sheetOf(customers(8)));
  fleet.write('other.yaml', entering({ name: 'other' }));
  const ruleFor = async (file) => (await fleet.start(['check', '--rule', file]).ended).stdout;
  const barred = await fleet.deskAtWork({ allow: parse(await ruleFor('other.yaml')) });
  fleet.write('generous.yaml', { version: 1, allow: [{ app: '*', can: ['see', 'act', 'input'] }] });
  const submitter = fleet.submit(['--policy', 'generous.yaml']);
  await barred.worker.says(/takes no rows of "test": The workflow needs/);
  await submitter.says(/takes no rows: The workflow needs[^]*workflow: sha256:/);
  expect((await fleet.status()).batches).toMatchObject([{ counts: { pending: 8, failed: 0 } }]);

  const allowed = await fleet.deskAtWork({ allow: parse(await ruleFor('flow.yaml')) });
  expect((await submitter.ended).code, submitter.stderr).toBe(0);
  expect([barred.stored, allowed.stored.toSorted()]).toEqual([[], customers(8)]);
  const audit = path.join(allowed.home, 'audit');
  expect(
    readdirSync(audit)
      .map((name) => readFileSync(path.join(audit, name), 'utf8'))
      .join(),
  ).toMatch(/"client":"fleet".*run_workflow|run_workflow.*"client":"fleet"/);
});

test('a desktop that is stopped or locked takes no rows, and the fleet’s resume does not lift its Stop', async () => {
  const fleet = fleetOn(server);
  fleet.write('rows.csv', sheetOf(customers(3)));
  const { worker, operator, desktop, stored } = await fleet.deskAtWork();
  await operator.call('stop', { cause: 'button' });
  const submitter = fleet.submit();
  await submitter.says(/takes no rows: .*\n\s*Only "deskhand resume"/);
  await fleet.command('resume');
  expect((await fleet.command('status')).stdout).toMatch(/takes no rows[^]*0 done, 3 not run/);

  desktop.setAvailable(false);
  await operator.call('resume', {});
  await worker.says(/takes no rows: The mock desktop is switched off/);
  expect(stored).toEqual([]);
  desktop.setAvailable(true);
  expect([(await submitter.ended).code, stored.toSorted()]).toEqual([0, customers(3)]);
});

test('a desktop without the application gives its rows back, and gives up', async () => {
  const workflow = entering({ defaults: { timeout: '1s', retry: 'none' } });
  for (const one of workflow.phases[0].steps) one.timeout = '20s';
  const fleet = fleetOn(server, workflow);
  fleet.write('rows.csv', sheetOf(customers(8)));
  const bare = await fleet.deskAtWork();
  bare.form.close();
  const submitter = fleet.submit(['--max-failures', '3']);
  await submitter.says(/takes no rows: It gave up after 3 failures/);
  const { stored } = await fleet.deskAtWork();
  await submitter.ended;
  expect([fleet.statuses(), stored.toSorted()]).toEqual([all(8), customers(8)]);
});

test('a desktop whose rows fail after their input costs no more rows than --max-failures, until it is resumed', async () => {
  const lacking = step(
    { type: 'NoOp' },
    { timeout: '200ms', expect: { type: 'ElementFound', ...at('Coupon') } },
  );
  const workflow = entering();
  workflow.phases[0].steps.push(lacking);
  const fleet = fleetOn(server, workflow);
  fleet.write('rows.csv', sheetOf(customers(6)));
  const { form, stored } = await fleet.deskAtWork();
  const coupon = form.control('Coupon');
  coupon.name = 'Gone';
  const submitter = fleet.submit(['--max-failures', '2']);
  await submitter.says(/gave up after 2 failures[^]*deskhand fleet resume/);
  expect(stored).toHaveLength(2);
  coupon.name = 'Coupon';
  await fleet.command('resume');
  await submitter.ended;
  expect([fleet.statuses().toSorted(), stored.toSorted()]).toEqual([
    [...all(4), ...all(2, 'needs_review')],
    customers(6),
  ]);
});

test('a row that fails wherever it is tried ends as failed, as it does locally', async () => {
  const fleet = fleetOn(
    server,
    entering({}, [
      step(
        { type: 'NoOp' },
        { timeout: '100ms', expect: { type: 'EvalCondition', expr: "param.customer != 'Nobody'" } },
      ),
    ]),
  );
  fleet.write('rows.csv', sheetOf(['Ada', 'Nobody', '', 'Bo']));
  await Promise.all([fleet.deskAtWork(), fleet.deskAtWork()]);
  await fleet.submit().ended;
  expect(fleet.statuses()).toEqual(['done', 'failed', 'failed', 'done']);
});

test('Ctrl+C finishes the row in hand, and takes no other', async () => {
  const workflow = entering();
  workflow.phases[0].steps.push(step({ type: 'Sleep', duration: '2s' }));
  const fleet = fleetOn(server, workflow);
  fleet.write('rows.csv', sheetOf(customers(3)));
  const desk = await fleet.deskAtWork({ onStored: () => desk.worker.signal('SIGINT') });
  const submitter = fleet.submit();
  expect([(await desk.worker.ended).code, desk.stored.length]).toEqual([0, 1]);
  await submitter.says(/has no worker/);
  submitter.signal('SIGINT');
  await submitter.says(/The fleet goes on with it/);
  expect(fleet.statuses().toSorted()).toEqual(['done', 'pending', 'pending']);
});

test('with no key on loopback, the rows are for this account alone, whichever home it uses', async () => {
  const fleet = fleetOn(server);
  const account = (name) => ({ DESKHAND_FLEET_KEY: '', XDG_DATA_HOME: path.join(fleet.folder, name) });
  fleet.write('rows.csv', sheetOf(customers(2)));
  const { stored } = await fleet.deskAtWork({ env: account('own') });
  expect(await fleet.command('status', [], account('other'))).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('another DESKHAND_FLEET_KEY'),
  });
  expect(await fleet.submit([], account('own')).ended).toMatchObject({ code: 0 });
  expect(stored.toSorted()).toEqual(customers(2));
});

test('a wrong key, no key, no server and another version are each named', async () => {
  const fleet = fleetOn(server);
  fleet.write('rows.csv', sheetOf(customers(2)));
  const wrong = { DESKHAND_FLEET_KEY: 'another' };
  await fleet.submit(['--detach']).ended;
  const stranger = { ...wrong, DESKHAND_HOME: path.join(fleet.folder, 'stranger') };
  for (const ended of [
    fleet.submit([], stranger).ended,
    fleet.submit([], wrong).ended,
    ...['status', 'attach', 'resume'].map((name) =>
      fleet.command(name, [], { ...wrong, DESKHAND_HOME: path.join(fleet.folder, name) }),
    ),
  ])
    expect(await ended).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('another DESKHAND_FLEET_KEY'),
    });
  const { worker, stored } = await fleet.deskAtWork({ env: wrong });
  await worker.says(/takes no rows of the batch \S+: The batch was sealed with another DESKHAND_FLEET_KEY/);

  const direct = await FleetServer.connect(
    { address: server.address, pool: fleet.pool },
    { DESKHAND_FLEET_KEY: FLEET_KEY },
  );
  onTestFinished(() => direct.close());
  const later = {
    workflowId: names.batch(fleet.pool, 'later'),
    taskQueue: 'later',
    memo: { protocol: PROTOCOL + 1, about: '', rows: 1 },
  };
  await direct.client.workflow.start('deskhandBatch', later);
  await until(
    async () => (
      await new Pool(direct).announce(),
      await pause(1000),
      /incompatible version/.test(worker.stdout)
    ),
    'the version to be named',
  );
  expect(stored).toEqual([]);

  const nowhere = `127.0.0.1:${await freePort()}`;
  for (const command of [['worker'], ['fleet', 'status'], ['run', 'flow.yaml', '--param', 'customer=Ada']]) {
    const failed = (address, env?) =>
      fleet.start([...command, '--fleet', address], env).ended.then(({ stderr }) => stderr);
    expect(await failed(nowhere)).toContain(`The Temporal server at ${nowhere} cannot be reached`);
    expect(await failed(server.address, { TEMPORAL_NAMESPACE: 'absent' })).toContain(
      'has no namespace "absent"',
    );
    // It is refused before any connection is made.
    expect(await failed('fleet.invalid:7233', { DESKHAND_FLEET_KEY: '' })).toContain(
      'needs DESKHAND_FLEET_KEY',
    );
  }
});
