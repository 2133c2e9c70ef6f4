import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Grant } from '../../authority/grant.ts';
import {
  DeskhandError,
  Listeners,
  type ItemRecord,
  isTable,
  outputText,
  type Outputs,
  type RunDetail,
  type RunFailure,
  type RunSummary,
  type WindowHandle,
  type WindowInfo,
} from '../../contract/index.ts';
import type { Call, Session } from '../../session/pipeline/session.ts';
import { plural, quote, word } from '../../base/text.ts';
import type { Item } from '../batch/rows.ts';
import type { LogLevel, LogTopic, PhaseEvent, Position } from '../targets/step-context.ts';
import { failureOf } from '../targets/errors.ts';
import type { Loaded } from '../format/load.ts';
import { countsOf } from '../ledger/batch-state.ts';
import type { Fact } from '../ledger/facts.ts';
import type { Ledger } from '../ledger/ledger.ts';
import { execAppOf, offerInput, obtain } from './permission.ts';
import { ANY_APP, type Plan } from './plan.ts';
import { secretsOf } from './records.ts';
import { ResultsFile } from './results-file.ts';
import { RowRunner, type RowOutcome } from './row-runner.ts';
import { workflowHelper } from '../workflow-helper.ts';
import { RunLog } from './run-log.ts';
import type { RunStore, StoredRun } from '../ledger/run-store.ts';
import { verdictOf } from './verdict.ts';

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
  loaded: Loaded;
  plan: Plan;
  stored: StoredRun;
  store: RunStore;
  session: Session;
  items: Item[];
  /** Whether this run is to enter a row that stands so. */
  isDue(row: ItemRecord): boolean;
  /** Runs just before a row that needed review is entered again. */
  onRerun(row: ItemRecord): void;
  mayEndInDialog: boolean;
  maxFailures: number;
  unattended: boolean;
  stepByStep: boolean;
  /** It pauses after this many rows. */
  rowsAllowed: number;
  env: NodeJS.ProcessEnv;
  ownFolder?: string;
  locked: Record<string, WindowHandle>;
}

