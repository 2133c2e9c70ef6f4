import { setMaxListeners } from 'node:events';
import type { Readable } from 'node:stream';
import { serveHelper } from '../../native/helper/serve-helper.ts';
import { DeskhandError, untilAborted, type FleetPlace } from '../contract/index.ts';
import type { About, RowReport } from './job.ts';
import { releaseBatch, startBatch, withdrawBatch } from './temporal/batch-life.ts';
import { Pool } from './temporal/pool.ts';
import { names } from './temporal/protocol.ts';
import { reportsOf } from './temporal/reports.ts';
import { installSdk } from './temporal/sdk.ts';
import { FleetServer } from './temporal/server.ts';
import { shelve, unshelve } from './temporal/shelf.ts';
import { statusOf } from './temporal/status.ts';

let connected: Pool | undefined;
const following = new Map<
  string,
  { stream: Readable; reports: AsyncIterator<RowReport>; ended: AbortController }
>();

const lost = () => new DeskhandError('transport_error', 'The connection to the fleet has been lost.');

function pool(): Pool {
  if (connected) return connected;
  throw lost();
}

const api = {
  async connect({ place, env }: { place: FleetPlace; env: Record<string, string> }) {
    await installSdk();
    connected = new Pool(await FleetServer.connect(place, env));
  },
  requireKey: () => pool().requireKey(),
  nameOf: (text: string) => pool().server.seal.nameOf(text),
  status: () => statusOf(pool()),
  batch: (id: string) => pool().batch(id),
  batchNamed: (name?: string) => pool().batchNamed(name),
  batchesOf: (workflow: string) =>
    pool().batches({ startingWith: pool().server.seal.nameOf(workflow), closedToo: true }),
  isStopped: (batch?: string) => pool().isStopped(batch),
  stop: (batch?: string) => pool().stop(batch),
  resume: (batch?: string) => pool().resume(batch),
  shelve: ({ name, value }: { name: string; value: unknown }) => shelve(pool().server, name, value),
  unshelve: (name: string) => unshelve(pool().server, name),
  start: ({ id, about, parts }: { id: string; about: About; parts: number[] }) =>
    startBatch(pool(), id, about, parts),
  withdraw: (id: string) => withdrawBatch(pool(), id),
  release: (id: string) => releaseBatch(pool(), id),

  follow({ id, shelf }: { id: string; shelf: string }) {
    const { server } = pool();
    const ended = new AbortController();
    setMaxListeners(0, ended.signal);
    const stream = reportsOf(server, names.batch(server.place.pool, id), shelf, ended.signal).on(
      'error',
      () => undefined,
    );
    following.set(id, { stream, reports: stream[Symbol.asyncIterator](), ended });
  },
  unfollow(id: string) {
    following.get(id)?.ended.abort();
    following.delete(id);
  },
  /** Those that have come since the last call, once there is one. None, when the batch can do no more. */
  async reports(id: string, signal: AbortSignal): Promise<RowReport[]> {
    const follower = following.get(id);
    if (!follower) throw lost();
    const reports: RowReport[] = [];
    do {
      const next = await untilAborted(follower.reports.next(), signal);
      if (next.done) break;
      reports.push(next.value);
    } while (follower.stream.readableLength && reports.length < follower.stream.readableHighWaterMark);
    return reports;
  },
};

export type FleetHelperApi = typeof api;

serveHelper(api);
