import type { ControlNode, Rect } from '../../../native/port/index.ts';

interface Placed {
  node: ControlNode;
  box: Rect;
}

const MAX_SORTED = 500;
/** Neighbours may share a border. */
const OVERLAP = 2;

const placeOf = (node: ControlNode | undefined) =>
  node && !node.offscreen && !node.cell && node.window === undefined ? node.bounds : undefined;

const isAbove = (one: Rect, other: Rect) =>
  one.y + one.height / 2 < other.y && one.y + one.height < other.y + other.height / 2;
const isLeftOf = (one: Rect, other: Rect) =>
  one.x + one.width / 2 < other.x && one.x + one.width < other.x + other.width / 2;

/** A step up and to the right is also how a forward order begins its next column. */
function stepBetween(from?: ControlNode, to?: ControlNode): 'back' | 'either' | 'forward' {
  const [here, next] = [placeOf(from), placeOf(to)];
  if (!here || !next || isAbove(here, next)) return 'forward';
  if (isAbove(next, here)) return isLeftOf(here, next) ? 'either' : 'back';
  return isLeftOf(next, here) ? 'back' : 'forward';
}

/**
 * Turns round each run of siblings that is listed backwards, as a GTK grid's are. They are sorted only if they still
 * jump about: an application's own order keeps its panels together, which their places alone may not.
 */
export function inReadingOrder(siblings: readonly ControlNode[]): ControlNode[] {
  const runs: ControlNode[][] = [];
  siblings.forEach((node, index) => {
    const run = runs.at(-1) ?? [];
    const step = stepBetween(siblings[index - 1], node);
    if (step === 'back' || (step === 'either' && run.length > 1)) run.push(node);
    else runs.push([node]);
  });
  const turned = runs.flatMap((run) => run.reverse());
  const placed = turned.flatMap((node) => {
    const box = placeOf(node);
    return box ? { node, box } : [];
  });
  const jumpsAbout = placed.some(({ node }, index) => stepBetween(placed[index - 1]?.node, node) === 'back');
  if (!jumpsAbout || placed.length > MAX_SORTED) return turned;
  const sorted = byPlace(placed).map(({ node }) => node);
  return turned.map((node) => (placeOf(node) && sorted.shift()) ?? node);
}

/** Parts them into rows where a gap runs right across, or else into columns, and each part in the same way. */
function byPlace(placed: Placed[]): Placed[] {
  for (const [start, length] of [
    ['y', 'height'],
    ['x', 'width'],
  ] as const) {
    const parts: Placed[][] = [];
    let end = -Infinity;
    for (const one of placed.toSorted((a, b) => a.box[start] - b.box[start])) {
      if (one.box[start] >= end - OVERLAP) parts.push([]);
      parts.at(-1)?.push(one);
      end = Math.max(end, one.box[start] + one.box[length]);
    }
    if (parts.length > 1) return parts.flatMap(byPlace);
  }
  return placed;
}

/** Open dialogs and menus, topmost first, and then the menu bar, which some windows list after all else. */
export function withLandmarksFirst(siblings: readonly ControlNode[]): ControlNode[] {
  const isWindow = ({ window }: ControlNode) => window !== undefined;
  const rest = siblings.filter((node) => !isWindow(node));
  const bars = rest.filter(({ role }) => role === 'menu bar');
  return [...siblings.filter(isWindow).reverse(), ...bars, ...rest.filter(({ role }) => role !== 'menu bar')];
}
