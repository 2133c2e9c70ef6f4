import { existsSync } from 'node:fs';
import { readFile, rm } from 'node:fs/promises';
import path from 'node:path';
import { makePrivateFolder } from '../../base/home.ts';
import { quote } from '../../base/text.ts';
import {
  DeskhandError,
  hasCode,
  type ItemStatus,
  type RunFailure,
  type WindowHandle,
} from '../../contract/index.ts';
import type { Call, Session } from '../../session/pipeline/session.ts';
import type { Loaded } from '../../workflow/format/load.ts';
import { BatchState } from '../../workflow/ledger/batch-state.ts';
import type { Fact } from '../../workflow/ledger/facts.ts';
import { lacking, obtain } from '../../workflow/runs/permission.ts';
import type { Plan } from '../../workflow/runs/plan.ts';
import { secretsOf, withoutSecrets } from '../../workflow/runs/records.ts';
import { RowRunner, type RowOutcome } from '../../workflow/runs/row-runner.ts';
import { RunLog } from '../../workflow/runs/run-log.ts';
import type { RunEvent } from '../../workflow/runs/run.ts';
import { surroundingsOf } from '../../workflow/runs/surroundings.ts';
import { failureOf } from '../../workflow/targets/errors.ts';
import type { Job, JobRow, RowReport } from '../job.ts';
import { RowLedger } from './row-ledger.ts';

/** How an attempt went. */
export interface Entered extends Pick<RowOutcome, 'failure' | 'endsBatch'> {
  report: Omit<RowReport, 'worker'>;
  status?: ItemStatus;
  /** This attempt may have sent input. */
  sent: boolean;
  /** Stop or the like ended it, which says nothing of the row or the desktop. */
  wasHalted: boolean;
}

interface StintSetup {
  batch: string;
  job: Job;
  loaded: Loaded;
  /** Of the job's sample. */
  plan: Plan;
  session: Session;
  writers: Map<string, string>;
}

/** The worker's own log has them all. */
const MAX_EVENTS_A_REPORT = 2000;
const NEVER = new AbortController().signal;

/** One desktop's work on one batch of a fleet: a session under this host's own rules, in which rows run as any do. */
export class Stint {
  readonly session: Session;
  readonly #setup: StintSetup;
  readonly #folder: string;
  readonly #log: RunLog;
  readonly #started = new Set<WindowHandle>();
  readonly #lastShown = { texts: [] };
  /** By what the rules lacked when they were last asked. */
  #verdict?: { lacks: string; refusal?: DeskhandError };

  constructor(setup: StintSetup) {
    this.#setup = setup;
    this.session = setup.session;
    this.#folder = makePrivateFolder(
      path.join(setup.session.context.home, 'fleet', 'batches', path.basename(setup.batch)),
    );
    this.#log = new RunLog(path.join(this.#folder, 'run.log'));
  }

  /** Why it may not run this batch just now. A refusal is put in the audit log only when it is new. */
  async refusal(plan = this.#setup.plan): Promise<DeskhandError | undefined> {
    const { session, loaded } = this.#setup;
    const obstacle = session.obstacle();
    if (obstacle) return obstacle;
    const lacks = lacking(session, plan, session.desktop.known, false).join('; ');
    if (lacks !== this.#verdict?.lacks) {
      const asked = this.#call((call) => obtain(call, loaded, plan, [], () => undefined));
      const refusal = await asked.then(() => undefined, DeskhandError.from);
      // The desktop's own trouble may pass.
      if (refusal && !hasCode(refusal, 'permission_denied', 'hard_denied')) return refusal;
      this.#verdict = { lacks, refusal };
    }
    return this.#verdict.refusal;
  }

  async enter({ item, known, isDue }: JobRow, keep: (facts: Fact[]) => Promise<void>): Promise<Entered> {
    const { job, loaded, session, writers } = this.#setup;
    const open = withoutSecrets(loaded.flow, item);
    const ledger = new RowLedger(new BatchState(writers), keep);
    for (const fact of [known, job.sitting, { fact: 'rows', items: [open] } as Fact])
      if (fact) ledger.state.apply(fact);
    for (const secret of secretsOf(loaded.flow, item)) this.#log.addSecret(secret);
    const row = ledger.state.row(item.key);
    const events: RunEvent[] = [];
    this.#log.write('INFO', `item: ${quote(item.key)}`);
    const outcome = await this.#call(async (call) => {
      const plan = this.#setup.plan.blank();
      plan.include(loaded.flow, item.params, open.lines);
      const refusal = await this.refusal(plan);
      if (refusal) throw refusal;
      const wanted = { isDue: () => isDue && row?.status !== 'done' };
      return row && this.#runner(ledger, plan, events).take(call, item, row, wanted);
    }).catch((error: unknown): RowOutcome => {
      const failure = this.#log.hideIn(failureOf(error));
      return { outputs: {}, failure, endsBatch: failure };
    });
    const { facts } = ledger;
    const ended = facts.find((fact) => fact.fact === 'ended');
    const outputs = job.isBatch ? undefined : outcome?.outputs;
    return {
      report: { key: item.key, facts, events, outputs, frames: await takeFrames(facts) },
      status: row?.status,
      sent: ended?.sent ?? ledger.isClaimed,
      failure: outcome?.failure,
      endsBatch: outcome?.endsBatch,
      wasHalted: !!session.obstacle() || session.status === 'paused',
    };
  }

  close(): void {
    this.session.release();
    this.session.close();
    this.#log.flush();
  }

  #call<Result>(work: (call: Call) => Promise<Result>): Promise<Result> {
    return this.session.call('workflow', {}, (call) =>
      work({ ...call, unattended: true, secrets: this.#log, titlesKnown: () => true }),
    );
  }

  #runner(ledger: RowLedger, plan: Plan, events: RunEvent[]): RowRunner {
    const { job, loaded, session } = this.#setup;
    const log = this.#log;
    const tell = (event: RunEvent) => void (events.length < MAX_EVENTS_A_REPORT && events.push(event));
    const around = surroundingsOf(
      { session, loaded, plan, secrets: log },
      {
        env: job.env,
        cwd: workingFolderOf(job),
        templates: new Map(job.templates),
        locked: {},
        event: tell,
        log: (level, message, topic) =>
          tell({ type: 'Log', level, message: log.write(level, message), topic }),
        async beforeStep(_, { progress }) {
          while (session.status === 'paused') await progress.next(session.changes.subscribe);
        },
      },
    );
    return new RowRunner({
      flow: loaded.flow,
      plan,
      ledger,
      log,
      folder: this.#folder,
      name: `the fleet’s run of ${quote(loaded.flow.workflow.name, 80)}`,
      isBatch: true,
      mayEndInDialog: false,
      cancelled: NEVER,
      lastShown: this.#lastShown,
      around: { ...around, started: this.#started },
    });
  }
}

/** The submitter's, where this machine has it too. */
export const workingFolderOf = ({ cwd }: Job): string =>
  path.isAbsolute(cwd) && existsSync(cwd) ? cwd : process.cwd();

async function takeFrames(facts: Fact[]): Promise<RowReport['frames']> {
  const failures = facts.map((fact): RunFailure | undefined =>
    'failure' in fact ? fact.failure : undefined,
  );
  const frames: RowReport['frames'] = {};
  for (const file of failures.flatMap((failure) => failure?.frame ?? [])) {
    frames[file] = await readFile(file, 'base64').catch(() => '');
    await rm(file, { force: true });
  }
  return frames;
}
