import path from 'node:path';
import { requestAccess } from '../../authority/access-request.ts';
import { scopesOf, type Subject } from '../../authority/access.ts';
import type { FileClaim } from '../../authority/folders.ts';
import type { Grant } from '../../authority/grant.ts';
import type { Intent } from '../../authority/intents.ts';
import {
  DeskhandError,
  sameProcess,
  type Ability,
  type ControlNode,
  type FileUse,
  type InputSent,
  type PixelsOnly,
  type WindowHandle,
  type WindowInfo,
  type StepView,
} from '../../contract/index.ts';
import { pathInFolder } from '../../base/path-in-folder.ts';
import type { Progress } from '../../base/progress.ts';
import { quote, word } from '../../base/text.ts';
import type { Chord } from '../../keys/chord.ts';
import type { SharedDesktop } from '../desktop/shared-desktop.ts';
import { Charges } from './charges.ts';
import type { Call, StepSession } from './session.ts';
import { withKeys, type StepRecord } from './step-record.ts';

export interface StepSpec {
  verb: string;
  /** What it works on. A step with neither needs no grant. */
  window?: WindowHandle;
  app?: string;
  /** Any one of these abilities lets it begin; `see` by default. What it then does may need more. */
  anyOf?: readonly Ability[];
  /** It changes something, so the kill switch, dry run and rate apply. */
  acting?: boolean;
  intent?: Intent;
  arguments?: object;
}

/** One step on its way through the pipeline: what it is bound to, and by what authority. */
export class Step {
  readonly call: Omit<Call, 'session'>;
  readonly session: StepSession;
  readonly desktop: SharedDesktop;
  readonly spec: StepSpec;
  readonly progress: Progress;
  readonly record: StepRecord;
  readonly charges = new Charges();
  inputSent: InputSent = 'no';
  /** Every window of the desktop, topmost first, as of the last `refresh`. */
  all: readonly WindowInfo[] = [];
  /** The tree in which its target was found, which an earlier step may have read. */
  foundIn?: ControlNode;
  /** How often it has waited, for a change or for the operator. What it read before a wait is out of date. */
  waits = 0;
  /** The person keeps working, so it goes on as if it had no `input`. */
  leavesDesk = false;
  /** Its entry in the console's feed. */
  readonly #view: StepView;
  #window?: WindowInfo;
  #endTurn?: () => void;
  readonly #reliedOn = new Set<Ability>();
  readonly #files: FileClaim[] = [];

  constructor(call: Call, spec: StepSpec, progress: Progress) {
    this.call = call;
    this.session = call.session;
    this.desktop = call.session.desktop;
    this.spec = spec;
    this.progress = progress;
    this.#view = call.session.beginStep(spec.verb);
    this.record = {
      ...this.#view,
      tool: call.tool,
      arguments: { ...spec.arguments },
      acting: spec.acting ?? false,
    };
  }

