import { randomBytes } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { readdir, rename, rm, rmdir, stat, writeFile } from 'node:fs/promises';
import path from 'node:path';
import {
  DeskhandError,
  EndLine,
  HeaderLine,
  LOG_FILE,
  type ListedRecording,
  type RecordingSummary,
} from '../contract/index.ts';
import { makePrivateFolder } from '../base/home.ts';
import { parseJson } from '../base/text.ts';
import { unzipRecording } from './archive.ts';
import { listFiles, openInside, SUBFOLDERS } from './files.ts';
import { outcomeOf } from './tally.ts';
import { Trajectory } from './trajectory.ts';

/** Marks beside a recording's files. They are this console's own notes, and no part of the recording. */
const PINNED = 'pinned';
const IMPORTED = 'imported';
/** Holds the path of a recording that an agent had written somewhere else. */
const ELSEWHERE = 'elsewhere';

const ID = /^\w[\w-]{0,99}$/;
const OWN_ID = /^\d{4}-\d\d-\d\dT\d{6}Z-[\da-f]{6}$/;
/** Listing reads a log up to this size whole, and so finds damage in it; a longer one shows damage when opened. */
const READ_WHOLE_BYTES = 256 * 1024;
const PEEK_BYTES = 16 * 1024;
const KEEP_OPEN_MS = 60_000;

interface Measured extends RecordingSummary {
  bytes: number;
  /** When its log was last written on this machine. */
  writtenAt: number;
}

/** The recordings in the home folder. */
export class Library {
  readonly root: string;
  /** The recordings that are being written. */
  readonly live = new Set<string>();
  readonly #measured = new Map<string, { stamp: string; value: Measured }>();
  #open?: { id: string; stamp: string; trajectory: Promise<Trajectory>; timer: NodeJS.Timeout };

  constructor(home: string) {
    this.root = path.join(home, 'recordings');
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
    const stamp = this.live.has(id) ? 'live' : (await stampOf(folder)).stamp;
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

  /** The latest first. */
  async list(): Promise<(ListedRecording & Measured)[]> {
    const entries = await readdir(this.root, { withFileTypes: true }).catch(() => []);
    const listed = [];
    for (const { name: id } of entries.filter((entry) => entry.isDirectory() && ID.test(entry.name))) {
      // It may be deleted while this runs.
      const measured = await this.#measure(id).catch(() => undefined);
      const has = (mark: string) => existsSync(path.join(this.root, id, mark));
      if (measured && this.#isRecording(id, measured))
        listed.push({ ...measured, pinned: has(PINNED), imported: has(IMPORTED) });
    }
    return listed.sort((a, b) => b.startedAt - a.startedAt);
  }

  async pin(id: string, pinned: boolean): Promise<void> {
    const mark = path.join(this.#entry(id), PINNED);
    await (pinned ? writeFile(mark, '') : rm(mark, { force: true }));
  }

  /** A recording that was written elsewhere only leaves the list; its files stay. */
  async delete(id: string): Promise<void> {
    const entry = this.#entry(id);
    if (this.live.has(id))
      throw new DeskhandError('invalid_request', 'Stop the recording before you delete it.');
    if (existsSync(path.join(entry, PINNED))) {
      throw new DeskhandError('invalid_request', 'Unpin the recording before you delete it.');
    }
    if (!this.#isRecording(id, await this.#measure(id)))
      throw new DeskhandError('not_found', 'That folder is no recording, so it is left alone.');
    this.#measured.delete(id);
    // Whatever someone else has put there stays, with its folder.
    const files = (await listFiles(entry, true)).map(({ file }) => file).reverse();
    for (const file of [...files, IMPORTED, ELSEWHERE]) await rm(path.join(entry, file), { force: true });
    for (const folder of [...SUBFOLDERS, '.']) await rmdir(path.join(entry, folder)).catch(() => undefined);
  }

  /** Gives the new recording's id. A refused archive leaves nothing behind. */
  async import(archive: string, maxBytes: number): Promise<string> {
    const id = newId();
    const scratch = makePrivateFolder(`${archive}.unpacked`);
    try {
      await unzipRecording(archive, scratch, maxBytes);
      await writeFile(path.join(scratch, IMPORTED), '');
      await rename(scratch, path.join(makePrivateFolder(this.root), id));
    } finally {
      await rm(scratch, { recursive: true, force: true });
    }
    return id;
  }

  /** The home may be a folder that has the user's own "recordings". */
  #isRecording(id: string, { header, bytes }: Measured): boolean {
    const hasFiles =
      bytes > 0 || [LOG_FILE, ELSEWHERE].some((name) => existsSync(path.join(this.root, id, name)));
    return !!header || this.live.has(id) || (OWN_ID.test(id) && hasFiles);
  }

  #entry(id: string): string {
    const folder = path.join(this.root, id);
    if (ID.test(id) && existsSync(folder)) return folder;
    throw new DeskhandError('not_found', 'There is no such recording.', {
      hint: 'It may have been deleted.',
    });
  }

  async #measure(id: string): Promise<Measured> {
    const folder = this.folderOf(id);
    const live = this.live.has(id);
    const log = await stampOf(folder);
    const stamp = `${log.stamp} ${live}`;
    const known = this.#measured.get(id);
    if (known?.stamp === stamp) return known.value;

    const { rows, segments, problems, ...whole } =
      (await peek(folder, id)) ?? (await Trajectory.read(folder)).view(id, live);
    const own = this.#entry(id);
    const writtenAt = log.writtenAt ?? (await stat(own)).mtimeMs;
    const bytes = (await listFiles(own)).reduce((sum, file) => sum + file.bytes, 0);
    const value = { ...whole, startedAt: whole.startedAt || writtenAt, bytes, writtenAt };
    this.#measured.set(id, { stamp, value });
    return value;
  }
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

async function stampOf(folder: string): Promise<{ stamp: string; writtenAt?: number }> {
  const log = await stat(path.join(folder, LOG_FILE)).catch(() => undefined);
  return { stamp: `${log?.size} ${log?.ctimeMs}`, writtenAt: log?.mtimeMs };
}

/** A long, finished recording's summary, from the first and last lines alone. */
async function peek(folder: string, id: string) {
  const file = await openInside(folder, LOG_FILE).catch(() => undefined);
  if (!file) return undefined;
  try {
    const { size } = await file.stat();
    if (size <= READ_WHOLE_BYTES) return undefined;
    const linesAt = async (position: number) => {
      const { buffer, bytesRead } = await file.read(Buffer.alloc(PEEK_BYTES), 0, PEEK_BYTES, position);
      return buffer.toString('utf8', 0, bytesRead).split('\n');
    };
    const header = HeaderLine.safeParse(parseJson((await linesAt(0))[0] ?? '')).data;
    const tail = await linesAt(size - PEEK_BYTES);
    const tally = EndLine.safeParse(parseJson(tail.at(-2) ?? '')).data?.tally;
    if (!header || !tally) return undefined;
    return {
      ...tally,
      id,
      header,
      startedAt: header.at,
      outcome: outcomeOf(tally),
      rows: [],
      segments: [],
      problems: [],
    };
  } finally {
    await file.close();
  }
}
