import path from 'node:path';
import type { ProgramCommand } from '../../port/index.ts';

/**
 * How to reach the process that holds a browser's pipe. It lies in the home, which only its owner can read. On
 * Windows any account may open a named pipe or reuse its name, so each side shows that it has read this.
 */
export interface KeeperLink {
  version: 1;
  address: string;
  hostSecret: string;
  keeperSecret: string;
  /** The browser's profile: a folder that it can write, even from a sandbox. */
  profile?: string;
}

export const SECRET_BYTES = 32;

export interface KeeperOrder {
  command: ProgramCommand;
  /** Where to leave the link. */
  folder: string;
}

export type KeeperReport = { pid: number | undefined } | { failure: { message: string; code?: string } };

export function linkFile(folder: string, keeperPid: number): string {
  return path.join(folder, `${keeperPid}.json`);
}
