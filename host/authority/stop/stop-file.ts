import { lstatSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { messageOf } from '../../../native/port/index.ts';
import type { StopState } from '../../contract/index.ts';
import { writePrivateFile } from '../../base/atomic-file.ts';

export const stopDescriptions = {
  button: 'The Stop button was pressed.',
  tray: 'Stop was chosen in the tray.',
  command: '"deskhand stop" was run.',
};

/** Anything under this name is a Stop, in every version: its content only says who pulled it. */
export const stopFileIn = (home: string) => path.join(home, 'stop.json');

/** Throws where that cannot be told. */
export function isStopSaved(home: string): boolean {
  return !!lstatSync(stopFileIn(home), { throwIfNoEntry: false });
}

/** Gives the cause if it could not be saved. An earlier Stop stays as it is. */
export function saveStop(home: string, state: StopState): string | undefined {
  try {
    if (!isStopSaved(home)) writePrivateFile(stopFileIn(home), JSON.stringify({ version: 1, ...state }));
    return undefined;
  } catch {
    try {
      // A full disk still has room for an empty file.
      writeFileSync(stopFileIn(home), '', { mode: 0o600, flag: 'wx' });
      return undefined;
    } catch (error) {
      return messageOf(error);
    }
  }
}
