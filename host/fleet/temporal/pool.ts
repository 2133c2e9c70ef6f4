import { hostname, userInfo } from 'node:os';
import type { WorkflowExecutionInfo } from '@temporalio/client';
import { quote } from '../../base/text.ts';
import { DeskhandError, type FleetWorker } from '../../contract/index.ts';
import type { About } from '../job.ts';
import { names, type BatchMemo, type Sealed } from './protocol.ts';
import { wrongKey } from './seal.ts';
import { unlessMissing, unlessStarted, valueIn, type FleetServer } from './server.ts';
import { INERT_QUEUE } from './shelf.ts';

export interface PoolBatch extends Omit<BatchMemo, 'about'> {
  id: string;
  workflowId: string;
  startedAt: number;
  /** Absent if it was sealed with another key. */
  about?: About;
  /** It has been fetched or withdrawn. */
  isClosed: boolean;
}

export type WorkerReport = Omit<FleetWorker, 'isSilent'>;

const SILENT_AFTER_MS = 12_000;
/** A workflow takes 10,000 signals at most. */
const NEWS_KEPT_MS = 3_600_000;

export const isGoing = ({ isOver, isClosed }: PoolBatch): boolean => !isOver && !isClosed;
export const whoAmI = (): string => `${userInfo().username} on ${hostname()}`;

/** The batches, workers and Stops of a pool. None of this waits for a worker, since the one that is asked may hang. */
export class Pool {
  readonly server: FleetServer;
  readonly #name: string;

  constructor(server: FleetServer) {
    this.server = server;
    this.#name = server.place.pool;
  }

  /** From the server's index, which may be a moment behind. The oldest first. */
  async batches({ startingWith = '', closedToo = false } = {}): Promise<PoolBatch[]> {
    const found = await this.#list('deskhandBatch', names.batch(this.#name, startingWith), closedToo);
    return found.map((info) => this.#batchOf(info));
  }

  async batch(id: string): Promise<PoolBatch | undefined> {
    const info = await this.server.describe(names.batch(this.#name, id));
    return info && this.#batchOf(info);
  }

  /** By its id, or the latest of a run. Without either, the only one that is open. */
  async batchNamed(name?: string): Promise<PoolBatch> {
    const all = await this.batches({ closedToo: name !== undefined });
    const fitting = all.filter((one) => (name ? [one.id, one.about?.run].includes(name) : one.about));
    const batch = fitting.at(-1);
    if (batch?.about && (name || fitting.length === 1)) return batch;
    if (batch?.about)
      throw new DeskhandError(
        'invalid_request',
        'The pool has several batches. Name one; "deskhand fleet status" lists them.',
      );
    if (all.some(({ about }) => !about)) throw wrongKey('The pool’s batches were sealed with');
    throw new DeskhandError(
      'not_found',
      `The pool ${quote(this.#name)} has no batch${name ? ` ${quote(name, 60)}` : ''}.`,
    );
  }

  async workers(): Promise<FleetWorker[]> {
    const listed = await this.#list('deskhandWorker', names.worker(this.#name, ''));
    const described = await Promise.all(listed.map(({ workflowId }) => this.server.describe(workflowId)));
    return described.flatMap((worker) => {
      const [activity] = worker?.status.name === 'RUNNING' ? (worker.raw.pendingActivities ?? []) : [];
      const sealed = valueIn(activity?.heartbeatDetails) as Sealed | undefined;
      if (!worker || !sealed) return [];
      const report = this.server.seal.tryOpen(worker.workflowId, sealed) as WorkerReport | undefined;
      const isSilent = Date.now() - Number(activity?.lastHeartbeatTime?.seconds) * 1000 > SILENT_AFTER_MS;
      return { desktops: [], ...report, isSilent };
    });
  }

  /** Refuses a key that opens nothing of what the pool has. */
  async requireKey(): Promise<void> {
    const [batches, workers] = await Promise.all([this.batches(), this.workers()]);
    const opened = [...batches.map(({ about }) => about), ...workers.map(({ name }) => name)];
    if (opened.length && !opened.some(Boolean))
      throw wrongKey(`The ${workers.length ? 'workers' : 'batches'} of the pool ${quote(this.#name)} have`);
  }

  /** A Stop is a workflow that is open. Without `batch`, it is that of the whole pool. */
  async isStopped(batch?: string): Promise<boolean> {
    return (await this.server.describe(names.stop(this.#name, batch)))?.status.name === 'RUNNING';
  }

  async stop(batch?: string): Promise<void> {
    const options = { workflowId: names.stop(this.#name, batch), taskQueue: INERT_QUEUE };
    await this.server.call(({ workflow }) => unlessStarted(workflow.start('deskhandStop', options)));
    await this.announce();
  }

  /** Also gives the desktops that have given a batch up another try at it. */
  async resume(batch?: string): Promise<void> {
    await this.requireKey();
    const going = (await this.batches()).filter((one) => isGoing(one) && (batch ?? one.id) === one.id);
    for (const { workflowId } of going)
      await unlessMissing(
        this.server.call(({ workflow }) => workflow.getHandle(workflowId).signal('resumed')),
      );
    await this.lift(batch);
    await this.announce();
  }

  async lift(batch?: string): Promise<void> {
    const id = names.stop(this.#name, batch);
    await unlessMissing(this.server.call(({ workflow }) => workflow.getHandle(id).terminate('Resumed')));
  }

  /** Workers watch this one cheap mark, and read the rest when it changes. */
  async news(): Promise<string> {
    const news = await this.server.describe(names.news(this.#name));
    return `${news?.runId} ${news?.historyLength}`;
  }

  async announce(): Promise<void> {
    const options = { workflowId: names.news(this.#name), taskQueue: INERT_QUEUE, signal: 'news' };
    await this.server.call(({ workflow }) =>
      workflow.signalWithStart('deskhandNews', { ...options, workflowExecutionTimeout: NEWS_KEPT_MS }),
    );
  }

  async #list(type: string, prefix: string, closedToo = false): Promise<WorkflowExecutionInfo[]> {
    const query = `WorkflowType = '${type}' AND WorkflowId STARTS_WITH '${prefix}'${closedToo ? '' : " AND ExecutionStatus = 'Running'"}`;
    const found: WorkflowExecutionInfo[] = [];
    await this.server.call(async ({ workflow }) => {
      for await (const info of workflow.list({ query })) found.push(info);
    });
    // The index takes "_" for any character.
    const exact = found.filter(({ workflowId }) => workflowId.startsWith(prefix));
    return exact.sort((a, b) => a.startTime.getTime() - b.startTime.getTime());
  }

  #batchOf({ workflowId, memo, status, startTime }: Omit<WorkflowExecutionInfo, 'raw'>): PoolBatch {
    const { about, ...plain } = memo as unknown as BatchMemo;
    return {
      ...plain,
      id: workflowId.slice(names.batch(this.#name, '').length),
      workflowId,
      startedAt: startTime.getTime(),
      about: this.server.seal.tryOpen(workflowId, about) as About | undefined,
      isClosed: status.name !== 'RUNNING',
    };
  }
}
