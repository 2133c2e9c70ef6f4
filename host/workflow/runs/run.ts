import path from 'node:path';
import type { Grant } from '../../authority/grant.ts';
import {
  DeskhandError,
  Listeners,
  type ItemRecord,
  type Outputs,
  type RunDetail,
  type RunSummary,
  type WindowHandle,
  type WindowInfo,
} from '../../contract/index.ts';
import { sha256 } from '../../base/home.ts';
import { writePrivateFile } from '../../base/atomic-file.ts';
import type { Call, Session } from '../../session/pipeline/session.ts';
import { plural, quote } from '../../base/text.ts';
import { writeResults } from '../batch/results.ts';
import { listKeys, type History } from '../batch/history.ts';
import type { Item } from '../batch/rows.ts';
import { fileIdentity, sameFileTwice } from '../batch/written-files.ts';
import type { LogLevel, LogTopic, PhaseEvent, Surroundings } from '../targets/step-context.ts';
import { failureOf, isFinal } from '../targets/errors.ts';
import { mistake } from '../language/mistake.ts';
import type { Loaded } from '../format/load.ts';
import { missingParams } from '../language/variables.ts';
import { countsOf, RUN_FORMAT_VERSION, type Journal } from './journal.ts';
import { runPass } from './pass.ts';
import { execAppOf, obtain } from './permission.ts';
import { ANY_APP, type Plan } from './plan.ts';
import { RunLog } from './run-log.ts';
import type { RunStore, StoredRun } from './store.ts';

export type RunEvent =
  | PhaseEvent
  | { type: 'ItemStarted'; key: string }
  | { type: 'ItemEnded'; item: ItemRecord }
  | { type: 'Log'; level: LogLevel; message: string; topic?: LogTopic };

interface RunSetup {
  loaded: Loaded;
  plan: Plan;
  stored: StoredRun;
  store: RunStore;
  journal: Journal;
  session: Session;
  /** All the items, and the keys of those to run now. */
  items: Item[];
  due: Set<string>;
  /** The rows that earlier runs have acted on. */
  acted: History['acted'];
  mayEndInDialog: boolean;
  maxFailures: number;
  unattended: boolean;
  stepByStep: boolean;
  env: NodeJS.ProcessEnv;
  ownFolder?: string;
  locked: Record<string, WindowHandle>;
}