  get window(): WindowInfo {
    if (!this.#window) throw new Error(`The ${this.spec.verb} step is bound to no window.`);
    return this.#window;
  }

  /** The bound window with its dialogs and popups, topmost first, less any that is protected. */
  get family(): WindowInfo[] {
    return this.session.permissions.familyOf(this.window, this.all);
  }

  /** The operator's ceiling, if the window may be worked by pixels only. */
  get pixels(): PixelsOnly | undefined {
    return this.#window && this.session.access.pixelsOn({ window: this.#window, all: this.all });
  }

  /** The folder whose files need no grant. */
  get folder(): string {
    return this.call.folder ?? this.session.folder();
  }

  get reliedOn(): Ability[] {
    return [...this.#reliedOn];
  }

  /** Copies the record into the console's feed. */
  publish(): void {
    const { target, app, durationMs, route, effect, error, waitingForPerson } = this.record;
    // Keys that did not get through, or that a run with secrets pressed, may be part of a password.
    const pressed =
      effect && !error && !this.call.secrets?.any ? (this.record.arguments.chords as Chord[]) : [];
    const told = { target: withKeys(target, pressed), error, log: this.progress.lines };
    const facts = { app, durationMs, route, effect, waitingForPerson };
    Object.assign(this.#view, facts, this.call.secrets?.hideIn(told) ?? told);
    this.session.changes.emit();
  }

  async takeTurn(): Promise<void> {
    if (this.spec.window === undefined) return;
    this.#endTurn = await this.desktop.turns.take(this.spec.window, this.progress);
  }

  endTurn(): void {
    this.#endTurn?.();
    this.#endTurn = undefined;
  }

  /** Lets other calls on this window go first while `work` waits for something slow. */
  async aside<T>(work: () => Promise<T>): Promise<T> {
    this.endTurn();
    const result = await work();
    this.waits++;
    await this.takeTurn();
    return result;
  }

  /** Lists the windows again, and fails if the bound one has gone, been replaced or become protected. */
  async refresh(): Promise<void> {
    this.all = await this.desktop.windows(this.progress.signal);
    const handle = this.spec.window;
    if (handle === undefined) return;
    const window = this.all.find((other) => other.handle === handle);
    if (!window) {
      throw new DeskhandError('missing_window', `There is no window ${handle}; it may have closed.`, {
        hint: this.#successorOf(handle) ?? 'Call list_windows.',
        facts: { nextTool: 'list_windows' },
      });
    }
    const known = this.#window?.process ?? this.session.identities.get(handle) ?? window.process;
    if (!sameProcess(known, window.process)) {
      const [was, is] = [known, window.process].map(({ app, pid }) => `${word(app)} (pid ${pid})`);
      throw new DeskhandError('identity_changed', `Window ${handle} belonged to ${was}, and now to ${is}.`, {
        hint: 'Call list_windows, and choose the window again.',
        facts: { nextTool: 'list_windows' },
      });
    }
    this.session.identities.set(handle, known);
    this.#window = this.record.window = window;
    this.record.app = window.process.app;
    this.check();
  }

  /** Like `refresh`, for after an action, which may well have closed the window. False if it is gone. */
  async stillOpen(): Promise<boolean> {
    try {
      await this.refresh();
      return true;
    } catch (error) {
      if (error instanceof DeskhandError && error.code === 'missing_window') return false;
      throw error;
    }
  }

  /** Throws unless Stop, the session and every grant that this step has relied on still allow it. */
  check(): void {
    this.progress.check();
    const obstacle = this.session.obstacle();
    if (obstacle) throw obstacle;
    const subject = this.#subject();
    if (!subject) return;
    this.session.permissions.requireAllowed(subject, this.#reliedOn, this.charges);
    this.session.permissions.requireFiles(subject, this.#files, this.charges);
  }

  may(ability: Ability): boolean {
    const subject = this.#subject();
    if (ability === 'act' && this.pixels) return false;
    if (ability === 'input' && this.leavesDesk) return false;
    const { access } = this.session;
    if (!subject || !access.wouldAllow(subject, ability, this.charges.paid)) return false;
    // A step asks whether it may see only to go on and look.
    const seenBy = ability === 'see' && access.drawable(subject, ability, this.charges.paid);
    if (seenBy) this.charges.pay(seenBy);
    return true;
  }

  /** Gives a test, for later, of whether the grants that the step has drawn on so far still give what it needs. */
  grantsLast(): () => boolean {
    const { access } = this.session;
    const [grants, needed] = [[...this.charges.paid], this.reliedOn];
    return () =>
      grants.every((grant) => access.live().includes(grant)) &&
      needed.every((ability) => grants.some(({ can }) => can.includes(ability)));
  }

  /** Charges the grant that gives one of `anyOf`. The step then ends as soon as that is no longer given. */
  async need(...anyOf: Ability[]): Promise<Grant> {
    const { access, options } = this.session;
    const subject = this.#subject();
    if (!subject) throw new Error(`The ${this.spec.verb} step has nothing to hold an ability on.`);
    const { paid } = this.charges;
    let grant = access.touch(subject, anyOf, paid);
    const isSpent = anyOf.some((ability) => access.find(subject, ability));
    if (!grant && !isSpent && options.askOnFirstTouch && !access.wasRevoked(subject) && !this.pixels) {
      const wanted = options.askOnFirstTouch;
      const can = anyOf.some((ability) => wanted.includes(ability)) ? wanted : [...wanted, ...anyOf];
      const request = { task: '', scopes: scopesOf(subject).slice(0, 1), can };
      await this.aside(() => requestAccess(access, request, this.all, this.progress));
      await this.refresh();
      grant = access.touch(this.#subject() ?? subject, anyOf, paid);
    }
    const ability = anyOf.find((candidate) => grant?.can.includes(candidate));
    if (!grant || !ability) throw access.refusal(subject, anyOf);
    this.#reliedOn.add(ability);
    this.charges.pay(grant);
    return grant;
  }

  /**
   * The real path of a file in the session's own folder, or in a granted one. The step then ends as soon as that is no
   * longer granted. A relative path starts in the session's folder.
   */
  fileWithoutExec(file: string, use: FileUse): string | undefined {
    const { access, permissions } = this.session;
    const [folder, subject] = [this.folder, this.#subject()];
    const own = pathInFolder(folder, file);
    if (own || !subject) return own;
    const claim = access.claim(subject, path.resolve(folder, file), use, this.charges.paid);
    if (!claim || !access.touchFor(subject, claim, this.charges.paid)) return undefined;
    this.#files.push(claim);
    permissions.requireFiles(subject, [claim], this.charges);
    return claim.real;
  }

  /** Like `fileWithoutExec`, and needs `exec` for any other file. */
  async needFile(file: string, use: FileUse): Promise<string> {
    const real = this.fileWithoutExec(file, use);
    if (real) return real;
    if (!this.may('exec') && !this.session.options.askOnFirstTouch) throw fileRefusal(file, use, this.folder);
    await this.need('exec');
    return path.resolve(this.folder, file);
  }

  /** Waits for `probe` to give something other than an obstacle, with the windows listed afresh each time. */
  until<T>(timeoutMs: number, probe: () => Promise<T | DeskhandError>): Promise<T | DeskhandError> {
    let first = true;
    return this.desktop.until(this.progress, this.#window?.process.pid ?? 0, timeoutMs, async () => {
      if (!first) {
        this.waits++;
        await this.refresh();
      }
      first = false;
      return probe();
    });
  }

  #successorOf(gone: WindowHandle): string | undefined {
    const process = this.session.identities.get(gone);
    const next = this.all.find(
      (other) => process && sameProcess(other.process, process) && other.kind === 'normal' && !other.splash,
    );
    return next && `Its application now has window ${next.handle}. Call list_windows for any others.`;
  }

  #subject(): Subject | undefined {
    if (this.#window) return { window: this.#window, all: this.all };
    return this.spec.app === undefined ? undefined : { app: this.spec.app };
  }
}

export function fileRefusal(file: string, use: FileUse, ownFolder?: string): DeskhandError {
  const doing = use === 'read' ? 'Reading' : 'Writing';
  const message = `${doing} ${quote(file, 400)} needs the "exec" ability, or its folder among the grant's folders to ${use}.`;
  const links = 'A link that leads out of a folder is not in it, and nor is a file that has a second name.';
  return new DeskhandError('permission_denied', message, {
    hint: ownFolder
      ? `Ask for that folder with request_access, or use a file in ${ownFolder}. ${links}`
      : links,
  });
}
