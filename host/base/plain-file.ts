import {
  closeSync,
  constants,
  fstatSync,
  lstatSync,
  openSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
} from 'node:fs';
import { errnoOf } from './errno.ts';

/**
 * The bytes of a file that guards something, or `undefined` if nothing at all is in its place. Whatever else is
 * there is an error, and a pipe is not waited for.
 */
export function readPlainFile(file: string, maxMegabytes: number): Buffer | undefined {
  const place = lstatSync(file, { throwIfNoEntry: false });
  if (!place) return undefined;
  let descriptor: number;
  try {
    descriptor = openSync(file, constants.O_RDONLY | constants.O_NONBLOCK);
  } catch (error) {
    if (errnoOf(error) !== 'ENOENT') throw error;
    if (!place.isSymbolicLink()) return undefined;
    throw new Error('It is a link to a file that is not there.', { cause: error });
  }
  try {
    const stats = fstatSync(descriptor);
    if (!stats.isFile()) throw new Error('It is not a file.');
    if (stats.size > maxMegabytes << 20) throw new Error(`It is over the limit of ${maxMegabytes} MB.`);
    return readFileSync(descriptor);
  } finally {
    closeSync(descriptor);
  }
}

/** File systems keep times in ticks: of milliseconds on most, and of two seconds on some. */
const TICKS_MS = [20, 2100];

/**
 * Differs whenever reading `file` may give something else, whichever links and folders lead to it. A second write
 * within one tick leaves no trace, so it also differs once that tick is over.
 */
export function stampOf(file: string): string {
  try {
    const stats = statSync(file, { throwIfNoEntry: false }) ?? lstatSync(file, { throwIfNoEntry: false });
    if (!stats) return '';
    const { dev, ino, size, ctimeMs, mtimeMs } = stats;
    return [dev, ino, size, ctimeMs, mtimeMs, TICKS_MS.filter((tick) => Date.now() - ctimeMs > tick)].join();
  } catch (error) {
    return String(errnoOf(error));
  }
}

/** Frees the name of one of our own files. We never put a folder there, so one is kept, under another name. */
export function clearPlace(file: string): void {
  if (lstatSync(file, { throwIfNoEntry: false })?.isDirectory())
    renameSync(file, `${file}.${Date.now()}.moved`);
  else rmSync(file, { force: true });
}
