import { openDesktop, startVirtualDesktop, type VirtualDesktop } from '../../../native/index.ts';
import type { Authority } from '../../authority/authority.ts';
import type { Policy } from '../../authority/policy/policy.ts';
import { word } from '../../base/text.ts';
import { DeskhandError, type Failure } from '../../contract/index.ts';
import type { SharedDesktop } from '../../session/desktop/shared-desktop.ts';
import type { Restrictions } from '../../session/pipeline/restrictions.ts';
import type { Desktops } from '../../session/registry/desktops.ts';
import type { OwnDesktops } from '../../session/registry/own-desktops.ts';
import type { Sessions } from '../../session/registry/sessions.ts';
import type { Fact } from '../../workflow/ledger/facts.ts';
import { planRun } from '../../workflow/planning.ts';
import { workflowHelper } from '../../workflow/workflow-helper.ts';
import type { Job, JobRow } from '../job.ts';
import { Permit, type Moment } from './permit.ts';
import { Stint, workingFolderOf, type Entered } from './stint.ts';

/** The parts of the host that it uses. */
export interface DeskServices {
  home: string;
  restrictions: Restrictions;
  authority: Authority;
  sessions: Sessions;
  desktops: Desktops;
  ownDesktops: OwnDesktops;
}

export interface DeskOrder {
  client: string;
  /** Standing rules for this worker alone. */
  policy?: Policy;
  /** It gets a virtual desktop, which ends with it. */
  isVirtual: boolean;
  /** Where the browsers of a virtual desktop have their profiles. */
  browserHome: string;
  /** Has the fleet's server keep these facts of the row in hand. */
  keep(facts: Fact[]): Promise<void>;
}

export interface Fitness {
  problem?: Failure;
  /** For programs on its virtual desktop. */
  env?: Record<string, string>;
}

/** A virtual desktop starts its own X server again within this time. */
const REPLACE_AFTER_MS = 5000;
const LOOK_TIMEOUT_MS = 5000;

/** A desktop of this host that a worker fills with rows, one at a time. */
export class Desk {
  readonly #services: DeskServices;
  readonly #order: DeskOrder;
  readonly #env: NodeJS.ProcessEnv;
  readonly #writersOf: (batch: string, job: Job) => Map<string, string>;
  readonly #stints = new Map<string, Stint>();
  #own?: { desktop: SharedDesktop; virtual?: VirtualDesktop; aliveAt: number };
  #permit?: Permit;
  #inHand: Promise<unknown> = Promise.resolve();
  #isClosed = false;

  constructor(
    services: DeskServices,
    order: DeskOrder,
    env: NodeJS.ProcessEnv,
    writersOf: (batch: string, job: Job) => Map<string, string>,
  ) {
    this.#services = services;
    this.#order = order;
    this.#env = env;
    this.#writersOf = writersOf;
  }

