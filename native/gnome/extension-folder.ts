import { homedir } from 'node:os';
import path from 'node:path';
import { UUID } from './protocol.ts';

export function extensionFolder(env: NodeJS.ProcessEnv): string {
  const data = env.XDG_DATA_HOME || path.join(env.HOME ?? homedir(), '.local', 'share');
  return path.join(data, 'gnome-shell', 'extensions', UUID);
}
