import type { Socket } from 'node:net';
import { setTimeout as pause } from 'node:timers/promises';
import { quote } from '../../base/text.ts';
import { DeskhandError, type Failure, type FleetDesktop } from '../../contract/index.ts';
import type { Fact } from '../../workflow/ledger/facts.ts';
import { paceAfter } from '../../workflow/runs/work.ts';
import { callsOver, type Caller } from '../desks/calls.ts';
import type { DeskApi, WorkerApi } from '../desks/desks.ts';
import { now } from '../desks/permit.ts';
import { Standing } from './standing.ts';
import type { Entered } from '../desks/stint.ts';
import { shelves, type JobRow } from '../job.ts';
import type { Pool } from '../temporal/pool.ts';
import type { RowTask } from '../temporal/protocol.ts';
import { valueIn } from '../temporal/server.ts';
import { Attempt } from './attempt.ts';
import type { Board, BoardBatch } from './board.ts';
import { aboutOf, type Jobs } from './jobs.ts';

export interface HandSetup {
  name: string;
  pool: Pool;
  board: Board;
  jobs: Jobs;
  /** A new connection to a desk of the host. */
  connect(): Promise<Socket>;
  /** Its virtual desktop is there, for the first time or anew. */
  onDesktop(env: Record<string, string>): void;
  say(line: string): void;
}

const IDLE_MS = 1000;
/** The server complains of polls under 10 s, but other batches should not wait that long for an empty queue. */
const POLL_MS = { alone: 11_000, amongOthers: 2500 };
/** A row that fails on this many desktops has a fault of its own. */
const DESKTOPS_A_ROW = 3;

const describe = ({ message, hint }: Failure) => (hint ? `${message}\n${hint}` : message);

/** Feeds one desktop. It asks for a row only when the desktop is free, and could run it. */
export class Hand {
  readonly view: FleetDesktop;
  readonly #setup: HandSetup;
  /** By batch. */
  readonly #standings = new Map<string, { standing: Standing; resumed?: number }>();
  #desk?: { call: Caller<DeskApi>; socket: Socket };
  #keep?: WorkerApi['keep'];

  constructor(setup: HandSetup) {
    this.#setup = setup;
    this.view = { name: setup.name, rowsDone: 0, problems: [] };
  }

  /** Why the desktop can take no row at all. */
  async check(): Promise<Failure | undefined> {
    const desk = await this.#reach();
    const { problem, env } = await desk('check', undefined);
    if (env && env.DISPLAY !== this.view.display) this.#setup.onDesktop(env);
    this.view.display = env?.DISPLAY;
    return problem;
  }

