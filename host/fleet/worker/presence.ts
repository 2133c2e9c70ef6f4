import { randomUUID } from 'node:crypto';
import { setTimeout as pause } from 'node:timers/promises';
import { hasCode } from '../../contract/index.ts';
import type { WorkerReport } from '../temporal/pool.ts';
import { names } from '../temporal/protocol.ts';
import type { FleetServer } from '../temporal/server.ts';

const LOOK_EVERY_MS = 1000;
const REPEAT_EVERY_MS = 5000;
const POLL_MS = 15_000;

/** Tells the pool what a worker is doing. No row depends on it. */
export class Presence {
  readonly #server: FleetServer;
  readonly #report: () => WorkerReport;
  #entry?: { workflowId: string; token: Uint8Array };
  #told = { text: '', at: 0 };

  constructor(server: FleetServer, report: () => WorkerReport) {
    this.#server = server;
    this.#report = report;
  }

  async keepUp(signal: AbortSignal): Promise<void> {
    while (await pause(LOOK_EVERY_MS, true, { signal }).catch(() => false)) await this.tell(signal);
    const token = this.#entry?.token;
    if (token)
      await this.#server
        .call(({ activity }) => activity.complete(token, null), { timeoutMs: 2000 })
        .catch(() => undefined);
  }

  async tell(signal: AbortSignal): Promise<void> {
    const server = this.#server;
    try {
      this.#entry ??= await this.#enter(signal);
      const report = this.#report();
      const text = JSON.stringify(report);
      if (!this.#entry || (text === this.#told.text && performance.now() - this.#told.at < REPEAT_EVERY_MS))
        return;
      const { token, workflowId } = this.#entry;
      await server.call(({ activity }) => activity.heartbeat(token, server.seal.close(workflowId, report)), {
        signal,
      });
      this.#told = { text, at: performance.now() };
    } catch (error) {
      if (hasCode(error, 'not_found')) this.#entry = undefined;
    }
  }

  async #enter(signal: AbortSignal): Promise<{ workflowId: string; token: Uint8Array } | undefined> {
    const { pool } = this.#server.place;
    const workflowId = names.worker(pool, randomUUID());
    await this.#server.call(
      ({ workflow }) => workflow.start('deskhandWorker', { workflowId, taskQueue: names.pool(pool) }),
      { signal },
    );
    const task = await this.#server.poll(workflowId, { signal, timeoutMs: POLL_MS });
    return task && { workflowId, token: task.taskToken };
  }
}
