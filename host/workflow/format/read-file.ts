import { readFileSync, statSync } from 'node:fs';
import { DeskhandError, messageOf } from '../../contract/index.ts';
import { mistake } from '../language/mistake.ts';

/** A regular file's bytes. A device, a pipe or a huge file would hold up the host. */
export function readSmallFile(file: string, maxBytes: number, hintIfOver?: string): Buffer {
  try {
    const stats = statSync(file, { throwIfNoEntry: false });
    if (!stats) throw new DeskhandError('not_found', `There is no file ${file}.`);
    if (!stats.isFile()) throw mistake(`${file} is not a file.`);
    if (stats.size > maxBytes)
      throw mistake(`${file} is over the limit of ${maxBytes / 1024 / 1024} MB.`, hintIfOver);
    return readFileSync(file);
  } catch (error) {
    throw error instanceof DeskhandError ? error : mistake(`${file} cannot be read: ${messageOf(error)}`);
  }
}
