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
  // A load fails when the window closes or its page dies first.
  window.loadURL(`${ORIGIN}/${page}`).catch(() => undefined);
}

/**
 * For a window whose address changes: it loads the last one given, and never while a load is under way.
 * With a debugger attached, a load that overtakes another can crash the renderer that all pages share.
 */
export function pageSwitch(window: BrowserWindow): (page: string) => void {
  const contents = window.webContents;
  let wanted: string | undefined;
  let begun: string | undefined;
  const catchUp = () => {
    if (window.isDestroyed() || contents.isLoading() || contents.isCrashed()) return;
    if (wanted !== undefined && wanted !== begun) loadPage(window, (begun = wanted));
  };
  contents.on('did-stop-loading', () => setImmediate(catchUp));
  // A page that has died is reloaded at the last address that it had reached.
  contents.on('render-process-gone', () => (begun = undefined));
  return (page) => {
    wanted = page;
    catchUp();
  };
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
