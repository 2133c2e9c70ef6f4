import { z } from 'zod';
import type { Failure } from '../../native/port/index.ts';
import { command, returning } from './command.ts';
import type { RowCounts } from './workflows.ts';

export const DEFAULT_POOL = 'default';
/** That of Temporal's development server. */
export const DEFAULT_FLEET_PORT = 7233;
export const MAX_WORKER_DESKTOPS = 32;

/** A Temporal server, and the workers on it that share their rows. */
export const FleetPlace = z.strictObject({
  address: z
    .string()
    .regex(/^(\[[\da-f:]+\]|[\w.-]+)(:\d{1,5})?$/i, 'give a host and a port, as in 127.0.0.1:7233'),
  pool: z.string().regex(/^[\w.-]{1,60}$/, 'use up to 60 letters, digits, dots and dashes'),
});
export type FleetPlace = z.infer<typeof FleetPlace>;

export const isSameFleet = (a: FleetPlace, b?: FleetPlace): boolean =>
  a.address === b?.address && a.pool === b.pool;

export interface FleetDesktop {
  name: string;
  /** Of a virtual one. */
  display?: string;
  /** The row in hand. */
  row?: { batch: string; key: string };
  /** What a row of that batch has lately taken here. */
  pace?: { batch: string; rowMs: number };
  rowsDone: number;
  /** Why it takes no rows: of that batch, or of any. One that `hasGivenUp` tries again when the batch is resumed. */
  problems: { batch?: string; message: string; hasGivenUp?: boolean }[];
}

export interface FleetWorker {
  /** Its machine and process. Absent if it has another key. */
  name?: string;
  version?: string;
  /** It has missed its last reports. */
  isSilent: boolean;
  desktops: FleetDesktop[];
}

export interface FleetBatch {
  id: string;
  /** Absent if it was sealed with another key. */
  about?: { workflow: string; run: string; sheet?: string; by: string };
  startedAt: number;
  /** A `finished` one waits for its submitter to fetch the results. */
  status: 'running' | 'stopped' | 'finished';
  /** Of the rows that were queued. */
  counts: RowCounts;
  /** The time from one row's end to the next, over all its desktops. */
  rowMs?: number;
}

export interface FleetStatus extends FleetPlace {
  isStopped: boolean;
  workers: FleetWorker[];
  batches: FleetBatch[];
}

/** What the Fleet page shows. */
export interface FleetView {
  /** The fleet that this console has been pointed at. */
  place?: FleetPlace;
  status?: FleetStatus;
  problem?: Failure;
  /** What is being done to get there. */
  busy?: string;
  /** Set if this console runs its server and worker. */
  keyFile?: string;
  canStart: boolean;
}

export const fleetCommands = {
  /** With `briefly`, it does not ask the server. */
  readFleet: returning<FleetView>()(z.strictObject({ briefly: z.boolean().default(false) })),
  /** The key is kept until the host ends, and in no file. */
  findFleet: command(FleetPlace.extend({ key: z.string().optional() })),
  /** Temporal's development server and a worker, which end with this host. With no desktops, it has this one. */
  startFleet: command(
    z.strictObject({
      port: z.int().min(1).max(65_535),
      desktops: z.int().min(0).max(MAX_WORKER_DESKTOPS),
      command: z.string().optional(),
    }),
  ),
  /** Also ends what `startFleet` started. */
  leaveFleet: command(z.strictObject({})),
  /** Without `batch`, the whole pool. */
  controlFleet: command(z.strictObject({ action: z.enum(['stop', 'resume']), batch: z.string().optional() })),
  /** Brings a batch's rows into this home, as they end. */
  followFleetBatch: returning<{ runId: string }>()(z.strictObject({ batch: z.string() })),
};
