// DESKHAND_ROWS sets the number of rows, and SEED the order and the moments of the faults.
import { setTimeout as pause } from 'node:timers/promises';
import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { LOST_AFTER_MS } from '../../../host/fleet/temporal/protocol.ts';
import { startCable, until } from '../../rig/temporal.ts';
import { sharedServer, sheetOf } from '../rig.ts';
import { intakeFleet } from './intake.ts';

const ROWS = Number(process.env.DESKHAND_ROWS ?? 1000);
const KINDS = ['kill', 'freeze', 'cut', 'server', 'submitter'];
const ROUNDS = Math.ceil(ROWS / 250);

const server = sharedServer();

function plannedFaults() {
  const all = Array.from({ length: ROUNDS }, () => KINDS).flat();
  const moment = fc.record({
    share: fc.nat(99),
    delayMs: fc.nat(400),
    who: fc.nat(2),
    awayMs: fc.constantFrom(4000, LOST_AFTER_MS + 3000, LOST_AFTER_MS + 3000),
  });
  const [[kinds, moments]] = fc.sample(
    fc.noBias(
      fc.tuple(
        fc.shuffledSubarray(all, { minLength: all.length }),
        fc.array(moment, { minLength: all.length, maxLength: all.length }),
      ),
    ),
    1,
  );
  return kinds.map((kind, at) => ({
    kind,
    ...moments[at],
    afterRows: 1 + Math.floor(((at + moments[at].share / 100) * 0.8 * ROWS) / all.length),
  }));
}

test(
  `${ROWS} rows on three desktops, through seeded faults`,
  { timeout: 300_000 + ROWS * 3000 },
  async () => {
    const fleet = intakeFleet(server);
    // None is the start of another, so each is told apart from a half-typed one.
    const codes = Array.from({ length: ROWS }, (_, row) => `Code-${row}.`);
    fleet.write('rows.csv', sheetOf(codes));
    const cables = await Promise.all([0, 1, 2].map(() => startCable(server)));
    onTestFinished(() => cables.forEach((cable) => cable.close()));
    const startWorker = (who) => fleet.virtualWorker(`worker-${who}`, cables[who].address);
    const workers = await Promise.all([0, 1, 2].map(startWorker));
    const began = Date.now();
    let submitter = fleet.submit();

    const saved = () => fleet.received().filter(({ kind }) => kind === 'saved');
    let mostInFlight = 0;
    for (const { kind, who, afterRows, delayMs, awayMs } of plannedFaults()) {
      await until(
        async () => (await pause(200), saved().length >= afterRows),
        () => `row ${afterRows}: ${submitter.stderr}`,
        300_000,
      );
      await pause(delayMs);
      console.log(`${kind} at row ${saved().length}`);
      mostInFlight += { server: workers.length, submitter: 0 }[kind] ?? 1;
      if (kind === 'kill') workers[who] = await workers[who].kill().then(() => startWorker(who));
      if (kind === 'submitter') submitter = await submitter.kill().then(() => fleet.submit());
      if (kind === 'server')
        await server
          .kill()
          .then(() => pause(awayMs))
          .then(server.start);
      if (kind === 'freeze')
        await (workers[who].signal('SIGSTOP'), pause(awayMs)).then(() => workers[who].signal('SIGCONT'));
      if (kind === 'cut') await (cables[who].cut(), pause(awayMs)).then(cables[who].mend);
    }
    await submitter.ended;

    const statuses = fleet.statuses();
    const withStatus = (status) => codes.filter((_, row) => statuses[row] === status);
    const [done, doubtful] = [withStatus('done'), withStatus('needs_review')];
    console.log(
      `${done.length} done, ${doubtful.length} for review, of at most ${mostInFlight}, in ${Math.round((Date.now() - began) / 1000)} s`,
    );
    expect(done.length + doubtful.length, submitter.stderr).toBe(ROWS);
    expect(doubtful.length).toBeLessThanOrEqual(mostInFlight);
    for (const kind of ['changed', 'saved']) {
      const texts = fleet
        .received()
        .flatMap((one) => (one.kind === kind && codes.includes(one.text) ? one.text : []));
      expect(
        texts.filter((text, at) => texts.indexOf(text) < at),
        `${kind} twice`,
      ).toEqual([]);
      expect(
        done.filter((code) => !texts.includes(code)),
        `done, but never ${kind}`,
      ).toEqual([]);
    }
    expect(new Set(saved().map(({ display }) => display)).size).toBeGreaterThanOrEqual(3);
    const stored = server.bytes();
    expect([stored.includes(fleet.pool), codes.filter((code) => stored.includes(code))]).toEqual([true, []]);
  },
);
