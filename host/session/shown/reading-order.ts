import type { ControlNode, Rect } from '../../../native/port/index.ts';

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
 * Turns round each run of siblings that is listed backwards, as a GTK grid's are. Nothing else is sorted: an
 * application's own order keeps its panels together, which their places alone would not.
 */
export function inReadingOrder(siblings: readonly ControlNode[]): ControlNode[] {
  const runs: ControlNode[][] = [];
  siblings.forEach((node, index) => {
    const run = runs.at(-1) ?? [];
    const step = stepBetween(siblings[index - 1], node);
    if (step === 'back' || (step === 'either' && run.length > 1)) run.push(node);
    else runs.push([node]);
  });
  return runs.flatMap((run) => run.reverse());
}

/** Open dialogs and menus, topmost first, and then the menu bar, which some windows list after all else. */
export function withLandmarksFirst(siblings: readonly ControlNode[]): ControlNode[] {
  const isWindow = ({ window }: ControlNode) => window !== undefined;
  const rest = siblings.filter((node) => !isWindow(node));
  const bars = rest.filter(({ role }) => role === 'menu bar');
  return [...siblings.filter(isWindow).reverse(), ...bars, ...rest.filter(({ role }) => role !== 'menu bar')];
}
