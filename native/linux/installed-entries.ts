import { HelperProcess } from '../helper/helper-process.ts';
import { dataFolders, usableEntries, type DesktopEntry } from './desktop-entries.ts';
import type { EntriesApi } from './desktop-entries.helper.ts';

/** The installed applications, listed by a process of their own. */
export async function desktopEntries(env: NodeJS.ProcessEnv, signal: AbortSignal): Promise<DesktopEntry[]> {
  const helper = new HelperProcess<EntriesApi>('desktop-entries', { env: { ...env, ...dataFolders(env) } });
  return usableEntries(await helper.call('list', null, signal).finally(() => void helper.close()), env);
}
