import { centre, type InputEvent } from '../../port/index.ts';
import { toScreen } from '../objects/projection.ts';
import { Grid } from '../reading/grid.ts';
import type { Reading } from '../reading/read-control.ts';
import { scrollToRow, type Poster } from './scrolling.ts';

/** From a row's left edge to the middle of its arrow, in Qt's own styles. */
const ARROW_OFFSET = 9;

/** Qt has no action that unfolds a tree's row, so a click is posted to its arrow, which selects nothing. */
export async function turnBranchInQt(
  { node, control, ancestors: [tree, ...ancestors], match }: Reading,
  expanded: boolean,
  poster: Poster,
): Promise<boolean> {
  if (node.app.toolkit !== 'qt' || !tree || control.cell?.column !== 0 || control.expanded === undefined)
    return false;
  if (control.expanded === expanded) return true;
  const isCut = control.offscreen || (control.shown && control.shown.height < (control.bounds?.height ?? 0));
  if (
    isCut &&
    !(await scrollToRow(await Grid.of(tree), control.cell.row, { node: tree, ancestors, match }, poster))
  )
    return false;
  const [place, view] = await Promise.all([node.extents(), tree.extents()]);
  if (!place || !view || place.x - ARROW_OFFSET <= view.x) return false;
  const to = centre(toScreen(match.projection, { ...place, x: place.x - ARROW_OFFSET, width: 1 }));
  const click: InputEvent[] = [true, false].map((down) => ({ type: 'button', button: 'left', down }));
  // Unless the pointer moves away, the next click there counts as a double click, which an arrow ignores.
  const away = { ...to, x: to.x + 4 * ARROW_OFFSET };
  await poster.post(match, [{ type: 'move', to }, ...click, { type: 'move', to: away }]);
  return true;
}
