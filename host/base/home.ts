import { hash } from 'node:crypto';
import { chmodSync, mkdirSync } from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';
import { windowsHomes } from './windows-homes.ts';

/** The folder that holds all of Deskhand's state. */
export function resolveHome(env: NodeJS.ProcessEnv = process.env): string {
  return defaultHomes(env)[0];
}

/** The home, and any other in which a host of an earlier version may be running for want of `DESKHAND_HOME`. */
export function defaultHomes(env: NodeJS.ProcessEnv = process.env): [string, ...string[]] {
  if (env.DESKHAND_HOME) return [path.resolve(env.DESKHAND_HOME)];
  if (process.platform === 'win32') return windowsHomes(env);
  return [path.join(env.XDG_DATA_HOME || path.join(homedir(), '.local', 'share'), 'deskhand')];
}

export function makePrivateFolder(folder: string): string {
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  chmodSync(folder, 0o700);
  return folder;
}

export function sha256(content: string | Uint8Array): string {
  return hash('sha256', content);
}
