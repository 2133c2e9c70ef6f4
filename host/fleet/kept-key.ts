import { randomBytes } from 'node:crypto';
import { existsSync, linkSync, readFileSync, rmSync } from 'node:fs';
import path from 'node:path';
import { writePrivateFile } from '../base/atomic-file.ts';
import { defaultHomes, makePrivateFolder } from '../base/home.ts';

/** The fleet key of a home, which is made when it is first asked for. */
export function keyOfHome(home: string): { file: string; key: string } {
  const file = path.join(makePrivateFolder(path.join(home, 'fleet')), 'key');
  if (!existsSync(file)) {
    const draft = `${file}.${process.pid}`;
    writePrivateFile(draft, randomBytes(32).toString('hex'));
    try {
      // Of workers that start together, the first makes it and the rest take that.
      linkSync(draft, file);
    } catch (error) {
      if (!existsSync(file)) throw error;
    } finally {
      rmSync(draft);
    }
  }
  return { file, key: readFileSync(file, 'utf8').trim() };
}

/** For a fleet on this machine that has been given no key. It is the same whichever home a worker or submitter uses. */
export function keyOfAccount(): string {
  const [home] = defaultHomes({ ...process.env, DESKHAND_HOME: undefined });
  return keyOfHome(home).key;
}
