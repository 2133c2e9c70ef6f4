import type { Authority } from './authority.ts';
import type { Accepted } from '../base/accepted.ts';
import { DeskhandError, Listeners, type GuardNotice } from '../contract/index.ts';

/** Something that follows a file which limits agents. */
interface Guard {
  /** Takes up any change of its file. Cheap when there is none. */
  look(): void;
  notices(): GuardNotice[];
  /** For a guard whose notices can have a digest. */
  accept?(file: string): void;
}

/** Watching a folder would miss a link that is changed, and a folder that is made again. */
const LOOK_EVERY_MS = 250;

/**
 * Keeps the guards up to date while nothing asks them, and gathers what the operator must be told. Each also looks
 * at its file whenever it decides something, so no decision waits for this.
 */
export class Guards {
  readonly changes = new Listeners();
  readonly #all: Guard[];
  readonly #accepted: Accepted;
  readonly #saveStop?: () => void;
  readonly #timer = setInterval(() => this.look(), LOOK_EVERY_MS).unref();
  #told = '[]';

  constructor(authority: Authority, others: Guard[], accepted: Accepted) {
    const { stop, savedDecisions, policy, unusedPolicy } = authority;
    // The Access page cannot answer for rules that are not in use, so nothing is said of them.
    const unused = unusedPolicy && { look: () => unusedPolicy.look(), notices: () => [] };
    this.#all = [stop, savedDecisions, policy, ...others, ...(unused ? [unused] : [])];
    this.#accepted = accepted;
    this.#saveStop = accepted.ownsHome ? () => stop.save() : undefined;
    this.look();
  }

  look(): void {
    for (const guard of this.#all) guard.look();
    this.#saveStop?.();
    this.#accepted.save();
    const told = JSON.stringify(this.notices());
    if (told === this.#told) return;
    this.#told = told;
    this.changes.emit();
  }

  notices(): GuardNotice[] {
    const { file, problem } = this.#accepted;
    const unsaved = `It could not be saved (${problem}), so after a restart you may have to accept your rules again.`;
    return [
      ...this.#all.flatMap((guard) => guard.notices()),
      ...(problem ? [{ file, problem: unsaved }] : []),
    ];
  }

  accept(digest: string): void {
    this.look();
    for (const guard of this.#all) {
      const notice = guard.notices().find((one) => one.digest === digest);
      if (!notice) continue;
      guard.accept?.(notice.file);
      return this.look();
    }
    throw new DeskhandError('stale_observation', 'That file has changed since you looked at the edit.');
  }

  close(): void {
    clearInterval(this.#timer);
    this.look();
    this.#accepted.close();
  }
}
