import pLimit from 'p-limit';
import {
  DeskhandError,
  describePlace,
  mayDouble,
  type FleetPlace,
  type ItemRecord,
  type RowDecision,
  type RunDetail,
  type RunSummary,
  type WorkflowsState,
} from '../contract/index.ts';
import type { Restrictions } from '../session/pipeline/restrictions.ts';
import type { Session } from '../session/pipeline/session.ts';
import { quote, word } from '../base/text.ts';
import { requireOwnFiles } from './batch/written-files.ts';
import type { Param } from './language/declarations.ts';
import type { FleetLink } from './fleet-link.ts';
import { Library } from './library.ts';
import { planRun } from './planning.ts';
import { placesOf, restrictionsOf, sessionFor, storedRun, type RunRequest } from './run-request.ts';
import { StillAway } from './ledger/away.ts';
import { countsOf, type BatchState } from './ledger/batch-state.ts';
import { Batches } from './ledger/batches.ts';
import { takeOver, type Handover } from './ledger/handover.ts';
import { decideIn, PastRuns } from './runs/past-runs.ts';
import type { Plan } from './runs/plan.ts';
import { requireWholeRecord, withoutSecrets } from './runs/records.ts';
import { Run } from './runs/run.ts';
import { prepareSitting, reopenSitting } from './runs/sittings.ts';
import type { Work } from './runs/work.ts';
import { workHere, type Task } from './runs/work-here.ts';
import { RunStore, type StoredRun } from './ledger/run-store.ts';
import type { Listeners } from '../contract/index.ts';
import type { Authority } from '../authority/authority.ts';
import type { Sessions } from '../session/registry/sessions.ts';
import type { OwnDesktops } from '../session/registry/own-desktops.ts';
import type { Recorder } from '../recording/index.ts';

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
  restrictions: Restrictions;
  fleet: FleetLink;
}

/** A host's workflows: the library, the runs going on, and the records of past ones. */
export class Workflows {
  readonly library: Library;
  readonly #services: WorkflowServices;
  readonly #store: RunStore;
  readonly #batches: Batches;
  readonly #past: PastRuns;
  readonly #active = new Map<string, Run>();
  readonly #sessionIds = new WeakMap<Run, string>();
  #revision = 0;
  /** Two starts of the same rows, or a start and a decision, would otherwise not see each other. */
  readonly #oneAtATime = pLimit(1);

  constructor(services: WorkflowServices) {
    this.#services = services;
    this.library = new Library(services.home);
    this.#store = new RunStore(services.home);
    this.#batches = new Batches(services.home, this.#store);
    this.#past = new PastRuns(this.#store, this.#batches);
  }

