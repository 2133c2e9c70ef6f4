import { setTimeout as pause } from 'node:timers/promises';
import { DeskhandError, Listeners } from '../../contract/index.ts';
import { ageOf, now, type Moment } from '../desks/permit.ts';
import { isGoing, type Pool, type PoolBatch } from '../temporal/pool.ts';

export type BoardBatch = PoolBatch & { isStopped: boolean };

const LOOK_EVERY_MS = 500;
/** For what nobody announces, such as a batch's end. */
const READ_EVERY_MS = 4000;
/** The server allows few searches of its index. */
const LIST_EVERY_MS = 60_000;

/** What a worker knows of its pool: the batches that are going, and what is stopped. */
export class Board {
  readonly changes = new Listeners();
  /** The oldest first. */
  batches: BoardBatch[] = [];
  /** When the server was last asked and answered. No permit is newer. */
  lookedAt: Moment = { wall: 0, steady: 0 };
  /** Why it is out of date. */
  problem?: DeskhandError;
  readonly #pool: Pool;
  readonly #ids = new Set<string>();
  #isStopped = false;
  #news?: string;
  #readAt = -Infinity;
  #listedAt = -Infinity;
  #isListing = false;

  constructor(pool: Pool) {
    this.#pool = pool;
  }

  /** Without `batch`, only the pool's Stop counts. */
  stopOf(batch?: string): DeskhandError | undefined {
    const isStopped = this.#isStopped || this.batches.some((one) => one.id === batch && one.isStopped);
    if (!isStopped) return undefined;
    return new DeskhandError(
      'user_interrupted',
      `The operator has stopped the ${this.#isStopped ? 'pool' : 'batch'}.`,
    );
  }

  async watch(signal: AbortSignal): Promise<void> {
    while (!signal.aborted) {
      await this.look();
      await pause(LOOK_EVERY_MS);
    }
  }

  async look(): Promise<void> {
    const summary = () =>
      JSON.stringify([
        this.#isStopped,
        !this.problem,
        this.batches.map(({ id, isStopped, resumed }) => [id, isStopped, resumed]),
      ]);
    const [before, askedAt] = [summary(), now()];
    try {
      const news = await this.#pool.news();
      if (news !== this.#news) this.#readAt = this.#listedAt = -Infinity;
      this.#news = news;
      // A search may be slow, and a Stop must not wait for it.
      if (!this.#isListing && performance.now() - this.#listedAt > LIST_EVERY_MS) void this.#list();
      if (performance.now() - this.#readAt > READ_EVERY_MS) await this.#read();
      [this.lookedAt, this.problem] = [askedAt, undefined];
    } catch (error) {
      this.#readAt = -Infinity;
      if (ageOf(this.lookedAt) > READ_EVERY_MS) this.problem = DeskhandError.from(error);
    }
    if (summary() !== before) this.changes.emit();
  }

  async #list(): Promise<void> {
    [this.#isListing, this.#listedAt] = [true, performance.now()];
    try {
      for (const { id } of (await this.#pool.batches()).filter(isGoing)) {
        if (!this.#ids.has(id)) this.#readAt = -Infinity;
        this.#ids.add(id);
      }
    } catch {
      this.#listedAt = -Infinity;
    } finally {
      this.#isListing = false;
    }
  }

  async #read(): Promise<void> {
    const pool = this.#pool;
    this.#readAt = performance.now();
    const read = async (id: string) => {
      const [batch, isStopped] = await Promise.all([pool.batch(id), pool.isStopped(id)]);
      if (batch && isGoing(batch)) return [{ ...batch, isStopped }];
      this.#ids.delete(id);
      return [];
    };
    const [isStopped, batches] = await Promise.all([pool.isStopped(), Promise.all([...this.#ids].map(read))]);
    this.#isStopped = isStopped;
    this.batches = batches.flat().sort((a, b) => a.startedAt - b.startedAt);
  }
}
