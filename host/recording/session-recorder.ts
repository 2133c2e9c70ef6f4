import type { Decision } from '../authority/decisions.ts';
import { ownerChain } from '../authority/grant.ts';
import { isOnScreen, sameProcess, type WindowHandle, type WindowInfo } from '../contract/index.ts';
import type { Session } from '../session/pipeline/session.ts';
import type { Step } from '../session/pipeline/step.ts';
import { shoot, type Shot } from './camera.ts';
import type { Recording } from './recording.ts';
import { draftOfCall, draftOfDecision } from './step-lines.ts';

/** A recording, and what it may show. */
export interface Take {
  recording: Recording;
  /** Only this window, with its dialogs and popups. */
  only?: WindowHandle;
}

interface PendingShot {
  /** How often its step had waited by then. After another wait it no longer shows what the step acts on. */
  waits: number;
  shot: Promise<Shot>;
}

/** Video rests when the agent has done nothing for this long. */
const VIDEO_IDLE_MS = 60_000;
const LIST_TIMEOUT_MS = 2000;

/** Feeds one session's steps and decisions to its recordings: at most the operator's and the agent's own. */
export class SessionRecorder {
  readonly session: Session;
  operators?: Take;
  agents?: Take;
  /** The operator asked to record this session, so an agent that releases and begins again is still recorded. */
  standingOrder?: { video: boolean };
  readonly #before = new WeakMap<Step, PendingShot>();
  /** The pictures that are still being taken. */
  readonly #taking = new Set<Promise<Shot>>();
  #busyAt = performance.now();
  #lostGrant = false;
  /** The call of the latest step on a window. */
  #call?: Step['call'];

  constructor(session: Session) {
    this.session = session;
  }

  /** Those that have not been stopped. */
  get takes(): Take[] {
    return [this.operators, this.agents]
      .filter((take) => take !== undefined)
      .filter(({ recording }) => recording.status.state !== 'stopped');
  }

  /** Starts the picture early, so that it is taken while the step finds its target. */
  bound(step: Step): void {
    if (step.record.window) this.#call = step.call;
    this.#busyAt = performance.now();
    if (step.record.acting && this.#showing(step).length)
      this.#before.set(step, this.#newShot(step.window, step));
  }

  async acting(step: Step): Promise<void> {
    // The last step's picture must be complete before this step changes anything.
    await Promise.all(this.#taking);
    if (!this.#showing(step).length) return;
    const early = this.#before.get(step);
    const pending = early?.waits === step.waits ? early : this.#newShot(step.window, step);
    this.#before.set(step, pending);
    await pending.shot;
  }

  ended(step: Step): void {
    const { record } = step;
    this.#busyAt = performance.now();
    const showing = this.#showing(step);
    const shot = this.#before.get(step)?.shot;
    const before = shot || record.before ? { shot, tree: record.before } : undefined;
    // A launch is bound to no window, but records the one that it opened.
    const window = showing.length ? record.window : undefined;
    const after = window && { shot: this.#newShot(window, step).shot, tree: record.after };
    for (const take of this.takes) {
      // A grant that ends during a step takes the picture after it away, not what was seen before.
      const shown = showing.includes(take);
      const cutOff = !shown && shot !== undefined && take === this.operators;
      if (shown || cutOff)
        take.recording.addStep(draftOfCall(record, true), before, shown ? after : undefined);
      else if (!this.#isOutside(take, step)) take.recording.addStep(draftOfCall(record, false));
    }
    this.refresh();
  }

  /** `verb` is what to call it, if not by its type. */
  decided(decision: Decision, verb: string = decision.type): void {
    if (decision.type === 'revoked' || decision.type === 'expired') this.#lostGrant = true;
    for (const { recording } of this.takes) recording.addStep({ ...draftOfDecision(decision), verb });
    this.refresh();
  }

  /** Brings each recording's state up to date, and tells the agent of trouble. */
  refresh(): void {
    for (const { recording } of this.takes) {
      recording.setPaused(this.#whyPaused());
      const { state, reason } = recording.status;
      if (state === 'degraded' || state === 'failed')
        this.session.notices.add(`The recording is ${state}. ${reason}`);
    }
  }

  /** The window that the agent worked last, for a take's video. */
  async look(take: Take): Promise<Shot | undefined> {
    const { session } = this;
    const idle = !session.busy && performance.now() - this.#busyAt > VIDEO_IDLE_MS;
    if (idle || this.#whyPaused() || this.#call?.secrets?.any) return undefined;
    const all = await session.desktop.windows(AbortSignal.timeout(LIST_TIMEOUT_MS));
    const window = [...(take.only ? [take.only] : []), ...session.touched]
      .flatMap((handle) => all.find((other) => other.handle === handle) ?? [])
      .findLast((window) => isOnScreen(window) && this.#shows(take, window, all));
    if (!window) return undefined;
    // A dialog is filmed with its owner, which keeps one segment going while dialogs come and go.
    const top = ownerChain(window, all).findLast(
      (owner) => isOnScreen(owner) && this.#shows(take, owner, all),
    );
    return shoot(session, top ?? window, all);
  }

  #whyPaused(): string | undefined {
    const { context, status, access } = this.session;
    if (context.authority.stop.error()) return 'All agents are stopped.';
    if (status === 'taken_over') return 'The operator has taken over.';
    if (status === 'paused') return 'The operator has paused the session.';
    return this.#lostGrant && !access.live().length ? 'The grant has ended.' : undefined;
  }

  /** Work by pixels only, or with a secret, leaves no pictures or trees of single steps. */
  #showing({ record: { window }, all, pixels, call }: Step): Take[] {
    return window && !pixels && !call.secrets?.any
      ? this.takes.filter((take) => take.recording.open && this.#shows(take, window, all))
      : [];
  }

  /** The operator's recording shows any granted window; the agent's, only what it may both see and record. */
  #shows(take: Take, window: WindowInfo, all: readonly WindowInfo[]): boolean {
    const { access, permissions, identities } = this.session;
    const known = identities.get(window.handle);
    if (permissions.whyProtected(window, all) || (known && !sameProcess(known, window.process))) return false;
    if (take.only && !ownerChain(window, all).some(({ handle }) => handle === take.only)) return false;
    if (take === this.operators) return permissions.holdsGrantOn(window, all);
    return Boolean(access.find({ window, all }, 'record') && access.find({ window, all }, 'see'));
  }

  /** Work on other windows that the agent's own recording was not asked, or allowed, to keep. */
  #isOutside(take: Take, { record: { window, grant, error }, all }: Step): boolean {
    return take === this.agents && !!window && !!grant && !error && !this.#shows(take, window, all);
  }

  #newShot(window: WindowInfo, { all, waits }: Step): PendingShot {
    const shot = shoot(this.session, window, all).finally(() => this.#taking.delete(shot));
    this.#taking.add(shot);
    return { waits, shot };
  }
}
