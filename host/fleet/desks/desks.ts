import type { Socket } from 'node:net';
import path from 'node:path';
import type { Fact } from '../../workflow/ledger/facts.ts';
import type { Job } from '../job.ts';
import { callsOver } from './calls.ts';
import { Desk, type DeskOrder, type DeskServices } from './desk.ts';

/** What a worker asks of its desk, and the desk of its worker. */
export type DeskApi = Pick<Desk, 'check' | 'checkBatch' | 'forget' | 'enter' | 'renew' | 'halt'>;
export interface WorkerApi {
  keep(facts: Fact[]): Promise<void>;
}

/** The desktops that this host has lent to workers. */
export class Desks {
  readonly #services: DeskServices;
  readonly #env: NodeJS.ProcessEnv;
  /** By number. A desk takes the lowest that is free, and with it the logins of that number's browsers. */
  readonly #open = new Map<number, Desk>();
  /** By batch. The desks share this machine's files, so one row must not replace what another has written. */
  readonly #writers = new Map<string, WeakRef<Map<string, string>>>();

  constructor(services: DeskServices, env: NodeJS.ProcessEnv = process.env) {
    this.#services = services;
    this.#env = env;
  }

  /** For as long as the connection lasts. */
  serve(socket: Socket, order: Omit<DeskOrder, 'keep' | 'browserHome'>): void {
    if (socket.destroyed) return;
    let number = 1;
    while (this.#open.has(number)) number++;
    const browserHome = path.join(this.#services.home, 'fleet', 'desktops', String(number));
    const keep = (facts: Fact[]): Promise<void> => worker('keep', facts);
    const desk = new Desk(this.#services, { ...order, keep, browserHome }, this.#env, (batch, job) =>
      this.#writersOf(batch, job),
    );
    const worker = callsOver<WorkerApi>(socket, desk);
    this.#open.set(number, desk);
    socket.once('close', () => void desk.close(true).finally(() => this.#open.delete(number)));
  }

  /** With `halts`, it does not wait for the rows in hand. */
  async close(halts: boolean): Promise<void> {
    await Promise.all([...this.#open.values()].map((desk) => desk.close(halts)));
  }

  #writersOf(batch: string, job: Job): Map<string, string> {
    const writers = this.#writers.get(batch)?.deref() ?? new Map(job.writers);
    this.#writers.set(batch, new WeakRef(writers));
    return writers;
  }
}
