import { characterOf, type Key, type Modifier, type namedKeys } from '../port/index.ts';

const functionKeys = Object.fromEntries(Array.from({ length: 24 }, (_, n) => [`f${n + 1}`, 0xffbe + n]));
const keypadDigits = Object.fromEntries(Array.from({ length: 10 }, (_, n) => [`kp${n}`, 0xffb0 + n]));

// prettier-ignore
const keysyms = new Map<Key, number>(Object.entries({
  ...functionKeys,
  ...keypadDigits,
  ...({
    ctrl: 0xffe3, alt: 0xffe9, shift: 0xffe1, super: 0xffeb,
    enter: 0xff0d, tab: 0xff09, escape: 0xff1b, backspace: 0xff08, delete: 0xffff, insert: 0xff63,
    home: 0xff50, end: 0xff57, pageup: 0xff55, pagedown: 0xff56,
    left: 0xff51, up: 0xff52, right: 0xff53, down: 0xff54, space: 0x20, menu: 0xff67,
    capslock: 0xffe5, numlock: 0xff7f, scrolllock: 0xff14, pause: 0xff13, printscreen: 0xff61,
    kpmultiply: 0xffaa, kpadd: 0xffab, kpsubtract: 0xffad, kpdecimal: 0xffae, kpdivide: 0xffaf,
  } satisfies Partial<Record<Modifier | (typeof namedKeys)[number], number>>),
}));

const names = new Map<number, Key>([
  ...[...keysyms].map(([key, keysym]) => [keysym, key] as const),
  // The right-hand modifiers, and the keypad's Enter.
  [0xffe4, 'ctrl'],
  [0xffea, 'alt'],
  [0xffe2, 'shift'],
  [0xffec, 'super'],
  [0xff8d, 'enter'],
]);

const UNICODE = 0x1000000;
const controlKeys: Record<string, Key> = { '\n': 'enter', '\r': 'enter', '\t': 'tab' };

function isLatin1(point: number): boolean {
  return (point >= 0x20 && point < 0x7f) || (point >= 0xa0 && point <= 0xff);
}

/** The keysym of a named key or of one character; none for a control character or an unknown name. */
export function keysymOf(key: Key): number | undefined {
  const named = keysyms.get(controlKeys[key] ?? key);
  if (named) return named;
  const point = key.codePointAt(0);
  if (point === undefined || !/^[^\p{Cc}\p{Cs}]$/u.test(key)) return undefined;
  return isLatin1(point) ? point : UNICODE + point;
}

function characterOfKeysym(keysym: number): string {
  if (isLatin1(keysym)) return String.fromCodePoint(keysym);
  const point = keysym - UNICODE;
  return point > 0xff && point <= 0x10ffff ? String.fromCodePoint(point) : '';
}

/** Empty for a key that has no name here. */
export function keyOf(keysym: number): Key {
  return names.get(keysym) ?? characterOfKeysym(keysym).toLowerCase();
}

interface KeyboardState {
  shift: boolean;
  thirdLevel: boolean;
  capsLock: boolean;
  numLock: boolean;
  group: number;
}

/** What a key with these keysyms types. Empty for a dead key, and for a keysym that is older than Unicode's. */
export function textOf(row: readonly number[], state: KeyboardState): string {
  const [plain = 0, shifted = 0] = row.slice(state.thirdLevel ? 4 : state.group ? 2 : 0);
  const onPad = (keysym: number) => (keyOf(keysym).startsWith('kp') && characterOf(keyOf(keysym))) || '';
  if (onPad(shifted)) return onPad(state.numLock === state.shift ? plain : shifted);
  const lower = characterOfKeysym(plain);
  const upper = shifted ? characterOfKeysym(shifted) : lower.toUpperCase();
  const isLocked = state.capsLock && lower !== upper && lower.toUpperCase() === upper;
  return state.shift === isLocked ? lower : upper;
}
