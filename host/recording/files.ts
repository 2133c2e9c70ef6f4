import { createHash } from 'node:crypto';
import { constants, lstatSync } from 'node:fs';
import { lstat, open, readdir, type FileHandle } from 'node:fs/promises';
import path from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { DeskhandError, LOG_FILE, RecordingFile } from '../contract/index.ts';
import { errnoOf } from '../base/errno.ts';
import { withoutDraftSuffix } from '../base/atomic-file.ts';

export const SUBFOLDERS = ['frames', 'trees', 'video'];

/** Marks beside a recording's files. They are a console's own notes, and no part of the recording. */
export const PINNED = 'pinned';
/** Holds when it was imported. */
export const IMPORTED = 'imported';
/** Holds the path of a recording that an agent had written somewhere else. */
export const ELSEWHERE = 'elsewhere';
/** What was known of a recording when it was exported. */
export const VERDICT_FILE = 'verdict.json';
export const MARKS = [PINNED, IMPORTED, ELSEWHERE, VERDICT_FILE];

/** A recording may come from anyone, so a link, pipe or device in it is never read. */
export async function openInside(folder: string, file: string): Promise<FileHandle> {
  const full = path.join(folder, file);
  const inSubfolder = path.dirname(file) !== '.';
  const [own, parent] = await Promise.all([lstat(full), inSubfolder ? lstat(path.dirname(full)) : undefined]);
  if (!own.isFile() || parent?.isSymbolicLink()) {
    throw new DeskhandError('invalid_request', `${file} is not a plain file.`);
  }
  return open(full, constants.O_RDONLY | constants.O_NOFOLLOW);
}

/** Piece by piece, so that a file of any size neither holds up the host nor fills its memory. */
export async function checkInside(
  folder: string,
  file: string,
  expected?: string,
  take?: (piece: Buffer) => void,
): Promise<void> {
  const handle = await openInside(folder, RecordingFile.parse(file)).catch((error) => {
    throw ['ENOENT', 'ENOTDIR'].includes(errnoOf(error) ?? '')
      ? new DeskhandError('not_found', `${file} is missing.`)
      : error;
  });
  const hash = createHash('sha256');
  for await (const piece of handle.createReadStream() as AsyncIterable<Buffer>) {
    hash.update(piece);
    take?.(piece);
  }
  if (!file.startsWith('video/')) expected = path.parse(file).name;
  if (expected && hash.digest('hex') !== expected) {
    throw new DeskhandError('invalid_request', `${file} was changed after it was recorded.`);
  }
}

/** Reads a frame, tree or video segment. It must have the hash in its name, or for video the `expected` one. */
export async function readInside(folder: string, file: string, expected?: string): Promise<Buffer> {
  const pieces: Buffer[] = [];
  await checkInside(folder, file, expected, (piece) => pieces.push(piece));
  return Buffer.concat(pieces);
}

const FILES_A_TURN = 500;

/** What is in the folder and its three subfolders, the top first. */
export async function namesIn(folder: string): Promise<string[]> {
  const top = await readdir(folder, { withFileTypes: true }).catch(() => []);
  const subfolders = top.filter((entry) => entry.isDirectory() && SUBFOLDERS.includes(entry.name));
  const below = subfolders.map(async ({ name }) =>
    (await readdir(path.join(folder, name)).catch(() => [])).map((file) => `${name}/${file}`),
  );
  const own = top.filter((entry) => !subfolders.includes(entry)).map(({ name }) => name);
  return [own, ...(await Promise.all(below))].flat();
}

/** The recording's own plain files, the log first. `withDrafts` adds those that a crash left half written. */
export async function listFiles(
  folder: string,
  withDrafts = false,
): Promise<{ file: string; bytes: number }[]> {
  const found: { file: string; bytes: number }[] = [];
  const take = (file: string) => {
    const stats = lstatSync(path.join(folder, file), { throwIfNoEntry: false });
    if (stats?.isFile()) found.push({ file, bytes: stats.size });
  };
  // Before the others are listed: by then a live log may name newer ones.
  take(LOG_FILE);
  for (const [index, file] of (await namesIn(folder)).entries()) {
    if (file !== LOG_FILE && isRecordingFile(withDrafts ? withoutDraftSuffix(file) : file)) take(file);
    if ((index + 1) % FILES_A_TURN === 0) await nextTurn();
  }
  return found;
}

export function isRecordingFile(name: string): boolean {
  return name === LOG_FILE || RecordingFile.safeParse(name).success;
}
