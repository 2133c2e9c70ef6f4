import { randomUUID } from 'node:crypto';
import { rmdir } from 'node:fs';
import path from 'node:path';
import { Access } from '../../authority/access.ts';
import type { Authority } from '../../authority/authority.ts';
import type { Policy } from '../../authority/policy/policy.ts';
import type { RateWindow } from '../../authority/rate.ts';
import { Denials } from '../../authority/supervision/denials.ts';
import { Handoffs } from '../../authority/supervision/handoffs.ts';
import { includesProcess } from '../../authority/supervision/holds.ts';
import { SavedDecisions, type TakeOver } from '../../authority/supervision/saved-decisions.ts';
import { StepApprovals } from '../../authority/supervision/step-approvals.ts';
import {
  DeskhandError,
  Listeners,
  type Ability,
  type Point,
  type ProcessIdentity,
  type SessionView,
  type StepView,
  type WindowHandle,
  type WindowInfo,
} from '../../contract/index.ts';
import { makePrivateFolder } from '../../base/home.ts';
import type { ProfileStore } from '../../profiles/store.ts';
import type { Progress, ProgressOptions } from '../../base/progress.ts';
import type { Vision } from '../../vision/vision.ts';
import { StopCorner, type StopCornerZone } from '../desktop/stop-corner.ts';
import type { Preparations } from './capture-preparations.ts';
import type { SharedDesktop } from '../desktop/shared-desktop.ts';
import { Landmarks } from '../shown/landmarks.ts';
import { LongCalls } from './long-calls.ts';
import { Observations } from '../shown/observations.ts';
import { Refs } from '../shown/refs.ts';
import type { Restrictions } from './restrictions.ts';
import type { StepObserver } from './step-record.ts';
import { Permissions } from './permissions.ts';
import { RunningCalls } from './running-calls.ts';
import { StepFeed } from './step-feed.ts';
import type { Secrets } from '../../base/secrets.ts';

export interface SessionOptions {
  /** The operator's name for this client. */
  client: string;
  toolSet: string;
  restrictions?: Restrictions;
  /** The documented variables of the client's environment, for its tool set's defaults. */
  env?: Record<string, string>;
  /** For tool sets with no access step: the abilities to prompt for on first touching an application. */
  askOnFirstTouch?: readonly Ability[];
  /** Throws for a window that this session has bound itself away from. */
  confine?: (window: WindowInfo, all: readonly WindowInfo[]) => void;
  /** A desktop that its tool set asks for by name, in place of the client's usual one. */
  desktop?: SharedDesktop;
  /** Stands in for the home as the place of browsers' profiles. One profile cannot show on two desktops. */
  browserHome?: string;
  /** A further Stop corner, for this session alone. */
  stopCorner?: StopCornerZone;
  /** Standing rules for this session alone, in place of the host's. */
  policy?: Policy;
  /** The one workflow that this session exists to run. */
  workflow?: Access['workflow'];
  /** Why it may do nothing just now, where that is for someone beyond this host to say. It can only take away. */
  permit?: () => DeskhandError | undefined;
  /** The operator started it themselves, so what they deny in it is barred to nothing else. */
  operatorsOwn?: boolean;
}

export interface SessionContext {
  home: string;
  authority: Authority;
  desktop: SharedDesktop;
  colour: string;
  restrictions: Restrictions;
  observers: readonly StepObserver[];
  vision: Vision;
  profiles: ProfileStore;
  preparations: Preparations;
  /** Gives the person all that this client has, and `process`. */
  takeOver(client: string, need?: string, process?: ProcessIdentity): void;
}

