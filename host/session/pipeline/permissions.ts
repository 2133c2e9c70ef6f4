import type { Access, Subject } from '../../authority/access.ts';
import type { FileClaim } from '../../authority/folders.ts';
import { SECURITY_PROMPT } from '../../authority/protection.ts';
import { quote } from '../../base/text.ts';
import { DeskhandError, type Ability, type InstalledApp, type WindowInfo } from '../../contract/index.ts';
import type { Charges } from './charges.ts';

type Windows = readonly WindowInfo[];

interface PermissionsSetup {
  access: Access;
  /** Throws for a window that the session has bound itself away from. */
  confine?(window: WindowInfo, all: Windows): void;
  isTakenOver(): boolean;
}

/**
 * Decides what one session may have to do with a window or an application. It joins the protected list, the take-overs,
 * the session's own confinement and its grants, and nothing else in a session asks the protected list.
 */
export class Permissions {
  readonly #setup: PermissionsSetup;
  readonly #access: Access;

  constructor(setup: PermissionsSetup) {
    this.#setup = setup;
    this.#access = setup.access;
  }

  get #protection() {
    return this.#access.authority.protection;
  }

  /**
   * Throws unless a step on `subject` may go on with these abilities, and charges each grant that gives one. It is asked
   * before each thing that is sent.
   */
  requireAllowed(subject: Subject, abilities: Iterable<Ability>, charges: Charges): void {
    this.requireGrantable(subject);
    const held = 'window' in subject && this.#access.authority.holds.whyHeld(subject.window, subject.all);
    if (held) throw held;
    for (const ability of abilities) {
      const grant = this.#access.drawable(subject, ability, charges.paid);
      if (!grant) throw this.#access.refusal(subject, [ability]);
      charges.pay(grant);
    }
  }

  /** The same for the files that the step uses by a granted folder. */
  requireFiles(subject: Subject, claims: readonly FileClaim[], charges: Charges): void {
    for (const claim of claims) {
      const grant = this.#access.drawableFor(subject, claim, charges.paid);
      if (!grant)
        throw new DeskhandError(
          'permission_denied',
          `No grant lets it ${claim.use} ${quote(claim.real, 400)}.`,
        );
      charges.pay(grant);
    }
  }

  /** Throws if no grant of this session could cover `subject`. */
  requireGrantable(subject: Subject): void {
    if ('app' in subject) return this.#protection.requireApp(subject.app);
    this.requireUnprotected(subject.window, subject.all);
    this.#setup.confine?.(subject.window, subject.all);
  }

  /** Throws if the application is protected under any of its names, or runs in a terminal. */
  requireLaunchable({ app, otherNames = [], command = app, terminal }: InstalledApp): void {
    for (const name of [...otherNames, command]) this.#protection.requireApp(name);
    this.#protection.requireApp(app, terminal);
  }

  /** For a window that a step meets on its way, such as a modal dialog. */
  requireUnprotected(window: WindowInfo, all: Windows): void {
    this.#protection.requireWindow(window, all);
  }

  whyProtected(window: WindowInfo, all: Windows): string | undefined {
    return this.#protection.reason(window, all);
  }

  /** The refusal for a web origin that could be the console's. */
  consoleRefusal(origin: string): DeskhandError | undefined {
    return this.#protection.consoleAt(origin);
  }

  isSecurityPrompt(window: WindowInfo, all: Windows): boolean {
    return this.whyProtected(window, all) === SECURITY_PROMPT;
  }

  unprotected(all: Windows): WindowInfo[] {
    return this.#protection.unprotected(all);
  }

  /** The window with its dialogs and popups, topmost first, less any that is protected. */
  familyOf(window: WindowInfo, all: Windows): WindowInfo[] {
    return this.#protection.familyOf(window, all);
  }

  /** Whether a grant gives `ability` there, or a standing rule would. */
  allows(window: WindowInfo, all: Windows, ability: Ability): boolean {
    return !this.whyProtected(window, all) && this.#access.wouldAllow({ window, all }, ability);
  }

  /** Whether a grant that the session holds now covers the window. */
  holdsGrantOn(window: WindowInfo, all: Windows): boolean {
    return !this.whyProtected(window, all) && this.#access.live().some((grant) => grant.covers(window, all));
  }

  /** The person is working there, after a take-over or a handoff, so nothing of it may be seen. */
  isWithPerson(window: WindowInfo, all: Windows): boolean {
    return this.#setup.isTakenOver() || !!this.#access.authority.holds.whyHeld(window, all);
  }

  maySee(window: WindowInfo, all: Windows): boolean {
    return !this.isWithPerson(window, all) && this.allows(window, all, 'see');
  }

  /** Whether a drag may pass over the window. */
  mayPointAt(window: WindowInfo, all: Windows): boolean {
    try {
      this.requireGrantable({ window, all });
    } catch {
      return false;
    }
    return this.#access.wouldAllow({ window, all }, 'input');
  }

  /** Whether the operator may be asked for the window without the agent having named it. */
  mayAskFor(window: WindowInfo, all: Windows): boolean {
    return (
      !this.whyProtected(window, all) &&
      !this.#access.authority.holds.whyHeld(window, all) &&
      !this.#access.wasRevoked({ window, all }) &&
      !this.#access.pixelsOn({ window, all })
    );
  }
}
