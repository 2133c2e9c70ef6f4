import {
  DeskhandError,
  familyOf,
  intersection,
  isOnScreen,
  messageOf,
  type WindowHandle,
  type WindowInfo,
} from '../../contract/index.ts';
import { Progress } from '../../base/progress.ts';
import { orThrow, type SharedDesktop } from '../desktop/shared-desktop.ts';
import { isSettled, writeJournal, type Identity, type Journal } from './journal.ts';

const READ_BACK_MS = 1500;
const RESTORE_TIMEOUT_MS = 5000;

export function identityOf({ handle, process: { pid, started } }: WindowInfo): Identity {
  return { handle, pid, started };
}

function is(identity: Identity): (window: WindowInfo) => boolean {
  return ({ handle, process }) =>
    handle === identity.handle && process.pid === identity.pid && process.started === identity.started;
}

/** The other windows that are higher in the stack, topmost first. Panels and menus keep their own layers. */
export function windowsAbove(window: WindowInfo, all: readonly WindowInfo[]): WindowInfo[] {
  const own = familyOf(window, all);
  return all
    .slice(0, all.indexOf(window))
    .filter(
      (other) =>
        isOnScreen(other) && !own.includes(other) && other.kind !== 'popup' && other.kind !== 'shell',
    );
}

/** Lowers `window` to just under `below`. */
export type PutWindowBack = (
  desktop: SharedDesktop,
  window: WindowHandle,
  below: WindowHandle,
  signal: AbortSignal,
) => Promise<void>;

/** One window, raised without the keyboard, and put back. Each change is in the journal before it is made. */
export class Preparation {
  readonly journal: Journal;
  readonly #home: string;
  readonly #desktop: SharedDesktop;
  readonly #putBack: PutWindowBack;
  #restoring?: Promise<void>;

  constructor(home: string, desktop: SharedDesktop, journal: Journal, putBack: PutWindowBack) {
    this.#putBack = putBack;
    this.#home = home;
    this.#desktop = desktop;
    this.journal = journal;
  }

  get window(): WindowHandle {
    return this.journal.original.window.handle;
  }

  /** `raise` sends the request. If it fails, the caller restores. */
  async promote(progress: Progress, raise: () => Promise<void>): Promise<void> {
    this.#intend('promote', {});
    await raise();
    await this.#readBack(progress, (window, above) => {
      if (!window) return 'The window closed.';
      const over = above.find((other) => intersection(other.frame, window.bounds));
      return over && `Window ${over.handle} stayed over it.`;
    });
    this.#complete({ phase: 'active' });
  }

  /** Never fails: the journal says how it ended. It is tidying up, so neither Stop nor a lost grant holds it back. */
  restore(): Promise<void> {
    if (isSettled(this.journal)) return Promise.resolve();
    return (this.#restoring ??= Progress.run({ timeoutMs: RESTORE_TIMEOUT_MS }, (progress) =>
      this.#restore(progress),
    )
      .catch((error) => this.#note({ phase: 'cleanup_unknown', failure: messageOf(error) }))
      .finally(() => (this.#restoring = undefined)));
  }

  async #restore(progress: Progress): Promise<void> {
    const { original, phase } = this.journal;
    this.#intend('restore', { phase: 'restore_pending', capture_revoked: true });
    const all = await this.#desktop.windows(progress.signal);
    const window = all.find(is(original.window));
    const stillOpen = (windows: readonly WindowInfo[]) =>
      windows.filter((other) => isOnScreen(other) && original.above.some((old) => is(old)(other)));
    // A window that the person has turned to since stays where they now want it.
    const taken = window && !original.foreground && familyOf(window, all).some((member) => member.active);
    const lowest = stillOpen(all).at(-1);
    if (window && lowest && !taken)
      await this.#putBack(this.#desktop, window.handle, lowest.handle, progress.signal);
    await this.#readBack(progress, (now, above) => {
      const under =
        now &&
        isOnScreen(now) &&
        !taken &&
        stillOpen(this.#desktop.known).find((other) => !above.includes(other));
      return under ? `It is still over window ${under.handle}.` : undefined;
    });
    const refused = phase === 'pending_promotion';
    this.#complete({
      phase: refused ? 'refused' : 'restored',
      cleanup_verified: true,
      ...(!refused && { failure: undefined }),
    });
  }

  async #readBack(
    progress: Progress,
    fault: (window: WindowInfo | undefined, above: WindowInfo[]) => string | undefined,
  ): Promise<void> {
    const probe = async () => {
      const all = await this.#desktop.windows(progress.signal);
      const window = all.find(is(this.journal.original.window));
      const above = window ? windowsAbove(window, all) : [];
      this.journal.affected_readback = {
        exists: !!window,
        foreground: !!window?.active,
        windows_above: above.length,
      };
      const message = fault(window, above);
      return message === undefined ? undefined : new DeskhandError('target_covered', message);
    };
    orThrow(await this.#desktop.until(progress, 0, READ_BACK_MS, probe));
  }

  #intend(mutation: Journal['last_mutation'], change: Partial<Journal>): void {
    const pending = {
      ...change,
      last_mutation: mutation,
      pending_sequence: this.journal.last_completed_sequence + 1,
    };
    // A window is raised only if that could be written down; it is put back in any case.
    if (mutation === 'promote') writeJournal(this.#home, Object.assign(this.journal, pending));
    else this.#note(pending);
  }

  #complete(change: Partial<Journal>): void {
    this.#note({
      ...change,
      last_completed_sequence: this.journal.last_completed_sequence + 1,
      pending_sequence: undefined,
    });
  }

  #note(change: Partial<Journal>): void {
    try {
      writeJournal(this.#home, Object.assign(this.journal, change));
    } catch (error) {
      this.journal.failure = messageOf(error);
    }
  }
}