/** One request of a caller: a tool call, a batch or a workflow run. It counts once against the rate. */
export interface Call {
  /** Stands in for the session's own folder. */
  folder?: string;
  session: Session;
  progress: Progress;
  tool: string;
  /** Its steps keep the input lease between them. */
  keepsLease: boolean;
  /** Nobody is there to answer, so a step that needs approval fails at once. */
  unattended?: boolean;
  /** Values to keep out of the feed and of every record. While there are any, no picture or tree is kept. */
  secrets?: Pick<Secrets, 'any' | 'hideIn'>;
  /** The windows whose titles it knows whatever the grants: the operator's own run knows them all. */
  titlesKnown?: (window: WindowInfo) => boolean;
  /** Awaited when a step has passed every check, just before its input goes out. If it fails, none does. */
  beforeInput?: () => Promise<void>;
  /** Set while a run has a row in hand. The processes that it acts in stay its own until that is over. */
  holding?: { run: string; keep(letGo: () => void): void };
  /** The rates that it has been counted in. It is also the call's identity, which a copy shares. */
  counted: Set<RateWindow>;
}

/**
 * The part of a session that a step is given. It can ask what is allowed and note what the agent was shown. It cannot
 * start a call, move the session or close it.
 */
export type StepSession = Pick<
  Session,
  | 'id'
  | 'options'
  | 'context'
  | 'desktop'
  | 'status'
  | 'changes'
  | 'obstacle'
  | 'halt'
  | 'permissions'
  | 'access'
  | 'approvals'
  | 'handoffs'
  | 'rate'
  | 'folder'
  | 'refs'
  | 'observations'
  | 'identities'
  | 'touched'
  | 'notices'
  | 'pointer'
>;

/** One agent's connection, with all that it has been given and shown. */
export class Session {
  readonly id = `s-${randomUUID().slice(0, 8)}`;
  readonly startedAt = Date.now();
  readonly changes = new Listeners();
  readonly closed = new Listeners();
  readonly options: SessionOptions;
  readonly context: SessionContext;
  readonly access: Access;
  readonly permissions: Permissions;
  readonly approvals: StepApprovals;
  readonly handoffs: Handoffs;
  readonly refs = new Refs();
  readonly landmarks = new Landmarks();
  readonly observations = new Observations();
  readonly longCalls = new LongCalls(this);
  readonly rate: RateWindow;
  /** Who owned each window when this session last listed or touched it. */
  readonly identities = new Map<WindowHandle, ProcessIdentity>();
  /** The windows that it has worked under a grant, the latest last. */
  readonly touched = new Set<WindowHandle>();
  /** Things to tell the agent with the next reply. */
  readonly notices = new Set<string>();
  pointer?: Point & { at: number };
  /** Idle for longer than this, it may be closed to make room. Its transport says, by how well the client recovers. */
  givesWayAfterMs = Infinity;
  #ended = false;
  readonly #stopCorner?: StopCorner;
  readonly #calls = new RunningCalls();
  readonly #feed = new StepFeed();

  constructor(options: SessionOptions, context: SessionContext) {
    this.options = options;
    this.context = context;
    this.rate = context.authority.rates.of(options.client);
    const requester = { sessionId: this.id, client: options.client, colour: context.colour };
    this.access = new Access(context.authority, requester, {
      workflow: options.workflow,
      policy: options.policy,
      denials: options.operatorsOwn ? new Denials(new SavedDecisions()) : undefined,
    });
    this.permissions = new Permissions({
      access: this.access,
      confine: (window, all) => options.confine?.(window, all),
      isTakenOver: () => this.status === 'taken_over',
    });
    this.approvals = new StepApprovals(this.access);
    this.handoffs = new Handoffs(this.access, {
      takeOver: (need, process) => context.takeOver(options.client, need, process),
      tell: (notice) => this.notices.add(notice),
    });
    this.access.changes.subscribe(() => this.changes.emit());
    this.#stopCorner =
      options.stopCorner &&
      new StopCorner(context.desktop, options.stopCorner, (reason) => this.halt(reason));
  }

  get desktop(): SharedDesktop {
    return this.context.desktop;
  }

  get status(): SessionView['status'] {
    return this.context.authority.holds.statusOf(this.options.client);
  }

  get ended(): boolean {
    return this.#ended;
  }

  /** How long it has had no call going. */
  get idleMs(): number {
    return this.#calls.idleMs;
  }

  /** A step is running. */
  get busy(): boolean {
    return this.#feed.busy;
  }

  get feed(): readonly StepView[] {
    return this.#feed.steps;
  }

