import { randomUUID } from 'node:crypto';
import path from 'node:path';
import { DeskhandError, familyOf, messageOf } from '../../contract/index.ts';
import type { SharedDesktop } from '../desktop/shared-desktop.ts';
import type { StepSession } from './session.ts';
import type { Step } from './step.ts';
import { isSettled, journalFolder, openJournals, type Journal } from '../capture-preparation/journal.ts';
import {
  identityOf,
  Preparation,
  windowsAbove,
  type PutWindowBack,
} from '../capture-preparation/preparation.ts';

/** The host's capture preparations: one at a time on a desktop, since each changes the order of all its windows. */
export class Preparations {
  readonly #home: string;
  readonly #putBack: PutWindowBack;
  readonly #onDesktop = new Map<SharedDesktop, Preparation[]>();
  readonly #latest = new WeakMap<StepSession, Preparation>();

  /** Puts back what an earlier host left raised on `desktop`. */
  constructor(home: string, desktop: SharedDesktop, putBack: PutWindowBack) {
    this.#home = home;
    this.#putBack = putBack;
    const left = openJournals(home).map((journal) => new Preparation(home, desktop, journal, putBack));
    this.#onDesktop.set(desktop, left);
    for (const preparation of left) void preparation.restore();
  }

  of(session: StepSession): Preparation | undefined {
    return this.#latest.get(session);
  }

  /** No input goes with a preparation. */
  requireNoneOn({ session, window, all, spec }: Step): void {
    const own = this.of(session);
    if (!own || own.journal.capture_revoked || spec.verb === 'capture_preparation') return;
    const raised = all.find(({ handle }) => handle === own.window);
    if (!raised || !familyOf(raised, all).includes(window)) return;
    throw new DeskhandError(
      'invalid_action',
      'The window is raised only for a picture, which allows no action.',
      {
        hint: 'Stop the capture preparation, then take a new snapshot.',
      },
    );
  }

  async begin(step: Step, lifetimeMs: number, raise: () => Promise<void>): Promise<Preparation> {
    const { session, desktop, window, all, family } = step;
    const [open] = this.#unsettled(desktop);
    if (open?.journal.phase === 'cleanup_unknown') {
      // The attempt is for the next begin; one that an earlier host left has no session to ask for it.
      if (open !== this.of(session)) void open.restore();
      throw cleanupUnknown(open);
    }
    if (open) throw new DeskhandError('invalid_action', 'A capture preparation is already under way.');
    const id = randomUUID();
    const folder = step.pixels?.capture_preparation?.journal_root ?? journalFolder(this.#home);
    const journal: Journal = {
      version: 1,
      preparation_id: id,
      phase: 'pending_promotion',
      deadline_ms: Date.now() + lifetimeMs,
      capture_revoked: false,
      cleanup_verified: false,
      journal_path: path.join(folder, `${id}.json`),
      original: {
        window: identityOf(window),
        foreground: family.some((member) => member.active),
        above: windowsAbove(window, all).map(identityOf),
      },
      last_completed_sequence: 0,
    };
    const preparation = new Preparation(this.#home, desktop, journal, this.#putBack);
    this.#onDesktop.set(desktop, [preparation]);
    this.#latest.set(session, preparation);
    try {
      await preparation.promote(step.progress, raise);
    } catch (error) {
      preparation.journal.failure = messageOf(error);
      await preparation.restore();
      throw error;
    }
    endWithItsAuthority(preparation, step);
    return preparation;
  }

  async close(): Promise<void> {
    await Promise.all([...this.#onDesktop.values()].flat().map((preparation) => preparation.restore()));
  }

  #unsettled(desktop: SharedDesktop): Preparation[] {
    return (this.#onDesktop.get(desktop) ?? []).filter(({ journal }) => !isSettled(journal));
  }
}

export function cleanupUnknown({ window, journal }: Preparation): DeskhandError {
  return new DeskhandError(
    'cleanup_unknown',
    `Window ${window} may not be back in its place. ${journal.failure ?? ''}`.trim(),
    {
      hint: 'Stop the preparation again. None can begin until that is verified.',
      inputSent: 'unknown',
    },
  );
}

/** It lasts until its deadline, Stop, a take-over, or the end of its grant or session. */
function endWithItsAuthority(preparation: Preparation, { session, window, all }: Step): void {
  const end = () => {
    clearTimeout(timer);
    for (const unsubscribe of subscriptions) unsubscribe();
    if (!preparation.journal.capture_revoked) void preparation.restore();
  };
  const check = () => {
    const granted = session.access.find({ window, all }, 'see')?.pixels?.capture_preparation;
    if (!granted || session.obstacle()) end();
  };
  const timer = setTimeout(end, preparation.journal.deadline_ms - Date.now());
  const subscriptions = [session.changes, session.context.authority.stop.changes].map(({ subscribe }) =>
    subscribe(check),
  );
  check();
}
