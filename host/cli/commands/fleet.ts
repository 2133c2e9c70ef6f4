import path from 'node:path';
import { resolveHome } from '../../base/home.ts';
import { printableJson, quote, word } from '../../base/text.ts';
import {
  DEFAULT_FLEET_PORT,
  isSameFleet,
  rowProgress,
  type FleetBatch,
  type FleetDesktop,
  type FleetPlace,
  type FleetStatus,
} from '../../contract/index.ts';
import { Pool } from '../../fleet/temporal/pool.ts';
import { workflowBundle } from '../../fleet/temporal/sdk.ts';
import { FleetServer } from '../../fleet/temporal/server.ts';
import { statusOf } from '../../fleet/temporal/status.ts';
import { fleetVariablesOf } from '../../fleet/variables.ts';
import { Batches } from '../../workflow/ledger/batches.ts';
import { readLedger } from '../../workflow/ledger/file-ledger.ts';
import { RunStore } from '../../workflow/ledger/run-store.ts';
import { describeCounts } from '../../workflow/report.ts';
import { ensureSdk, placeOf, type PlaceOptions } from '../fleet-options.ts';
import { clock } from '../progress-bar.ts';
import type { ShowOptions } from '../show-run.ts';

type Options = Partial<PlaceOptions>;

/** What is not given is taken from that run, or from the home's latest in a fleet. */
function placeFor({ fleet, pool }: Options, run?: string): FleetPlace {
  if (fleet !== undefined) return placeOf({ fleet, pool });
  const store = new RunStore(resolveHome());
  const known = store.find(run ?? '')?.fleet ?? store.all().find((one) => one.fleet)?.fleet;
  return placeOf({
    fleet: known?.address ?? process.env.TEMPORAL_ADDRESS ?? `127.0.0.1:${DEFAULT_FLEET_PORT}`,
    pool: pool ?? known?.pool,
  });
}

async function withPool(place: FleetPlace, work: (pool: Pool) => Promise<void>): Promise<void> {
  await ensureSdk();
  const server = await FleetServer.connect(place, fleetVariablesOf(process.env));
  await work(new Pool(server)).finally(() => server.close());
}

/** A run of this home may have attached to rows that another run queued. */
async function idOf(pool: Pool, name: string): Promise<string> {
  const store = new RunStore(resolveHome());
  const run = store.find(name);
  return pool.batchNamed(name).then(
    ({ id }) => id,
    async (error: unknown) => {
      const away = run && (await readLedger(new Batches(resolveHome(), store).fileOfRun(run))).state.away;
      if (away && isSameFleet(away, pool.server.place)) return away.id;
      throw error;
    },
  );
}

const describePool = ({ pool, address }: FleetPlace) => `pool ${word(pool)} at ${address}`;

export async function setup(): Promise<void> {
  await ensureSdk();
  await workflowBundle();
  console.log('Temporal’s SDK is installed.');
}

export function status(options: Options & { json?: boolean }): Promise<void> {
  return withPool(placeFor(options), async (pool) => {
    await pool.requireKey();
    const found = await statusOf(pool);
    console.log(options.json ? printableJson(found) : describeStatus(found).join('\n'));
  });
}

export async function attach(
  batch: string | undefined,
  options: Options & ShowOptions & { results?: string },
): Promise<void> {
  const { showRun } = await import('../show-run.ts');
  return showRun(options, async () => {
    const attach = { ...placeFor(options, batch), batch };
    await ensureSdk();
    const results = options.results && path.resolve(options.results);
    return { order: { attach, results, env: fleetVariablesOf(process.env) } };
  });
}

export function stop(batch: string | undefined, options: Options): Promise<void> {
  const place = placeFor(options, batch);
  return withPool(place, async (pool) => {
    await pool.stop(batch && (await idOf(pool, batch)));
    console.log(
      `Stopped ${batch ? `${word(batch)} in ` : ''}the ${describePool(place)}. Connected workers halt within 2 s, and the others within 10 s.`,
    );
  });
}

export function resume(batch: string | undefined, options: Options): Promise<void> {
  const place = placeFor(options, batch);
  return withPool(place, async (pool) => {
    await pool.resume(batch && (await idOf(pool, batch)));
    if (batch && (await pool.isStopped()))
      console.log(`The whole ${describePool(place)} is stopped too, so the batch still waits.`);
    else console.log(`Resumed ${batch ? `${word(batch)} in ` : ''}the ${describePool(place)}.`);
  });
}

function describeStatus(status: FleetStatus): string[] {
  const { isStopped, workers, batches } = status;
  const desktops = workers.flatMap(({ name, isSilent, desktops: own }) =>
    name
      ? own.flatMap((desktop) => describeDesktop(desktop, isSilent))
      : 'a worker with another DESKHAND_FLEET_KEY',
  );
  const indented = (lines: string[]) => (lines.length ? lines : ['none']).map((line) => `  ${line}`);
  return [
    `${describePool(status)}${isStopped ? ': stopped' : ''}`,
    'desktops:',
    ...indented(desktops),
    'batches:',
    ...indented(batches.map(describeBatch)),
  ];
}

function describeDesktop({ name, row, rowsDone, problems }: FleetDesktop, isSilent: boolean): string[] {
  const doing = isSilent ? 'does not answer' : row ? `has the row ${quote(row.key, 80)}` : 'idle';
  const lines = problems.flatMap(({ message }) => `takes no rows: ${message}`.split('\n'));
  return [
    `${name}: ${doing}, ${rowsDone} done`,
    ...lines.map((line) => `  ${line.replace(/\p{Cc}/gu, ' ')}`),
  ];
}

function describeBatch(batch: FleetBatch): string {
  const { id, about, status: state, rowMs } = batch;
  const { leftMs } = rowProgress(batch);
  return [
    about
      ? `${about.run} ${quote(about.workflow, 80)}: ${state}`
      : `${id}: sealed with another DESKHAND_FLEET_KEY`,
    describeCounts(batch),
    rowMs && `${Math.round(60_000 / rowMs)} rows a minute`,
    leftMs && `${clock(leftMs)} left`,
  ]
    .filter(Boolean)
    .join('; ');
}