  /** The one folder whose files the agent may name without `exec`. */
  folder(): string {
    return makePrivateFolder(this.#folder);
  }

  get #folder(): string {
    return path.join(this.context.home, 'sessions', this.id);
  }

  /** Every call starts here, so that Stop and the end of the session reach it. */
  call<T>(tool: string, options: ProgressOptions, work: (call: Call) => Promise<T>): Promise<T> {
    return this.#calls.run(options, async (progress) => {
      const call: Call = { session: this, progress, tool, keepsLease: false, counted: new Set() };
      try {
        return await work(call);
      } finally {
        if (call.keepsLease && !this.desktop.agentMenus.size) this.desktop.lease.leave(this);
        await this.desktop.desk.callEnded(this);
      }
    });
  }

  /** Why nothing at all may be done now, if that is so. */
  obstacle(): DeskhandError | undefined {
    if (this.#ended) return new DeskhandError('cancelled', 'The session has ended.');
    // Asked before each thing that is sent, so a file that stops or narrows holds from the moment that it is written.
    this.context.authority.stop.look();
    this.access.policy.look();
    const stopped =
      this.context.authority.stop.error() ?? this.#stopCorner?.engaged ?? this.options.permit?.();
    if (stopped || this.status !== 'taken_over') return stopped;
    return new DeskhandError('user_active', 'The operator has taken over.', {
      hint: 'Wait until they hand back, then take a new snapshot.',
    });
  }

  /** For when the operator has paused or taken over any client, or ended that. */
  followHolds(): void {
    const obstacle = this.status === 'taken_over' && this.obstacle();
    if (obstacle) {
      this.halt(obstacle);
      // The person will change what those steps were aimed at.
      this.context.authority.prompts.withdraw(
        ({ kind, from }) => kind === 'step' && from.sessionId === this.id,
      );
    }
    this.access.changed();
  }

  /** The person may have changed anything in what they held. */
  handedBack(takeOver: TakeOver): void {
    const hadThem = [...this.identities.values()].some((process) => includesProcess(takeOver, process));
    if (hadThem || takeOver.client === this.options.client) this.observations.clear();
    this.handoffs.handedBack(takeOver);
  }

  /** Ends all that is running. */
  halt(reason: DeskhandError): void {
    this.#calls.abort(reason);
    if (reason.code !== 'cancelled') this.desktop.desk.forget(this);
    this.approvals.clear();
  }

  /** Ends the task; the session can begin another. Returns how many grants it gave up. */
  release(): number {
    this.touched.clear();
    this.approvals.clear();
    this.desktop.lease.leave(this);
    this.desktop.desk.released(this);
    return this.access.release();
  }

  /** Nothing that it was given or shown on one desktop means anything on another. */
  moveTo(desktop: SharedDesktop): void {
    if (desktop === this.desktop) return;
    const moved = 'The operator moved this session to another desktop, which ended its access.';
    const hint = 'List the windows again, and launch what you need.';
    this.halt(new DeskhandError('permission_denied', moved, { hint }));
    this.release();
    this.identities.clear();
    this.observations.clear();
    this.pointer = undefined;
    this.context.desktop = desktop;
    this.notices.add(`${moved} ${hint}`);
    this.changes.emit();
  }

  /** The client has gone quiet and may never return: its work ends and its marks leave the screen. */
  abandon(): void {
    this.halt(new DeskhandError('cancelled', 'The client went away.'));
    this.touched.clear();
    this.changes.emit();
  }

  close(): void {
    if (this.#ended) return;
    this.#ended = true;
    this.abandon();
    this.desktop.lease.leave(this);
    this.desktop.desk.released(this);
    this.access.close();
    // Only if empty: what the agent made there is the operator's to keep.
    rmdir(this.#folder, () => undefined);
    this.#stopCorner?.close();
    this.closed.emit();
  }

  /** Adds a step to the feed that the console shows. */
  beginStep(verb: string): StepView {
    return this.#feed.add(verb);
  }

  /** Warnings for the agent, each given once, and low grants each time. */
  takeNotices(): string[] {
    const notices = [...this.notices, ...this.access.live().flatMap((grant) => grant.warning() ?? [])];
    this.notices.clear();
    return [...new Set(notices)];
  }
}
