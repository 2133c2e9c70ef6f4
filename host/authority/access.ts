import {
  abilities,
  DeskhandError,
  joinedOrigins,
  Listeners,
  type Origins,
  sameProcess,
  sharedOrigins,
  type Ability,
  type FileUse,
  type Folders,
  type PixelsOnly,
  type Requester,
  type WindowInfo,
} from '../contract/index.ts';
import { isOnOtherMachine } from '../base/path-in-folder.ts';
import { windowLabel, word } from '../base/text.ts';
import type { Authority } from './authority.ts';
import { claimOn, joinedFolders, meetsClaim, realFolders, sharedFolders, type FileClaim } from './folders.ts';
import { Grant, ownerChain, type GrantTerms, type Limits, type Scope } from './grant.ts';
import type { Policy } from './policy/policy.ts';
import type { RateWindow } from './rate.ts';
import type { Denials } from './supervision/denials.ts';

/** What a step works on: a window among all windows, or an application that it would start. */
export type Subject = { window: WindowInfo; all: readonly WindowInfo[] } | { app: string };

/** The grants that a step has paid for. It may go on drawing on them, though they have no further step left. */
export type Paid = ReadonlySet<Grant>;

interface AccessOptions {
  workflow?: Access['workflow'];
  policy?: Policy;
  denials?: Denials;
}

const MAX_ENDED_GRANTS = 20;

/** One session's grants. */
export class Access {
  readonly changes = new Listeners();
  readonly authority: Authority;
  /** The standing rules that hold for this session. */
  readonly policy: Policy;
  /** The denials that hold for it. */
  readonly denials: Denials;
  readonly requester: Requester;
  /** Set when the session does nothing but run this workflow, so that rules for it apply. */
  readonly workflow?: { name: string; hash: string };
  #grants: Grant[] = [];
  /** What the session asked to be held to under a rule; the rule itself may change beneath it. */
  readonly #ceilings = new WeakMap<Grant, readonly Ability[]>();
  /** By application. A call counts once in each, though it may outlast a grant. */
  readonly #rates = new Map<string, RateWindow>();
  /** A rule would at once give back what the operator just took. */
  readonly #revokedApps = new Set<string>();
  readonly #expired = new WeakSet<Grant>();
  readonly #unsubscribe: () => void;
  #expiryTimer?: NodeJS.Timeout;

  constructor(
    authority: Authority,
    requester: Requester,
    { workflow, policy = authority.policy, denials = authority.denials }: AccessOptions = {},
  ) {
    this.denials = denials;
    this.policy = policy;
    this.workflow = workflow;
    this.authority = authority;
    this.requester = requester;
    this.#unsubscribe = policy.changes.subscribe(() => this.#followRules());
  }

  live(): Grant[] {
    return this.#grants.filter((grant) => grant.live);
  }

  /** The live grant that gives `ability` on `subject`, preferring one with budget left. */
  find(subject: Subject, ability: Ability): Grant | undefined {
    const fitting = this.#covering(subject).filter((grant) => grant.live && grant.can.includes(ability));
    const usable = fitting.filter((grant) => grant.stepsLeft > 0);
    return usable.find((grant) => !grant.pixels) ?? usable[0] ?? fitting[0];
  }

  /** Like `find`, for a step: it gives no grant that is spent, and rather one that the step has paid for already. */
  drawable(subject: Subject, ability: Ability, paid: Paid): Grant | undefined {
    const usable = this.#usable(subject, paid).filter((grant) => grant.can.includes(ability));
    return usable.find((grant) => !grant.pixels) ?? usable[0];
  }

  /** Like `drawable`, for the first of `anyOf` that is given, but applies a standing rule on first touch. */
  touch(subject: Subject, anyOf: readonly Ability[], paid: Paid): Grant | undefined {
    const found = () => anyOf.map((ability) => this.drawable(subject, ability, paid)).find(Boolean);
    if (!found()) this.#applyRule(subject);
    const grant = found();
    if ('window' in subject) grant?.bindTo(subject.window, subject.all);
    return grant;
  }

