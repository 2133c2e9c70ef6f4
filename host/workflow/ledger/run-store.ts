import { randomUUID } from 'node:crypto';
import { existsSync, readdirSync, rmSync } from 'node:fs';
import path from 'node:path';
import { DeskhandError, type RunSummary } from '../../contract/index.ts';
import { writePrivateFile } from '../../base/atomic-file.ts';
import { makePrivateFolder } from '../../base/home.ts';
import { readPlainFile } from '../../base/plain-file.ts';
import { quote } from '../../base/text.ts';

/** Version 2 keeps a batch's rows in a ledger, which `batch` names. */
export const RUN_FORMAT_VERSION = 2;

/** The most that a string can hold. */
const MAX_RUN_FILE_MB = 511;
const MAX_KEPT_RUNS = 500;
/** Anything else in the folder is not Deskhand's. */
export const isRunId = (name: string): boolean => /^\d{8}T\d{9}-[\da-f]{4}$/.test(name);

/** A run's summary, with what it takes to go on with it. */
export interface StoredRun extends RunSummary {
  version: number;
  cwd: string;
  secretParams: string[];
  /** Absent until the batch has begun. */
  batch?: string;
  /** The params that had one value for all rows, secret ones aside. */
  given?: Record<string, string>;
  /** Its rows have secret cells, so only the rows' file can start them again. */
  secretsInRows?: boolean;
}

/** The folder `runs`: for each run, run.json, journal.jsonl, run.log and the frames of its failures. */
export class RunStore {
  readonly #root: string;

  constructor(home: string) {
    this.#root = path.join(home, 'runs');
  }

  /** Ids sort by time. */
  newId(): string {
    return `${new Date().toISOString().replace(/[-:.Z]/g, '')}-${randomUUID().slice(0, 4)}`;
  }

  folder(id: string): string {
    return path.join(this.#root, id);
  }

  journalOf(id: string): string {
    return path.join(this.folder(id), 'journal.jsonl');
  }

  logOf(id: string): string {
    return path.join(this.folder(id), 'run.log');
  }

  latestLogLines(id: string): string[] {
    const end = readPlainFile(this.logOf(id), MAX_RUN_FILE_MB)?.subarray(-32_768);
    return end?.toString().trimEnd().split('\n').slice(-100) ?? [];
  }

  save(run: StoredRun): void {
    writePrivateFile(
      path.join(makePrivateFolder(this.folder(run.id)), 'run.json'),
      JSON.stringify(run, undefined, 2),
    );
  }

  /** As it was last saved, which may be before its host was killed. */
  find(id: string): StoredRun | undefined {
    try {
      const text = isRunId(id) && readPlainFile(path.join(this.folder(id), 'run.json'), MAX_RUN_FILE_MB);
      const run = JSON.parse(String(text)) as StoredRun;
      if (!(run.version <= RUN_FORMAT_VERSION)) return undefined;
      return { ...run, counts: Object.assign({ skipped: 0 }, run.counts) };
    } catch {
      return undefined;
    }
  }

  read(id: string): StoredRun {
    const run = this.find(id);
    if (!run) throw new DeskhandError('not_found', `There is no run ${quote(id, 60)}.`);
    return run;
  }

  /** The latest first. */
  all(): StoredRun[] {
    return this.#ids().flatMap((id) => this.find(id) ?? []);
  }

  unreadable(): string[] {
    return this.#ids().filter((id) => !this.find(id));
  }

  /** Removes the oldest runs, but none of a batch: it has the pictures of rows that wait for review. */
  prune(): void {
    for (const id of this.#ids().slice(MAX_KEPT_RUNS)) {
      const run = this.find(id);
      if (run && !run.rows && run.endedAt !== undefined)
        rmSync(this.folder(id), { recursive: true, force: true });
    }
  }

  #ids(): string[] {
    return existsSync(this.#root) ? readdirSync(this.#root).filter(isRunId).sort().reverse() : [];
  }
}
