import type { Point, Rect } from '../../port/index.ts';
import type { PlacedWindow } from './placed-window.ts';

/** How the toolkit's units lie on the screen. */
export interface Projection {
  scale: number;
  /** Where the toolkit's origin is on the screen. */
  origin: Point;
  /** The open menus and lists, where the toolkit cannot know their places. */
  popups?: Pick<PlacedWindow, 'bounds' | 'area'>[];
}

/** A toolkit's helper window of one pixel would fit any other at some scale. */
const MAX_SCALE = 8;
const [MAX_BORDER, MAX_TITLE_BAR] = [16, 64];

export const IDENTITY: Projection = { scale: 1, origin: { x: 0, y: 0 } };

/**
 * Compares the toolkit's idea of a top-level window with the server's. Toolkits differ in whether they count the
 * frame or the shadow, and they divide by their scale factor. Nothing, if no rectangle has that shape.
 */
export function project(
  own: Rect,
  window: Pick<PlacedWindow, 'bounds' | 'frame' | 'area' | 'density'>,
): Projection | undefined {
  const fits = [window.bounds, window.frame, window.area].map((rect) => {
    const ratio = (rect.width + rect.height) / (own.width + own.height);
    // Scale factors are mostly round, and the sizes that they give are rounded.
    const round = Math.round(ratio * 20) / 20;
    const errorAt = (scale: number) =>
      Math.max(Math.abs(rect.width / scale - own.width), Math.abs(rect.height / scale - own.height));
    const isRound = errorAt(round) <= 1.5;
    const scale = isRound ? round : ratio;
    const origin = { x: rect.x - own.x * scale, y: rect.y - own.y * scale };
    return {
      scale,
      origin,
      error: errorAt(scale),
      rank: errorAt(scale) + (scale === 1 ? 0 : isRound ? 2 : 4),
    };
  });
  const [best] = fits
    .filter(({ error, scale }) => error <= 1.5 && scale * (window.density ?? 1) >= 0.5 && scale <= MAX_SCALE)
    .sort((a, b) => a.rank - b.rank);
  return best && { scale: best.scale, origin: best.origin };
}

/** Under Wayland, Qt draws a frame around its window, and tells only of what is inside. Three sides of it are alike. */
export function projectInsideFrame(own: Rect, { bounds, area }: PlacedWindow): Projection | undefined {
  // A monitor's whole scale, where the screen is counted in physical pixels.
  const scale = Math.max(1, Math.floor(bounds.width / own.width));
  for (const { x, y, width, height } of [bounds, area]) {
    const border = (width / scale - own.width) / 2;
    const top = height / scale - own.height - border;
    if (border >= 0 && border <= MAX_BORDER && top >= border && top <= MAX_TITLE_BAR)
      return { scale, origin: { x: x + (border - own.x) * scale, y: y + (top - own.y) * scale } };
  }
  return undefined;
}

export function toScreen({ scale, origin }: Projection, rect: Rect): Rect {
  return {
    x: Math.round(origin.x + rect.x * scale),
    y: Math.round(origin.y + rect.y * scale),
    width: Math.round(rect.width * scale),
    height: Math.round(rect.height * scale),
  };
}

export function fromScreen({ scale, origin }: Projection, { x, y }: Point): Point {
  return { x: Math.floor((x - origin.x) / scale), y: Math.floor((y - origin.y) / scale) };
}
