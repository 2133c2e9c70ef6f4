import { messageOf, type Check } from '../port/index.ts';
import { desktopEntries } from './installed-entries.ts';
import { SNAP_FOLDER_CURE, type Sandbox } from './sandboxes.ts';

export async function applicationChecks(env: NodeJS.ProcessEnv, signal: AbortSignal): Promise<Check[]> {
  const name = 'Applications';
  try {
    const entries = await desktopEntries(env, signal);
    const count = (kind: Sandbox['kind']) =>
      new Set(entries.flatMap(({ sandbox }) => (sandbox?.kind === kind ? sandbox.id : []))).size;
    const detail = `${entries.length} installed; Flatpaks: ${count('flatpak')}, snaps: ${count('snap')}`;
    const limit =
      "A snap cannot open files in hidden folders, and on a virtual desktop it uses the person's session bus.";
    const snaps: Check = { name: 'Snaps', status: 'warning', detail: limit, fix: SNAP_FOLDER_CURE };
    return [{ name, status: 'ok', detail }, ...(count('snap') ? [snaps] : [])];
  } catch (error) {
    signal.throwIfAborted();
    const detail = `They cannot be listed: ${messageOf(error)}`;
    return [{ name, status: 'failed', detail, fix: 'Install GLib (libglib2.0-0).' }];
  }
}
