import {
  accessSync,
  appendFileSync,
  constants,
  lstatSync,
  readlinkSync,
  realpathSync,
  statSync,
  truncateSync,
  writeFileSync,
  type Stats,
} from 'node:fs';
import path from 'node:path';
import { DeskhandError } from '../../native/port/index.ts';
import { writeAtomically } from './atomic-file.ts';

/**
 * Gives a file that belongs to the user new content, and nothing else: its links, owner and mode stay, and a
 * read-only one is refused, for root too. If it fails, the old content is there. A new file gets `newMode`.
 */
export function replaceFile(file: string, content: string | Uint8Array, newMode = 0o600): void {
  const stats = statSync(file, { throwIfNoEntry: false });
  if (stats) requireWritable(file, stats);
  const target = endOfLinks(file);
  const bytes = Buffer.from(content);
  if (stats && !survivesRename(target, stats)) return overwrite(target, bytes, stats.size);
  writeAtomically(target, bytes, stats ? undefined : newMode);
}

function requireWritable(file: string, stats: Stats): void {
  if (!stats.isFile()) throw new DeskhandError('invalid_request', `${file} is not a file.`);
  if (stats.mode & 0o222 && mayWrite(file)) return;
  throw new DeskhandError('permission_denied', `${file} is read-only, and was left as it is.`, {
    hint: 'Make it writable, or make the change by hand.',
  });
}

function mayWrite(file: string): boolean {
  try {
    accessSync(file, constants.W_OK);
    return true;
  } catch {
    return false;
  }
}

/** Unlike `realpath`, it also follows a link to a file that is not there yet. */
function endOfLinks(file: string): string {
  if (!lstatSync(file, { throwIfNoEntry: false })?.isSymbolicLink()) return file;
  return endOfLinks(path.resolve(realpathSync(path.dirname(file)), readlinkSync(file)));
}

/** A new file in its place would lose its other names, and only root can give one to another account. */
function survivesRename(file: string, { nlink, uid }: Stats): boolean {
  return nlink === 1 && [0, uid].includes(process.getuid?.() ?? 0) && mayWrite(path.dirname(file));
}

/** The room is taken first, so that a full disk cannot leave half of each content. */
function overwrite(file: string, bytes: Buffer, oldSize: number): void {
  try {
    appendFileSync(file, bytes.subarray(oldSize));
  } catch (error) {
    truncateSync(file, oldSize);
    throw error;
  }
  writeFileSync(file, bytes, { flag: 'r+', flush: true });
  truncateSync(file, bytes.length);
}
