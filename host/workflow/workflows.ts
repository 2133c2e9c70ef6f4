import path from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import {
  DeskhandError,
  type ItemRecord,
  type RunDetail,
  type RunSummary,
  type WindowHandle,
  type WorkflowsState,
  type WindowInfo,
} from '../contract/index.ts';
import type { Session, SessionOptions } from '../session/pipeline/session.ts';
import { withKnownTitles } from '../session/reading/titles.ts';
import { readPlainFile } from '../base/plain-file.ts';
import { word } from '../base/text.ts';
import { historyOf, runToGoOnWith, type History, type PastRun } from './batch/history.ts';
import type { Item } from './batch/rows.ts';
import { requireOwnFiles } from './batch/written-files.ts';
import { defaultBrowser } from './targets/browser.ts';
import { mistake } from './language/mistake.ts';
import { Library } from './library.ts';
import { flowsIn, type Loaded } from './format/load.ts';
import { countsOf, Journal, MAX_RUN_FILE_MB, RUN_FORMAT_VERSION } from './runs/journal.ts';
import { lacking } from './runs/permission.ts';
import { Plan } from './runs/plan.ts';
import { Run } from './runs/run.ts';
import { RunStore, type StoredRun } from './runs/store.ts';
import { requireParams } from './language/variables.ts';
import type { Listeners } from '../contract/index.ts';
import type { Authority } from '../authority/authority.ts';
import type { Sessions } from '../session/registry/sessions.ts';
import type { OwnDesktops } from '../session/registry/own-desktops.ts';
import type { Recorder } from '../recording/index.ts';

const PLANNED_A_TURN = 200;
const DEFAULT_MAX_FAILURES = 5;

/** The parts of the host that runs use. */
export interface WorkflowServices {
  home: string;
  /** Tells the console that something has changed. */
  changes: Listeners;
  authority: Authority;
  sessions: Sessions;
  ownDesktops: OwnDesktops;
  recorder: Recorder;
}

interface RunRequest {
  loaded: Loaded;
  /** One item with an empty key is a single run. */
  items: Item[];
  /** An agent's session, or else the name that rules know this caller by. */
  from: Session | Pick<SessionOptions, 'client' | 'restrictions' | 'policy'>;
  /** Where relative paths start. */
  cwd: string;
  /** The values of `{env.…}`; the host's own by default. */
  env?: NodeJS.ProcessEnv;
  rows?: RunSummary['rows'];
  /** The params that the rows' columns fill. By default, all. */
  columnParams?: string[];
  /** What to do about rows that an earlier run has acted on. `fresh`, the default, refuses them. */
  start?: 'fresh' | 'resume' | 'restart';
  sheetHash?: string;
  resultsFile?: string;
  secretsInRows?: boolean;
  /** Goes on with this earlier run, and repeats nothing that it did. */
  resumes?: string;
  /** When it goes on, also runs the items that need review, unless a `once` step of theirs went out. */
  reviewed?: boolean;
  maxFailures?: number;
  /** Never asks, even with a console open. */
  unattended?: boolean;
  stepByStep?: boolean;
  /** A dialog that it leaves open is reported, and is no failure. */
  mayEndInDialog?: boolean;
  /** Anchors that are locked to a window from the start. */
  locked?: Record<string, WindowHandle>;
}

/** A host's workflows: the library, the runs going on, and the records of past ones. */
export class Workflows {
  readonly library: Library;
  readonly #services: WorkflowServices;
  readonly #store: RunStore;
  readonly #active = new Map<string, Run>();
  #revision = 0;
  #startingBatch: Promise<unknown> = Promise.resolve();

  constructor(services: WorkflowServices) {
    this.#services = services;
    this.library = new Library(services.home);
    this.#store = new RunStore(services.home);
  }

