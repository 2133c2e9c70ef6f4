import { closeSync, constants, fstatSync, openSync, statSync } from 'node:fs';
import path from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { errnoOf } from './errno.ts';

export interface HomeLock {
  /** Another folder has taken the locked one's place. */
  outdated(): boolean;
  release(): void;
}

/** libuv's flag for opening a file that nobody else may open meanwhile. Windows lets go when the process ends. */
export const EXCLUSIVELY = 0x10000000;
const [LOCK_SH, LOCK_EX, LOCK_NB] = [1, 2, 4];

/** A descriptor that holds the lock. On Linux that is on the folder itself, so no spelling or deleted file evades it. */
async function tryLock(home: string, exclusive: boolean): Promise<number | undefined> {
  if (process.platform === 'win32') {
    try {
      const flags = exclusive ? constants.O_RDWR | constants.O_CREAT | EXCLUSIVELY : 'r';
      return openSync(path.join(home, 'home.lock'), flags);
    } catch (error) {
      if (errnoOf(error) === 'EBUSY') return undefined;
      throw error;
    }
  }
  const { default: koffi } = await import('koffi');
  const flock = koffi.load(null).func('int flock(int, int)');
  const folder = openSync(home, constants.O_RDONLY | constants.O_DIRECTORY);
  if (flock(folder, (exclusive ? LOCK_EX : LOCK_SH) | LOCK_NB) === 0) return folder;
  const errno = koffi.errno();
  closeSync(folder);
  if (errno === koffi.os.errno.EWOULDBLOCK) return undefined;
  throw new Error(
    `${home} cannot be locked (error ${errno}). Set DESKHAND_HOME to a folder on a local disk.`,
  );
}

/** `undefined` when another host has this home. The system releases it when this process ends, however it ends. */
export async function lockHome(home: string): Promise<HomeLock | undefined> {
  // `isHomeLocked` holds it for an instant.
  for (let tries = 0; tries < 10; tries++, await pause(20)) {
    const descriptor = await tryLock(home, true);
    if (descriptor === undefined) continue;
    return {
      outdated() {
        const [locked, now] = [fstatSync(descriptor), statSync(home, { throwIfNoEntry: false })];
        return locked.isDirectory() && !!now && (now.ino !== locked.ino || now.dev !== locked.dev);
      },
      release: () => closeSync(descriptor),
    };
  }
  return undefined;
}

export async function isHomeLocked(home: string): Promise<boolean> {
  try {
    const descriptor = await tryLock(home, false);
    if (descriptor !== undefined) closeSync(descriptor);
    return descriptor === undefined;
  } catch {
    return false;
  }
}
