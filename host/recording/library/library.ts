import { randomBytes } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { readdir, rename, rm, rmdir, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { onceLetGoAsync } from '../../../native/helper/held-files.ts';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import pLimit from 'p-limit';
import { AuditReader } from '../../audit/audit-reader.ts';
import { makePrivateFolder } from '../../base/home.ts';
import {
  DeskhandError,
  LOG_FILE,
  type ListedRecording,
  type RecordingSummary,
  type RecordingView,
  type Verdict,
} from '../../contract/index.ts';
import { ELSEWHERE, IMPORTED, listFiles, MARKS, PINNED, SUBFOLDERS } from '../files.ts';
import { Trajectory } from '../trajectory.ts';
import type { CheckRecord } from '../verify.ts';
import { unzipRecording } from './archive.ts';
import { Checks, withCheck } from './checks.ts';
import { logOf, peekSummary, readSummary } from './summary.ts';

const ID = /^\w[\w-]{0,99}$/;
const OWN_ID = /^\d{4}-\d\d-\d\dT\d{6}Z-[\da-f]{6}$/;
/** A thorough listing reads a log up to this size whole, and so finds damage in it without a check. */
const READ_WHOLE_BYTES = 256 * 1024;
/** Any listing is thorough for this many of the latest recordings. */
const ALWAYS_THOROUGH = 20;
const TURN_MS = 5;
const KEEP_OPEN_MS = 60_000;

interface Measured {
  stamp: string;
  summary: RecordingSummary;
  /** Set once it has been measured thoroughly. */
  bytes?: number;
}

/** The recordings in the home folder. */
export class Library {
  readonly root: string;
  /** The recordings that are being written. */
  readonly live = new Set<string>();
  readonly #checks: Checks;
  readonly #measured = new Map<string, Measured>();
  /** So that the same thing, asked for twice at once, is done once. */
  readonly #changing = pLimit(1);
  #open?: { id: string; stamp: string; trajectory: Promise<Trajectory>; timer: NodeJS.Timeout };

  constructor(home: string) {
    this.root = path.join(home, 'recordings');
    this.#checks = new Checks(home, new AuditReader(home));
  }

  /** Makes the folder for a new recording. `elsewhere` must be new or empty. */
  create(elsewhere?: string): { id: string; folder: string } {
    if (elsewhere !== undefined) claimFolder(elsewhere);
    const id = newId();
    const own = makePrivateFolder(path.join(makePrivateFolder(this.root), id));
    if (elsewhere !== undefined) writeFileSync(path.join(own, ELSEWHERE), elsewhere, { mode: 0o600 });
    return { id, folder: elsewhere ?? own };
  }

  folderOf(id: string): string {
    const pointer = path.join(this.#entry(id), ELSEWHERE);
    return existsSync(pointer) ? readFileSync(pointer, 'utf8') : this.#entry(id);
  }

  /** Keeps the latest one parsed for a while, since a viewer asks for it step by step. */
  async open(id: string): Promise<Trajectory> {
    const folder = this.folderOf(id);
    const stamp = this.live.has(id) ? 'live' : logOf(folder).stamp;
    if (this.#open?.id !== id || this.#open.stamp !== stamp) {
      clearTimeout(this.#open?.timer);
      const timer = setTimeout(() => (this.#open = undefined), KEEP_OPEN_MS).unref();
      this.#open = { id, stamp, trajectory: Trajectory.read(folder), timer };
    }
    this.#open.timer.refresh();
    const trajectory = await this.#open.trajectory;
    if (stamp === 'live') await trajectory.catchUp();
    return trajectory;
  }

  async view(id: string): Promise<RecordingView> {
    const view = (await this.open(id)).view(id, this.live.has(id));
    return withCheck(view, this.#checks.last(id), logOf(this.folderOf(id)).stamp);
  }

  isKnownDamaged(id: string): boolean {
    return this.#checks.last(id)?.verdict.status === 'changed';
  }

  /** Checks a recording, and keeps the verdict. */
  async check(id: string): Promise<CheckRecord> {
    const wasLive = this.live.has(id);
    const record = await this.#checks.examine(id, this.folderOf(id), this.#checks.last(id));
    // Another check may have found damage meanwhile.
    const latest = this.#checks.last(id);
    if (latest?.verdict.status === 'changed' && record.verdict.status !== 'changed') return latest;
    if (!wasLive && existsSync(path.join(this.root, id))) this.#checks.keep(id, record);
    return record;
  }

  /** Checks any folder: one of this home's recordings, a copy of one, or a stranger's. */
  checkFolder(folder: string): Promise<CheckRecord> {
    const id = path.basename(folder);
    const isOwn = ID.test(id) && existsSync(path.join(this.root, id)) && this.folderOf(id) === folder;
    return isOwn ? this.check(id) : this.#checks.examine(id, folder);
  }

  /** The latest first. */
  async list(thorough = false): Promise<ListedRecording[]> {
    const entries = await readdir(this.root, { withFileTypes: true }).catch(() => []);
    const ids = entries.flatMap((entry) => (entry.isDirectory() && ID.test(entry.name) ? entry.name : []));
    const listed = [];
    let turnBegan = performance.now();
    for (const [index, id] of ids.sort().reverse().entries()) {
      // It may be deleted while this runs.
      const one = this.#describe(id, thorough || index < ALWAYS_THOROUGH || this.live.has(id));
      listed.push(await one.catch(() => undefined));
      if (performance.now() - turnBegan < TURN_MS) continue;
      await nextTurn();
      turnBegan = performance.now();
    }
    return listed.flatMap((one) => one ?? []).sort((a, b) => b.startedAt - a.startedAt);
  }

  /** False if it was so already. */
  pin(id: string, pinned: boolean): Promise<boolean> {
    return this.#changing(async () => {
      const mark = path.join(this.#entry(id), PINNED);
      if (existsSync(mark) === pinned) return false;
      await (pinned ? writeFile(mark, '') : rm(mark, { force: true }));
      return true;
    });
  }

  /** False if it had gone already. A recording that was written elsewhere only leaves the list; its files stay. */
  delete(id: string): Promise<boolean> {
    return this.#changing(async () => {
      if (!existsSync(path.join(this.root, id))) return false;
      const entry = this.#entry(id);
      if (this.live.has(id))
        throw new DeskhandError('invalid_request', 'Stop the recording before you delete it.');
      if (existsSync(path.join(entry, PINNED))) {
        throw new DeskhandError('invalid_request', 'Unpin the recording before you delete it.');
      }
      if (!(await this.#describe(id, true)))
        throw new DeskhandError('not_found', 'That folder is no recording, so it is left alone.');
      this.#measured.delete(id);
      // Whatever someone else has put there stays, with its folder.
      const files = (await listFiles(entry, true)).map(({ file }) => file).reverse();
      for (const file of [...files, ...MARKS]) await rm(path.join(entry, file), { force: true });
      for (const folder of [...SUBFOLDERS, '.']) await rmdir(path.join(entry, folder)).catch(() => undefined);
      this.#checks.forget(id);
      return true;
    });
  }

  /** A refused archive leaves nothing behind, and neither does one that was imported before. */
  import(archive: string, maxBytes: number): Promise<{ id: string; record: CheckRecord; known?: boolean }> {
    return this.#changing(async () => {
      const id = newId();
      const scratch = makePrivateFolder(`${archive}.unpacked`);
      try {
        const leftOut = await unzipRecording(archive, scratch, maxBytes);
        const record = await this.#checks.examine(id, scratch);
        if (leftOut.length) record.verdict.strays = [...leftOut, ...(record.verdict.strays ?? [])];
        const twin = await this.#importedBefore(record.verdict);
        if (twin) return { ...twin, known: true };
        await writeFile(path.join(scratch, IMPORTED), new Date().toISOString());
        await onceLetGoAsync(() => rename(scratch, path.join(makePrivateFolder(this.root), id)));
        this.#checks.keep(id, record);
        return { id, record };
      } finally {
        await rm(scratch, { recursive: true, force: true });
      }
    });
  }

  async #importedBefore(verdict: Verdict): Promise<{ id: string; record: CheckRecord } | undefined> {
    const essence = ({ status, head, problems }: Verdict) => [status, head, problems];
    for (const { id, importedAt, check } of verdict.head ? await this.list() : []) {
      if (importedAt === undefined || (check && check.verdict.head !== verdict.head)) continue;
      const record = await this.check(id);
      if (isDeepStrictEqual(essence(record.verdict), essence(verdict))) return { id, record };
    }
    return undefined;
  }

  #entry(id: string): string {
    const folder = path.join(this.root, id);
    if (ID.test(id) && existsSync(folder)) return folder;
    throw new DeskhandError('not_found', 'There is no such recording.', {
      hint: 'It may have been deleted.',
    });
  }

  /** Nothing for a folder that is not Deskhand's: the home may be one that has the user's own "recordings". */
  async #describe(id: string, thorough: boolean): Promise<ListedRecording | undefined> {
    const own = path.join(this.root, id);
    const names = readdirSync(own);
    const folder = names.includes(ELSEWHERE) ? this.folderOf(id) : own;
    const live = this.live.has(id);
    const log = logOf(folder);
    const stamp = `${log.stamp} ${live}`;
    let known = this.#measured.get(id);
    if (known?.stamp !== stamp || (thorough && known.bytes === undefined)) {
      const peeked = thorough && log.size <= READ_WHOLE_BYTES ? undefined : peekSummary(folder, id, log);
      const summary = peeked ?? (await readSummary(folder, id, live));
      summary.startedAt ||= log.writtenAt ?? statSync(own).mtimeMs;
      const files = thorough || !summary.header ? await listFiles(own) : undefined;
      known = { stamp, summary, bytes: files?.reduce((sum, file) => sum + file.bytes, 0) };
      this.#measured.set(id, known);
    }
    const { summary, bytes } = known;
    const record = this.#checks.last(id);
    const hasFiles = !!bytes || names.includes(LOG_FILE) || names.includes(ELSEWHERE);
    if (!summary.header && !live && !(OWN_ID.test(id) && hasFiles)) return undefined;
    return {
      ...withCheck(summary, record, log.stamp),
      bytes,
      pinned: names.includes(PINNED),
      importedAt: names.includes(IMPORTED) ? importTime(path.join(own, IMPORTED)) : undefined,
    };
  }
}

/** Release 0.1.0 left the mark empty. */
function importTime(mark: string): number {
  return Date.parse(readFileSync(mark, 'utf8')) || statSync(mark).mtimeMs;
}

function newId(): string {
  return `${new Date().toISOString().slice(0, 19).replaceAll(':', '')}Z-${randomBytes(3).toString('hex')}`;
}

function claimFolder(folder: string): void {
  if (!path.isAbsolute(folder)) {
    throw new DeskhandError('invalid_request', "A recording's folder must be an absolute path.");
  }
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  if (readdirSync(folder).length) {
    throw new DeskhandError('invalid_request', "A recording's folder must be new or empty.");
  }
}
