import { createHash } from 'node:crypto';
import { constants } from 'node:fs';
import { lstat, open, readdir, type FileHandle } from 'node:fs/promises';
import path from 'node:path';
import { DeskhandError, LOG_FILE, RecordingFile } from '../contract/index.ts';
import { errnoOf } from '../base/errno.ts';
import { withoutDraftSuffix } from '../base/atomic-file.ts';

export const SUBFOLDERS = ['frames', 'trees', 'video'];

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

/** Piece by piece, so that a file of any size neither holds up the host nor fills its memory. Gives its SHA-256. */
export async function hashInside(
  folder: string,
  file: string,
  take?: (piece: Buffer) => void,
): Promise<string> {
  const handle = await openInside(folder, RecordingFile.parse(file)).catch((error) => {
    throw errnoOf(error) === 'ENOENT' ? new DeskhandError('not_found', `${file} is missing.`) : error;
  });
  const hash = createHash('sha256');
  for await (const piece of handle.createReadStream() as AsyncIterable<Buffer>) {
    hash.update(piece);
    take?.(piece);
  }
  const digest = hash.digest('hex');
  if (!file.startsWith('video/') && digest !== path.parse(file).name) {
    throw new DeskhandError('invalid_request', `${file} was changed after it was recorded.`);
  }
  return digest;
}

/** Reads a frame, tree or video segment. One that is named by its hash must match it. */
export async function readInside(folder: string, file: string): Promise<Buffer> {
  const pieces: Buffer[] = [];
  await hashInside(folder, file, (piece) => pieces.push(piece));
  return Buffer.concat(pieces);
}

/** The recording's own plain files, the log first. `withDrafts` adds those that a crash left half written. */
export async function listFiles(
  folder: string,
  withDrafts = false,
): Promise<{ file: string; bytes: number }[]> {
  const found = [];
  for (const subfolder of ['.', ...SUBFOLDERS]) {
    const full = path.join(folder, subfolder);
    if (subfolder !== '.' && !(await lstat(full).catch(() => undefined))?.isDirectory()) continue;
    for (const name of await readdir(full).catch(() => [])) {
      const file = path.posix.join(subfolder, name);
      if (!isRecordingFile(withDrafts ? withoutDraftSuffix(file) : file)) continue;
      const stats = await lstat(path.join(folder, file)).catch(() => undefined);
      if (stats?.isFile()) found.push({ file, bytes: stats.size });
    }
  }
  return found;
}

export function isRecordingFile(name: string): boolean {
  return name === LOG_FILE || RecordingFile.safeParse(name).success;
}
