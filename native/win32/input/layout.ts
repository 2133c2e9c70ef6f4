import { DeskhandError, type Key } from '../../port/index.ts';
import { C } from '../api/constants.ts';
import { user32 } from '../api/ffi.ts';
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
