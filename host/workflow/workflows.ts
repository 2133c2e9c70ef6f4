import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import {
  DeskhandError,
  type ItemRecord,
  type RunDetail,
  type RunSummary,
  type WindowHandle,
  type WorkflowsState,
} from '../contract/index.ts';
import type { Engine } from '../engine.ts';
import type { Session, SessionOptions } from '../session/session.ts';
import { plural, word } from '../text.ts';
import type { Item } from './batch/rows.ts';
import { defaultBrowser } from './engine/browser.ts';
import { mistake } from './language/mistake.ts';
import { Library } from './library.ts';
import { flowsIn, type Loaded } from './load.ts';
import { countsOf, Journal, RUN_FORMAT_VERSION } from './runs/journal.ts';
import { lacking } from './runs/permission.ts';
import { Plan } from './runs/plan.ts';
import { Run } from './runs/run.ts';
import { RunStore, type StoredRun } from './runs/store.ts';
import { requireParams } from './variables.ts';

const DEFAULT_MAX_FAILURES = 5;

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
  resultsFile?: string;
  secretsInRows?: boolean;
  /** Goes on with this earlier run, and repeats nothing that it did. */
  resumes?: string;
  /** With `resumes`, also runs the items that need review, unless a `once` step of theirs went out. */
  reviewed?: boolean;
  maxFailures?: number;
  /** Never asks, even with a console open. */
  unattended?: boolean;
  stepByStep?: boolean;
  /** Anchors that are locked to a window from the start. */
  locked?: Record<string, WindowHandle>;
}

/** A host's workflows: the library, the runs going on, and the records of past ones. */
export class Workflows {
  readonly library: Library;
  readonly #engine: Engine;
  readonly #store: RunStore;
  readonly #active = new Map<string, Run>();
  #revision = 0;

  constructor(engine: Engine) {
    this.#engine = engine;
    this.library = new Library(engine.home);
    this.#store = new RunStore(engine.home);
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
    const log = existsSync(logFile)
      ? readFileSync(logFile).subarray(-32_768).toString().trimEnd().split('\n').slice(-100)
      : [];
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
    const desk = 'access' in from ? from.desk : await this.#engine.ownDesktops.deskFor(from.client);
    const signal = AbortSignal.timeout(10_000);
    const hasAnchors = flowsIn(flow).some(({ workflow }) => Object.keys(workflow.anchors).length);
    const all = hasAnchors ? await desk.windows(signal).catch(() => []) : [];
    const windows = all.filter(
      (window) => window.kind !== 'popup' && !this.#engine.authority.protection.reason(window, all),
    );
    const installed = flow.workflow.launch ? await desk.desktop.processes.installed(signal) : [];
    const setting = {
      windows,
      installed,
      cwd,
      ownFolder: caller?.folder(),
      browserApp: defaultBrowser(),
    };
    const plan = new Plan(setting);
    for (const { params } of items) {
      plan.include(flow, params);
      // Many rows must not keep Stop waiting.
      await nextTurn();
    }
    return plan;
  }

