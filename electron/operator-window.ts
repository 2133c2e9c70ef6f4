import { BrowserWindow, nativeTheme, type BrowserWindowConstructorOptions } from 'electron';
import {
  CHANNEL_OPENED,
  CONSOLE_TITLE,
  OPERATOR_CHANNEL,
  serveOperator,
  type OperatorApi,
  type OperatorChannel,
} from '../host/contract/index.ts';
import { builtFile } from './files.ts';
import { isConsolePage, loadPage, lockedDown, reloadWhenGone } from './pages.ts';

/** A hidden window whose page may use the operator API. No other page in the application can. */
export function createOperatorWindow(
  operator: OperatorApi,
  page: string,
  options: BrowserWindowConstructorOptions,
): BrowserWindow {
  const window = new BrowserWindow({
    title: CONSOLE_TITLE,
    icon: builtFile('icons', 'app.png'),
    backgroundColor: nativeTheme.shouldUseDarkColors ? '#141817' : '#f6f5f1',
    autoHideMenuBar: true,
    show: false,
    ...options,
    webPreferences: { ...lockedDown, preload: builtFile('electron', 'preload.cjs') },
  });
  const contents = window.webContents;
  let channel: OperatorChannel | undefined;

  contents.ipc.on(OPERATOR_CHANNEL, ({ senderFrame }, message: unknown) => {
    if (senderFrame !== contents.mainFrame || !isConsolePage(senderFrame.url)) return;
    if (message !== CHANNEL_OPENED) return channel?.receive(message);
    channel?.close();
    // A reloaded page numbers its calls afresh, so answers to the page before it are dropped.
    let open = true;
    const served = serveOperator(operator, (reply) => {
      if (open && !contents.isDestroyed()) contents.send(OPERATOR_CHANNEL, reply);
    });
    channel = {
      receive: served.receive,
      close() {
        open = false;
        served.close();
      },
    };
  });
  contents.on('render-process-gone', () => channel?.close());
  window.on('closed', () => channel?.close());
  reloadWhenGone(window);
  loadPage(window, page);
  return window;
}