const RESULTS_INTERVAL_MS = 1000;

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
  readonly #started = new Set<WindowHandle>();
  #grant?: Grant;
  /** How many more steps may begin before it pauses. */
  #stepsAllowed: number;
  #resultsWrittenAt = -Infinity;

  constructor(setup: RunSetup) {
    this.#setup = setup;
    this.#stored = setup.stored;
    this.#log = new RunLog(path.join(setup.store.folder(setup.stored.id), 'run.log'));
    this.#stepsAllowed = setup.stepByStep ? 0 : Infinity;
    for (const [key, { record, run }] of setup.acted)
      if (run !== setup.stored.id || key !== record.key)
        setup.journal.write({ kind: 'taken', item: { ...record, key } });
    setup.journal.write({
      kind: 'plan',
      version: RUN_FORMAT_VERSION,
      items: setup.items.map((item) => this.#withoutSecrets(item)),
      changed: [...setup.acted].flatMap(([key, { changed }]) => (changed ? key : [])),
    });
    // After the journal: a run that is listed without one has lost it.
    setup.store.save(setup.stored);
    this.#tryWritingResults();
    // In a later turn, so that the caller can subscribe first.
    this.done = new Promise((resolve) => setImmediate(resolve)).then(() => this.#run());
  }

  get id(): string {
    return this.#stored.id;
  }

  get summary(): RunSummary {
    return { ...this.#stored, counts: countsOf(this.#setup.journal.items) };
  }

  get detail(): RunDetail {
    const { file: logFile, lines } = this.#log;
    return {
      ...this.summary,
      secretParams: this.#stored.secretParams,
      items: [...this.#setup.journal.items],
      log: [...lines],
      logFile,
    };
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
    this.changes.emit();
  }

  async #run(): Promise<RunDetail> {
    const { session, journal, store, unattended } = this.#setup;
    const stored = this.#stored;
    const record = (work: () => void) => {
      try {
        work();
      } catch (error) {
        stored.failure ??= failureOf(error);
      }
    };
    try {
      const options = { signal: this.#aborted.signal };
      // Only an agent's run has a folder of its own. Beyond its grants, it knows the applications allowed to it.
      const titlesKnown = ({ process }: WindowInfo) =>
        !this.#setup.ownFolder ||
        (!!this.#grant?.can.includes('see') && this.#setup.plan.needs.has(process.app));
      await session.call('workflow', options, (call) =>
        this.#runItems({ ...call, unattended, secrets: this.#log, titlesKnown }),
      );
    } catch (error) {
      stored.failure = this.#log.hideIn(failureOf(error));
      this.#say('ERROR', stored.failure.message);
    }
    record(() => journal.close());
    record(() => this.#writeResults());
    const changed = journal.items
      .filter((item) => item.changed && item.status === 'done')
      .map(({ key }) => key);
    if (changed.length) {
      const message = `The sheet has other values for ${plural(changed.length, 'row')} than were entered: ${listKeys(changed)}. No row was sent again.`;
      const hint = 'Correct those records in the application, and take their rows out of the sheet.';
      stored.failure ??= failureOf(mistake(message, hint));
    }
    const counts = countsOf(journal.items);
    const complete = !stored.failure && counts.done === journal.items.length;
    const status = complete ? 'completed' : stored.failure?.code === 'cancelled' ? 'cancelled' : 'failed';
    this.#update({ status, counts, endedAt: Date.now(), position: undefined });
    record(() => store.save(stored));
    this.#log.flush();
    return this.detail;
  }

  async #runItems(call: Call): Promise<void> {
    const { loaded, plan, items, due, maxFailures } = this.#setup;
    for (const { message, file, line } of loaded.findings) this.#say('WARN', `${file}:${line}: ${message}`);
    this.#grant = await call.progress.child({}, (progress) => {
      const { signal } = this.#cancelled;
      signal.throwIfAborted();
      signal.addEventListener('abort', () => progress.abort(signal.reason));
      return obtain({ ...call, progress }, loaded, plan, due.size, () => {
        this.#update({ status: 'waiting' });
        this.#say('INFO', 'waiting for the operator to approve it in the console', 'waiting for approval');
      });
    });
    this.#update({ status: 'running' });
    let failuresInARow = 0;
    for (const item of items.filter(({ key }) => due.has(key))) {
      this.#cancelled.signal.throwIfAborted();
      if (this.#refuseIncomplete(item)) continue;
      const { failure } = await this.#runItem(call, item);
      failuresInARow = failure ? failuresInARow + 1 : 0;
      if (!failure) continue;
      const givesUp = failuresInARow >= maxFailures;
      if (!this.#stored.rows || isFinal(DeskhandError.revive(failure))) this.#stored.failure = failure;
      else if (givesUp)
        this.#stored.failure = {
          ...failure,
          message: `Gave up after ${plural(failuresInARow, 'failure')} in a row. The last: ${failure.message}`,
        };
      if (this.#stored.failure) return;
    }
  }

  #withoutSecrets({ key, params }: Item): Item {
    const open = Object.entries(params).filter(([name]) => !this.#stored.secretParams.includes(name));
    return { key, params: Object.fromEntries(open) };
  }

  /** A row with an empty cell where a value is needed. It says nothing about the desktop, so the run never gives up for it. */
  #refuseIncomplete(item: Item): boolean {
    const { loaded, journal } = this.#setup;
    const missing = missingParams(loaded.flow.workflow, Object.keys(item.params));
    if (!missing.length) return false;
    const error = mistake(
      `Its cell for ${missing.map(({ name }) => quote(name)).join(', ')} is empty.`,
      'Fill it in and resume. If it may be empty, give the param default: "".',
    );
    const earlier = journal.record(item.key);
    const record =
      earlier?.status === 'needs_review'
        ? earlier
        : { ...this.#withoutSecrets(item), status: 'failed' as const, outputs: {} };
    this.#say('ERROR', `item ${quote(item.key)}: ${error.message}`);
    this.#end({ ...record, failure: failureOf(error) });
    return true;
  }

  #end(item: ItemRecord): void {
    this.#setup.journal.write({ kind: 'ended', item });
    if (this.#stored.rows) this.events.emit({ type: 'ItemEnded', item });
    if (performance.now() - this.#resultsWrittenAt > RESULTS_INTERVAL_MS) this.#tryWritingResults();
    this.changes.emit();
  }

  async #runItem(call: Call, { key, params }: Item): Promise<ItemRecord> {
    const { loaded, journal, plan, store, mayEndInDialog } = this.#setup;
    const log = this.#log;
    const began = performance.now();
    const reviewed = journal.record(key)?.status === 'needs_review';
    journal.write({ kind: 'began', ...this.#withoutSecrets({ key, params }) });
    // What an earlier sitting sent is still out there.
    if (reviewed) journal.write({ kind: 'input', key, once: false });
    if (this.#stored.rows) {
      this.events.emit({ type: 'ItemStarted', key });
      this.#say('INFO', `item: ${quote(key)}`);
    }
    const { outputs, failure, tally, frame, note } = await runPass(call, {
      flow: loaded.flow,
      params,
      cancelled: this.#cancelled.signal,
      readsEnv: plan.envNames.size > 0,
      worksWindows: plan.apps.length > 0,
      mayEndInDialog,
      around: this.#surroundings(key),
    });
    this.outputs = outputs;
    this.note = note;
    const frameFile = frame && path.join(store.folder(this.id), `frame-${sha256(key).slice(0, 12)}.png`);
    if (frame && frameFile) writePrivateFile(frameFile, frame);
    const item: ItemRecord = {
      key,
      status: !failure ? 'done' : reviewed || tally.inputSent || tally.onceSent ? 'needs_review' : 'failed',
      params: journal.record(key)?.params ?? {},
      outputs: log.hideIn(outputs),
      durationMs: Math.round(performance.now() - began),
      failure: failure && { ...log.hideIn(failure), frame: frameFile },
      spent: tally.onceSent || undefined,
    };
    if (failure) this.#say('ERROR', failure.message);
    else this.#say('INFO', `outputs: ${JSON.stringify(item.outputs)}`);
    this.#end(item);
    return item;
  }

  #surroundings(key: string): Surroundings {
    const { session, plan, journal, env, ownFolder, locked } = this.#setup;
    const announced = new Set<boolean>();
    const mayAdopt: Surroundings['mayAdopt'] = ({ process }) =>
      !!this.#grant && (plan.needs.has(process.app) || plan.needs.has(ANY_APP));
    return {
      env,
      ownFolder,
      locked,
      cwd: this.#stored.cwd,
      execApp: execAppOf(session, plan),
      started: this.#started,
      mayAdopt,
      claimFile(file) {
        // The path may hold a secret.
        const identity = sha256(fileIdentity(file));
        const writer = journal.writerOf(identity);
        if (writer === undefined) journal.write({ kind: 'wrote', key, file: identity });
        else if (writer !== key) throw sameFileTwice(file, writer, key);
      },
      adopt: (window) => {
        const scope = { app: window.process.app, process: window.process };
        if (!this.#grant || !mayAdopt(window) || this.#grant.includes(scope)) return;
        this.#grant.scopes.push(scope);
        session.access.changed();
      },
      log: (level, message, topic) => this.#say(level, message, topic),
      event: (event) => this.events.emit(this.#log.hideIn(event)),
      addSecret: (value) => this.#log.addSecret(value),
      hideSecrets: this.#log.hide,
      holdsSecret: (text) => this.#log.hide(text) !== text,
      beforeInput(once) {
        if (!announced.has(once)) journal.write({ kind: 'input', key, once });
        announced.add(once);
      },
      beforeStep: async (position, { progress }) => {
        const isPaused = () => this.#stepsAllowed <= 0 || session.status === 'paused';
        this.#update({
          position: { ...this.#log.hideIn(position), key },
          status: isPaused() ? 'paused' : 'running',
        });
        while (isPaused()) await progress.next((this.#stepsAllowed > 0 ? session : this).changes.subscribe);
        this.#stepsAllowed--;
        this.#stored.status = 'running';
      },
    };
  }

  #say(level: LogLevel, message: string, topic?: LogTopic): void {
    this.events.emit({ type: 'Log', level, message: this.#log.write(level, message), topic });
  }

  #update(changes: Partial<StoredRun>): void {
    Object.assign(this.#stored, changes);
    this.changes.emit();
  }

  /** A spreadsheet may hold the file open for a while. It is an error only if the last try fails too. */
  #tryWritingResults(): void {
    try {
      this.#writeResults();
    } catch (error) {
      this.#say('WARN', DeskhandError.from(error).message);
    }
  }

  #writeResults(): void {
    const { resultsFile, rows } = this.#stored;
    this.#resultsWrittenAt = performance.now();
    try {
      if (resultsFile && rows) writeResults(resultsFile, rows.key, this.#setup.journal.items);
    } catch (error) {
      const message = `The results cannot be written to ${resultsFile}: ${DeskhandError.from(error).message}`;
      throw new DeskhandError('backend_error', message, {
        hint: 'Nothing is lost. Close the file or name another with --results, and add --resume to have it written.',
      });
    }
  }
}
