// Java's bridge adds a control's place to that of its accessible parent. For a menu's item and a tab's page that is not
// the container in which it lies, so their true places are found with the bridge's hit test, which is right.
import type { Point, Rect } from '../../port/index.ts';
import type { Accessible } from './accessible.ts';

/** How far above or below its menu an item is looked for. */
const REACH = 1200;
const BESIDE = 12;

/** Nothing, if it is nowhere near. */
export async function truePlaceInJava(node: Accessible, told: Rect): Promise<Rect | undefined> {
  const parent = await node.parent();
  const role = parent && (await parent.stableFacts()).role;
  if (!parent || (role !== 'menu' && role !== 'page tab')) return told;
  const holds = (x: number, y: number) => node.ask<boolean>('Component', 'Contains', 'iiu', x, y, 0);
  const [opener, outer] = await Promise.all([
    parent.extents(),
    parent.parent().then((one) => one?.extents()),
  ]);
  if (!opener || !(await node.states()).has('showing')) return undefined;
  const likely =
    role === 'page tab' && outer
      ? [{ x: outer.x - opener.x, y: outer.y - opener.y }]
      : [
          { x: 0, y: opener.height },
          { x: opener.width, y: 0 },
        ];
  const middles = likely.map(({ x, y }) => ({
    x: told.x + x + (told.width >> 1),
    y: told.y + y + (told.height >> 1),
  }));
  const inside = (await firstInside(middles, holds)) ?? (await firstInside(around(opener, told), holds));
  if (!inside) return undefined;
  const [x, y] = await Promise.all([
    edgeBefore(inside.x, told.width, (at) => holds(at, inside.y)),
    edgeBefore(inside.y, told.height, (at) => holds(inside.x, at)),
  ]);
  return { ...told, x, y };
}

/** A menu that would leave the screen opens to the other side. */
function around(opener: Rect, { height }: Rect): Point[] {
  const columns = [opener.x - BESIDE, opener.x + BESIDE, opener.x + opener.width + BESIDE];
  const rows = Array.from(
    { length: (2 * REACH) / Math.max(height, BESIDE) },
    (_, row) => row * Math.max(height, BESIDE),
  );
  return columns.flatMap((x) =>
    rows.map((down) => ({ x, y: opener.y - REACH + down })).filter(({ y }) => y >= 0),
  );
}

async function firstInside(points: Point[], holds: (x: number, y: number) => Promise<boolean>) {
  return points[(await Promise.all(points.map(({ x, y }) => holds(x, y)))).indexOf(true)];
}

/** The least coordinate that is inside, which is at most `length` before one that is. */
async function edgeBefore(inside: number, length: number, holds: (at: number) => Promise<boolean>) {
  let [out, within] = [inside - length, inside];
  while (within - out > 1) {
    const middle = (out + within) >> 1;
    if (await holds(middle)) within = middle;
    else out = middle;
  }
  return within;
}