  /** After `ending`, it finishes the row in hand. */
  async work(ending: AbortSignal): Promise<void> {
    const { board } = this.#setup;
    while (!ending.aborted) {
      const outdated = new AbortController();
      const wake = () => outdated.abort();
      const unsubscribe = board.changes.subscribe(wake);
      ending.addEventListener('abort', wake);
      const hasAsked = await this.#round(outdated.signal).catch((error: unknown) => {
        if (!outdated.signal.aborted) this.#setProblem(undefined, describe(DeskhandError.from(error)));
      });
      if (!hasAsked) await pause(IDLE_MS, undefined, { signal: outdated.signal }).catch(() => undefined);
      unsubscribe();
      ending.removeEventListener('abort', wake);
    }
  }

  close(): void {
    this.#desk?.socket.destroy();
  }

  /** Takes a row of the first batch that has one. False if there was no queue to wait on. */
  async #round(outdated: AbortSignal): Promise<boolean> {
    const { board } = this.#setup;
    await this.#forgetEnded();
    const problem = (await this.check()) ?? board.problem;
    this.#setProblem(undefined, problem && describe(problem));
    if (problem) return false;
    const open = board.batches.filter(({ id }) => !board.stopOf(id));
    // It stays with a batch while that has rows, or each row would wait for an older batch's empty queue.
    const isLatest = ({ id }: BoardBatch) => Number(id === this.view.pace?.batch);
    let hasAsked = false;
    for (const batch of open.toSorted((a, b) => isLatest(b) - isLatest(a))) {
      const standing = await this.#standingWith(batch);
      if (!standing || standing.isResting) continue;
      hasAsked = true;
      const timeoutMs = open.length > 1 ? POLL_MS.amongOthers : POLL_MS.alone;
      if (await this.#take(batch, standing, { timeoutMs, signal: outdated })) break;
    }
    return hasAsked;
  }

  /** Nothing if it may not run that batch. */
  async #standingWith(batch: BoardBatch): Promise<Standing | undefined> {
    const { id, resumed } = batch;
    try {
      const desk = await this.#reach();
      const job = () => this.#setup.jobs.job(aboutOf(batch));
      let refusal = await desk('checkBatch', { batch: id });
      if (refusal === 'unknown') refusal = await desk('checkBatch', { batch: id, job: await job() });
      if (typeof refusal === 'object') throw DeskhandError.revive(refusal);
      const standing =
        this.#standings.get(id)?.standing ?? new Standing((await job()).maxFailures, batch.rows);
      this.#standings.set(id, { standing, resumed });
      this.#setProblem(id, standing.problem, true);
      return standing;
    } catch (error) {
      return void this.#setProblem(id, describe(DeskhandError.from(error)));
    }
  }

  /** False if the queue had no row. */
  async #take(
    batch: BoardBatch,
    standing: Standing,
    polling: { timeoutMs: number; signal: AbortSignal },
  ): Promise<boolean> {
    const { pool, board, jobs, name } = this.#setup;
    const [about, askedAt] = [aboutOf(batch), now()];
    const polled = await pool.server.poll(batch.workflowId, polling);
    if (!polled) return false;
    const began = performance.now();
    const task = valueIn(polled.input) as RowTask;
    const attempt = new Attempt({
      server: pool.server,
      board,
      batch: batch.id,
      shelf: shelves.rows(about.shelf, task.part),
      part: polled.workflowExecution?.workflowId ?? '',
      id: polled.activityId,
      token: polled.taskToken,
      worker: name,
      askedAt,
    });
    try {
      const [rows, begun] = await Promise.all([jobs.rows(about, task.part), attempt.begin()]);
      const row = rows[task.row];
      if (!row) throw new DeskhandError('protocol_mismatch', 'The queue has a row that its batch does not.');
      // The desktop may have been locked or stopped while it waited.
      if (now().steady - askedAt.steady > IDLE_MS && (await this.check()))
        return await attempt.giveBack().then(() => true);
      this.view.row = { batch: batch.id, key: row.item.key };
      const entered = await this.#enter(batch.id, row, attempt, begun);
      standing.note(entered);
      this.#setProblem(batch.id, standing.problem, true);
      await this.#report(batch.id, task, attempt, entered, standing);
      this.view.pace = {
        batch: batch.id,
        rowMs: paceAfter(performance.now() - began, this.view.pace?.rowMs),
      };
      return true;
    } catch (error) {
      await attempt.abandon();
      throw error;
    } finally {
      this.view.row = undefined;
    }
  }

  async #enter(
    batch: string,
    row: JobRow,
    attempt: Attempt,
    { permit, permitted }: Awaited<ReturnType<Attempt['begin']>>,
  ): Promise<Entered> {
    const desk = await this.#reach();
    const ignore = () => undefined;
    const halt = () => void desk('halt', (permit.signal.reason as DeskhandError).toJSON()).catch(ignore);
    this.#keep = (facts) => attempt.keep(row, facts);
    const unsubscribe = attempt.renewals.subscribe((renewed) => void desk('renew', renewed).catch(ignore));
    // With a permit that has long lapsed, it ends before it begins.
    const entering = desk('enter', {
      batch,
      row,
      permitted: permit.obstacle() ? { wall: 0, steady: 0 } : permitted,
    });
    permit.signal.addEventListener('abort', halt);
    try {
      const entered = await entering;
      return { ...entered, wasHalted: entered.wasHalted || !!permit.obstacle() };
    } finally {
      unsubscribe();
      permit.signal.removeEventListener('abort', halt);
      this.#keep = undefined;
    }
  }

  async #report(
    batch: string,
    task: RowTask,
    attempt: Attempt,
    entered: Entered,
    standing: Standing,
  ): Promise<void> {
    const { pool, name, say } = this.#setup;
    const { report, failure, sent, status } = entered;
    const isDesktops = !sent && !!failure && (entered.wasHalted || !failure.rejected);
    if (
      isDesktops &&
      (entered.wasHalted || standing.problem || !(await this.#isRowsOwn(batch, task, standing)))
    ) {
      say(`${quote(report.key)}: given back: ${failure.message}`);
      return attempt.giveBack(entered.wasHalted ? undefined : pool.server.seal.nameOf(name));
    }
    const ended = status === 'done' || status === 'failed' ? status : 'needs_review';
    await attempt.end(ended, { ...report, worker: name });
    if (ended === 'done') this.view.rowsDone++;
    say(`${quote(report.key)}: ${ended.replace('_', ' ')}${failure ? `: ${failure.message}` : ''}`);
  }

  /** Whether a failure that sent nothing is the row's after all: it has failed before, and no other desktop is left to try. */
  async #isRowsOwn(batch: string, { failedOn }: RowTask, standing: Standing): Promise<boolean> {
    const { pool, name } = this.#setup;
    if (failedOn.length < standing.failuresToBlameRow) return false;
    const tried = new Set([...failedOn, pool.server.seal.nameOf(name)]);
    if (tried.size >= DESKTOPS_A_ROW) return true;
    const workers = await pool.workers().catch(() => undefined);
    const isLeft = ({ name, problems }: FleetDesktop) =>
      !tried.has(pool.server.seal.nameOf(name)) && !problems.some((one) => (one.batch ?? batch) === batch);
    return !!workers && !workers.some(({ isSilent, desktops }) => !isSilent && desktops.some(isLeft));
  }

  /** Also those that the operator has resumed, which begin afresh. */
  async #forgetEnded(): Promise<void> {
    const { batches } = this.#setup.board;
    const known = new Set([
      ...this.#standings.keys(),
      ...this.view.problems.flatMap(({ batch }) => batch ?? []),
    ]);
    for (const id of known) {
      const [batch, own] = [batches.find((one) => one.id === id), this.#standings.get(id)];
      if (batch && (!own || own.resumed === batch.resumed)) continue;
      this.#standings.delete(id);
      this.#setProblem(id, undefined);
      if (this.view.pace?.batch === id) this.view.pace = undefined;
      const desk = await this.#reach();
      await desk('forget', id);
    }
  }

  #setProblem(batch: string | undefined, message: string | undefined, hasGivenUp?: true): void {
    const { view } = this;
    if (view.problems.find((one) => one.batch === batch)?.message === message) return;
    view.problems = [
      ...view.problems.filter((one) => one.batch !== batch),
      ...(message ? [{ batch, message, hasGivenUp }] : []),
    ];
    const workflow = this.#setup.board.batches.find(({ id }) => id === batch)?.about?.workflow;
    const what = batch ? `rows of ${workflow ? quote(workflow) : `the batch ${batch}`}` : 'rows';
    if (message) this.#setup.say(`takes no ${what}: ${message}`);
    else if (!batch) this.#setup.say('takes rows again');
  }

  async #reach(): Promise<Caller<DeskApi>> {
    if (this.#desk && !this.#desk.socket.destroyed) return this.#desk.call;
    const socket = await this.#setup.connect();
    const ours: WorkerApi = {
      keep: (facts: Fact[]) =>
        this.#keep?.(facts) ?? Promise.reject(new DeskhandError('cancelled', 'No row is in hand.')),
    };
    this.#desk = { socket, call: callsOver<DeskApi>(socket, ours) };
    return this.#desk.call;
  }
}
