// Wayland gives a tool tip the type of a menu, and Mutter does not tell which of them holds the pointer and keyboard.
// A tool tip is what opens after the pointer has merely moved, while no menu is open.
import { Meta } from './shell.ts';
import type { MetaWindow } from './shell-types.ts';

const SHOWS_WITHIN_MS = 3000;
/** Along a menu bar, one menu closes just before the next opens. */
const NEXT_MENU_MS = 200;

const toolTips = new WeakSet<MetaWindow>();
let [movedAt, menuClosedAt] = [0, 0];

const isMenu = (window: MetaWindow) =>
  window.get_window_type() === Meta.WindowType.DROPDOWN_MENU && !isToolTip(window);

export const isToolTip = (window: MetaWindow): boolean => toolTips.has(window);

export function noteInput(isMove: boolean): void {
  movedAt = isMove ? Date.now() : 0;
}

export function noteOpened(window: MetaWindow, others: MetaWindow[]): void {
  const now = Date.now();
  if (now - movedAt < SHOWS_WITHIN_MS && now - menuClosedAt > NEXT_MENU_MS && !others.some(isMenu))
    toolTips.add(window);
}

export function noteClosed(window: MetaWindow): void {
  if (isMenu(window)) menuClosedAt = Date.now();
}