  /** Throws only for a request that is wrong in itself. A refusal is the failure of the run. */
  async start(request: RunRequest): Promise<Run> {
    const { loaded, items, from, resumes, cwd, rows, resultsFile, secretsInRows } = request;
    const { workflow, file } = loaded.flow;
    const caller = 'access' in from ? from : undefined;
    for (const { params } of items) requireParams(workflow, Object.keys(params));
    const plan = await this.plan(request);
    const twin = this.state.active.find(
      (run) => run.id === resumes || (rows && run.rows?.file === rows.file && run.name === workflow.name),
    );
    if (twin) throw new DeskhandError('rate_limited', `That run is still going, as ${twin.id}.`);

    const id = resumes ?? this.#store.newId();
    const journal = new Journal(this.#store.folder(id));
    const isDue = (earlier?: ItemRecord) =>
      !earlier ||
      ['pending', 'failed'].includes(earlier.status) ||
      (!!request.reviewed && earlier.status === 'needs_review' && !earlier.spent);
    const due = new Set(items.map(({ key }) => key).filter((key) => isDue(journal.record(key))));
    const unattended = !!request.unattended || !this.#engine.authority.protection.hasConsole;
    const session = this.#sessionFor(request, plan, unattended);
    const closeSession = () => session !== caller && session.close();
    try {
      const { dryRun } = session.context.restrictions;
      if (dryRun && resumes)
        throw mistake('A dry run cannot go on with a real one: it would mark rows as done.');
      const stored: StoredRun = {
        ...{
          version: RUN_FORMAT_VERSION,
          id,
          name: workflow.name,
          file,
          hash: loaded.hash,
          cwd,
          rows,
          dryRun,
          secretsInRows,
        },
        resultsFile: dryRun ? undefined : resultsFile,
        client: session.options.client,
        status: 'running',
        startedAt: resumes ? this.#store.read(resumes).startedAt : Date.now(),
        counts: countsOf([]),
        secretParams: workflow.params.filter(({ secret }) => secret).map(({ name }) => name),
      };
      const run = new Run({
        ...{
          loaded,
          plan,
          stored,
          journal,
          session,
          items,
          due,
          unattended,
          store: this.#store,
        },
        maxFailures: request.maxFailures ?? DEFAULT_MAX_FAILURES,
        stepByStep: request.stepByStep ?? false,
        env: Object.fromEntries(
          [...plan.envNames].map((name) => [name, (request.env ?? process.env)[name] ?? '']),
        ),
        ownFolder: caller?.folder(),
        locked: request.locked ?? {},
        isRecorded: () => this.#engine.recorder.of(session).takes.length > 0,
      });
      this.#follow(run, caller, closeSession);
      return run;
    } catch (error) {
      closeSession();
      throw error;
    }
  }

  /** The run of these rows that `--resume` would go on with. Throws where starting afresh would repeat rows. */
  earlierBatch(
    { loaded, rows, items }: Pick<RunRequest, 'loaded' | 'rows' | 'items'>,
    wish: 'resume' | 'fresh',
  ): string | undefined {
    const earlier = this.runs().find(
      (run) => !run.dryRun && run.name === loaded.flow.workflow.name && run.rows?.file === rows?.file,
    );
    if (wish === 'resume') {
      if (earlier?.rows?.key.toLowerCase() === rows?.key.toLowerCase()) return earlier?.id;
      throw earlier
        ? mistake(`The earlier run of these rows had the key column ${word(earlier.rows?.key ?? '')}.`)
        : mistake(
            'There is no earlier run of this workflow on this file to resume.',
            'Leave out --resume to start one.',
          );
    }
    if (!earlier || earlier.status === 'completed') return undefined;
    const keys = new Set(items.map(({ key }) => key));
    const touched = this.detail(earlier.id).items.filter(
      ({ key, status }) => keys.has(key) && !['pending', 'failed'].includes(status),
    );
    if (!touched.length) return undefined;
    throw mistake(
      `An unfinished run, ${earlier.id}, has already worked on ${plural(touched.length, 'row')} of this file.`,
      'Add --resume to go on with it, or --restart to run every row again.',
    );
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
    if (!('access' in from)) return this.#engine.openSession({ ...from, toolSet: 'workflow', workflow });
    const { client, restrictions, confine, desk } = from.options;
    const obstacle = from.obstacle();
    if (obstacle) throw obstacle;
    const revoked = plan.apps.find(
      (app) => from.access.wasRevoked({ app }) && !from.access.wouldAllow({ app }, 'see'),
    );
    if (revoked) throw from.access.refusal({ app: revoked }, ['see']);
    const hasOwnRule = this.#engine.authority.policy.allowsWorkflow(client, loaded.hash);
    const suffices = !hasOwnRule && !lacking(from, plan, from.desk.known, !unattended).length;
    if (suffices || from.status === 'paused') return from;
    return this.#engine.openSession({ client, restrictions, confine, desk, toolSet: 'workflow', workflow });
  }

  #follow(run: Run, caller: Session | undefined, closeSession: () => void): void {
    const { changes } = this.#engine;
    this.#active.set(run.id, run);
    this.#revision++;
    run.changes.subscribe(() => changes.emit());
    run.events.subscribe(({ type }) => type === 'ItemEnded' && this.#revision++);
    const unsubscribe = caller?.closed.subscribe(() => run.abort());
    void run.done.then(() => {
      unsubscribe?.();
      closeSession();
      this.#active.delete(run.id);
      this.#revision++;
      this.#store.prune();
      changes.emit();
    });
    changes.emit();
  }
}
