import { randomUUID } from 'node:crypto';
import { closeSync, constants, openSync, readFileSync, rmSync } from 'node:fs';
import path from 'node:path';
import { errnoOf } from '../errno.ts';
import { writePrivateFile } from '../home.ts';

/** libuv's flag for opening a file that nobody else may open meanwhile. Windows lets go when the process ends. */
const EXCLUSIVELY = 0x10000000;

const lockFile = (home: string) => path.join(home, 'host.lock');
const nameFile = (home: string) => path.join(home, 'host.pipe');

interface PipeClaim {
  address: string;
  /** Tells clients the address, once the pipe exists. */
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
  rmSync(nameFile(home), { force: true });
  const address = `\\\\.\\pipe\\deskhand-${randomUUID()}`;
  return {
    address,
    publish: () => writePrivateFile(nameFile(home), address),
    release() {
      rmSync(nameFile(home), { force: true });
      closeSync(lock);
    },
  };
}

/** The running host's pipe. The name that a killed host left behind may be anyone's by now, and is not used. */
export function publishedPipe(home: string): string | undefined {
  let address: string | undefined;
  try {
    // In this order, the lock is not touched while a new host is taking it in a clean home.
    address = readFileSync(nameFile(home), 'utf8');
    closeSync(openSync(lockFile(home), 'r'));
    return undefined;
  } catch (error) {
    if (errnoOf(error) === 'EBUSY') return address;
    if (errnoOf(error) === 'ENOENT') return undefined;
    throw error;
  }
}
