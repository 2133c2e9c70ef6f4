import { rmSync, writeFileSync } from 'node:fs';
import { isGnomeOnWayland } from './linux/session-kind.ts';
import { DeskhandError, type Desktop } from './port/index.ts';
import type { VirtualDesktop, VirtualDesktopOptions } from './x11/virtual-desktop.ts';

export * from './port/index.ts';
export type { VirtualDesktop, VirtualDesktopOptions };

export interface DesktopOptions {
  /** The mock runs only when asked for by name. */
  driver?: 'native' | 'mock';
  /** Says which display and buses to use, and is what launched applications inherit. */
  env?: NodeJS.ProcessEnv;
  /** Deskhand's home, in which the browsers that it launched can be found again. */
  home?: string;
}

/** Succeeds with no display too: calls then give `desktop_unavailable` until there is one. */
export async function openDesktop(options: DesktopOptions = {}): Promise<Desktop> {
  if (options.driver === 'mock') return (await import('./mock/index.ts')).openMockDesktop();
  const { withBrowsers } = await import('./browser/index.ts');
  return withBrowsers(await openNativeDesktop(options), options.home);
}

async function openNativeDesktop(options: DesktopOptions): Promise<Desktop> {
  const env = options.env ?? process.env;
  if (process.platform === 'linux') {
    if (isGnomeOnWayland(env)) return (await import('./gnome/desktop.ts')).openGnomeDesktop(env);
    return (await import('./x11/desktop.ts')).openX11Desktop(env);
  }
  if (process.platform === 'win32') return (await import('./win32/index.ts')).openWin32Desktop(options.env);
  throw new DeskhandError('unsupported', `Deskhand has no driver for ${process.platform}.`);
}

export async function startVirtualDesktop(options?: VirtualDesktopOptions): Promise<VirtualDesktop> {
  return (await import('./x11/virtual-desktop.ts')).startVirtualDesktop(options);
}

export async function loadSelfTest() {
  if (process.platform === 'win32') return (await import('./self-test/index.ts')).selfTest;
  throw new DeskhandError('unsupported', 'The self-test is for Windows.', {
    hint: 'Here, run "deskhand demo".',
  });
}

export function loadProcessTrees() {
  return process.platform === 'win32'
    ? import('./win32/system/process-tree.ts')
    : import('./linux/process-tree.ts');
}

/** What the command and the console need of Windows beside a desktop. */
export function loadWindowsSystem() {
  return import('./win32/system/index.ts');
}

/** Offers `bytes` to this account's other processes as named shared memory, until the returned function is called. */
export async function shareMemory(name: string, bytes: Uint8Array): Promise<() => void> {
  if (process.platform === 'win32')
    return (await import('./win32/system/shared-memory.ts')).shareBytes(name, bytes);
  // This is where shm_open looks on Linux.
  const file = `/dev/shm/${name}`;
  writeFileSync(file, bytes, { flag: 'wx', mode: 0o600 });
  return () => rmSync(file, { force: true });
}
