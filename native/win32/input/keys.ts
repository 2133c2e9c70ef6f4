import type { Key, Modifier, namedKeys } from '../../port/index.ts';
import { C } from '../api/constants.ts';

type NumberedKey = `${'f' | 'kp'}${number}`;

/** The left-hand modifiers: the right Alt is AltGr on many layouts. */
const named: Record<Exclude<Modifier | (typeof namedKeys)[number], NumberedKey>, number> = {
  ctrl: C.VK_LCONTROL,
  alt: C.VK_LMENU,
  shift: C.VK_LSHIFT,
  super: C.VK_LWIN,
  enter: C.VK_RETURN,
  tab: C.VK_TAB,
  escape: C.VK_ESCAPE,
  backspace: C.VK_BACK,
  delete: C.VK_DELETE,
  insert: C.VK_INSERT,
  home: C.VK_HOME,
  end: C.VK_END,
  pageup: C.VK_PRIOR,
  pagedown: C.VK_NEXT,
  up: C.VK_UP,
  down: C.VK_DOWN,
  left: C.VK_LEFT,
  right: C.VK_RIGHT,
  space: C.VK_SPACE,
  menu: C.VK_APPS,
  capslock: C.VK_CAPITAL,
  numlock: C.VK_NUMLOCK,
  scrolllock: C.VK_SCROLL,
  pause: C.VK_PAUSE,
  printscreen: C.VK_SNAPSHOT,
  kpdecimal: C.VK_DECIMAL,
  kpadd: C.VK_ADD,
  kpsubtract: C.VK_SUBTRACT,
  kpmultiply: C.VK_MULTIPLY,
  kpdivide: C.VK_DIVIDE,
};

/** Letters and digits keep their codes on every layout, Cyrillic and French ones too. */
const codes = new Map<Key, number>([
  ...Object.entries(named),
  ...Array.from({ length: 24 }, (_, index) => [`f${index + 1}`, C.VK_F1 + index] as const),
  ...Array.from({ length: 10 }, (_, digit) => [`kp${digit}`, C.VK_NUMPAD0 + digit] as const),
  ...[...'abcdefghijklmnopqrstuvwxyz0123456789'].map(
    (key) => [key, key.toUpperCase().charCodeAt(0)] as const,
  ),
]);

const names = new Map<number, Key>([
  ...[...codes].map(([key, code]) => [code, key] as const),
  [C.VK_CONTROL, 'ctrl'],
  [C.VK_RCONTROL, 'ctrl'],
  [C.VK_MENU, 'alt'],
  [C.VK_RMENU, 'alt'],
  [C.VK_SHIFT, 'shift'],
  [C.VK_RSHIFT, 'shift'],
  [C.VK_RWIN, 'super'],
  // What the Pause key gives while Ctrl is down.
  [C.VK_CANCEL, 'pause'],
]);

/** Without the flag, most of these are taken for their twins on the number pad. */
const extended = new Set(
  'super delete insert home end pageup pagedown up down left right menu numlock printscreen kpdivide'
    .split(' ')
    .map((key) => codes.get(key)),
);

export const codeOf = (key: Key): number | undefined => codes.get(key);
export const nameOf = (code: number): Key | undefined => names.get(code);
export const isExtended = (code: number): boolean => extended.has(code);
