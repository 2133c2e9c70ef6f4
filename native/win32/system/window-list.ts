import { sameProcess, type ProcessIdentity, type WindowInfo } from '../../port/index.ts';
import { user32 } from '../api/ffi.ts';
import { windowGone } from './access.ts';
import { identityOf } from './processes.ts';
import * as facts from './window-facts.ts';
import { CORE_WINDOW, grabsInput, kindOf, STORE_FRAME } from './window-kinds.ts';

/** The last application seen in each Store frame. A minimised frame gives up its content window. */
const framed = new Map<number, { frameHost: number; process: ProcessIdentity }>();

function processInFrame(frame: number, frameHost: number): ProcessIdentity | undefined {
  const content = facts.descendantWindows(frame).find((child) => facts.classOf(child) === CORE_WINDOW);
  if (content) framed.set(frame, { frameHost, process: identityOf(facts.pidOf(content)) });
  const last = framed.get(frame);
  return last?.frameHost === frameHost && sameProcess(last.process, identityOf(last.process.pid))
    ? last.process
    : undefined;
}

function processOf(window: number, className: string): ProcessIdentity {
  const pid = facts.pidOf(window);
  if (className === STORE_FRAME) return processInFrame(window, pid) ?? identityOf(pid);
  // Windows attributes a console to the program inside it, which would hide that it is a terminal.
  return className === 'ConsoleWindowClass' ? { ...identityOf(pid), app: 'conhost' } : identityOf(pid);
}

function isListed(window: number): boolean {
  if (!user32.IsWindowVisible(window)) return false;
  const { width, height } = facts.outerRect(window);
  if (width <= 1 || height <= 1) return false;
  const className = facts.classOf(window);
  // A ghost is the picture that Windows shows in place of a hung window, under the name of another process.
  if (className === 'SysShadow' || className === 'Ghost') return false;
  if (!facts.isCloaked(window)) return true;
  // The shell keeps many cloaked windows ready. Those that a person would miss have a title and their own frame.
  return className !== CORE_WINDOW && facts.titleOf(window) !== '';
}

/** Menus and drop-down lists have no owner of their own: they belong to the window that their thread serves. */
function ownerOf(window: number, className: string, listed: ReadonlySet<number>): number | undefined {
  const thread = grabsInput(className) ? facts.threadStateOf(window) : undefined;
  const served = thread ? [thread.hwndMenuOwner, thread.hwndActive] : [];
  return [...served, ...facts.ownersOf(window)]
    .map(facts.rootOf)
    .find((other) => other !== window && listed.has(other));
}

function stateOf(window: number): WindowInfo['state'] {
  if (user32.IsIconic(window)) return 'minimized';
  if (facts.isCloaked(window)) return 'hidden';
  return user32.IsZoomed(window) ? 'maximized' : 'normal';
}

export function listWindows(): WindowInfo[] {
  const listed = new Set(facts.topLevelWindows().filter(isListed));
  const foreground = facts.rootOf(user32.GetForegroundWindow());
  for (const frame of framed.keys()) if (!listed.has(frame)) framed.delete(frame);
  const windows = [...listed].map((handle): WindowInfo => {
    const className = facts.classOf(handle);
    const owner = ownerOf(handle, className, listed);
    const modal = owner !== undefined && !user32.IsWindowEnabled(owner);
    const styles = { style: facts.styleOf(handle), extendedStyle: facts.extendedStyleOf(handle) };
    const kind = kindOf({ className, ...styles, owned: owner !== undefined, modal });
    const bounds = facts.visibleRect(handle);
    return {
      handle,
      title: facts.titleOf(handle),
      className,
      process: processOf(handle, className),
      kind,
      owner,
      modal: modal && kind === 'dialog',
      grabsInput: grabsInput(className),
      opensMenus: !user32.GetMenu(handle),
      bounds,
      frame: bounds,
      state: stateOf(handle),
      active: handle === foreground,
    };
  });
  // A window that closed while it was being read has no process any more.
  return windows.filter((window) => window.process.pid);
}

/** The window as it is now, among all others. */
export function locate(handle: number): { window: WindowInfo; all: WindowInfo[] } {
  const all = listWindows();
  const window = all.find((other) => other.handle === handle);
  if (!window) throw windowGone();
  return { window, all };
}
