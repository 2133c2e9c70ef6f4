// Under Wayland the compositor places a popup, and its toolkit goes on believing in another place. What hangs under
// the control that opened it is therefore put where the popup's window really is.
import type { Point, Rect } from '../../port/index.ts';
import type { Accessible } from '../objects/accessible.ts';
import { toScreen, type Projection } from '../objects/projection.ts';
import type { NativeRole } from '../objects/vocabulary.ts';
import type { Surroundings } from './describe.ts';

/** A list's frame, and the arrows above and below a long one. */
const [MAX_SIDES, MAX_ENDS] = [24, 48];

/** Nothing for an item whose menu the compositor has not placed yet. */
export async function projectionFor(
  node: Accessible,
  role: NativeRole,
  extents: Rect | undefined,
  { projection, parent }: Surroundings,
): Promise<Projection | undefined> {
  const { toolkit } = node.app;
  if (!projection.popups || !extents) return projection;
  if (toolkit === 'gtk3' && parent === 'menu') return ofGtkItem(node, extents, projection);
  const isQtPopup =
    toolkit === 'qt' && (role === 'popup menu' || (role === 'list' && parent === 'combo box'));
  return (isQtPopup && ofQtPopup(extents, projection)) || projection;
}

/** An item spans its menu. Of two menus of that width, it is in the one nearer to where GTK believes it to be. */
async function ofGtkItem(
  item: Accessible,
  extents: Rect,
  projection: Projection,
): Promise<Projection | undefined> {
  const { scale, popups = [] } = projection;
  const own = popups.length ? await item.extentsInWindow() : undefined;
  if (!own) return undefined;
  const origins = popups
    .filter(({ bounds }) => Math.abs(bounds.width - own.width * scale) <= MAX_SIDES)
    .map(({ area }) => ({
      x: area.x + (own.x - extents.x) * scale,
      y: area.y + (own.y - extents.y) * scale,
    }));
  const away = ({ x, y }: Point) => Math.hypot(x - projection.origin.x, y - projection.origin.y);
  const [origin] = origins.sort((a, b) => away(a) - away(b));
  return origin && { ...projection, origin };
}

/** It lies in the middle of the popup that is nearest to it in size. */
function ofQtPopup(extents: Rect, projection: Projection): Projection | undefined {
  const believed = toScreen(projection, extents);
  const [best] = (projection.popups ?? [])
    .map(({ bounds }) => ({
      bounds,
      sides: bounds.width - believed.width,
      ends: bounds.height - believed.height,
    }))
    .filter(({ sides, ends }) => sides >= 0 && sides <= MAX_SIDES && ends >= 0 && ends <= MAX_ENDS)
    .sort((a, b) => a.sides + a.ends - b.sides - b.ends);
  if (!best) return undefined;
  const { bounds, sides, ends } = best;
  const { x, y } = projection.origin;
  return {
    ...projection,
    origin: { x: x + bounds.x + sides / 2 - believed.x, y: y + bounds.y + ends / 2 - believed.y },
  };
}
