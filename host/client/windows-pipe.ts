import { randomUUID } from 'node:crypto';
import { closeSync, constants, openSync, readFileSync, rmSync } from 'node:fs';
import path from 'node:path';
import { EXCLUSIVELY } from '../base/home-lock.ts';
import { clearPlace, stampOf } from '../base/plain-file.ts';
import { errnoOf } from '../base/errno.ts';
import { writePrivateFile } from '../base/atomic-file.ts';

const lockFile = (home: string) => path.join(home, 'host.lock');
const nameFile = (home: string) => path.join(home, 'host.pipe');

interface PipeClaim {
  address: string;
  /** Tells clients the address, once the pipe exists, and again if its file has been changed. */
  publish(): void;
  release(): void;
}

/**
 * Pipe names are shared by all accounts, so one that can be foreseen could be taken first by another account's
 * program. Each run has a new one, written only in the home. `undefined` when a host has this home already.
 */
export function claimPipe(home: string): PipeClaim | undefined {
  let lock: number;
  try {
    lock = openSync(lockFile(home), constants.O_RDWR | constants.O_CREAT | EXCLUSIVELY);
  } catch (error) {
    if (errnoOf(error) === 'EBUSY') return undefined;
    throw error;
  }
  clearPlace(nameFile(home));
  let stamp: string | undefined;
  const address = `\\\\.\\pipe\\deskhand-${randomUUID()}`;
  return {
    address,
    publish() {
      if (stampOf(nameFile(home)) === stamp) return;
      stamp = stampOf(nameFile(home));
      if (!stamp || readFileSync(nameFile(home), 'utf8') !== address)
        writePrivateFile(nameFile(home), address);
    },
    release() {
      rmSync(nameFile(home), { force: true });
      closeSync(lock);
    },
  };
}

/** The running host's pipe. The name that a killed host left behind may be anyone's by now, and is not used. */
export function publishedPipe(home: string): string | undefined {
  try {
    // In this order, the lock is not touched while a new host is taking it in a clean home.
    const address = readFileSync(nameFile(home), 'utf8');
    return isPipeClaimed(home) ? address : undefined;
  } catch (error) {
    if (['ENOENT', 'EISDIR'].includes(errnoOf(error) ?? '')) return undefined;
    throw error;
  }
}

/** Whether a host of any version is running on Windows, with or without its pipe's name. */
export function isPipeClaimed(home: string): boolean {
  if (process.platform !== 'win32') return false;
  try {
    closeSync(openSync(lockFile(home), 'r'));
    return false;
  } catch (error) {
    return errnoOf(error) === 'EBUSY';
  }
}