/** How much the latest row counts in the time that a row takes. */
const LATEST_ROW_WEIGHT = 0.1;
const ROWS_A_TURN = 200;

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
  #grant?: Grant;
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
    this.#rowsAllowed = setup.rowsAllowed;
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

  /** Ends it at once, with no `finally` phases. */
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
    this.#rowsAllowed = count;
    this.#update({ pausesAfterRow: count === 0 || undefined });
  }

  /** For when the operator has decided something about one of its rows. */
  rowChanged(): void {
    this.#results?.renewSoon();
    this.changes.emit();
  }

  async #run(): Promise<RunDetail> {
    const { session, ledger, store, unattended, plan, ownFolder } = this.#setup;
    const stored = this.#stored;
    const began = performance.now();
    const fail = (error: unknown) => void (stored.failure ??= this.#log.hideIn(failureOf(error)));
    try {
      if (!stored.rows) await this.#begin();
      // Only an agent's run has a folder of its own. Beyond its grants, it knows the applications allowed to it.
      const titlesKnown = ({ process }: WindowInfo) =>
        !ownFolder || (!!this.#grant?.can.includes('see') && plan.needs.has(process.app));
      await session.call('workflow', { signal: this.#aborted.signal }, (call) =>
        this.#runItems({ ...call, unattended, secrets: this.#log, titlesKnown }),
      );
    } catch (error) {
      fail(error);
      this.#say('ERROR', failureOf(error).message);
    }
    await ledger.close().catch(fail);
    await this.#results?.finish().catch(fail);
    const activeMs = Math.round((stored.activeMs ?? 0) + performance.now() - began);
    const ended = { endedAt: Date.now(), activeMs, position: undefined, pausesAfterRow: undefined };
    this.#update({ ...verdictOf(this.rows, stored.failure), ...ended });
    try {
      store.save(stored);
    } catch (error) {
      fail(error);
      stored.status = 'failed';
    }
    this.#log.flush();
    return this.detail;
  }

  async #begin(): Promise<void> {
    const { ledger, ledgerFile, opening, batch, store } = this.#setup;
    for (const fact of opening.splice(0)) await ledger.add(fact);
    this.#hasBegun = true;
    this.#setup.rows = [];
    if (!batch) return;
    store.save(Object.assign(this.#stored, { batch }));
    this.#results = new ResultsFile(this.#stored, ledgerFile, (message) => this.#say('WARN', message));
    this.#results.renewSoon();
  }

  async #runItems(call: Call): Promise<void> {
    const { loaded, plan, rows, isDue } = this.#setup;
    for (const { message, file, line } of loaded.findings) this.#say('WARN', `${file}:${line}: ${message}`);
    const due = (this.#hasBegun ? this.rows : rows).filter(
      (row) => isDue(row) || row.status === 'needs_review',
    );
    this.#grant = await call.progress.child({}, (progress) => {
      const { signal } = this.#cancelled;
      signal.throwIfAborted();
      signal.addEventListener('abort', () => progress.abort(signal.reason));
      return obtain({ ...call, progress }, loaded, plan, due, () => {
        this.#update({ status: 'waiting' });
        this.#say('INFO', 'waiting for the operator to approve it in the console', 'waiting for approval');
      });
    });
    if (!this.#hasBegun) await this.#begin();
    this.#update({ status: 'running' });
    this.#stored.failure = await this.#runRows(call);
  }

  /** Gives the failure that ended it early, if any. */
  async #runRows(call: Call): Promise<RunFailure | undefined> {
    const { loaded, items, ledger, isDue, onRerun, maxFailures } = this.#setup;
    const runner = this.#rowRunner();
    let failuresInARow = 0;
    for (const [index, item] of items.entries()) {
      // The application may still show the secrets of rows that an earlier run entered.
      for (const secret of secretsOf(loaded.flow, item)) this.#log.addSecret(secret);
      if (index % ROWS_A_TURN === 0) await nextTurn();
      const row = ledger.state.row(item.key);
      const isDoubtful = () => runner.maySettle(row);
      if (!row || !(isDue(row) || isDoubtful())) continue;
      await this.#beforeRow(call, item.key);
      const began = performance.now();
      let outcome = isDoubtful() ? await runner.settle(call, item, row) : undefined;
      if (!outcome?.endsBatch && isDue(row)) {
        if (row.status === 'needs_review') onRerun(row);
        outcome = await runner.enter(call, item);
      }
      if (!outcome) continue;
      this.#afterRow(row, outcome, performance.now() - began);
      const { failure, endsBatch } = outcome;
      if (endsBatch || !this.#stored.rows) return this.#stored.rows ? endsBatch : failure;
      // A row that the application has turned down says nothing against the desktop, or for it.
      if (!failure?.rejected) failuresInARow = failure ? failuresInARow + 1 : 0;
      if (failure && failuresInARow >= maxFailures) {
        const message = `Gave up after ${plural(failuresInARow, 'failure')} in a row. The last: ${failure.message}`;
        return { ...failure, message };
      }
    }
    return undefined;
  }

  async #beforeRow(call: Call, key: string): Promise<void> {
    if (this.#stored.rows) {
      await this.#whilePaused(call, () => this.#rowsAllowed <= 0, undefined);
      this.allowRows(this.#rowsAllowed - 1);
    }
    this.#cancelled.signal.throwIfAborted();
    call.progress.check();
    const obstacle = call.session.obstacle();
    if (obstacle) throw obstacle;
    this.#key = key;
    if (!this.#stored.rows) return;
    this.events.emit({ type: 'ItemStarted', key });
    this.#say('INFO', `item: ${quote(key)}`);
  }

  #afterRow(row: ItemRecord, { outputs, note, failure }: RowOutcome, tookMs: number): void {
    Object.assign(this, { outputs, note });
    if (failure) this.#say('ERROR', failure.message);
    else
      this.#say(
        'INFO',
        `outputs: ${JSON.stringify(row.outputs, (_, value) => (value !== row.outputs && isTable(value) ? outputText(value) : value))}`,
      );
    const { rowMs: before = tookMs, rows } = this.#stored;
    const rowMs = Math.round((before + (tookMs - before) * LATEST_ROW_WEIGHT) * 100) / 100;
    if (rows)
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

  #rowRunner(): RowRunner {
    const { loaded, session, plan, ledger, store, env, ownFolder, locked, mayEndInDialog } = this.#setup;
    const { name, client, cwd, rows } = this.#stored;
    const log = this.#log;
    const mayAdopt = ({ process }: WindowInfo) =>
      !!this.#grant && (plan.needs.has(process.app) || plan.needs.has(ANY_APP));
    return new RowRunner({
      flow: loaded.flow,
      plan,
      ledger,
      log,
      mayEndInDialog,
      folder: store.folder(this.id),
      name: `the run of ${quote(name, 80)} for ${word(client)}`,
      isBatch: !!rows,
      cancelled: this.#cancelled.signal,
      around: {
        env,
        ownFolder,
        locked,
        cwd,
        execApp: execAppOf(session, plan),
        started: new Set(),
        mayAdopt,
        lacksInputIn: (app) => offerInput(session, loaded, plan, app),
        adopt: (window) => {
          const scope = { app: window.process.app, process: window.process };
          if (!this.#grant || !mayAdopt(window) || this.#grant.includes(scope)) return;
          this.#grant.scopes.push(scope);
          session.access.changed();
        },
        log: (level, message, topic) => this.#say(level, message, topic),
        event: (event) => this.events.emit(log.hideIn(event)),
        addSecret: (value) => log.addSecret(value),
        hideSecrets: log.hide,
        formatTable: (format, table, signal) => workflowHelper.call('formatTable', { format, table }, signal),
        holdsSecret: (text) => log.hide(text) !== text,
        beforeStep: async (position, call) => {
          await this.#whilePaused(call, () => this.#stepsAllowed <= 0, position);
          this.#stepsAllowed--;
        },
      },
    });
  }

  #say(level: LogLevel, message: string, topic?: LogTopic): void {
    this.events.emit({ type: 'Log', level, message: this.#log.write(level, message), topic });
  }

  #update(changes: Partial<StoredRun>): void {
    Object.assign(this.#stored, changes);
    this.changes.emit();
  }
}
