import {
  DeskhandError,
  Listeners,
  type ItemRecord,
  isTable,
  outputText,
  type Outputs,
  type RunDetail,
  type RunSummary,
} from '../../contract/index.ts';
import type { Call } from '../../session/pipeline/session.ts';
import { quote } from '../../base/text.ts';
import type { Item } from '../batch/rows.ts';
import type { LogLevel, LogTopic, PhaseEvent, Position } from '../targets/step-context.ts';
import { failureOf } from '../targets/errors.ts';
import { countsOf } from '../ledger/batch-state.ts';
import type { Fact } from '../ledger/facts.ts';
import type { Ledger } from '../ledger/ledger.ts';
import { ResultsFile } from './results-file.ts';
import type { RowOutcome } from './row-runner.ts';
import { RunLog } from './run-log.ts';
import type { RunStore, StoredRun } from '../ledger/run-store.ts';
import { verdictOf } from './verdict.ts';
import type { RunAtWork, Work } from './work.ts';

export type RunEvent =
  | PhaseEvent
  | { type: 'ItemStarted'; key: string }
  | { type: 'ItemEnded'; item: ItemRecord; counts: RunSummary['counts']; rowMs?: number }
  | { type: 'Log'; level: LogLevel; message: string; topic?: LogTopic };

/** Where a run's facts go, and what it must tell the ledger first. A start that is refused tells it nothing. */
export interface Sitting {
  ledger: Ledger;
  ledgerFile: string;
  batch?: string;
  opening: Fact[];
  /** How the rows stand until then. */
  rows: ItemRecord[];
}

interface RunSetup extends Sitting {
  stored: StoredRun;
  store: RunStore;
  items: Item[];
  work: Work;
  stepByStep?: boolean;
  /** It pauses after this many rows. */
  rowsAllowed?: number;
}

/** One run of a workflow, for one set of params or for many rows. */
export class Run {
  readonly events = new Listeners<RunEvent>();
  readonly changes = new Listeners();
  /** Never rejects: a failure is in the result. */
  readonly done: Promise<RunDetail>;
  /** Of the latest item, with no secret hidden: for the caller alone. */
  outputs: Outputs = {};
  /** With `mayEndInDialog`, the dialog that it left open. */
  note?: string;
  readonly #setup: RunSetup;
  readonly #stored: StoredRun;
  readonly #log: RunLog;
  readonly #cancelled = new AbortController();
  readonly #aborted = new AbortController();
  #results?: ResultsFile;
  #hasBegun = false;
  #key = '';
  /** How many more steps, and rows, may begin before it pauses. */
  #stepsAllowed: number;
  #rowsAllowed: number;

