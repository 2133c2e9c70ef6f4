import type { WindowOperation } from '../../port/index.ts';
import { checkedRect, Meta, Refusal, requireDesktop, shell } from './shell.ts';
import type { MetaWindow } from './shell-types.ts';
import { describe, stacked } from './windows.ts';

/** Mutter aborts on much of this for a window that it does not manage. */
function requireManaged(window: MetaWindow): void {
  if (describe(window).kind === 'popup')
    throw new Refusal('unsupported_action', 'A menu or tool tip is placed by its application alone.');
}

export function operate(window: MetaWindow, operation: WindowOperation): void {
  requireManaged(window);
  const time = shell.display.get_current_time_roundtrip();
  const directions = window.set_maximize_flags ? [] : [Meta.MaximizeFlags.BOTH];
  const restore = () => {
    if (window.maximized_horizontally || window.maximized_vertically) window.unmaximize(...directions);
  };
  switch (operation.type) {
    case 'activate':
      requireDesktop();
      window.get_workspace()?.activate(time);
      return window.activate(time);
    case 'close':
      return window.delete(time);
    case 'minimize':
      return window.minimize();
    case 'maximize':
      window.unminimize();
      return window.maximize(...directions);
    case 'restore':
      window.unminimize();
      return restore();
    case 'frame': {
      const wanted = checkedRect(operation.bounds);
      const { bounds, frame } = describe(window);
      const side = (name: keyof typeof wanted) => wanted[name] + frame[name] - bounds[name];
      restore();
      return window.move_resize_frame(true, side('x'), side('y'), side('width'), side('height'));
    }
  }
}

/** Mutter only raises, so those that are to be above it are raised after it. */
export function restack(window: MetaWindow, below?: MetaWindow): void {
  requireManaged(window);
  const all = stacked();
  const above = all.slice(0, below ? all.indexOf(below) + 1 : 0);
  for (const other of [window, ...above.filter((one) => one !== window).reverse()])
    if (describe(other).kind !== 'popup') other.raise();
}
