import type { Authority } from '../authority/authority.ts';
import { plural, quote } from '../base/text.ts';
import {
  DeskhandError,
  hasCode,
  type FleetPlace,
  type ItemRecord,
  type RunFailure,
} from '../contract/index.ts';
import type { Recorder } from '../recording/index.ts';
import type { FleetLink, FleetTask } from '../workflow/fleet-link.ts';
import { StillAway } from '../workflow/ledger/away.ts';
import type { Handover } from '../workflow/ledger/handover.ts';
import type { Run } from '../workflow/runs/run.ts';
import type { RunAtWork, Work } from '../workflow/runs/work.ts';
import type { Workflows } from '../workflow/workflows.ts';
import { FleetConsole } from './console/fleet-console.ts';
import { shelves } from './job.ts';
import { FleetLines, type FleetLine } from './lines.ts';
import { batchOf, collect, Forgotten } from './sending/collect.ts';
import { rowsToSend, send } from './sending/send.ts';
import { isGoing, type PoolBatch } from './temporal/pool.ts';
import { PROTOCOL } from './temporal/protocol.ts';

/** The parts of the host that it uses. */
interface FleetServices {
  home: string;
  authority: Authority;
  recorder: Recorder;
  workflows: Workflows;
}

type Env = NodeJS.ProcessEnv;

