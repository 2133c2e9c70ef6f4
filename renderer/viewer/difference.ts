import type { Rect } from '../../host/contract/index.ts';

interface Pixels {
  data: Uint8ClampedArray;
  /** Its size, and its place on the screen. */
  area: Rect;
}

const CHANGED = [229, 50, 110];

/**
 * Fades `after` and paints what differs from `before` on it, comparing by place on the screen so that a popup
 * that widens the picture does not shift it. Gives the number of pixels that differ.
 */
export function paintDifference(before: Pixels, after: Pixels): number {
  const { data, area } = after;
  const [dx, dy] = [area.x - before.area.x, area.y - before.area.y];
  let changed = 0;
  for (let y = 0; y < area.height; y++) {
    for (let x = 0; x < area.width; x++) {
      const at = 4 * (y * area.width + x);
      const was = 4 * ((y + dy) * before.area.width + x + dx);
      const shared = x + dx >= 0 && y + dy >= 0 && x + dx < before.area.width && y + dy < before.area.height;
      const same =
        shared &&
        data[at] === before.data[was] &&
        data[at + 1] === before.data[was + 1] &&
        data[at + 2] === before.data[was + 2];
      if (same) data[at] = data[at + 1] = data[at + 2] = 185 + (data[at + 1] ?? 0) * 0.27;
      else {
        data.set(CHANGED, at);
        changed++;
      }
    }
  }
  return changed;
}
