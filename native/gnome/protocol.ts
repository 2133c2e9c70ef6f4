// What the host and the Shell extension agree on. Each message is a line of JSON; a picture's bytes follow its line.
import type { HandOrders } from '../helper/hand-relay.ts';
import type {
  ErrorCode,
  Monitor,
  OverlayPiece,
  Point,
  Rect,
  Size,
  WindowInfo,
  WindowOperation,
} from '../port/index.ts';

/** Raise it for any change that the other side could not follow. */
export const PROTOCOL = 1;
export const UUID = 'deskhand@deskhand.app';
/** Within the session's runtime folder. */
export const SOCKET = 'deskhand-shell/socket';
/** In the extension's folder: what a host must know to be served, and the mark that one is being served. */
export const [KEY_FILE, IN_USE_FILE] = ['key', 'in-use'];
export const MAX_REQUEST_BYTES = 8 * 1024 * 1024;
/** A Wayland message holds about 4,000 bytes, and a client that is sent a longer one is disconnected. */
export const MAX_COMMIT_CHARACTERS = 256;
export const MAX_STROKES = 2000;
/** Of the kernel's codes. A keymap counts its keys from a higher number. */
export const [LAST_KEY, XKB_OFFSET] = [247, 8];

export interface ShellWindow extends Pick<
  WindowInfo,
  'handle' | 'title' | 'className' | 'kind' | 'owner' | 'modal' | 'state' | 'active' | 'frame' | 'density'
> {
  pid: number;
  splash: boolean;
  grabsInput: boolean;
  isX11: boolean;
  /** Its whole surface, with any shadow. */
  area: Rect;
  /** The frame, less a title bar that the Shell draws. */
  bounds: Rect;
}

export interface KeyboardState {
  /** As in "de+nodeadkeys". */
  layout: string;
  options: string[];
  capsLock: boolean;
  numLock: boolean;
  /** An input method would compose the keys that an application gives it. */
  composes: boolean;
  /** The control with the focus takes text from the Shell. */
  takesText: boolean;
}

/** Keys are by the kernel's codes. Buttons are 1 to 3, from the left. */
export type Stroke =
  | { type: 'key' | 'button'; code: number; down: boolean }
  | { type: 'move'; to: Point }
  | { type: 'wheel'; dx: number; dy: number };

/** The person's input. A press has `text` and `at` only during a lesson. */
export type Heard =
  | { type: 'key'; code: number; down: boolean; text?: string }
  | { type: 'button'; number: number; down: boolean; at?: Point }
  | { type: 'move'; to: Point };

export interface Shot {
  /** Changes whenever the window may look different. */
  stamp: string;
  area: Rect;
  bounds: Rect;
  /** Absent if the stamp is the one that the host has. */
  image?: Size & { stride: number; channels: number };
}

export interface ShellApi {
  /** Gives the Shell's process id. */
  hello(greeting: { key: string; protocol: number }): number;
  /** Tries each ability, and gives why the person cannot be heard, if they cannot. */
  selfTest(_: null): string | null;
  /** With `awake`, that window's program goes on drawing while it is covered. */
  layout(request: { awake?: number }): ShellWindow[];
  at(point: Point): number | null;
  operate(request: { window: number; operation: WindowOperation }): void;
  restack(request: { window: number; below?: number }): void;
  monitors(_: null): Monitor[];
  capture(request: { window: number; stamp?: string }): Shot;
  keyboard(_: null): KeyboardState;
  send(strokes: Stroke[]): void;
  commit(text: string): void;
  release(_: null): void;
  pointer(_: null): Point;
  hand(orders: HandOrders): void;
  overlays(pieces: OverlayPiece[]): void;
  readText(_: null): string;
  writeText(text: string): void;
  /** From now on that process is given `text` when it pastes; without a text, what everyone is. */
  borrow(loan: { pid: number; text?: string }): void;
}

export interface Request {
  id: number;
  method: keyof ShellApi;
  argument: unknown;
}

export type ShellEvent =
  | { type: 'windows' }
  | { type: 'display' }
  | { type: 'keyboard' }
  | { type: 'heard'; input: Heard }
  | { type: 'caught'; at?: Point }
  | { type: 'fetched'; pid: number };

export type Message =
  | { event: ShellEvent }
  | { id: number; value: unknown; bytes?: number }
  | { id: number; failure: { code: ErrorCode; message: string } };
