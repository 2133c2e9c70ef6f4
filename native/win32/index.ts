import { randomInt } from 'node:crypto';
import { ClipboardHelper } from '../helper/clipboard-helper.ts';
import { HelperProcess } from '../helper/helper-process.ts';
import { DeskhandError, Listeners, type Desktop, type DesktopEvent } from '../port/index.ts';
import { isLocalProgram } from './app-name.ts';
import { diagnose } from './diagnose.ts';
import { windowDriver, type Win32Driver } from './driver.ts';
import { HelperPool } from './helper-pool.ts';
import { launchProgram } from './launch.ts';
import { commandLineOf } from './packaged-apps.ts';
import { Win32Input } from './raw-input.ts';
import type { AppApi } from './win32-app.helper.ts';
import type { DesktopApi } from './win32-desktop.helper.ts';
import type { OcrApi } from './win32-ocr.helper.ts';
import type { ShellApi } from './win32-shell.helper.ts';

/** The key of a pool that has one member. */
const ONLY = '';

export interface Win32Desktop extends Desktop {
  readonly driver: Win32Driver;
}

export async function openWin32Desktop(env: NodeJS.ProcessEnv = process.env): Promise<Win32Desktop> {
  if (process.arch === 'ia32')
    throw new DeskhandError('unsupported', 'Deskhand needs a 64-bit Node.js on Windows.');
  const helperEnv = { ...env, DESKHAND_INPUT_MARK: String(randomInt(1, 2 ** 31)), UV_THREADPOOL_SIZE: '8' };
  const system = new HelperProcess<DesktopApi>('win32-desktop', { env: helperEnv });
  const apps = new HelperPool<AppApi, DesktopEvent>('win32-app', helperEnv);
  const clipboard = new ClipboardHelper('win32-clipboard', helperEnv);
  const shell = new HelperPool<ShellApi>('win32-shell', helperEnv);
  const ocr = new HelperPool<OcrApi>('win32-ocr', helperEnv);
  const input = new Win32Input(helperEnv);
  const driver = windowDriver(apps);
  const events = new Listeners<DesktopEvent>();
  apps.events.subscribe((event) => events.emit(event));
  input.helper.events.subscribe((event) =>
    event.type === 'hand' || event.type === 'caught' ? input.hand.hear(event) : events.emit(event),
  );
  await input.start();

  return {
    platform: 'win32',
    capabilities: { focusRaises: true },
    input,
    hand: input.hand,
    windows: {
      list: (signal) => system.call('list', undefined, signal),
      at: (point, signal) => system.call('at', point, signal),
      operate: (window, operation, signal) => system.call('operate', { window, operation }, signal),
      restack: (window, below, signal) => system.call('restack', { window, below }, signal),
      monitors: (signal) => system.call('monitors', undefined, signal),
      markOverlay: async (window) => (await import('./system/overlay.ts')).markOverlay(window),
    },
    clipboard,
    processes: {
      installed: (signal) => shell.call(ONLY, 'installedApps', undefined, signal),
      async launch(app, args, signal, start) {
        signal.throwIfAborted();
        // Node gives a detached program no console, so one that needs it goes to the shell.
        if (isLocalProgram(app.id) && !app.terminal) return launchProgram(app, args, env, start);
        return {
          pid: await shell.call(ONLY, 'launchByShell', { ...app, commandLine: commandLineOf(args) }, signal),
        };
      },
      ancestors: (pid, signal) => system.call('ancestors', pid, signal),
      connectedFrom: (client, server, signal) => system.call('connectedFrom', [client, server], signal),
      listening: (pid, signal) => system.call('listening', pid, signal),
    },
    ocr: {
      name: 'windows',
      read: (image, languages, signal) => ocr.call(ONLY, 'read', { image, languages }, signal),
    },
    driver,
    driverFor: async () => driver,
    subscribe: events.subscribe,
    diagnose: async (signal) =>
      diagnose({
        ...(await system.call('facts', undefined, signal)),
        ...(await apps.call(ONLY, 'facts', undefined, signal)),
        deafness: input.deafness,
      }),
    close: async () =>
      void (await Promise.all([input, system, apps, clipboard, shell, ocr].map((part) => part.close()))),
  };
}