/** This host's runs whose rows are done by a fleet. */
export class Fleet implements FleetLink {
  readonly #lines = new FleetLines();
  readonly console = new FleetConsole(this.#lines, () => this.#services.home);
  readonly #services: FleetServices;

  constructor(services: FleetServices) {
    this.#services = services;
  }

  work(task: FleetTask, env: Env): Work {
    return (run) => this.#lines.use(task.fleet, env, (line) => this.#work(line, run, task), run.cancelled);
  }

  catchUp(workflow: string, place: FleetPlace, env: Env): Promise<void> {
    return this.#lines.use(place, env, async (line) => {
      const batches = await line('batchesOf', workflow);
      const known = batches.length ? await this.#services.workflows.queuedAs(workflow) : new Map();
      for (const batch of batches) if (!known.has(batch.id)) await this.#takeOver(line, batch, place, env);
    });
  }

  async recall(id: string, env: Env, endsThem: boolean): Promise<void> {
    let refusal: unknown;
    const run = await this.#reopen(id, env, {}, async (line, run) => {
      const { away } = run.ledger.state;
      try {
        const batch = away && (await batchOf(line, away));
        if (away && batch && isGoing(batch)) {
          if (!endsThem && !(await line('isStopped', batch.id)) && !(await line('isStopped', undefined)))
            throw new StillAway(id, away);
          await line('withdraw', batch.id);
        }
        return await collect(line, run, batch);
      } catch (error) {
        if (error instanceof Forgotten && endsThem) return giveUp(run);
        throw (refusal = error);
      }
    });
    const { status, failure } = await run.done;
    if (status === 'detached') throw refusal ?? (failure && DeskhandError.revive(failure));
  }

  /** Follows a batch, whichever home sent it. `name` is its id or its run; without one, it is the pool's only batch. */
  async attach(name: string | undefined, place: FleetPlace, env: Env, resultsFile?: string): Promise<Run> {
    const { workflows } = this.#services;
    const id = await this.#lines.use(place, env, async (line) => {
      // The ledger may know what the server has forgotten.
      const batch = await line('batchNamed', name).catch((error: unknown) => {
        if (!name || !hasCode(error, 'not_found') || !workflows.find(name)?.fleet) throw error;
      });
      if (!batch?.about) return name ?? '';
      await this.catchUp(batch.about.workflow, place, env);
      const own = (await workflows.queuedAs(batch.about.workflow)).get(batch.id);
      if (own) return own;
      // A run that has no sheet, or a dry one, belongs to no batch.
      if (!workflows.find(batch.about.run)) await this.#takeOver(line, batch, place, env);
      return batch.about.run;
    });
    return (
      workflows.active(id) ?? this.#reopen(id, env, { resultsFile }, (line, run) => this.#follow(line, run))
    );
  }

  async close(): Promise<void> {
    await this.console.leave();
    await this.#lines.close();
  }

  async #work(line: FleetLine, run: RunAtWork, task: FleetTask): Promise<RunFailure | undefined> {
    const { authority, workflows, recorder } = this.#services;
    const { name, id, client } = run.stored;
    for (const { message, file, line } of task.loaded.findings)
      run.say('WARN', `${file}:${line}: ${message}`);
    const { away } = run.ledger.state;
    const earlier = away && (await batchOf(line, away));
    if (!earlier) await line('requireKey', undefined);
    await run.begin();
    if (earlier && isGoing(earlier) && task.fleet.detach) return undefined;
    // To give the same rows again only attaches to them. Of those that were still out, a resume retries the failed.
    const hasHad = new Set(earlier && (isGoing(earlier) || !task.resumes) ? away?.keys : []);
    const failure = away && (await this.#follow(line, run, task.onRerun));
    const isRetried = (key: string) => task.resumes && run.ledger.state.row(key)?.status === 'failed';
    const rows = rowsToSend(task, run).filter(({ item: { key } }) => !hasHad.has(key) || isRetried(key));
    const wasWithdrawn = hasHad.size > 0 && !!away?.keys.size;
    if (!rows.length || wasWithdrawn || run.cancelled.aborted) return failure;

    authority.stop.look();
    const stopped = authority.stop.error();
    if (stopped) throw stopped;
    if (task.restrictions.killSwitch)
      throw new DeskhandError('policy_disabled', 'The kill switch is on, so no row is sent to a fleet.');
    await send(line, run, task, rows, await workflows.queuedAs(name));
    // Stop may have come while the rows went up.
    const queued = run.ledger.state.away;
    if (queued && authority.stop.state) await line('stop', queued.id);
    const what = `${plural(rows.length, 'row')} of ${quote(name, 80)}, run ${id}`;
    recorder.audit.note('rows_queued', `${what}, for the pool ${task.fleet.pool} at ${task.fleet.address}`, {
      client,
    });
    return task.fleet.detach ? undefined : this.#follow(line, run, task.onRerun);
  }

  /** To cancel the run withdraws its rows, and this host's Stop stops them. To abort it leaves them to the fleet. */
  async #follow(
    line: FleetLine,
    run: RunAtWork,
    onRerun?: (row: ItemRecord) => void,
  ): Promise<RunFailure | undefined> {
    const { stop } = this.#services.authority;
    const { away } = run.ledger.state;
    if (!away) return run.stored.rows ? undefined : run.rows()[0]?.failure;
    const batch = await batchOf(line, away);
    const tell = (request: 'stop' | 'withdraw') =>
      void line(request, away.id).catch((error: DeskhandError) =>
        run.say('WARN', `The fleet could not be stopped. ${error.message}`),
      );
    // An abort begins as a cancellation.
    const withdraw = () => queueMicrotask(() => run.aborted.aborted || tell('withdraw'));
    if (run.cancelled.aborted) withdraw();
    run.cancelled.addEventListener('abort', withdraw);
    const unsubscribe = stop.changes.subscribe(() => stop.state && tell('stop'));
    try {
      const failure = await collect(line, run, batch, onRerun);
      if (!away.keys.size || !batch) return failure;
      const message = `The batch was withdrawn from the fleet, with ${plural(away.keys.size, 'row')} not run.`;
      return new DeskhandError('cancelled', message, { hint: 'Add --resume to run them.' }).toJSON();
    } catch (error) {
      if (run.aborted.aborted) return undefined;
      throw error;
    } finally {
      unsubscribe();
      run.cancelled.removeEventListener('abort', withdraw);
    }
  }

  #reopen(
    id: string,
    env: Env,
    changes: { resultsFile?: string },
    work: (line: FleetLine, run: RunAtWork) => ReturnType<Work>,
  ): Promise<Run> {
    return this.#services.workflows.reopen(id, changes, async (run) => {
      await run.begin();
      const place = run.ledger.state.away ?? run.stored.fleet;
      return place && this.#lines.use(place, env, (line) => work(line, run), run.aborted);
    });
  }

  async #takeOver(
    line: FleetLine,
    { about, protocol }: PoolBatch,
    place: FleetPlace,
    env: Env,
  ): Promise<void> {
    if (!about) return;
    if (protocol !== PROTOCOL)
      throw new DeskhandError(
        'protocol_mismatch',
        `The pool has a batch of this workflow from Deskhand ${about.version}, which this version cannot read.`,
        {
          hint: 'Use that version, or another --pool.',
        },
      );
    const handover = (await line('unshelve', shelves.handover(about.shelf))) as Handover;
    const takeOver = () => this.#services.workflows.takeOver(handover, place);
    await takeOver().catch(async (error: unknown) => {
      if (!(error instanceof StillAway)) throw error;
      await this.recall(error.run, env, false);
      await takeOver();
    });
  }
}

/** Any row that has not come back may have been entered. */
async function giveUp({ ledger }: RunAtWork): Promise<undefined> {
  for (const key of [...(ledger.state.away?.keys ?? [])])
    await ledger.add(
      { fact: 'began', key },
      { fact: 'input', key, once: true },
      { fact: 'back', key, worker: 'unknown' },
    );
  await ledger.add({ fact: 'returned' });
}
