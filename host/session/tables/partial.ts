// A page's tables, lists and editors that have drawn only the part in view.
import { flatten, hasCode, isPageControl, type ControlNode } from '../../contract/index.ts';
import { controlLabel } from '../../base/text.ts';
import type { Step } from '../pipeline/step.ts';
import type { Placed, WindowTree } from '../shown/window-tree.ts';
import { drawnPartOf, holdsRows, openInPage } from './open-table.ts';
import type { Scroller } from './scroller.ts';
import type { TableRow } from './source.ts';

/** Each costs a question to the page. */
const MAX_ASKED = 8;
/** What has drawn more controls than this draws them all. */
const MAX_DRAWN = 3000;
/** An editor draws some way beyond its view. */
const LEAST_EDITOR_HEIGHT = 600;
/** An agent's call must be answered in time. */
const SEARCHES_MS = 25_000;

function mayBePartial(node: ControlNode): boolean {
  const { id, role, multiline, bounds, children, offscreen } = node;
  if (!isPageControl(id) || !bounds || (offscreen && !node.grid)) return false;
  if (multiline) return bounds.height >= LEAST_EDITOR_HEIGHT;
  if (!holdsRows(node) || flatten(node).length > MAX_DRAWN) return false;
  const filled = children.reduce((sum, child) => sum + (child.bounds?.height ?? 0), 0);
  return role !== 'list' || children.some((child) => child.offscreen) || bounds.height > 2 * filled;
}

export async function partialIn(step: Step, tree: WindowTree): Promise<Placed[]> {
  const candidates = tree.nodes().filter(mayBePartial).slice(0, MAX_ASKED);
  const asked = candidates.map(async (control) => {
    const placed = { control, holder: tree.holderOf(control) };
    const part = await drawnPartOf(step, placed, false).catch((error: unknown) => {
      if (!hasCode(error, 'unsupported_action', 'stale_observation')) throw error;
    });
    return part?.partial ? [placed] : [];
  });
  return (await Promise.all(asked)).flat();
}

const labelOf = ({ session }: Step, { control, holder }: Placed) =>
  `${controlLabel(control)} [ref=${session.refs.refOf(control, holder)}]`;

/** For a snapshot. */
export async function notePartial(step: Step, tree: WindowTree): Promise<void> {
  for (const part of await partialIn(step, tree))
    step.session.notices.add(
      `${labelOf(step, part)} is partial: only the part in view is here. find and read_text reach the rest.`,
    );
}

export function noteUnsearched(step: Step, part: Placed, why = 'read_text gives it all'): void {
  step.session.notices.add(`${labelOf(step, part)} is partial, and not all of it was searched: ${why}.`);
}

/** Leaves the first row or line with a text that `fits` in view. If there is none, it is put back. */
export async function scrollToText(
  scroller: Scroller,
  part: Placed,
  fits: (text: string) => boolean,
): Promise<boolean> {
  const { step } = scroller;
  const source = await openInPage(scroller, part);
  if (!source) return false;
  const deadline = performance.now() + SEARCHES_MS;
  const has = ({ cells }: TableRow) => cells.some(fits);
  const {
    rows,
    goesOn,
    needsScrolling,
    totalRows = 0,
  } = await source.read({
    isEnough: (added) => added.some(has) || performance.now() > deadline,
  });
  const row = rows.find(has);
  if (row && (await source.cellOf(row, row.cells.findIndex(fits)))) {
    step.session.notices.add(`${labelOf(step, part)} was scrolled to its first match, and may have others.`);
    return true;
  }
  await source.putBack();
  if (needsScrolling) noteUnsearched(step, part, 'to scroll it needs the "act" ability');
  else if (goesOn)
    noteUnsearched(step, part, `time ran out after ${rows.length} rows; read_text goes on from any row`);
  else if (totalRows > rows.length) noteUnsearched(step, part, 'it has other pages');
  return false;
}
