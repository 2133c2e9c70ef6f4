import { lstatSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { z } from 'zod';
import { messageOf } from '../../native/port/index.ts';
import { writePrivateFile } from './atomic-file.ts';
import { clearPlace, readPlainFile, stampOf } from './plain-file.ts';

const AcceptedFile = z.object({ version: z.literal(1), guards: z.record(z.string(), z.unknown()) });
const MAX_MEGABYTES = 64;

/**
 * What each guard has in force, kept so that a restart cannot bring in an edit that the operator has not accepted.
 * A host that ends in good order keeps only the guards for which an edit waits. The others then start from their
 * files, which no agent can have changed while there was no host.
 */
export class Accepted {
  readonly file: string;
  /** Only the host that holds the home's lock begins or ends a record. */
  readonly ownsHome: boolean;
  /** Why a restart might not find what is in force now. */
  problem?: string;
  /** An empty file that says that there should be a record, so that losing the record is noticed. */
  readonly #mark: string;
  readonly #guards = new Map<string, unknown>();
  readonly #settled = new Set<string>();
  readonly #found: boolean;
  readonly #lost: boolean = false;
  #stamp?: string;

  constructor(home: string, ownsHome = false) {
    this.file = path.join(home, 'accepted.json');
    this.#mark = path.join(home, 'accepted.mark');
    this.ownsHome = ownsHome;
    this.#found = !!(stampOf(this.file) || stampOf(this.#mark));
    if (!this.#found) return;
    try {
      const { guards } = AcceptedFile.parse(JSON.parse(String(readPlainFile(this.file, MAX_MEGABYTES))));
      for (const [guard, value] of Object.entries(guards)) this.#guards.set(guard, value);
    } catch {
      this.#lost = true;
    }
  }

  /** What `guard` had in force under the last host; nothing if that was lost. `undefined` leaves it to its file. */
  earlier<Item>(guard: string, item: z.ZodType<Item>): Item[] | undefined {
    if (!this.#guards.has(guard) && !this.#lost) return undefined;
    return z.array(item).safeParse(this.#guards.get(guard)).data ?? [];
  }

  /** `settled` says that the guard's file would give no more than `inForce`. */
  keep(guard: string, inForce: readonly unknown[], settled: boolean): void {
    if (settled) this.#settled.add(guard);
    else this.#settled.delete(guard);
    if (JSON.stringify(this.#guards.get(guard)) === JSON.stringify(inForce)) return;
    this.#guards.set(guard, inForce);
    // Until the first `save`, the host may yet fail to start.
    if (this.#stamp !== undefined) this.#write();
  }

  /** Writes what has changed, and undoes what anything else has done to the record. */
  save(): void {
    if (!this.ownsHome || (!this.problem && this.#stamp === this.#stamps())) return;
    this.#write();
  }

  /** For a command that changes a guard while no host runs. */
  amend(): void {
    if (!this.ownsHome && this.#found) this.#write();
  }

  close(): void {
    if (!this.ownsHome) return;
    for (const guard of this.#settled) this.#guards.delete(guard);
    if (this.#guards.size) return this.#write();
    this.#attempt(() => [this.#mark, this.file].forEach(clearPlace));
  }

  #write(): void {
    const text = JSON.stringify({ version: 1, guards: Object.fromEntries(this.#guards) });
    this.#attempt(() => {
      const found = lstatSync(this.file, { throwIfNoEntry: false });
      const same = found?.isFile() && found.size === Buffer.byteLength(text) && this.#holds(text);
      try {
        if (!stampOf(this.#mark)) writeFileSync(this.#mark, '', { mode: 0o600, flag: 'wx' });
        if (found?.isDirectory()) clearPlace(this.file);
        if (!same) writePrivateFile(this.file, text);
      } catch (error) {
        // An outdated record could allow more than this one.
        if (!same && stampOf(this.#mark)) clearPlace(this.file);
        throw error;
      }
    });
    this.#stamp = this.#stamps();
  }

  #holds(text: string): boolean {
    try {
      return String(readPlainFile(this.file, MAX_MEGABYTES)) === text;
    } catch {
      return false;
    }
  }

  #attempt(work: () => void): void {
    try {
      work();
      this.problem = undefined;
    } catch (error) {
      this.problem = messageOf(error);
    }
  }

  #stamps(): string {
    return `${stampOf(this.file)} ${stampOf(this.#mark)}`;
  }
}
