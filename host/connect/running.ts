import { closeSync, openSync, readlinkSync } from 'node:fs';
import path from 'node:path';
import { errnoOf } from '../base/errno.ts';

/** Whether an Electron application that keeps its data in `folder` is running, by the lock that it holds there. */
export function isElectronAppRunning(folder: string): boolean {
  try {
    if (process.platform === 'win32')
      return (closeSync(openSync(path.join(folder, 'lockfile'), 'r+')), false);
    const pid = Number(/-(\d+)$/.exec(readlinkSync(path.join(folder, 'SingletonLock')))?.[1]);
    return pid > 0 && process.kill(pid, 0);
  } catch (error) {
    return errnoOf(error) === 'EBUSY';
  }
}
