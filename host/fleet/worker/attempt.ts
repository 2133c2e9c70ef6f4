import { setTimeout as pause } from 'node:timers/promises';
import { DeskhandError, hasCode, Listeners } from '../../contract/index.ts';
import type { Fact } from '../../workflow/ledger/facts.ts';
import { now, olderOf, Permit, type Moment } from '../desks/permit.ts';
import {
  MAX_NOTE_LENGTH,
  MAX_REPORT_LENGTH,
  notesAllowed,
  shelves,
  type JobRow,
  type RowReport,
} from '../job.ts';
import { LOST_AFTER_MS, type Note, type RowResult, type Sealed, type Tally } from '../temporal/protocol.ts';
import type { FleetServer } from '../temporal/server.ts';
import { shelve } from '../temporal/shelf.ts';
import type { Board } from './board.ts';

interface AttemptSetup {
  server: FleetServer;
  board: Board;
  batch: string;
  /** Where its part's rows lie. */
  shelf: string;
  /** The workflow of its part. */
  part: string;
  id: string;
  token: Uint8Array;
  worker: string;
  /** When the poll that brought it was sent. */
  askedAt: Moment;
}

const RENEW_EVERY_MS = 2000;

/** One try at one row, as the server knows it: an activity that this worker has started. */
export class Attempt {
  readonly renewals = new Listeners<Moment>();
  readonly #setup: AttemptSetup;
  readonly #over = new AbortController();
  #permit?: Permit;
  #notes = 0;

  constructor(setup: AttemptSetup) {
    this.#setup = setup;
  }

  /** Gives the permit, and keeps it renewed until the server refuses that, or the batch is stopped. */
  async begin(): Promise<{ permit: Permit; permitted: Moment }> {
    const { board, batch, askedAt } = this.#setup;
    const isFresh = now().steady - askedAt.steady < RENEW_EVERY_MS;
    const permitted = isFresh ? olderOf(askedAt, board.lookedAt) : await this.#ask();
    const permit = (this.#permit = new Permit(permitted));
    const obey = () => {
      const stop = board.stopOf(batch);
      if (stop) permit.end(stop);
    };
    obey();
    this.#over.signal.addEventListener('abort', board.changes.subscribe(obey));
    void this.#keepAlive();
    return { permit, permitted };
  }

  /**
   * The first note is the claim. The signal puts it in the part's history for good. The heartbeat that follows is
   * answered only while this attempt is the row's, so the claim stands there before any event that gives the row away.
   */
  async keep({ item }: JobRow, facts: Fact[]): Promise<void> {
    const { server, shelf, part, id, worker } = this.#setup;
    const permit = this.#permit;
    const obstacle = permit?.obstacle();
    if (!permit || obstacle) throw obstacle;
    const options = { signal: permit.signal };
    const index = this.#notes++;
    try {
      const room = index < notesAllowed(item) ? MAX_NOTE_LENGTH : 0;
      const sealed = await this.#inline(
        shelves.note(shelf, id, index),
        { key: item.key, worker, facts },
        room,
        permit.signal,
      );
      const note: Note = { attempt: id, index, facts: sealed };
      if (sealed || !index)
        await server.insist(({ workflow }) => workflow.getHandle(part).signal('note', note), options);
      this.#renew(await this.#ask(permit.signal));
    } catch (error) {
      permit.end(hasCode(error, 'not_found') ? superseded() : DeskhandError.from(error));
    }
    permit.signal.throwIfAborted();
  }

  async end(status: keyof Tally, report: RowReport): Promise<void> {
    const { shelf, id } = this.#setup;
    await this.#finish(async (signal) => ({
      status,
      report: await this.#inline(shelves.report(shelf, id), report, MAX_REPORT_LENGTH, signal),
    }));
  }

  /** Only for an attempt that has sent nothing. */
  giveBack(failedOn?: string): Promise<void> {
    return this.#finish(() => Promise.resolve({ status: 'back', failedOn }));
  }

  /** For when it cannot be told what the attempt has sent. The part goes by its claim, as for a worker that is lost. */
  async abandon(): Promise<void> {
    const { server, token } = this.#setup;
    this.#close();
    const failure = { message: 'The worker lost its desktop.' };
    await server
      .call(({ workflowService }) =>
        workflowService.respondActivityTaskFailed({ namespace: server.namespace, taskToken: token, failure }),
      )
      .catch(() => undefined);
  }

  /** If the server cannot be told, it comes to take the attempt for lost. */
  async #finish(resultOf: (signal: AbortSignal) => Promise<RowResult>): Promise<void> {
    const { server, token } = this.#setup;
    const signal = AbortSignal.timeout(2 * LOST_AFTER_MS);
    try {
      const result = await resultOf(signal);
      await server.insist(({ activity }) => activity.complete(token, result), { signal });
    } catch {
      // The row is then run again if it was never claimed, and otherwise needs review.
    } finally {
      this.#close();
    }
  }

  #close(): void {
    this.#over.abort();
    this.#permit?.end();
  }

  /** Sealed, if that fits in `room`. Otherwise it goes on the shelf. */
  async #inline(place: string, report: RowReport, room: number, signal: AbortSignal): Promise<Sealed | null> {
    const { server } = this.#setup;
    const sealed = server.seal.close(place, report);
    if (sealed.length <= room) return sealed;
    await shelve(server, place, report, { signal });
    return null;
  }

  /** Straight to the server: the heartbeats of the SDK's own workers are held back, and not acknowledged. */
  async #ask(insistsUntil?: AbortSignal): Promise<Moment> {
    const { server, board, token } = this.#setup;
    const askedAt = now();
    await server[insistsUntil ? 'insist' : 'call'](({ activity }) => activity.heartbeat(token), {
      signal: insistsUntil,
      timeoutMs: 2 * RENEW_EVERY_MS,
    });
    return olderOf(askedAt, board.lookedAt);
  }

  #renew(permitted: Moment): void {
    this.#permit?.renew(permitted);
    if (!this.#permit?.obstacle()) this.renewals.emit(permitted);
  }

  async #keepAlive(): Promise<void> {
    const { signal } = this.#over;
    while (await pause(RENEW_EVERY_MS, true, { signal }).catch(() => false)) {
      try {
        this.#renew(await this.#ask());
      } catch (error) {
        if (hasCode(error, 'not_found')) return this.#permit?.end(superseded());
      }
    }
  }
}

const superseded = () =>
  new DeskhandError('cancelled', 'The fleet’s server has taken this row away from its worker.');
