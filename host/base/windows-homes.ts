import { existsSync, readdirSync } from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';

/** Set-up keeps its downloads in a folder of the same name, so that the folder alone is no sign of a home. */
const SIGNS_OF_USE = [
  'audit',
  'policy.yaml',
  'settings.json',
  'tokens.json',
  'stop.json',
  'profiles',
  'workflows',
  'host.lock',
];

/**
 * Every default home that this account has, the one in use first. A new one is outside AppData, where Windows gives
 * the children of a packaged client, such as Claude Desktop, a private copy of any folder that they make. Version 0.1
 * made its home there. Such a copy comes first, since those children can see no other.
 */
export function windowsHomes(env: NodeJS.ProcessEnv): [string, ...string[]] {
  const profile = env.USERPROFILE || homedir();
  const local = env.LOCALAPPDATA || path.join(profile, 'AppData', 'Local');
  const packages = path.join(local, 'Packages');
  const copies = (existsSync(packages) ? readdirSync(packages).sort() : []).map((name) =>
    path.join(packages, name, 'LocalCache', 'Local', 'Deskhand'),
  );
  const usual = path.join(profile, '.deskhand');
  const isUsed = (home: string) =>
    existsSync(home) && SIGNS_OF_USE.some((name) => existsSync(path.join(home, name)));
  const [first = usual, ...others] = [usual, ...copies, path.join(local, 'Deskhand')].filter(isUsed);
  return [first, ...others];
}