  constructor(setup: RunSetup) {
    this.#setup = setup;
    this.#stored = Object.assign(setup.stored, { counts: countsOf(setup.rows) });
    this.#log = new RunLog(setup.store.logOf(this.id));
    this.#stepsAllowed = setup.stepByStep ? 0 : Infinity;
    this.#rowsAllowed = setup.rowsAllowed ?? Infinity;
    setup.store.save(this.#stored);
    // In a later turn, so that the caller can subscribe first.
    this.done = new Promise((resolve) => setImmediate(resolve)).then(() => this.#run());
  }

  get id(): string {
    return this.#stored.id;
  }

  /** The id that its batch has, or will have once it begins. */
  get batch(): string | undefined {
    return this.#setup.batch;
  }

  /** Only while it has begun and not ended. */
  get ledger(): Ledger | undefined {
    return this.#hasBegun && !this.#stored.endedAt ? this.#setup.ledger : undefined;
  }

  /** Its sheet, secrets included. */
  get items(): Item[] {
    return this.#setup.items;
  }

  get rows(): readonly ItemRecord[] {
    return this.#hasBegun ? this.#setup.ledger.state.rowsOf(this.id) : this.#setup.rows;
  }

  get summary(): StoredRun {
    return { ...this.#stored, ...(this.#hasBegun && { counts: this.#setup.ledger.state.counts }) };
  }

  get detail(): RunDetail & StoredRun {
    const { file: logFile, lines } = this.#log;
    return { ...this.summary, items: [...this.rows], log: [...lines], logFile };
  }

  /** Ends the work mid-step, and runs the `finally` phases. A second time, it ends those too. */
  cancel(): void {
    const controller = this.#cancelled.signal.aborted ? this.#aborted : this.#cancelled;
    controller.abort(new DeskhandError('cancelled', 'The run was cancelled.'));
    this.allowSteps(Infinity);
  }

  /** Ends it at once, with no `finally` phases. A fleet goes on with the rows that it has. */
  abort(): void {
    this.cancel();
    this.cancel();
  }

  /** 0 pauses before the next step, 1 runs one step, and Infinity goes on. */
  allowSteps(count: number): void {
    this.#stepsAllowed = count;
    this.allowRows(count ? Infinity : this.#rowsAllowed);
  }

  /** 0 pauses once the row in hand is over, and lets go of its applications. */
  allowRows(count: number): void {
    if (this.#stored.fleet && count !== Infinity)
      throw new DeskhandError('unsupported', 'A run in a fleet cannot be paused. Stop it on the Fleet page.');
    this.#rowsAllowed = count;
    this.#update({ pausesAfterRow: count === 0 || undefined });
  }

  /** For when the operator has decided something about one of its rows. */
  rowChanged(): void {
    this.#results?.renewSoon();
    this.changes.emit();
  }

  async #run(): Promise<RunDetail> {
    const { ledger, store, work } = this.#setup;
    const stored = this.#stored;
    const began = performance.now();
    const fail = (error: unknown) => void (stored.failure ??= this.#log.hideIn(failureOf(error)));
    try {
      stored.failure = await work(this.#atWork());
    } catch (error) {
      fail(error);
      this.#say('ERROR', failureOf(error).message);
    }
    await ledger.close().catch(fail);
    await this.#results?.finish().catch(fail);
    const activeMs = Math.round((stored.activeMs ?? 0) + performance.now() - began);
    const ended = { endedAt: Date.now(), activeMs, position: undefined, pausesAfterRow: undefined };
    const verdict = verdictOf(this.rows, stored.failure);
    this.#update({
      ...verdict,
      ...(ledger.state.away && { status: 'detached', failure: stored.failure }),
      ...ended,
    });
    try {
      store.save(stored);
    } catch (error) {
      fail(error);
      stored.status = 'failed';
    }
    this.#log.flush();
    return this.detail;
  }

  #atWork(): RunAtWork {
    return {
      stored: this.#stored,
      ledger: this.#setup.ledger,
      log: this.#log,
      events: this.events,
      folder: this.#setup.store.folder(this.id),
      cancelled: this.#cancelled.signal,
      aborted: this.#aborted.signal,
      rows: () => this.rows,
      begin: () => this.#begin(),
      say: (level, message, topic) => this.#say(level, message, topic),
      update: (changes) => this.#update(changes),
      beforeRow: (call) => this.#beforeRow(call),
      beforeStep: async (position, call) => {
        await this.#whilePaused(call, () => this.#stepsAllowed <= 0, position);
        this.#stepsAllowed--;
      },
      rowBegins: (key) => this.#rowBegins(key),
      rowEnded: (row, outcome, rowMs) => this.#rowEnded(row, outcome, rowMs),
    };
  }

  async #begin(): Promise<void> {
    if (this.#hasBegun) return;
    const { ledger, ledgerFile, opening, batch, store } = this.#setup;
    for (const fact of opening.splice(0)) await ledger.add(fact);
    this.#hasBegun = true;
    this.#setup.rows = [];
    if (!batch) return;
    store.save(Object.assign(this.#stored, { batch }));
    this.#results = new ResultsFile(this.#stored, ledgerFile, (message) => this.#say('WARN', message));
    this.#results.renewSoon();
  }

  async #beforeRow(call: Call): Promise<void> {
    if (this.#stored.rows) {
      await this.#whilePaused(call, () => this.#rowsAllowed <= 0, undefined);
      this.allowRows(this.#rowsAllowed - 1);
    }
    this.#cancelled.signal.throwIfAborted();
    call.progress.check();
    const obstacle = call.session.obstacle();
    if (obstacle) throw obstacle;
  }

  #rowBegins(key: string): void {
    this.#key = key;
    if (!this.#stored.rows) return;
    this.events.emit({ type: 'ItemStarted', key });
    this.#say('INFO', `item: ${quote(key)}`);
  }

  #rowEnded(row: ItemRecord, { outputs, note, failure }: RowOutcome, rowMs: number): void {
    Object.assign(this, { outputs, note });
    if (failure) this.#say('ERROR', failure.message);
    else
      this.#say(
        'INFO',
        `outputs: ${JSON.stringify(row.outputs, (_, value) => (value !== row.outputs && isTable(value) ? outputText(value) : value))}`,
      );
    if (this.#stored.rows)
      this.events.emit({
        type: 'ItemEnded',
        item: { ...row },
        counts: this.#setup.ledger.state.counts,
        rowMs,
      });
    this.#results?.renewSoon();
    this.#update({ rowMs });
  }

  async #whilePaused({ session, progress }: Call, isHeld: () => boolean, position?: Position): Promise<void> {
    const isPaused = () => isHeld() || session.status === 'paused';
    const status = isPaused() ? 'paused' : 'running';
    this.#update({ status, position: position && { ...this.#log.hideIn(position), key: this.#key } });
    const either = (wake: () => void) => {
      const stops = [this.changes, session.changes].map(({ subscribe }) => subscribe(wake));
      return () => stops.forEach((stop) => stop());
    };
    while (isPaused() && !this.#cancelled.signal.aborted) await progress.next(either);
    this.#stored.status = 'running';
  }

  #say(level: LogLevel, message: string, topic?: LogTopic): void {
    this.events.emit({ type: 'Log', level, message: this.#log.write(level, message), topic });
  }

  #update(changes: Partial<StoredRun>): void {
    Object.assign(this.#stored, changes);
    this.changes.emit();
  }
}