  /** Whether it can take a row of any batch. */
  check(): Promise<Fitness> {
    return this.#inTurn(async () => {
      const problem = await this.#requireFit().then(
        () => undefined,
        (error: unknown) => DeskhandError.from(error).toJSON(),
      );
      return { problem, env: this.#own?.virtual?.env };
    });
  }

  /** Whether it may run that batch. It answers `unknown` until it has been given the job. */
  checkBatch({ batch, job }: { batch: string; job?: Job }): Promise<Failure | 'unknown' | undefined> {
    return this.#inTurn(async () => {
      const stint = this.#stints.get(batch) ?? (job && (await this.#begin(batch, job)));
      return stint ? (await stint.refusal())?.toJSON() : 'unknown';
    });
  }

  forget(batch: string): void {
    this.#stints.get(batch)?.close();
    this.#stints.delete(batch);
  }

  enter({ batch, row, permitted }: { batch: string; row: JobRow; permitted: Moment }): Promise<Entered> {
    const permit = (this.#permit = new Permit(permitted));
    return this.#inTurn(async () => {
      const stint = this.#stints.get(batch);
      if (!stint) throw new DeskhandError('not_found', 'That batch is no longer open on this desktop.');
      const { session } = stint;
      const halt = () => {
        session.halt(permit.signal.reason as DeskhandError);
        void session.desktop.releaseInput();
      };
      permit.signal.addEventListener('abort', halt);
      return stint
        .enter(row, this.#order.keep)
        .finally(() => permit.signal.removeEventListener('abort', halt));
    }).finally(() => {
      permit.end();
      this.#permit = undefined;
    });
  }

  renew(permitted: Moment): void {
    this.#permit?.renew(permitted);
  }

  halt(reason: Failure): void {
    this.#permit?.end(DeskhandError.revive(reason));
  }

  /** With `halts`, it does not wait for the row in hand. */
  async close(halts: boolean): Promise<void> {
    this.#isClosed = true;
    if (halts) this.#permit?.end(new DeskhandError('cancelled', 'The worker has ended.'));
    await this.#inHand;
    await this.#endDesktop();
  }

  #inTurn<Result>(work: () => Promise<Result>): Promise<Result> {
    if (this.#isClosed)
      return Promise.reject(new DeskhandError('backend_unavailable', 'Its host is ending.'));
    const result = this.#inHand.then(work);
    this.#inHand = result.catch(() => undefined);
    return result;
  }

  async #requireFit(): Promise<void> {
    const { authority, restrictions } = this.#services;
    const { client } = this.#order;
    const desktop = await this.#desktop();
    try {
      await desktop.windows(AbortSignal.timeout(LOOK_TIMEOUT_MS));
      if (this.#own) this.#own.aliveAt = performance.now();
    } catch (error) {
      if (this.#own && performance.now() - this.#own.aliveAt > REPLACE_AFTER_MS) await this.#endDesktop();
      throw error;
    }
    authority.stop.look();
    const stopped = authority.stop.error();
    if (stopped)
      throw new DeskhandError(stopped.code, stopped.message, {
        hint: 'Only "deskhand resume" on its machine lifts that.',
      });
    const status = authority.holds.statusOf(client);
    if (status !== 'active')
      throw new DeskhandError(
        'user_active',
        `Its operator has ${status === 'paused' ? 'paused' : 'taken over from'} the client ${word(client)}.`,
      );
    if (restrictions.killSwitch) throw new DeskhandError('policy_disabled', 'Its kill switch is on.');
    // It would call rows done that it has not entered.
    if (restrictions.dryRun) throw new DeskhandError('policy_disabled', 'Its host makes only dry runs.');
  }

  async #desktop(): Promise<SharedDesktop> {
    const { desktops, ownDesktops } = this.#services;
    if (!this.#order.isVirtual) return ownDesktops.desktopFor(this.#order.client);
    if (this.#own) return this.#own.desktop;
    const isMock = this.#env.DESKHAND_DRIVER === 'mock';
    if (!isMock && !desktops.main.native.capabilities.virtualDesktops)
      throw new DeskhandError('unsupported', 'Only Linux has virtual desktops.', {
        hint: 'Leave out --desktops.',
      });
    const virtual = isMock ? undefined : await startVirtualDesktop({ env: this.#env, restarts: true });
    try {
      const desktop = desktops.add(
        await openDesktop({
          driver: isMock ? 'mock' : 'native',
          env: virtual?.env,
          home: this.#order.browserHome,
        }),
        true,
      );
      this.#own = { desktop, virtual, aliveAt: performance.now() };
      return desktop;
    } catch (error) {
      await virtual?.close();
      throw error;
    }
  }

  async #endDesktop(): Promise<void> {
    const own = this.#own;
    this.#own = undefined;
    for (const batch of this.#stints.keys()) this.forget(batch);
    if (own) await this.#services.desktops.remove(own.desktop).finally(own.virtual?.close);
  }

  /** The workflow's hash is taken here, from its text, so a message cannot pass one workflow off as another. */
  async #begin(batch: string, job: Job): Promise<Stint> {
    const { sessions, authority } = this.#services;
    const { client, policy, isVirtual, browserHome } = this.#order;
    const { texts, env, sample, restrictions } = job;
    const loaded = await workflowHelper.call('load', {
      input: { texts },
      options: { params: sample.params, env },
    });
    const desktop = await this.#desktop();
    const request = { loaded, items: [sample], cwd: workingFolderOf(job), from: { client } };
    const plan = await planRun(request, authority, desktop, new Map(job.templates));
    const session = sessions.open({
      client,
      policy,
      desktop,
      restrictions,
      browserHome: isVirtual ? browserHome : undefined,
      toolSet: 'workflow',
      workflow: { name: loaded.flow.workflow.name, hash: loaded.hash },
      permit: () => this.#permit?.obstacle(),
    });
    const stint = new Stint({ batch, job, loaded, plan, session, writers: this.#writersOf(batch, job) });
    this.#stints.set(batch, stint);
    return stint;
  }
}