  /** The ceiling, if all that this session has on `subject`, or would get on first touch, is pixels only. */
  pixelsOn(subject: Subject): PixelsOnly | undefined {
    const usable = this.#covering(subject).filter((grant) => grant.live && grant.inService);
    if (usable.length) return usable.every((grant) => grant.pixels) ? usable[0]?.pixels : undefined;
    return scopesOf(subject)
      .map(({ app }) => this.policy.allowance(this.requester.client, app, this.workflow?.hash))
      .find(Boolean)?.pixels;
  }

  /** The origins on which `ability` is given, or would be on first touch. */
  originsOf(subject: Subject, ability: Ability): Origins {
    const giving = this.#covering(subject).filter((grant) => grant.live && grant.can.includes(ability));
    const usable = giving.filter((grant) => grant.inService);
    if (giving.length)
      return joinedOrigins((usable.length ? usable : giving).map((grant) => grant.originsOf(ability)));
    const scope = scopesOf(subject).find(({ app }) => this.ruleAbilities(app).includes(ability));
    return scope ? this.ruleOrigins(scope.app, ability) : [];
  }

  ruleOrigins(app: string, ability: Ability): Origins {
    return this.policy.allowance(this.requester.client, app, this.workflow?.hash)?.ruleOrigins[ability];
  }

  /** The folders that are given on `subject`, or would be on first touch. */
  foldersOn(subject: Subject, paid: Paid = this.#paidByAny()): Folders | undefined {
    const given = this.#usable(subject, paid).map((grant) => grant.folders);
    const ruled = this.#ruleWasApplied(subject) ? undefined : this.#ruledScope(subject);
    return joinedFolders([...given, ruled && this.ruleFolders(ruled.app)]);
  }

