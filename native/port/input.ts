import type { Point } from './geometry.ts';
import type { WindowHandle } from './windows.ts';

export const modifiers = ['ctrl', 'alt', 'shift', 'super'] as const;
export type Modifier = (typeof modifiers)[number];

// prettier-ignore
export const namedKeys = [
  'enter', 'tab', 'escape', 'backspace', 'delete', 'insert', 'home', 'end', 'pageup', 'pagedown',
  'up', 'down', 'left', 'right', 'space', 'menu', 'capslock', 'numlock', 'scrolllock', 'pause', 'printscreen',
  'f1', 'f2', 'f3', 'f4', 'f5', 'f6', 'f7', 'f8', 'f9', 'f10', 'f11', 'f12',
  'f13', 'f14', 'f15', 'f16', 'f17', 'f18', 'f19', 'f20', 'f21', 'f22', 'f23', 'f24',
  'kp0', 'kp1', 'kp2', 'kp3', 'kp4', 'kp5', 'kp6', 'kp7', 'kp8', 'kp9',
  'kpdecimal', 'kpadd', 'kpsubtract', 'kpmultiply', 'kpdivide',
] as const;

/** A modifier, a named key, or one character (letters in lower case) for the key that types it. */
export type Key = string;

const keypadSigns: Partial<Record<Key, string>> = {
  kpdecimal: '.',
  kpadd: '+',
  kpsubtract: '-',
  kpmultiply: '*',
  kpdivide: '/',
};

/** The one character that a key types, be it on the number pad. */
export function characterOf(key: Key): string | undefined {
  return [...key].length === 1 ? key : (/^kp(\d)$/.exec(key)?.[1] ?? keypadSigns[key]);
}

export type Button = 'left' | 'middle' | 'right';

export type InputEvent =
  | { type: 'move'; to: Point }
  /** With `staysBehind`, posted input must not bring its window forward, though a script could then tell it apart. */
  | { type: 'button'; button: Button; down: boolean; staysBehind?: boolean }
  /** In notches; positive is right and down. */
  | { type: 'wheel'; dx: number; dy: number }
  | { type: 'key'; key: Key; down: boolean }
  /** Literal text, exact on any keymap and with Caps Lock on. "\n" is Enter and "\t" is Tab. */
  | { type: 'text'; text: string };

/** Input that Deskhand did not send. `key` is empty for a key that has no name here. */
export type PersonInput =
  | { type: 'key'; key: Key; down: boolean; modifiers: Modifier[] }
  | { type: 'button'; down: boolean }
  | { type: 'move'; to: Point };

export interface RawInput {
  /**
   * Sends one small chunk through the real pointer and keyboard, and resolves once `window` has handled it,
   * is gone, or cannot be asked. That paces the caller, so no queue of input outlives a Stop.
   */
  send(events: readonly InputEvent[], window: WindowHandle, signal: AbortSignal): Promise<void>;
  /** Releases all that `send` left held, at once, and puts the keymap back. Never waits behind a `send`. */
  release(): Promise<void>;
  pointer(signal: AbortSignal): Promise<Point>;
  /** False while the person's input cannot be heard. Then there is no Stop key, and nothing may be sent. */
  hearsPerson(): boolean;
}
