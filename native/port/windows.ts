import type { Point, Rect } from './geometry.ts';
import type { OverlayPiece } from './overlays.ts';

/** The native handle: an X window id, an HWND, or GNOME Shell's count of windows. Systems reuse these, so trust it only with its process. */
export type WindowHandle = number;

export interface ProcessIdentity {
  /** Vouched for by the system, not by the window. 0 when the owner cannot be told. */
  pid: number;
  /** An opaque start time that tells a reused pid from the original. */
  started: string;
  /** Full path of the executable; empty when unknown. */
  executable: string;
  /** Lower case, no ".exe". For an interpreter, the name of its script or package. */
  app: string;
  /** The id of the Flatpak, or the name of the snap, that it runs in. */
  package?: string;
}

export interface WindowInfo {
  handle: WindowHandle;
  title: string;
  className: string;
  process: ProcessIdentity;
  /** `popup` is a menu, drop-down or tool tip; `shell` is a desktop, panel or task bar. */
  kind: 'normal' | 'dialog' | 'popup' | 'shell';
  /** The window that this dialog or popup belongs to. A file picker's owner may be in another process. */
  owner?: WindowHandle;
  modal: boolean;
  /** It says of itself that it is a splash screen. */
  splash?: boolean;
  /** An open menu or drop-down that takes all keys and clicks, whichever window is in front. */
  grabsInput?: boolean;
  /** A command of its menu bar can be run only by opening the menus, which takes the keyboard. */
  opensMenus?: boolean;
  /** The area that a capture of this window shows. */
  bounds: Rect;
  /** `bounds` with any frame that the window manager adds around it. */
  frame: Rect;
  /** How many pixels it draws along each of the screen's units, where that is more than one. */
  density?: number;
  /** `hidden` is on another workspace, or cloaked. */
  state: 'normal' | 'maximized' | 'minimized' | 'hidden';
  /** Has the keyboard. */
  active: boolean;
}

export type WindowOperation =
  /** Restores, raises and gives it the keyboard. */
  | { type: 'activate' }
  | { type: 'minimize' | 'maximize' | 'restore' }
  /** Only asks; the application may refuse. */
  | { type: 'close' }
  /** Sets `bounds`, without activating. */
  | { type: 'frame'; bounds: Rect };

export interface Monitor {
  bounds: Rect;
  scale: number;
}

export interface Windows {
  /** Top-level windows, dialogs and open popups, topmost first. Never waits for an application. */
  list(signal: AbortSignal): Promise<WindowInfo[]>;
  /** The window that a click at `point` would reach: click-through windows are passed over. */
  at(point: Point, signal: AbortSignal): Promise<WindowHandle | undefined>;
  /** Sends the request and returns; the caller reads the outcome back with `list`. */
  operate(window: WindowHandle, operation: WindowOperation, signal: AbortSignal): Promise<void>;
  /** Asks for the window to lie just under `below`, or else on top, and leaves the keyboard where it is. */
  restack?(window: WindowHandle, below: WindowHandle | undefined, signal: AbortSignal): Promise<void>;
  monitors(signal: AbortSignal): Promise<Monitor[]>;
  /** Makes one of Deskhand's own overlays take no input and, where the system can, stay out of captures. */
  markOverlay(window: WindowHandle, signal: AbortSignal): Promise<void>;
  /** Where the system draws overlays itself: shows these in place of the last. They go when the host does. */
  drawOverlays?(pieces: OverlayPiece[], signal: AbortSignal): Promise<void>;
}

export function sameProcess(a: ProcessIdentity, b: ProcessIdentity): boolean {
  return a.pid === b.pid && a.started === b.started;
}

export function isOnScreen(window: WindowInfo): boolean {
  return window.state === 'normal' || window.state === 'maximized';
}

/** `window` and every dialog and popup that it owns at any depth, in the order of `all`. */
export function familyOf(window: WindowInfo, all: readonly WindowInfo[]): WindowInfo[] {
  const members = new Set([window.handle]);
  for (const member of members) {
    for (const other of all) if (other.owner === member) members.add(other.handle);
  }
  return all.filter((other) => members.has(other.handle));
}
