import { DeskhandError, type Key, type Modifier } from '../../port/index.ts';
import { C } from '../api/constants.ts';
import { user32 } from '../api/ffi.ts';
import { textBuffer, textIn } from '../api/memory.ts';
import { threadOf, threadStateOf } from '../system/window-facts.ts';
import { codeOf } from './keys.ts';

/** VkKeyScan's bits for modifiers beyond Shift, Ctrl and Alt. It sets them all where it finds no key. */
const OTHER_MODIFIERS = 0xf800;

/** Each thread has its own keyboard layout. */
export function layoutOf(window: number): number {
  return user32.GetKeyboardLayout(threadOf(threadStateOf(window).hwndFocus || window));
}

export const scanCodeOf = (code: number, layout: number): number =>
  user32.MapVirtualKeyExW(code, C.MAPVK_VK_TO_VSC, layout) & 0xff;

/** The virtual keys to hold for `key`: any modifiers that the layout needs for it, then its own. */
export function codesOf(key: Key, layout: number): number[] {
  const fixed = codeOf(key);
  if (fixed !== undefined) return [fixed];
  const found = key.length === 1 ? user32.VkKeyScanExW(key.charCodeAt(0), layout) : -1;
  if (found & OTHER_MODIFIERS) {
    throw new DeskhandError('invalid_request', `The keyboard layout has no key for ${JSON.stringify(key)}.`, {
      hint: 'Type it as text.',
    });
  }
  const needed = [C.VK_LSHIFT, C.VK_LCONTROL, C.VK_LMENU].filter((_, bit) => found & (0x100 << bit));
  return [...needed, found & 0xff];
}

/** Without this flag, asking would use up a dead key that the application is waiting to combine. */
const LEAVES_KEYBOARD_ALONE = 4;
const [DOWN, LOCKED] = [0x80, 1];
const MAX_UNITS = 8;

/** What a virtual key types. Empty for a dead key, and for a control character. */
export function textOfKey(code: number, held: readonly Modifier[], layout: number): string {
  const state = Buffer.alloc(256);
  if (held.includes('shift')) state[C.VK_SHIFT] = DOWN;
  if (held.includes('ctrl')) state[C.VK_CONTROL] = DOWN;
  if (held.includes('alt')) state[C.VK_MENU] = DOWN;
  state[C.VK_CAPITAL] = user32.GetKeyState(C.VK_CAPITAL) & LOCKED;
  const typed = textBuffer(MAX_UNITS + 1);
  const scanCode = scanCodeOf(code, layout);
  const count = user32.ToUnicodeEx(code, scanCode, state, typed, MAX_UNITS, LEAVES_KEYBOARD_ALONE, layout);
  return textIn(typed)
    .slice(0, Math.max(0, count))
    .replace(/\p{Cc}/gu, '');
}
