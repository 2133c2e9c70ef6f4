// `npm run bench:fleet`: mock desktops on a real Temporal server. ROWS sets the length of the long batch.
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { loadavg, tmpdir } from 'node:os';
import path from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { expect, test } from '@playwright/test';
import { writePolicy } from '../rig/agent.ts';
import { childrenOf, pssKilobytes } from '../rig/processes.ts';
import { startCommand, startTemporal } from '../rig/temporal.ts';

const ROWS = Number(process.env.ROWS ?? 50_000);
const DESKTOPS = 16;
const ROWS_A_DESKTOP = 20;

const step = (action, more = {}) => ({ intent: action.type, action, expect: { type: 'Always' }, ...more });
const params = [{ name: 'customer' }];
const slow = {
  name: 'slow',
  params,
  anchors: { form: { type: 'Root', process: 'order-form', selector: '*' } },
  phases: [
    {
      name: 'main',
      mount: ['form'],
      steps: [
        step(
          { type: 'SetValue', scope: 'form', selector: '>> [name=Customer]', value: '{param.customer}' },
          { once: true },
        ),
        step({ type: 'Sleep', duration: '1s' }),
      ],
    },
  ],
};
const instant = {
  name: 'instant',
  params,
  phases: [{ name: 'main', steps: [step({ type: 'Eval', key: 'who', expr: 'param.customer' })] }],
};

const round = (value, digits = 0) => Number(value.toFixed(digits));
const cpuMs = (pid) => {
  const fields = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1].split(' ');
  return (Number(fields[11]) + Number(fields[12])) * 10;
};
const megabytes = (pid) => round(pssKilobytes(pid) / 1024);

let folder, server;
test.beforeAll(async () => {
  folder = mkdtempSync(path.join(tmpdir(), 'deskhand-bench-'));
  server = await startTemporal();
});
test.afterAll(async () => {
  await server.close();
  rmSync(folder, { recursive: true, force: true });
});

function start(home, ...args) {
  writePolicy(path.join(folder, home), [
    { app: 'order-form', can: ['see', 'act'], actions_per_minute: 6000 },
  ]);
  return startCommand(args, { DESKHAND_HOME: path.join(folder, home), DESKHAND_DRIVER: 'mock' }, folder);
}

/** Runs a sheet, on that many desktops of a fleet or else locally. `onRow` hears how many rows are over. */
async function runSheet(workflow, rows, desktops, onRow) {
  const name = `${workflow.name}-${desktops}`;
  writeFileSync(path.join(folder, `${name}.json`), JSON.stringify(workflow));
  const lines = Array.from({ length: rows }, (_, row) => `${row},Customer ${row}`);
  writeFileSync(path.join(folder, `${name}.csv`), ['no,customer', ...lines].join('\n'));
  const place = desktops ? ['--fleet', server.address, '--pool', name] : [];
  const worker = desktops
    ? start(`worker-${name}`, 'worker', ...place, '--desktops', String(desktops))
    : undefined;
  try {
    await worker?.says(/^ready /m);
    const submitter = start(name, 'run', `${name}.json`, '--each', `${name}.csv`, '--key', 'no', ...place);
    for (let over = 0; submitter.code === undefined || submitter.stdout.includes('\n'); await pause(5)) {
      const printed = submitter.stdout.split('\n');
      submitter.stdout = printed.pop();
      for (const line of printed) if (line.includes('"ItemEnded"')) onRow(++over, { worker, submitter });
    }
    expect(submitter.code, submitter.stderr).toBe(0);
  } finally {
    await worker?.kill();
  }
}

test('rows of 1 s', async () => {
  /** From the end of each desktop's second row, which leaves out the start. */
  async function measure(desktops) {
    const [first, last] = [2 * (desktops || 1), ROWS_A_DESKTOP * (desktops || 1)];
    const marks = [];
    await runSheet(slow, last + (desktops || 1), desktops, (over, { worker }) => {
      if (over === first || over === last)
        marks.push([performance.now(), cpuMs(server.pid()), worker ? cpuMs(worker.pid) : 0]);
    });
    const [ms, serverMs, workerMs] = marks[1].map((value, at) => (value - marks[0][at]) / (last - first));
    return { ms, serverMs, workerMs };
  }
  const [local, one, many] = [await measure(0), await measure(1), await measure(DESKTOPS)];
  console.table({
    'a row locally, ms': round(local.ms),
    'a row on one desktop of a fleet, ms': round(one.ms),
    'the fleet adds, ms': round(one.ms - local.ms),
    [`rows of ${DESKTOPS} desktops, for each of one`]: round(one.ms / many.ms, 1),
    'the server’s CPU for a row, ms': round(many.serverMs, 1),
    'the worker’s CPU for a row, ms': round(many.workerMs, 1),
    load: round(loadavg()[0], 1),
  });
});

test(`${ROWS} instant rows`, async () => {
  test.setTimeout(60 * 60_000);
  const table = [];
  let before = { at: performance.now(), over: 0, cpu: cpuMs(server.pid()) };
  await runSheet(instant, ROWS, DESKTOPS, (over, { worker, submitter }) => {
    if (![0.2, 0.4, 0.6, 0.8, 0.98].some((share) => over === Math.round(ROWS * share))) return;
    const now = { at: performance.now(), over, cpu: cpuMs(server.pid()) };
    const follower = childrenOf(submitter.pid).find((pid) =>
      readFileSync(`/proc/${pid}/cmdline`, 'utf8').includes('fleet.js'),
    );
    table.push({
      rows: over,
      'rows a second': round(((over - before.over) * 1000) / (now.at - before.at)),
      'server’s CPU a row, ms': round((now.cpu - before.cpu) / (over - before.over), 1),
      'worker, MB': megabytes(worker.pid),
      'submitter, MB': megabytes(submitter.pid),
      'its helper, MB': megabytes(follower),
      'server, MB': megabytes(server.pid()),
    });
    before = now;
  });
  console.table(table);
});
