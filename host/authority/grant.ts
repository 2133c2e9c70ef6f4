import { randomUUID } from 'node:crypto';
import {
  joinedOrigins,
  sameProcess,
  sharedOrigins,
  type Origins,
  type Ability,
  type Folders,
  type GrantView,
  type PixelsOnly,
  type ProcessIdentity,
  type WindowHandle,
  type WindowInfo,
} from '../contract/index.ts';
import { realFolders, sharedFolders } from './folders.ts';
import { minutesOf } from './policy/pixel-ceilings.ts';
import type { RateWindow } from './rate.ts';
import type { OriginsByAbility } from './policy/rules.ts';

/** An application, one running process of it, or one window of that process. */
export interface Scope {
  app: string;
  /** Absent until it is launched; such a scope covers no window. */
  process?: ProcessIdentity;
  window?: WindowHandle;
}

export interface Limits {
  can: readonly Ability[];
  minutes?: number;
  maxSteps?: number;
  origins?: Origins;
  /** With their links followed. Naming none leaves those that a rule or an earlier request gave. */
  folders?: Folders;
}

export interface GrantTerms extends Limits {
  task: string;
  origin: GrantView['origin'];
  scopes: readonly Scope[];
  actionsPerMinute: number;
  record: boolean;
  /** With `record`: also video. */
  video?: boolean;
  pixels?: PixelsOnly;
  ruleOrigins?: OriginsByAbility;
  ruleFolders?: Folders;
  /** The request that it answers, so that asking again finds it. */
  requestKey?: string;
  /** For a grant that came with "Always allow": the applications whose rules it depends on. */
  ruledApps?: readonly string[];
}

const MINUTE = 60_000;

/** `window`, then the window that owns it, and so on up. */
export function ownerChain(window: WindowInfo, all: readonly WindowInfo[]): WindowInfo[] {
  const chain = new Set([window]);
  for (const member of chain) {
    const owner = all.find((other) => other.handle === member.owner);
    if (owner) chain.add(owner);
  }
  return [...chain];
}

/** Whether `inner` asks for nothing outside `outer`. */
function scopeWithin(inner: Scope, outer: Scope): boolean {
  if (!inner.process) return inner.app === outer.app && outer.window === undefined;
  if (!outer.process || !sameProcess(inner.process, outer.process)) return false;
  return outer.window === undefined || outer.window === inner.window;
}

/** One task of one session. */
export class Grant {
  readonly id = `g-${randomUUID().slice(0, 8)}`;
  readonly grantedAt = Date.now();
  readonly task: string;
  readonly origin: GrantView['origin'];
  readonly rate: RateWindow;
  readonly ruledApps?: readonly string[];
  requestKey?: string;
  scopes: Scope[];
  can: Ability[];
  actionsPerMinute: number;
  record: boolean;
  /** Set on a pixels-only grant. */
  pixels?: PixelsOnly;
  maxSteps?: number;
  ruleOrigins?: OriginsByAbility;
  stepsUsed = 0;
  /** The steps that have paid, and are not over yet. */
  stepsRunning = 0;
  revoked = false;
  #askedOrigins: Origins;
  /** Absent while it takes whatever its rules give. */
  #askedFolders?: Folders;
  #ruleFolders?: Folders;
  /** On both clocks: the wall clock can be set back, and the steady one stands still in sleep. */
  #expiry?: { wall: number; steady: number };

  constructor(terms: GrantTerms, rate: RateWindow) {
    this.task = terms.task;
    this.origin = terms.origin;
    this.rate = rate;
    this.ruledApps = terms.ruledApps;
    this.requestKey = terms.requestKey;
    this.scopes = [...terms.scopes];
    this.can = [...terms.can];
    this.actionsPerMinute = terms.actionsPerMinute;
    this.record = terms.record;
    this.ruleOrigins = terms.ruleOrigins;
    this.ruleFolders = terms.ruleFolders;
    this.#askedFolders = terms.origin === 'rule' ? terms.folders : (terms.folders ?? {});
    this.narrow(terms);
    this.holdTo(terms.pixels);
  }

  /** A pixels-only grant lasts no longer than its ceiling says. */
  holdTo(pixels: PixelsOnly | undefined): void {
    this.pixels = pixels;
    if (pixels) this.narrow({ can: this.can, minutes: minutesOf(pixels) });
  }

