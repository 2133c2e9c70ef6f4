import { randomUUID } from 'node:crypto';
import { existsSync, readdirSync, rmSync } from 'node:fs';
import path from 'node:path';
import { DeskhandError, type RunSummary } from '../../contract/index.ts';
import { writePrivateFile } from '../../base/atomic-file.ts';
import { makePrivateFolder } from '../../base/home.ts';
import { readPlainFile } from '../../base/plain-file.ts';
import { quote } from '../../base/text.ts';
import { countsOf, Journal, MAX_RUN_FILE_MB, RUN_FORMAT_VERSION } from './journal.ts';

const MAX_KEPT_RUNS = 500;
/** Anything else in the folder is not Deskhand's. */
const RUN_ID = /^\d{8}T\d{9}-[\da-f]{4}$/;

/** A run's summary, with what it takes to go on with it. */
export interface StoredRun extends RunSummary {
  version: number;
  cwd: string;
  secretParams: string[];
  resultsFile?: string;
  /** When it was last started or resumed. Runs of one workflow sort by this, also if the clock has been set back. */
  sittingAt?: number;
  /** Of the rows' file, when it was last read. */
  sheetHash?: string;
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

  save(run: StoredRun): void {
    writePrivateFile(
      path.join(makePrivateFolder(this.folder(run.id)), 'run.json'),
      JSON.stringify(run, undefined, 2),
    );
  }

  /** For a run that is not going on in this host. */
  read(id: string): StoredRun {
    const run = RUN_ID.test(id) ? this.#tryRead(id) : undefined;
    if (!run) throw new DeskhandError('not_found', `There is no run ${quote(id, 60)}.`);
    return run;
  }

  /** The latest first, leaving out those that are going on. */
  list(active: { has(id: string): boolean }): StoredRun[] {
    return this.#ids().flatMap((id) => (active.has(id) ? [] : (this.#tryRead(id) ?? [])));
  }

  /** Removes the oldest runs, but no batch: a resume may still need it. */
  prune(): void {
    for (const id of this.#ids().slice(MAX_KEPT_RUNS)) {
      const run = this.#tryRead(id);
      if (run && !run.rows && run.status !== 'interrupted')
        rmSync(this.folder(id), { recursive: true, force: true });
    }
  }

  #ids(): string[] {
    return existsSync(this.#root)
      ? readdirSync(this.#root)
          .filter((name) => RUN_ID.test(name))
          .sort()
          .reverse()
      : [];
  }

  #tryRead(id: string): StoredRun | undefined {
    try {
      const run = JSON.parse(
        String(readPlainFile(path.join(this.folder(id), 'run.json'), MAX_RUN_FILE_MB)),
      ) as StoredRun;
      if (run.version > RUN_FORMAT_VERSION) return undefined;
      if (run.endedAt !== undefined) return run;
      return {
        ...run,
        status: 'interrupted',
        position: undefined,
        counts: countsOf(new Journal(this.folder(id)).items),
      };
    } catch {
      return undefined;
    }
  }
}
