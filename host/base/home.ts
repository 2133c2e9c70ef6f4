import { hash } from 'node:crypto';
import { chmodSync, mkdirSync } from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';

/** The folder that holds all of Deskhand's state. */
export function resolveHome(env: NodeJS.ProcessEnv = process.env): string {
  if (env.DESKHAND_HOME) return path.resolve(env.DESKHAND_HOME);
  if (process.platform === 'win32') {
    return path.join(env.LOCALAPPDATA || path.join(homedir(), 'AppData', 'Local'), 'Deskhand');
  }
  return path.join(env.XDG_DATA_HOME || path.join(homedir(), '.local', 'share'), 'deskhand');
}

export function makePrivateFolder(folder: string): string {
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  chmodSync(folder, 0o700);
  return folder;
}

export function sha256(content: string | Uint8Array): string {
  return hash('sha256', content);
}