  ruleFolders(app: string): Folders | undefined {
    if (this.#revokedApps.has(app)) return undefined;
    return realFolders(this.policy.allowance(this.requester.client, app, this.workflow?.hash)?.ruleFolders);
  }

  /** The claim on `file`, if the folders on `subject` meet it. */
  claim(subject: Subject, file: string, use: FileUse, paid?: Paid): FileClaim | undefined {
    const folders = this.foldersOn(subject, paid);
    if (!folders || isOnOtherMachine(file, Object.values(folders).flat())) return undefined;
    const claim = claimOn(file, use, this.authority.home);
    return claim && meetsClaim(folders, claim) ? claim : undefined;
  }

  /** Like `drawable`, for a file. */
  drawableFor(subject: Subject, claim: FileClaim, paid: Paid): Grant | undefined {
    return this.#usable(subject, paid).find((grant) => meetsClaim(grant.folders, claim));
  }

  /** Like `touch`, for a file. */
  touchFor(subject: Subject, claim: FileClaim, paid: Paid): Grant | undefined {
    if (!this.drawableFor(subject, claim, paid)) this.#applyRule(subject);
    return this.drawableFor(subject, claim, paid);
  }

  /** Whether `ability` is given, or would be on first touch. Outside a step, what any running step has paid counts. */
  wouldAllow(subject: Subject, ability: Ability, paid: Paid = this.#paidByAny()): boolean {
    if (this.drawable(subject, ability, paid)) return true;
    if (this.#ruleWasApplied(subject)) return false;
    return scopesOf(subject).some(({ app }) => this.ruleAbilities(app).includes(ability));
  }

  get hasRevocations(): boolean {
    return this.#revokedApps.size > 0;
  }

  wasRevoked(subject: Subject): boolean {
    return scopesOf(subject).some(({ app }) => this.#revokedApps.has(app));
  }

  ruleAbilities(app: string): Ability[] {
    if (this.#revokedApps.has(app)) return [];
    return this.policy.allowance(this.requester.client, app, this.workflow?.hash)?.can ?? [];
  }

  /** The standing rules' grant for one process, in place of any earlier one, held to `limits`. */
  grantByRule({ app, process, window }: Scope, task = '', limits: Limits = { can: abilities }): Grant {
    const allowance = this.policy.allowance(this.requester.client, app, this.workflow?.hash);
    if (!allowance) throw this.refusal({ app }, limits.can);
    const isSame = (scope: Scope) =>
      scope.app === app && (!scope.process || !process || sameProcess(scope.process, process));
    this.#grants = this.#grants.filter((grant) => grant.origin !== 'rule' || !grant.scopes.some(isSame));
    const can = allowance.can.filter((ability) => limits.can.includes(ability));
    const grant = this.add({
      ...limits,
      ...allowance,
      can,
      task,
      origin: 'rule',
      scopes: [{ app, process, ...(allowance.pixels && { window }) }],
      video: allowance.pixels && allowance.record,
    });
    this.#ceilings.set(grant, limits.can);
    return grant;
  }

  add(terms: GrantTerms): Grant {
    const apps = terms.scopes.map(({ app }) => app);
    const rate = this.#rates.get(apps.join()) ?? this.authority.rates.of(this.requester.client, apps);
    this.#rates.set(apps.join(), rate);
    const grant = new Grant(terms, rate);
    const spent = (old: Grant) => !old.inService && old.scopes.every((scope) => grant.includes(scope));
    const ended = this.#grants.filter((old) => !old.live).slice(-MAX_ENDED_GRANTS);
    this.#grants = [...ended, ...this.live().filter((old) => !spent(old)), grant];
    const { sessionId } = this.requester;
    this.authority.decisions.emit({
      type: 'granted',
      sessionId,
      grant: grant.view(),
      record: grant.record,
      video: terms.video,
    });
    this.changed();
    return grant;
  }

  /** Keeps the grants that rules have given for `apps` from growing with a rule that is about to be added. */
  holdRuleGrants(apps: readonly string[]): void {
    for (const grant of this.live())
      if (this.#ceilings.has(grant) && grant.scopes.some(({ app }) => apps.includes(app)))
        this.#ceilings.set(grant, grant.can);
  }

  extend(grant: Grant, minutes?: number, steps?: number): void {
    grant.extend(minutes, steps);
    this.#decided('extended', grant);
  }

  revoke(grant: Grant): void {
    grant.revoked = true;
    for (const { app } of grant.scopes) this.#revokedApps.add(app);
    this.#decided('revoked', grant);
  }

  /** Ends the task. Returns how many grants it had. */
  release(): number {
    const released = this.live();
    this.#grants = [];
    this.authority.prompts.withdraw(({ from }) => from.sessionId === this.requester.sessionId);
    for (const grant of released) this.#decided('released', grant);
    return released.length;
  }

  close(): void {
    this.release();
    this.#unsubscribe();
    clearTimeout(this.#expiryTimer);
  }

  /** Says why `anyOf` is not given on `subject`. */
  refusal(subject: Subject, anyOf: readonly Ability[]): DeskhandError {
    const name = 'app' in subject ? word(subject.app) : windowLabel(subject.window);
    const covering = this.#covering(subject);
    const refuse = (message: string, hint: string) =>
      new DeskhandError('permission_denied', message, { hint, facts: { nextTool: 'request_access' } });
    const spent = covering.find(
      (grant) => grant.live && anyOf.some((ability) => grant.can.includes(ability)),
    );
    if (spent) {
      const hint = 'Ask for more with request_access, or ask the user to extend it.';
      return refuse(`The grant's budget of ${spent.maxSteps} steps is spent.`, hint);
    }
    if (covering.some((grant) => grant.live)) {
      const wanted = anyOf.map((ability) => `"${ability}"`).join(' or ');
      return refuse(`The grant for ${name} does not include ${wanted}.`, 'Ask for it with request_access.');
    }
    const bound = this.#boundElsewhere(subject)?.scopes[0]?.window;
    if (bound && !covering.length) {
      return new DeskhandError('invalid_target', `The pixels-only grant is bound to window ${bound}.`, {
        hint: 'Release it before you work another window.',
        facts: { nextTool: 'release' },
      });
    }
    const last = covering.at(-1);
    if (last?.revoked) {
      return new DeskhandError('permission_denied', `The operator revoked access to ${name}.`, {
        hint: 'Stop, and tell the user.',
      });
    }
    if (last) return refuse(`The grant for ${name} has expired.`, 'Ask again with request_access.');
    const problem = this.policy.describeProblem();
    const broken = problem ? ` The standing rules allow nothing while their file is broken: ${problem}` : '';
    const waits = this.policy.view().waiting ? ' An edit of the standing rules waits for the operator.' : '';
    return refuse(`There is no grant for ${name}.${broken}${waits}`, 'Ask for one with request_access.');
  }

  /** Call after changing a grant. */
  changed(): void {
    clearTimeout(this.#expiryTimer);
    const soonest = Math.min(...this.live().map((grant) => grant.remainingMs));
    if (soonest !== Infinity) this.#expiryTimer = setTimeout(() => this.#noteExpiries(), soonest + 1).unref();
    this.changes.emit();
  }

  #noteExpiries(): void {
    for (const grant of this.#grants) {
      if (grant.live || grant.revoked || this.#expired.has(grant)) continue;
      this.#expired.add(grant);
      this.#decided('expired', grant);
    }
    this.changed();
  }

  #paidByAny(): Paid {
    return new Set(this.#grants.filter((grant) => grant.stepsRunning > 0));
  }

  /** Those that the step has paid for come first. */
  #usable(subject: Subject, paid: Paid): Grant[] {
    const live = this.#covering(subject).filter((grant) => grant.live);
    return [...live.filter((grant) => paid.has(grant)), ...live.filter((grant) => grant.stepsLeft > 0)];
  }

  #ruledScope(subject: Subject): Scope | undefined {
    return scopesOf(subject).find(({ app }) => this.ruleAbilities(app).length);
  }

  #applyRule(subject: Subject): void {
    const scope = !this.#ruleWasApplied(subject) && this.#ruledScope(subject);
    if (scope) this.grantByRule(scope);
  }

  #ruleWasApplied(subject: Subject): boolean {
    // The rule must not make up for the limits that came with it.
    const isRules = (grant: Grant) => grant.origin === 'rule' || (grant.ruledApps && grant.hasLimits);
    return this.#covering(subject).some(isRules) || !!this.#boundElsewhere(subject);
  }

  #boundElsewhere(subject: Subject): Grant | undefined {
    if ('app' in subject) return undefined;
    const isBound = ({ app, window }: Scope) => window !== undefined && app === subject.window.process.app;
    return this.#grants.find((grant) => grant.pixels && grant.scopes.some(isBound));
  }

  #covering(subject: Subject): Grant[] {
    return this.#grants.filter((grant) =>
      'app' in subject ? grant.includes(subject) : grant.covers(subject.window, subject.all),
    );
  }

