// On real virtual desktops: when input ends, and that none goes out without a claim.
import { readFileSync } from 'node:fs';
import { setTimeout as pause } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { childrenOf } from '../../rig/processes.ts';
import { startCable, until } from '../../rig/temporal.ts';
import { at, step } from '../../rig/workflows.ts';
import { customers, sharedServer, sheetOf } from '../rig.ts';
import { intakeFleet, saving } from './intake.ts';

const server = sharedServer();

async function cableTo() {
  const cable = await startCable(server);
  onTestFinished(cable.close);
  return cable;
}

const hasBegun = (fleet, worker) => until(() => /Sleep/.test(fleet.logOf(worker)), 'the row to begin');

test('Stop ends input on a connected worker within 2 s, and on one that is cut off within 10 s', async () => {
  const fleet = intakeFleet(
    server,
    Array.from({ length: 400 }, () => step({ type: 'TypeText', ...at('Code'), text: 'abcdefghij' })),
  );
  fleet.write('rows.csv', sheetOf(customers(3)));
  const cable = await cableTo();
  const [near, far] = await Promise.all([
    fleet.virtualWorker('near'),
    fleet.virtualWorker('far', cable.address),
  ]);
  const submitter = fleet.submit();
  const lastInput = ({ display }) => fleet.received().findLast((one) => one.display === display)?.time;
  await until(() => lastInput(near) && lastInput(far), 'input on both');

  const stopping = fleet.start(['fleet', 'stop', ...fleet.place()]);
  cable.cut();
  const cutAt = Date.now();
  await stopping.says(/Stopped/);
  const stoppedAt = Date.now();
  await pause(13_000);
  const [nearMs, farMs] = [lastInput(near) - stoppedAt, lastInput(far) - cutAt];
  console.log(
    `last input: ${Math.round(nearMs)} ms after Stop, ${Math.round(farMs)} ms after the cut; the command took ${stoppedAt - cutAt} ms`,
  );
  // Both were still typing, so it was these that ended it.
  expect([nearMs > -1000, nearMs < 2000, farMs > 4000, farMs < 10_000]).toEqual([true, true, true, true]);

  cable.mend();
  await submitter.says(/The pool is stopped/);
  await until(
    () => fleet.statuses().filter((status) => status === 'needs_review').length === 2,
    'two rows for review',
  );
  const before = fleet.received().length;
  expect((await fleet.status()).batches).toMatchObject([{ status: 'stopped' }]);
  expect(fleet.received().length).toBe(before);
  await fleet.command('resume');
  await until(() => fleet.received().length > before, 'the third row');
});

test('a frozen worker that wakes after its row has moved sends nothing', async () => {
  const fleet = intakeFleet(server, [step({ type: 'Sleep', duration: '6s' }), ...saving]);
  fleet.write('rows.csv', sheetOf(['Ada']));
  const frozen = await fleet.virtualWorker('frozen');
  const submitter = fleet.submit();
  await hasBegun(fleet, 'frozen');
  frozen.signal('SIGSTOP');
  const other = await fleet.virtualWorker('other');
  expect((await submitter.ended).code, submitter.stderr).toBe(0);
  frozen.signal('SIGCONT');
  await frozen.says(/given back/);
  expect(new Set(fleet.received().map(({ display }) => display))).toEqual(new Set([other.display]));
  expect(fleet.received().filter(({ kind }) => kind === 'saved')).toMatchObject([{ text: 'Ada' }]);
});

test('a worker that has its permit, but cannot claim, sends nothing', async () => {
  const fleet = intakeFleet(server, [step({ type: 'Sleep', duration: '5s' }), ...saving]);
  fleet.write('rows.csv', sheetOf(['Ada']));
  const cable = await cableTo();
  const worker = await fleet.virtualWorker('worker', cable.address);
  const submitter = fleet.submit();
  await hasBegun(fleet, 'worker');
  await pause(2500);
  cable.cut();
  await worker.says(/given back/);
  expect(fleet.received()).toEqual([]);
  cable.mend();
  expect((await submitter.ended).code, submitter.stderr).toBe(0);
  expect(fleet.received().filter(({ kind }) => kind === 'saved')).toMatchObject([{ text: 'Ada' }]);
});

test('a virtual desktop that dies is replaced, with its application', async () => {
  const fleet = intakeFleet(server);
  const worker = await fleet.virtualWorker('worker');
  const xServer = childrenOf(worker.pid).find(
    (pid) => readFileSync(`/proc/${pid}/comm`, 'utf8') === 'Xvfb\n',
  );
  process.kill(xServer, 'SIGKILL');
  await worker.says(/takes no rows|is given again/);
  fleet.write('rows.csv', sheetOf(customers(3)));
  const { code, stderr } = await fleet.submit().ended;
  expect(code, stderr).toBe(0);
  expect(fleet.received().filter(({ kind }) => kind === 'saved')).toHaveLength(3);
});