  get state(): WorkflowsState {
    const asking = new Set(this.#services.authority.prompts.list().map(({ from }) => from.sessionId));
    const active = [...this.#active.values()].map((run): RunSummary => {
      // A risky step asks in the middle of a run.
      const waits = run.summary.status === 'running' && asking.has(this.#sessionIds.get(run) ?? '');
      return waits ? { ...run.summary, status: 'waiting' } : run.summary;
    });
    return { active, revision: this.#revision };
  }

  /** The latest first. */
  async runs(limit = Infinity): Promise<StoredRun[]> {
    const runs = [...this.#active.values()].map((run) => run.summary).reverse();
    const past = this.#store.all().filter(({ id }) => !this.#active.has(id));
    for (const run of past.slice(0, limit)) runs.push(await this.#past.summaryOf(run));
    return runs;
  }

  active(id: string): Run | undefined {
    return this.#active.get(id);
  }

  find(id: string): StoredRun | undefined {
    return this.#store.find(id);
  }

  async detail(id: string): Promise<RunDetail & StoredRun> {
    const active = this.#active.get(id);
    if (active) return active.detail;
    const stored = await this.#past.summaryOf(this.#store.read(id));
    const items = [
      ...(this.#holderOf(stored)?.ledger?.state.rowsOf(id) ?? (await this.#past.rowsOf(stored))),
    ];
    const counts = items.length ? countsOf(items) : stored.counts;
    return { ...stored, items, counts, log: this.#store.latestLogLines(id), logFile: this.#store.logOf(id) };
  }

  /** The operator's word on one row, whether or not its batch is going on. */
  decide(id: string, key: string, decision: RowDecision): Promise<void> {
    return this.#oneAtATime(async () => {
      const run = this.#active.get(id)?.summary ?? this.#store.read(id);
      const holder = this.#active.get(id) ?? this.#holderOf(run);
      if (holder && !holder.ledger)
        throw new DeskhandError(
          'rate_limited',
          `The run ${holder.id} is just starting or ending. Try again.`,
        );
      try {
        const row = await (holder?.ledger
          ? decideIn(holder.ledger, key, decision)
          : this.#past.decide(id, key, decision));
        this.#audit(run, row, decision);
      } finally {
        holder?.rowChanged();
        this.#revision++;
        this.#services.changes.emit();
      }
    });
  }

  /** So that its runs can still be run again, and lead to it. */
  followRename(from: string, to: string): void {
    for (const run of this.#store.all()) if (run.file === from) this.#store.save({ ...run, file: to });
    this.#revision++;
  }

  #holderOf({ batch }: StoredRun): Run | undefined {
    return [...this.#active.values()].find((run) => batch !== undefined && run.batch === batch);
  }

  #audit(
    { id, name, client }: StoredRun,
    row: ItemRecord,
    { decision, from, by }: Omit<RowDecision, 'at'>,
  ): void {
    const event = { done: 'row_marked_done', skip: 'row_skipped', rerun: 'row_to_rerun' }[decision];
    const stood = `${row.status}${row.spent ? ', after a step marked "once"' : ''}`;
    this.#services.recorder.audit.note(
      event,
      `Row ${quote(row.key, 80)} of ${quote(name, 80)}, run ${id}; it was ${stood}${from ? `; it goes on from ${describePlace(from)}` : ''}`,
      { by, client },
    );
  }

  /** On the desktop where its caller works. */
  async plan(request: Parameters<typeof planRun>[0]): Promise<Plan> {
    const { from } = request;
    const { ownDesktops, authority } = this.#services;
    return planRun(
      request,
      authority,
      'access' in from ? from.desktop : await ownDesktops.desktopFor(from.client),
    );
  }

  /** Throws only for a request that is wrong in itself. A refusal is the failure of the run. */
  async start(request: RunRequest): Promise<Run> {
    if (!request.rows && !request.run) return this.#start(request);
    const { fleet } = this.#services;
    const { env = process.env, start, loaded } = request;
    if (request.fleet && request.rows) await fleet.catchUp(loaded.flow.workflow.name, request.fleet, env);
    for (;;) {
      try {
        return await this.#oneAtATime(
          async () => (await this.#followerToJoin(request)) ?? this.#start(request),
        );
      } catch (error) {
        if (!(error instanceof StillAway) || restrictionsOf(request, this.#services.restrictions).dryRun)
          throw error;
        await fleet.recall(error.run, env, start === 'restart');
      }
    }
  }

  /** Takes a fleet's run up again as it was last given, without its workflow or its sheet. */
  reopen(id: string, { resultsFile }: Pick<StoredRun, 'resultsFile'>, work: Work): Promise<Run> {
    return this.#oneAtATime(async () => {
      const [store, earlier] = [this.#store, this.#store.read(id)];
      const holder = this.#active.get(id) ?? this.#holderOf(earlier);
      if (holder) throw new DeskhandError('rate_limited', `That run is still going, as ${holder.id}.`);
      const sitting = await reopenSitting(earlier, { store, batches: this.#batches });
      const afresh = { status: 'running', endedAt: undefined, failure: undefined } as const;
      const stored = { ...earlier, ...afresh, resultsFile: resultsFile ?? earlier.resultsFile };
      return this.#follow(
        new Run({ ...sitting, stored, store, work, items: sitting.rows }),
        sitting.ledger.state,
      );
    });
  }

  takeOver(handover: Handover, { address, pool }: FleetPlace): Promise<void> {
    return this.#oneAtATime(async () => {
      const holder = this.#holderOf(handover.run);
      if (holder) throw new DeskhandError('rate_limited', `That run is still going, as ${holder.id}.`);
      await takeOver(handover, { address, pool }, this.#store, this.#batches);
    });
  }

  /** The ids under which fleets have had rows of that workflow, each with the latest run of its batch. */
  async queuedAs(workflow: string): Promise<Map<string, string>> {
    const batches = await this.#batches.of(workflow);
    return new Map(batches.flatMap(({ state, run }) => [...state.queuedAs].map((id) => [id, run] as const)));
  }

  /** The run that follows this very request in a fleet. One that follows its sheet in another way makes room. */
  async #followerToJoin({ loaded, rows, resultsFile, start, fleet }: RunRequest): Promise<Run | undefined> {
    if (!fleet || !rows) return undefined;
    const follower = [...this.#active.values()].find(
      ({ summary }) =>
        summary.fleet && summary.name === loaded.flow.workflow.name && summary.rows?.file === rows.file,
    );
    if (!follower) return undefined;
    const own = follower.summary;
    const isSame =
      own.hash === loaded.hash && own.rows?.savedAt === rows.savedAt && own.resultsFile === resultsFile;
    if (isSame && start !== 'restart') return follower;
    follower.abort();
    await follower.done;
    return undefined;
  }

  async #start(request: RunRequest): Promise<Run> {
    const { loaded, items, from, cwd, rows, start = 'fresh' } = request;
    const { flow } = loaded;
    const caller = 'access' in from ? from : undefined;
    const env = request.env ?? process.env;
    if (rows) await requireOwnFiles(flow, items, cwd, env);
    else for (const item of items) requireWholeRecord(flow, item);
    if (request.run !== undefined && this.#active.has(request.run))
      throw new DeskhandError('rate_limited', `That run is still going, as ${request.run}.`);
    const plan = await this.plan(request);
    const unattended = !!request.unattended || !this.#services.authority.protection.hasConsole;
    const where = request.fleet ?? sessionFor(this.#services, request, plan, unattended);
    const session = 'access' in where ? where : undefined;
    const closeSession = (completed = false) => {
      if (!session || session === caller) return;
      // By this its recording knows that the task was ended, and not broken off.
      if (completed) session.release();
      session.close();
    };
    try {
      const restrictions = restrictionsOf(request, this.#services.restrictions);
      const { dryRun } = restrictions;
      const filled = (declared: Param[]) =>
        declared.flatMap(({ name, secret }) =>
          !secret && (request.columnParams?.includes(name) ?? true) ? name : [],
        );
      const { id, earlier, ...sitting } = await prepareSitting(
        {
          workflow: flow.workflow.name,
          items: items.map((item) => withoutSecrets(flow, item)),
          columns: [
            ...filled(flow.workflow.params),
            ...filled(flow.workflow.lines).map((name) => `line.${name}`),
          ],
          phases: placesOf(request),
          rows,
          dryRun,
          start,
          run: request.run,
          fleet: request.fleet,
        },
        { store: this.#store, batches: this.#batches, active: [...this.#active.values()] },
      );
      const stored = storedRun(request, dryRun, id, earlier);
      const task: Task = {
        loaded,
        plan,
        items: request.only === undefined ? items : items.filter(({ key }) => key === request.only),
        isDue: (row) =>
          row.status === 'pending' ||
          row.status === 'failed' ||
          (!!request.reviewed && row.status === 'needs_review' && !mayDouble(row)),
        onRerun: (row) =>
          this.#audit(stored, row, { decision: 'rerun', by: `${word(stored.client)}, with --reviewed` }),
        maxFailures: request.maxFailures ?? DEFAULT_MAX_FAILURES,
        env: Object.fromEntries([...plan.envNames].map((name) => [name, env[name]])),
      };
      const { mayEndInDialog = false, locked = {}, stepByStep, pauseAfter: rowsAllowed } = request;
      const work =
        'access' in where
          ? workHere({
              ...task,
              session: where,
              unattended,
              mayEndInDialog,
              locked,
              ownFolder: caller?.folder(),
            })
          : this.#services.fleet.work(
              {
                ...task,
                fleet: where,
                restrictions,
                resumes: start !== 'fresh' || !!request.run,
              },
              env,
            );
      const run = new Run({
        ...sitting,
        stored,
        store: this.#store,
        items: task.items,
        work,
        stepByStep,
        rowsAllowed,
      });
      if (session) this.#sessionIds.set(run, session.id);
      return this.#follow(run, sitting.ledger.state, caller, closeSession);
    } catch (error) {
      closeSession();
      throw error;
    }
  }

  async close(): Promise<void> {
    const runs = [...this.#active.values()];
    for (const run of runs) run.abort();
    await Promise.all(runs.map((run) => run.done));
  }

  #follow(run: Run, state: BatchState, caller?: Session, closeSession?: (completed: boolean) => void): Run {
    const { changes } = this.#services;
    this.#active.set(run.id, run);
    this.#revision++;
    run.changes.subscribe(() => changes.emit());
    run.events.subscribe(({ type }) => type === 'ItemEnded' && this.#revision++);
    const unsubscribe = caller?.closed.subscribe(() => run.abort());
    void run.done.then(({ status }) => {
      unsubscribe?.();
      closeSession?.(status === 'completed');
      this.#active.delete(run.id);
      this.#revision++;
      this.#store.prune();
      changes.emit();
    });
    if (run.summary.rows)
      void run.done.then(() => this.#past.followLedger(state, run.id)).catch(() => undefined);
    changes.emit();
    return run;
  }
}
