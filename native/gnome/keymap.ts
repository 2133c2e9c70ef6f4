// The Shell tells only the name of its layout. The library that it makes its keymap with makes the same one here.
import koffi from 'koffi';
import { keyOf } from '../linux/keysyms.ts';
import { DeskhandError, type Key } from '../port/index.ts';
import { LAST_KEY, XKB_OFFSET, type KeyboardState } from './protocol.ts';

const [SHIFT, CAPS_LOCK, NUM_LOCK, THIRD_LEVEL] = [1 << 0, 1 << 1, 1 << 4, 1 << 7];
const [SHIFT_KEYSYM, THIRD_LEVEL_KEYSYM] = [0xffe1, 0xfe03];
/** From here on are keys that hardly a keyboard has, such as one for "(". Applications mistake them for others. */
const FIRST_ODD_KEY = 117;

export interface Keymap {
  /** The keys to press, in order, for a character or a named key. */
  keysFor: Map<string, number[]>;
  /** The same for the letters of a chord, which take no notice of Caps Lock or of a layout that has none. */
  chordKeysFor: Map<Key, number[]>;
  names: Map<number, Key>;
}

function loadXkb() {
  const library = koffi.load('libxkbcommon.so.0');
  const names = koffi.struct({ rules: 'str', model: 'str', layout: 'str', variant: 'str', options: 'str' });
  return {
    context: library.func('void *xkb_context_new(int)')(0) as unknown,
    compile: library.func('xkb_keymap_new_from_names', 'void *', ['void *', koffi.pointer(names), 'int']),
    newState: library.func('void *xkb_state_new(void *)'),
    setState: library.func(
      'int xkb_state_update_mask(void *, uint32, uint32, uint32, uint32, uint32, uint32)',
    ),
    keysymAt: library.func('uint32 xkb_state_key_get_one_sym(void *, uint32)'),
    codePoint: library.func('uint32 xkb_keysym_to_utf32(uint32)'),
    freeState: library.func('void xkb_state_unref(void *)'),
    freeKeymap: library.func('void xkb_keymap_unref(void *)'),
  };
}

let xkb: ReturnType<typeof loadXkb> | undefined;
const compiled = new Map<string, Keymap>();

export function keymapOf({ layout, options, capsLock, numLock }: KeyboardState): Keymap {
  const name = JSON.stringify([layout, options, capsLock, numLock]);
  const keymap =
    compiled.get(name) ?? build(layout, options, (capsLock ? CAPS_LOCK : 0) | (numLock ? NUM_LOCK : 0));
  compiled.set(name, keymap);
  return keymap;
}

function build(id: string, options: string[], locks: number): Keymap {
  const { context, compile, newState, setState, keysymAt, codePoint, freeState, freeKeymap } = (xkb ??=
    loadXkb());
  const [layout, variant = ''] = id.split('+');
  // As in the Shell, a Latin layout comes second.
  const names = {
    rules: 'evdev',
    model: 'pc105',
    layout: `${layout},us`,
    variant: `${variant},`,
    options: options.join(),
  };
  const keymap: unknown = compile(context, names, 0);
  if (!keymap)
    throw new DeskhandError('input_failed', `The keyboard layout ${JSON.stringify(id)} is not known.`);
  const state: unknown = newState(keymap);
  const keysyms = (held: number, locked: number, group = 0): number[] => {
    setState(state, held, 0, locked, 0, 0, group);
    return Array.from({ length: LAST_KEY + 1 }, (_, code) => keysymAt(state, code + XKB_OFFSET) as number);
  };
  const [plain, latin] = [keysyms(0, 0), keysyms(0, 0, 1)];
  const [shift, third] = [plain.indexOf(SHIFT_KEYSYM), plain.lastIndexOf(THIRD_LEVEL_KEYSYM)];
  const levels: [number, number[]][] = [
    [0, []],
    [SHIFT, [shift]],
    [THIRD_LEVEL, [third]],
    [SHIFT | THIRD_LEVEL, [third, shift]],
  ];
  const tableUnder = (locked: number) => {
    const table = new Map<string, number[]>();
    for (const [held, modifiers] of levels.filter(([, keys]) => !keys.includes(-1))) {
      for (const [code, keysym] of keysyms(held, locked).entries()) {
        const [name, point] = [keyOf(keysym), codePoint(keysym) as number];
        const isNamed = [...name].length > 1;
        const meaning = isNamed ? name : String.fromCodePoint(point);
        // Of the named keys, only the number pad's are reached with a modifier.
        const isUsable = isNamed ? !held || name.startsWith('kp') : point > 0x20 && code < FIRST_ODD_KEY;
        if (isUsable && !table.has(meaning)) table.set(meaning, [...modifiers, code]);
      }
    }
    return table;
  };
  const [keysFor, chordKeysFor] = [tableUnder(locks), tableUnder(locks & NUM_LOCK)];
  for (const [code, keysym] of latin.entries())
    if (/^[a-z]$/.test(keyOf(keysym)) && !chordKeysFor.has(keyOf(keysym)))
      chordKeysFor.set(keyOf(keysym), [code]);
  freeState(state);
  freeKeymap(keymap);
  return {
    keysFor,
    chordKeysFor,
    names: new Map(plain.map((keysym, code) => [code, keyOf(keysym) || keyOf(latin[code] ?? 0)])),
  };
}
