// Under Wayland the compositor places a popup, and its toolkit goes on believing in another place. What hangs under
// the control that opened it is therefore put where the popup's window really is.
import { centre, type Rect } from '../../port/index.ts';
import type { Accessible } from '../objects/accessible.ts';
import { toScreen, type Projection } from '../objects/projection.ts';
import type { NativeRole } from '../objects/vocabulary.ts';
import type { Surroundings } from './describe.ts';

/** A list's frame, and the arrows above and below a long one. */
const [MAX_SIDES, MAX_ENDS] = [24, 48];
const OFF_CENTRE = 2;

/** Nothing for an item whose menu the compositor has not placed yet. */
export function projectionFor(
  { app }: Accessible,
  role: NativeRole,
  extents: Rect | undefined,
  { projection, parent }: Surroundings,
): Projection | undefined {
  const { popups } = projection;
  if (!popups || !extents) return projection;
  if (app.toolkit === 'gtk3' && parent === 'menu') {
    const holds = popups.find(
      (popup) =>
        popup.projection &&
        Math.abs(centre(toScreen(popup.projection, extents)).x - centre(popup.bounds).x) <= OFF_CENTRE,
    );
    return holds && { ...projection, ...holds.projection };
  }
  if (app.toolkit !== 'qt' || !(role === 'popup menu' || (role === 'list' && parent === 'combo box')))
    return projection;
  const believed = toScreen(projection, extents);
  const [best] = popups
    .map(({ bounds }) => ({
      bounds,
      sides: bounds.width - believed.width,
      ends: bounds.height - believed.height,
    }))
    .filter(({ sides, ends }) => sides >= 0 && sides <= MAX_SIDES && ends >= 0 && ends <= MAX_ENDS)
    .sort((a, b) => a.sides + a.ends - b.sides - b.ends);
  if (!best) return projection;
  const { bounds, sides, ends } = best;
  const { x, y } = projection.origin;
  return {
    ...projection,
    origin: { x: x + bounds.x + sides / 2 - believed.x, y: y + bounds.y + ends / 2 - believed.y },
  };
}
