// What an agent would otherwise need another call for, once an action has been judged.
import { isPageControl, type Frame, type Rect, type WindowInfo } from '../../../contract/index.ts';
import type { Step } from '../../pipeline/step.ts';
import { readPaintedAreas } from '../../reading/painted-areas.ts';
import type { PaintedArea } from '../../shown/painted-lines.ts';
import type { WindowTree } from '../../shown/window-tree.ts';
import type { Located } from '../../targets/targets.ts';
import { isPainted } from '../text/painted-grid.ts';
import { openedTrees, ownerAfter, ownerBefore, type OwnerBefore } from './other-windows.ts';
import { frameIfAny, pixelChanges } from './pixel-changes.ts';
import type { Aftermath, Before } from './watch.ts';

export interface BeyondBefore {
  frame?: Frame;
  owner?: OwnerBefore;
}

export interface Beyond {
  /** Where the picture changed, for an action on what the tree does not hold. */
  pixels?: Rect[];
  /** Of the dialogs that opened. */
  painted: PaintedArea[];
  /** The owner of the dialog that closed. */
  owner?: OwnerBefore & { after: WindowTree };
  opened: WindowTree[];
}

export async function lookBeyond(step: Step, tree: WindowTree, located?: Located): Promise<BeyondBefore> {
  if (step.pixels) return {};
  const control = located ? located.control : tree.nodes().findLast(({ focused }) => focused);
  const isOnPaint = !!control && isPainted(control) && !isPageControl(control.id);
  const isUntold = !!tree.unavailable || !!located?.pictureMatch || isOnPaint;
  return { frame: isUntold ? await frameIfAny(step) : undefined, owner: await ownerBefore(step) };
}

export async function lookBeyondAgain(
  step: Step,
  { frame, owner, windows }: BeyondBefore & Before,
  { closed, after, opened }: Aftermath,
): Promise<Beyond> {
  if (step.pixels) return { painted: [], opened: [] };
  const pixels = frame && after && (await pixelChanges(step, frame));
  const holders = after
    ? step.family.filter(({ handle }) => !windows.some((old) => old.handle === handle))
    : [];
  const painted = after && holders.length ? await readPaintedAreas(step, after, { holders }) : [];
  const behind = closed && owner ? await ownerAfter(step, owner) : undefined;
  return {
    pixels,
    painted,
    owner: owner && behind && { ...owner, after: behind },
    opened: await openedTrees(step, outside(behind, opened)),
  };
}

/** The windows that are no part of this tree. */
export function outside<Window extends WindowInfo>(
  tree: WindowTree | undefined,
  windows: readonly Window[],
): Window[] {
  const inside = new Set(tree?.nodes().map(({ window }) => window));
  return windows.filter(({ handle }) => !inside.has(handle));
}
