// Runs on node.exe: does one thing that has to happen inside a Windows process, and prints the outcome as JSON.
import { once } from 'node:events';
import { closeSync, mkdtempSync, openSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { Worker } from 'node:worker_threads';
import koffi from 'koffi';
import { writePrivateFile, writePrivateFileAsync } from '../../../host/base/atomic-file.ts';
import { EXCLUSIVELY } from '../../../host/base/home-lock.ts';
import { askAtTerminal } from '../../../host/cli/terminal.ts';
import { isElectronAppRunning } from '../../../host/connect/running.ts';
import { publishedPipe } from '../../../host/client/windows-pipe.ts';
import { DeskhandError } from '../../../native/port/index.ts';
import { enterApartment, Scope } from '../../../native/win32/api/com.ts';
import { C } from '../../../native/win32/api/constants.ts';
import { callback, kernel32, msvcrt, user32 } from '../../../native/win32/api/ffi.ts';
import { copyFrom, struct } from '../../../native/win32/api/memory.ts';
import { runNativeMenu } from '../../../native/win32/app/menus.ts';
import { editTraits } from '../../../native/win32/controls/native-controls.ts';
import { Msaa } from '../../../native/win32/msaa/msaa.ts';
import { commandLineOf } from '../../../native/win32/packaged-apps.ts';
import { readAll, replace, withClipboard } from '../../../native/win32/system/clipboard-data.ts';
import { installedApps } from '../../../native/win32/system/installed.ts';
import { markOverlay } from '../../../native/win32/system/overlay.ts';
import { shareBytes } from '../../../native/win32/system/shared-memory.ts';
import { descendantWindows, extendedStyleOf } from '../../../native/win32/system/window-facts.ts';
import { Client } from '../../../native/win32/uia/client.ts';
import { properties } from '../../../native/win32/uia/control.ts';
import { ancestorsOf, argumentsIn, connectedFrom } from '../../../native/win32/system/processes.ts';

const library = koffi.load('user32.dll');
const call = (name: string, ...args: unknown[]) => {
  const typeOf = (arg) => (typeof arg === 'string' ? 'str16' : typeof arg === 'number' ? 'int64' : 'void *');
  return library.func(name, 'int', args.map(typeOf))(...args);
};
const newWindow = (menu = 0) =>
  user32.CreateWindowExW(0, 'STATIC', 'Probe', C.WS_CAPTION, 0, 0, 200, 200, null, menu, null, null);
const [CF_DIB, WM_GETTEXTLENGTH] = [8, 0xe];

const probes = {
  /** Wine's own UI Automation, through the driver's bindings. */
  ownAutomation: (window: string) =>
    Scope.run(async (scope) => {
      enterApartment('multithreaded');
      const element = await scope.share(new Client().automation).ask('ElementFromHandle', Number(window));
      const found = {};
      for (const name of ['name', 'type', 'handle', 'runtimeId', 'enabled'] as const) {
        found[name] = await element.ask('GetCurrentPropertyValueEx', properties[name], 0);
      }
      return found;
    }),

  /** Wine can read only the menus of its own process. Gives each path's command id or error, and any menu left open. */
  async nativeMenus(...paths: string[]) {
    const [GREYED, POPUP, REMOVE, WINDOW_PROCEDURE] = [1, 0x10, 1, -4];
    const [bar, file, exporting] = [call('CreateMenu'), call('CreatePopupMenu'), call('CreatePopupMenu')];
    call('AppendMenuW', bar, POPUP, file, '&File');
    call('AppendMenuW', file, 0, 11, 'Save &As...\tCtrl+Shift+S');
    call('AppendMenuW', file, POPUP, exporting, '&Export');
    call('AppendMenuW', exporting, 0, 12, 'As &CSV');
    call('AppendMenuW', exporting, GREYED, 13, 'As &PDF');
    const window = newWindow(bar);
    const open = new Set();
    const procedure = callback(['ptr', 'ptr', 'uint', 'ptr', 'ptr'], (self, kind, wParam, lParam) => {
      if (kind === C.WM_INITMENUPOPUP) open.add(wParam);
      if (kind === C.WM_UNINITMENUPOPUP) open.delete(wParam);
      return call('DefWindowProcW', self, kind, wParam, lParam);
    });
    call('SetWindowLongPtrW', window, WINDOW_PROCEDURE, procedure);
    const message = struct('MSG');
    const commands = () => {
      const ids: number[] = [];
      while (call('PeekMessageW', message, 0, C.WM_COMMAND, C.WM_COMMAND, REMOVE))
        ids.push(message.readUInt16LE(16));
      return ids;
    };
    const pump = setInterval(() => call('PeekMessageW', message, 0, 0, 0, 0), 1);
    const outcomes = [];
    for (const path of paths) {
      const code = await runNativeMenu(window, path.split('/'), new AbortController().signal).catch(
        (error) => DeskhandError.from(error).code,
      );
      outcomes.push([code, ...commands(), ...open]);
    }
    clearInterval(pump);
    return outcomes;
  },

  /** Whether MSAA would type into the first field: as it is, then with its window disabled as by a modal dialog. */
  msaaTyping: (window: string) =>
    Scope.run(async (scope) => {
      enterApartment('multithreaded');
      const id = `msaa:${descendantWindows(Number(window)).find(editTraits)}::edit`;
      const attempt = () =>
        new Msaa(scope, new AbortController().signal).prepare(id, { type: 'setText', text: 'x' }).then(
          () => 'allowed',
          (error) => DeskhandError.from(error).code,
        );
      const before = await attempt();
      call('EnableWindow', Number(window), 0);
      const after = await attempt();
      call('EnableWindow', Number(window), 1);
      return [before, after];
    }),

  shareTwice: () =>
    [1, 2].map((byte) => {
      try {
        shareBytes('probe', Buffer.of(byte));
        return 'shared';
      } catch (error) {
        return error.message;
      }
    }),

  textLength: (window: string) =>
    call('SendMessageW', descendantWindows(Number(window)).find(editTraits), WM_GETTEXTLENGTH, 0, 0),

  publishedPipe: (home: string) => publishedPipe(home) ?? null,

  /** This process's own end of a loopback connection, and its ancestors. */
  async self() {
    const server = createServer().listen(0, '127.0.0.1');
    await once(server, 'listening');
    const client = connect(server.address().port, '127.0.0.1');
    await once(client, 'connect');
    const { pid, ppid } = process;
    return {
      pid,
      ppid,
      connected: connectedFrom(client.localPort, client.remotePort),
      ancestors: ancestorsOf(pid),
    };
  },

  alwaysOnTop: (window: string) =>
    user32.SetWindowPos(
      Number(window),
      C.HWND_TOPMOST,
      0,
      0,
      0,
      0,
      C.SWP_NOMOVE | C.SWP_NOSIZE | C.SWP_NOACTIVATE,
    ),

  overlay() {
    const window = newWindow();
    markOverlay(window);
    return extendedStyleOf(window);
  },

  overlayOpacity() {
    const [window, opacity] = [newWindow(), Buffer.alloc(1)];
    user32.SetWindowLongW(window, C.GWL_EXSTYLE, C.WS_EX_LAYERED | C.WS_EX_TRANSPARENT);
    markOverlay(window);
    call('GetLayeredWindowAttributes', window, 0, opacity, 0);
    return opacity[0];
  },

  /** Which of these formats are read in order to be put back. */
  clipboardKept: (...names: string[]) =>
    withClipboard(() => {
      const idOf = (name) => user32.RegisterClipboardFormatW(name);
      replace(names.map((name) => [idOf(name), Buffer.from(name)]));
      const kept = new Map(readAll());
      return names.filter((name) => kept.has(idOf(name)));
    }, AbortSignal.timeout(30_000)),

  /** A thread holds the file until it is told that the first try has failed, and then for 100 ms more. */
  async replaceHeld() {
    const file = `${mkdtempSync(`${tmpdir()}/held-`)}/file`;
    writeFileSync(file, 'old');
    writeFileSync(`${file}.draft`, 'draft');
    const scanner = `const { parentPort, workerData } = require('worker_threads'), fs = require('fs');
      const held = fs.openSync(workerData, ${EXCLUSIVELY});
      parentPort.once('message', () => setTimeout(() => fs.closeSync(held), 100)).postMessage('held');`;
    let byRename;
    const whileHeld = async (write) => {
      const worker = new Worker(scanner, { eval: true, workerData: file, execArgv: [], env: {} });
      await once(worker, 'message');
      await (async () => renameSync(`${file}.draft`, file))().catch(({ code }) => (byRename = code));
      worker.postMessage('tried');
      await write();
      return readFileSync(file, 'utf8');
    };
    const sync = await whileHeld(() => writePrivateFile(file, 'new'));
    return { sync, async: await whileHeld(() => writePrivateFileAsync(file, 'newer')), byRename };
  },

  /** As the packaged command: its standard input is no terminal, and a person types "y" and Enter at its console. */
  askAtConsole() {
    Object.defineProperty(process.versions, 'electron', { value: '45' });
    const kernel = koffi.load('kernel32.dll');
    for (const name of ['FreeConsole', 'AllocConsole']) kernel.func(name, 'int', [])();
    const input = kernel.func('CreateFileW', 'int64', [
      'str16',
      'uint',
      'uint',
      'int64',
      'uint',
      'uint',
      'int64',
    ])('CONIN$', 0xc0000000, 3, 0, 3, 0, 0);
    const keys = [...'y\r'].map((character) => {
      const record = Buffer.alloc(20);
      const code = character.toUpperCase().charCodeAt(0);
      [1, 0, 1, 0, 1, code, 0, character.charCodeAt(0)].forEach((word, index) =>
        record.writeUInt16LE(word, index * 2),
      );
      return record;
    });
    kernel.func('WriteConsoleInputW', 'int', ['int64', 'void *', 'uint', 'void *'])(
      input,
      Buffer.concat(keys),
      keys.length,
      Buffer.alloc(4),
    );
    return askAtTerminal('');
  },

  electronLock() {
    const folder = mkdtempSync(`${tmpdir()}/lock-`);
    const none = isElectronAppRunning(folder);
    writeFileSync(`${folder}/lockfile`, '');
    const lock = openSync(`${folder}/lockfile`, EXCLUSIVELY);
    const held = isElectronAppRunning(folder);
    closeSync(lock);
    return { none, held, leftBehind: isElectronAppRunning(folder) };
  },

  async installedForClient() {
    enterApartment('single');
    return { hasProgramData: !!process.env.ProgramData, apps: (await installedApps()).map(({ app }) => app) };
  },

  commandLines: (lists: string) =>
    JSON.parse(lists).map((args) => argumentsIn(`program ${commandLineOf(args)}`)),

  /** Puts a picture of one pixel there if given its colour, and gives that of the one that is there. */
  clipboardImage(colour?: string) {
    user32.OpenClipboard(newWindow());
    const header = struct('BITMAPINFOHEADER', {
      biSize: 40,
      biWidth: 1,
      biHeight: 1,
      biPlanes: 1,
      biBitCount: 32,
    });
    if (colour) {
      const data = Buffer.concat([header, Buffer.from(colour, 'hex')]);
      const memory = kernel32.GlobalAlloc(C.GMEM_MOVEABLE, data.length);
      msvcrt.memcpy(kernel32.GlobalLock(memory), data, data.length);
      kernel32.GlobalUnlock(memory);
      user32.EmptyClipboard();
      user32.SetClipboardData(CF_DIB, memory);
    }
    const image = user32.GetClipboardData(CF_DIB);
    const pixel = image ? copyFrom(kernel32.GlobalLock(image) + header.length, 4).toString('hex') : null;
    user32.CloseClipboard();
    return pixel;
  },

  hide: (window: string, id: string) => call('ShowWindow', call('GetDlgItem', Number(window), Number(id)), 0),

  /** Shows another desktop, as a security prompt does, until its standard input ends. */
  async otherDesktop() {
    const ALL_ACCESS = 0x10000000;
    call('SwitchDesktop', call('CreateDesktopW', 'Secure', 0, 0, 0, ALL_ACCESS, 0));
    await once(process.stdin.resume(), 'end');
    return call('SwitchDesktop', call('OpenDesktopW', 'Default', 0, 0, ALL_ACCESS));
  },
};

const [name, ...args] = process.argv.slice(2);
process.stdout.write(JSON.stringify(await probes[name](...args)), () => process.exit(0));