  #followRules(): void {
    for (const grant of this.#grants) {
      if (grant.ruledApps && grant.live) this.#narrowToRules(grant, grant.ruledApps);
      const ceiling = this.#ceilings.get(grant);
      const [scope] = grant.scopes;
      if (!ceiling || !scope) continue;
      const allowance = this.policy.allowance(this.requester.client, scope.app, this.workflow?.hash);
      if (allowance) {
        Object.assign(grant, allowance, {
          can: allowance.can.filter((ability) => ceiling.includes(ability)),
        });
        grant.holdTo(allowance.pixels);
      } else {
        this.#grants = this.#grants.filter((other) => other !== grant);
        this.#decided('revoked', grant);
      }
    }
    this.changed();
    this.authority.prompts.withdrawPointless(this.requester.sessionId);
  }

  #narrowToRules(grant: Grant, apps: readonly string[]): void {
    const can = grant.can.filter((ability) => apps.every((app) => this.ruleAbilities(app).includes(ability)));
    const limits = apps.flatMap((app) => can.map((ability) => this.ruleOrigins(app, ability)));
    const folders = apps.map((app) => this.ruleFolders(app)).reduce(sharedFolders, grant.folders) ?? {};
    if (can.length) return grant.narrow({ can, folders, origins: limits.reduce(sharedOrigins, undefined) });
    this.#grants = this.#grants.filter((other) => other !== grant);
    this.#decided('revoked', grant);
  }

  #decided(type: 'extended' | 'revoked' | 'expired' | 'released', grant: Grant): void {
    this.changed();
    if (type !== 'extended') this.authority.prompts.withdrawPointless(this.requester.sessionId);
    this.authority.decisions.emit({ type, sessionId: this.requester.sessionId, grant: grant.view() });
  }
}

/** The processes whose rule could cover `subject`: a file picker goes by its owner first. */
export function scopesOf(subject: Subject): Scope[] {
  if ('app' in subject) return [subject];
  return ownerChain(subject.window, subject.all)
    .reverse()
    .map(({ process }) => ({ app: process.app, process }));
}
