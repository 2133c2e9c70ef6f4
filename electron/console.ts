import { mkdirSync } from 'node:fs';
import path from 'node:path';
import { app, BaseWindow, dialog, Menu } from 'electron';
import { messageOf, type OperatorApi } from '../host/contract/index.ts';
import {
  attachToHost,
  CHECK_SANDBOX,
  loadWindowsSystem,
  onQuitSignal,
  resolveHome,
  startHost,
} from '../host/index.ts';
import { fail, inBackground } from './fail.ts';
import { setLoginItem } from './login-item.ts';
import { MainWindow } from './main-window.ts';
import { desktopNotices } from './notifications.ts';
import { Overlays } from './overlays/overlays.ts';
import { registerPageScheme, servePages } from './pages.ts';
import { PromptWindow } from './prompt-window.ts';
import { quitAtSignOut } from './sign-out.ts';
import { TrayIcon } from './tray.ts';
import { pageEncoder } from './video/page-encoder.ts';

/** The console runs all day beside other work, so it keeps Chromium to as few processes as it can. */
function keepSmall(): void {
  app.disableHardwareAcceleration();
  app.commandLine.appendSwitch('disable-software-rasterizer');
  app.commandLine.appendSwitch('process-per-site');
  app.commandLine.appendSwitch('enable-features', 'NetworkServiceInProcess2');
  app.commandLine.appendSwitch('disable-features', 'SpareRendererForSitePerProcess');
}

function followLoginSetting(wanted: boolean): void {
  try {
    setLoginItem(wanted);
  } catch (error) {
    void dialog.showMessageBox({ message: 'Start at login could not be changed.', detail: messageOf(error) });
  }
}

/** A second `deskhand` asks for the window only once, and may do so while the host is still starting. */
function hearWindowWishes() {
  let wanted = !inBackground(process.argv);
  let show = (): void => void (wanted = true);
  app.on('second-instance', (_event, argv) => inBackground(argv) || show());
  return (showWindow: () => void): void => {
    show = showWindow;
    if (wanted) show();
  };
}

function openConsole(operator: OperatorApi, serveWishes: (showWindow: () => void) => void): () => void {
  servePages();
  Menu.setApplicationMenu(
    Menu.buildFromTemplate([
      { label: 'Deskhand', submenu: [{ role: 'close' }, { role: 'quit', accelerator: 'Ctrl+Q' }] },
      { label: 'View', submenu: [{ role: 'zoomIn' }, { role: 'zoomOut' }, { role: 'resetZoom' }] },
    ]),
  );
  const mainWindow = new MainWindow(operator);
  const promptWindow = new PromptWindow(operator);
  const overlays = new Overlays(operator);
  const tray = new TrayIcon(operator, mainWindow.show);
  const notices = desktopNotices(mainWindow.show);
  let inUse = false;
  let startsAtLogin: boolean | undefined;
  mainWindow.focusChanges.subscribe((focused) => promptWindow.setConsoleInUse((inUse = focused)));
  serveWishes(mainWindow.show);
  return operator.subscribe((state) => {
    promptWindow.update(state);
    tray.update(state);
    notices.update(state, inUse);
    if (state.settings.start_at_login !== startsAtLogin)
      followLoginSetting((startsAtLogin = state.settings.start_at_login));
    if (!state.desktop.drawsOverlays) overlays.update(state);
  });
}

/** Only a window hears of it, and in the tray the console has no other. */
async function hearSignOut(): Promise<void> {
  const window = new BaseWindow({ show: false, title: 'Deskhand' });
  quitAtSignOut(window, () => app.quit());
  const { explainDelayAtSignOut } = await loadWindowsSystem();
  explainDelayAtSignOut(window.getNativeWindowHandle().readUInt32LE(), 'Finishing recordings');
}

async function run(home: string): Promise<void> {
  const serveWishes = hearWindowWishes();
  await app.whenReady();
  // A command says at once that its host is suspended. A console that starts meanwhile gives it time to go on.
  const running = await attachToHost(home, { waitsOutSuspension: true });
  const host = running ?? (await startHost({ home, videoEncoder: pageEncoder }));
  const stopWatching = openConsole(host.operator, serveWishes);
  let quitting = false;
  app.on('before-quit', (event) => {
    event.preventDefault();
    if (quitting) return;
    quitting = true;
    stopWatching();
    // The host lets go of held keys and finishes its files first.
    Promise.resolve(host.close()).then(
      () => app.exit(0),
      (error) => fail('Deskhand did not shut down cleanly', error),
    );
  });
  onQuitSignal(() => app.quit());
  if (process.platform === 'win32') await hearSignOut();
  // A console without its host could only show what is no longer true.
  void host.closed.then(() => app.quit());
}

export function start(): void {
  if (process.argv.includes(CHECK_SANDBOX)) return app.exit(0);
  const home = resolveHome();
  const userData = path.join(home, 'console');
  mkdirSync(userData, { recursive: true, mode: 0o700 });
  app.setPath('userData', userData);
  // The lock is in `userData`, so there is one console for each home.
  if (!app.requestSingleInstanceLock()) return app.exit(0);
  // Windows shows an application's notifications under this id, which the installer gives its shortcut.
  if (process.platform === 'win32') app.setAppUserModelId(app.isPackaged ? 'app.deskhand' : process.execPath);
  keepSmall();
  registerPageScheme();
  // With a listener here, Electron stays in the tray after its last window closes.
  app.on('window-all-closed', () => undefined);
  run(home).catch((error) => fail('Deskhand could not start', error));
}
