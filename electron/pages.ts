import { app, protocol, session, type BrowserWindow, type WebPreferences } from 'electron';
import { readPage } from '../host/index.ts';

const SCHEME = 'deskhand';
const ORIGIN = `${SCHEME}://console`;
/** A page that cannot start must not keep the host, which shares this process, busy. */
const RELOAD_AFTER_MS = 500;

export const lockedDown: WebPreferences = {
  sandbox: true,
  contextIsolation: true,
  nodeIntegration: false,
  spellcheck: false,
  webgl: false,
};

/** Must run before the application is ready. */
export function registerPageScheme(): void {
  protocol.registerSchemesAsPrivileged([{ scheme: SCHEME, privileges: { standard: true, secure: true } }]);
  app.on('web-contents-created', (_event, contents) => {
    contents.setWindowOpenHandler(() => ({ action: 'deny' }));
    contents.on('will-navigate', (event) => {
      if (!isConsolePage(event.url)) event.preventDefault();
    });
  });
}

export function servePages(): void {
  // Most web APIs check first, and ask only if the check says no. Without a handler, either says yes.
  const allowed = (permission: string) => permission === 'clipboard-sanitized-write';
  session.defaultSession.setPermissionCheckHandler((_contents, permission) => allowed(permission));
  session.defaultSession.setPermissionRequestHandler((_contents, permission, answer) =>
    answer(allowed(permission)),
  );
  protocol.handle(SCHEME, async (request) => {
    const page = await readPage(new URL(request.url).pathname);
    return page ? new Response(page.content, page) : new Response('Not found', { status: 404 });
  });
}

export function isConsolePage(url: string): boolean {
  return url.startsWith(`${ORIGIN}/`);
}

export function loadPage(window: BrowserWindow, page: string): void {
  // A load fails when the window closes or moves on to another address first.
  window.loadURL(`${ORIGIN}/${page}`).catch(() => undefined);
}

/** Stop, a prompt or a banner must not be lost with a page that crashed or was killed. */
export function reloadWhenGone(window: BrowserWindow): void {
  window.webContents.on('render-process-gone', () => setTimeout(reload, RELOAD_AFTER_MS, window));
}

/** Reloading a page that has died activates its window if that shows, which would take the keyboard from someone. */
function reload(window: BrowserWindow): void {
  if (window.isDestroyed()) return;
  if (window.isMinimized()) return void window.once('restore', () => window.reload());
  if (window.isVisible() && !window.isFocused()) {
    window.hide();
    window.webContents.once('did-finish-load', () => window.showInactive());
  }
  window.reload();
}
