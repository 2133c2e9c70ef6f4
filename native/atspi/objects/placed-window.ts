import type { Rect, WindowInfo } from '../../port/index.ts';

/**
 * All that AT-SPI needs of a window system is a list of these, topmost first. `area` is the window's whole surface,
 * with any shadow that the application draws.
 */
export type PlacedWindow = WindowInfo & {
  area: Rect;
  /** Its toolkit cannot know where it is on the screen, as under Wayland. */
  knowsNoPlace?: boolean;
  /** No input can be posted to it. */
  dropsPosts?: boolean;
};