  get state(): WorkflowsState {
    return { active: [...this.#active.values()].map((run) => run.summary), revision: this.#revision };
  }

  /** The latest first. */
  runs(): (RunSummary & Partial<StoredRun>)[] {
    return [...this.state.active.reverse(), ...this.#store.list(this.#active)];
  }

  active(id: string): Run | undefined {
    return this.#active.get(id);
  }

  detail(id: string): RunDetail & Partial<StoredRun> {
    const active = this.#active.get(id);
    if (active) return active.detail;
    const stored = this.#store.read(id);
    const logFile = path.join(this.#store.folder(id), 'run.log');
    const log =
      readPlainFile(logFile, MAX_RUN_FILE_MB)
        ?.subarray(-32_768)
        .toString()
        .trimEnd()
        .split('\n')
        .slice(-100) ?? [];
    return { ...stored, items: [...new Journal(this.#store.folder(id)).items], log, logFile };
  }

  /** What a run would touch, as the desktop stands now. */
  async plan({
    loaded,
    items,
    cwd,
    from,
  }: Pick<RunRequest, 'loaded' | 'items' | 'cwd' | 'from'>): Promise<Plan> {
    const { flow } = loaded;
    const caller = 'access' in from ? from : undefined;
    const desktop =
      'access' in from ? from.desktop : await this.#services.ownDesktops.desktopFor(from.client);
    const signal = AbortSignal.timeout(10_000);
    const hasAnchors = flowsIn(flow).some(({ workflow }) => Object.keys(workflow.anchors).length);
    const all = hasAnchors ? await desktop.windows(signal).catch(() => []) : [];
    const { protection, policy } = this.#services.authority;
    const open = protection.unprotected(all).filter(({ kind }) => kind !== 'popup');
    // The plan names the application whose title fits, and an agent hears of the plan.
    const titlesKnown = ({ process }: WindowInfo) =>
      !!caller &&
      policy.allowsWorkflow(caller.options.client, loaded.hash) &&
      !!policy.allowance(caller.options.client, process.app, loaded.hash)?.can.includes('see');
    const windows = caller
      ? await withKnownTitles({ session: caller, titlesKnown }, open, all, signal)
      : open;
    const installed = flow.workflow.launch ? await desktop.native.processes.installed(signal) : [];
    const setting = {
      windows,
      installed,
      cwd,
      ownFolder: caller?.folder(),
      browserApp: defaultBrowser(),
    };
    const plan = new Plan(setting);
    // Neither many rows nor many steps may keep Stop waiting.
    for (const { params } of items) {
      const work = plan.includeBitByBit(flow, params);
      for (let done = 0; !work.next().done; done++) if (done % PLANNED_A_TURN === 0) await nextTurn();
    }
    return plan;
  }

  /** Throws only for a request that is wrong in itself. A refusal is the failure of the run. */
  start(request: RunRequest): Promise<Run> {
    if (!request.rows) return this.#start(request);
    // One at a time, or two starts of the same rows would not see each other.
    const started = this.#startingBatch.then(() => this.#start(request));
    this.#startingBatch = started.catch(() => undefined);
    return started;
  }

  async #start(request: RunRequest): Promise<Run> {
    const { loaded, items, from, cwd, rows, resultsFile, secretsInRows, sheetHash } = request;
    const { workflow, file } = loaded.flow;
    const caller = 'access' in from ? from : undefined;
    const env = request.env ?? process.env;
    if (rows) await requireOwnFiles(loaded.flow, items, cwd, env);
    else for (const { params } of items) requireParams(workflow, Object.keys(params));
    const plan = await this.plan(request);
    const { resumes, acted, sittingAt } = await this.#earlier(request);
    if (resumes) this.#requireEnded(resumes);

    const id = resumes ?? this.#store.newId();
    const journal = new Journal(this.#store.folder(id));
    const isDue = (earlier?: ItemRecord) =>
      !earlier ||
      ['pending', 'failed'].includes(earlier.status) ||
      (!!request.reviewed && earlier.status === 'needs_review' && !earlier.spent);
    const due = new Set(
      items.map(({ key }) => key).filter((key) => isDue(acted.get(key)?.record ?? journal.record(key))),
    );
    const unattended = !!request.unattended || !this.#services.authority.protection.hasConsole;
    const session = this.#sessionFor(request, plan, unattended);
    const closeSession = (completed = false) => {
      if (session === caller) return;
      // By this its recording knows that the task was ended, and not broken off.
      if (completed) session.release();
      session.close();
    };
    try {
      const { dryRun } = session.context.restrictions;
      if (dryRun && resumes)
        throw mistake('A dry run cannot go on with a real one: it would mark rows as done.');
      const stored: StoredRun = {
        version: RUN_FORMAT_VERSION,
        id,
        name: workflow.name,
        file,
        hash: loaded.hash,
        cwd,
        rows,
        dryRun,
        secretsInRows,
        sittingAt,
        sheetHash,
        resultsFile: dryRun ? undefined : resultsFile,
        client: session.options.client,
        status: 'running',
        startedAt: resumes ? this.#store.read(resumes).startedAt : Date.now(),
        counts: countsOf([]),
        secretParams: workflow.params.filter(({ secret }) => secret).map(({ name }) => name),
      };
      const run = new Run({
        loaded,
        plan,
        stored,
        journal,
        session,
        items,
        due,
        unattended,
        store: this.#store,
        maxFailures: request.maxFailures ?? DEFAULT_MAX_FAILURES,
        stepByStep: request.stepByStep ?? false,
        acted,
        mayEndInDialog: request.mayEndInDialog ?? false,
        env: Object.fromEntries([...plan.envNames].map((name) => [name, env[name]])),
        ownFolder: caller?.folder(),
        locked: request.locked ?? {},
      });
      this.#follow(run, caller, closeSession);
      return run;
    } catch (error) {
      closeSession();
      throw error;
    }
  }

  /** What earlier runs have done with these rows, and which of them this one goes on with. */
  async #earlier(
    request: RunRequest,
  ): Promise<{ resumes?: string; acted: History['acted']; sittingAt?: number }> {
    const { loaded, rows, items, start = 'fresh', resumes } = request;
    if (!rows) return { resumes, acted: new Map() };
    const { name, params } = loaded.flow.workflow;
    const sittingOf = (run: RunSummary & Partial<StoredRun>) => run.sittingAt ?? run.startedAt;
    const runs = this.runs()
      .filter((run) => run.rows && !run.dryRun && run.name === name)
      .sort((a, b) => sittingOf(b) - sittingOf(a));
    const past = runs.map((run): PastRun => ({
      run,
      records: () => new Journal(this.#store.folder(run.id)).records,
    }));
    const open = params.filter(({ secret }) => !secret).map((param) => param.name);
    const sheet = {
      ...rows,
      items,
      params: open.filter((one) => request.columnParams?.includes(one) ?? true),
    };
    const history = await historyOf(sheet, past);
    for (const { id } of history.runs) this.#requireEnded(id);
    const sittingAt = Math.max(Date.now(), runs[0] ? sittingOf(runs[0]) + 1 : 0);
    if (start === 'restart') return { acted: new Map(), sittingAt };
    return { resumes: resumes ?? runToGoOnWith(history, sheet, start), acted: history.acted, sittingAt };
  }

  #requireEnded(id: string): void {
    if (this.#active.has(id)) throw new DeskhandError('rate_limited', `That run is still going, as ${id}.`);
  }

  async close(): Promise<void> {
    const runs = [...this.#active.values()];
    for (const run of runs) run.abort();
    await Promise.all(runs.map((run) => run.done));
  }

  /**
   * An agent's own session where that allows the run already. Else a session for the run alone: what the operator
   * allows a workflow must not become the agent's to use.
   */
  #sessionFor({ from, loaded }: RunRequest, plan: Plan, unattended: boolean): Session {
    const workflow = { name: loaded.flow.workflow.name, hash: loaded.hash };
    if (!('access' in from)) {
      const status = this.#services.authority.holds.statusOf(from.client);
      if (status === 'taken_over' || (status === 'paused' && unattended)) {
        const [held, way] = status === 'paused' ? ['paused', 'Continue'] : ['taken over from', 'Hand back'];
        throw new DeskhandError('user_active', `The operator has ${held} the client ${word(from.client)}.`, {
          hint: `Choose ${way} on the console's Live page, and run it again.`,
        });
      }
      return this.#services.sessions.open({ ...from, toolSet: 'workflow', workflow, operatorsOwn: true });
    }
    const { client, restrictions, confine, desktop } = from.options;
    const obstacle = from.obstacle();
    if (obstacle) throw obstacle;
    const revoked = plan.apps.find(
      (app) => from.access.wasRevoked({ app }) && !from.access.wouldAllow({ app }, 'see'),
    );
    if (revoked) throw from.access.refusal({ app: revoked }, ['see']);
    const hasOwnRule = this.#services.authority.policy.allowsWorkflow(client, loaded.hash);
    const suffices = !hasOwnRule && !lacking(from, plan, from.desktop.known, !unattended).length;
    if (suffices) return from;
    return this.#services.sessions.open({
      client,
      restrictions,
      confine,
      desktop,
      toolSet: 'workflow',
      workflow,
    });
  }

  #follow(run: Run, caller: Session | undefined, closeSession: (completed: boolean) => void): void {
    const { changes } = this.#services;
    this.#active.set(run.id, run);
    this.#revision++;
    run.changes.subscribe(() => changes.emit());
    run.events.subscribe(({ type }) => type === 'ItemEnded' && this.#revision++);
    const unsubscribe = caller?.closed.subscribe(() => run.abort());
    void run.done.then(({ status }) => {
      unsubscribe?.();
      closeSession(status === 'completed');
      this.#active.delete(run.id);
      this.#revision++;
      this.#store.prune();
      changes.emit();
    });
    changes.emit();
  }
}