  /** A pixels-only grant is for one window: the first that it is used on. */
  bindTo(window: WindowInfo, all: readonly WindowInfo[]): void {
    const top = ownerChain(window, all).findLast((owner) => this.covers(owner, all));
    if (!this.pixels || !top || this.scopes.some((scope) => scope.window !== undefined)) return;
    this.scopes = [{ app: top.process.app, process: top.process, window: top.handle }];
  }

  get remainingMs(): number {
    if (!this.#expiry) return Infinity;
    return Math.min(this.#expiry.wall - Date.now(), this.#expiry.steady - performance.now());
  }

  get stepsLeft(): number {
    return (this.maxSteps ?? Infinity) - this.stepsUsed;
  }

  /** It has steps left, or its last one is still running. */
  get inService(): boolean {
    return this.stepsLeft > 0 || this.stepsRunning > 0;
  }

  get hasLimits(): boolean {
    return this.maxSteps !== undefined || !!this.#expiry;
  }

  get live(): boolean {
    return !this.revoked && this.remainingMs > 0;
  }

  /** A scope also covers the dialogs, popups and file pickers of its windows. */
  covers(window: WindowInfo, all: readonly WindowInfo[]): boolean {
    return ownerChain(window, all).some(({ process, handle }) =>
      this.includes({ app: process.app, process, window: handle }),
    );
  }

  includes(scope: Scope): boolean {
    return this.scopes.some((own) => scopeWithin(scope, own));
  }

  originsOf(ability: Ability): Origins {
    return sharedOrigins(this.#askedOrigins, this.ruleOrigins?.[ability]);
  }

  /** Their links are followed once, so that one which is put in a folder's place later leads nowhere. */
  set ruleFolders(folders: Folders | undefined) {
    this.#ruleFolders = realFolders(folders);
  }

  get folders(): Folders | undefined {
    const given = this.origin === 'rule' ? this.#ruleFolders : this.#askedFolders;
    return sharedFolders(given, this.#askedFolders ?? given);
  }

  /** Takes from `limits` only what is tighter than now. */
  narrow({ can, minutes, maxSteps, origins, folders }: Limits): void {
    if (folders) this.#askedFolders = sharedFolders(this.#askedFolders ?? folders, folders) ?? {};
    this.#askedOrigins = sharedOrigins(this.#askedOrigins, origins);
    this.can = this.can.filter((ability) => can.includes(ability));
    if (minutes !== undefined && minutes * MINUTE < this.remainingMs) this.#expireIn(minutes * MINUTE);
    if (maxSteps !== undefined && maxSteps < this.stepsLeft) this.maxSteps = this.stepsUsed + maxSteps;
  }

  extend(minutes = 0, steps = 0): void {
    if (this.#expiry) this.#expireIn(this.remainingMs + minutes * MINUTE);
    if (this.maxSteps !== undefined) this.maxSteps += steps;
  }

  /** What the agent should hear when time or budget runs low. */
  warning(): string | undefined {
    const low = [];
    if (this.remainingMs < MINUTE) low.push(`${Math.max(0, Math.floor(this.remainingMs / 1000))} s`);
    if (this.stepsLeft <= Math.min(10, (this.maxSteps ?? 0) / 2)) low.push(`${this.stepsLeft} steps`);
    return low.length ? `The grant has ${low.join(' and ')} left.` : undefined;
  }

  view(): GrantView {
    const windows = this.scopes.flatMap((scope) => scope.window ?? []);
    const limits = this.can.map((ability) => this.originsOf(ability)).filter(Boolean);
    return {
      id: this.id,
      task: this.task,
      origin: this.origin,
      underRule: this.ruledApps && true,
      apps: [...new Set(this.scopes.map((scope) => scope.app))],
      windows: windows.length === this.scopes.length ? windows : undefined,
      can: this.can,
      origins: limits.length ? joinedOrigins(limits) : undefined,
      folders: this.folders,
      pixelsOnly: this.pixels && true,
      grantedAt: this.grantedAt,
      expiresAt: this.#expiry && Math.round(Date.now() + this.remainingMs),
      maxSteps: this.maxSteps,
      stepsUsed: this.stepsUsed,
      actionsPerMinute: this.actionsPerMinute,
    };
  }

  #expireIn(ms: number): void {
    this.#expiry = { wall: Date.now() + ms, steady: performance.now() + ms };
  }
}
