import {
  centre,
  contains,
  flatten,
  type Control,
  type ControlNode,
  type Role,
} from '../../contract/index.ts';
import { isPainted } from '../../session/actions/text/painted-grid.ts';
import { changesBetween, onlyFocusChanged } from '../../session/shown/changes.ts';
import { isWorked, lineageOf, type Lineage } from '../hit.ts';
import type { Sight } from '../seeing/sight.ts';

const fieldRoles = new Set<Role>(['edit', 'combo box', 'spinner', 'slider', 'check box']);
const rowRoles = new Set<Role>(['list item', 'data item', 'tree item', 'tab item']);
/** A drop-down's button or a date's month lies no deeper in its field. */
const MAX_PART_DEPTH = 4;

export const isField = ({ role, can, password, readOnly }: Control): boolean =>
  !!password ||
  (fieldRoles.has(role) && !(role === 'edit' && readOnly)) ||
  (can.includes('text') && !rowRoles.has(role));

export const isRow = ({ role }: Control): boolean => rowRoles.has(role);

export const takesText = ({ can, role }: Control): boolean => can.includes('text') || role === 'edit';

/** The field that a control is, or is a part of. */
export function fieldIn(lineage: Lineage): ControlNode | undefined {
  return lineage.slice(0, MAX_PART_DEPTH).findLast(isField);
}

/** The same for a control that was read by itself. A drop-down's own button has the focus, and may be in no tree. */
export function fieldWith(sight: Sight | undefined, { id, role, bounds }: Control): ControlNode | undefined {
  const lineage = sight && lineageOf(sight.tree.root, (node) => node.id === id);
  if (lineage || role !== 'button' || !bounds) return lineage && fieldIn(lineage);
  const isAround = (node: Control) =>
    node.role === 'combo box' && !node.offscreen && !!node.bounds && contains(node.bounds, centre(bounds));
  return sight?.tree.nodes().findLast(isAround);
}

/** As `set_value` takes it. A cell, and a drop-down of some toolkits, has its value as its name. */
export function valueOf({ role, checked, value, name, drawsOwnList }: Control): string {
  if (role === 'check box') return String(checked === true);
  return value ?? (role === 'data item' || (role === 'combo box' && !drawsOwnList) ? name : '');
}

/** A drop-down of a page's own making may be empty itself, and have its option written over it. */
export function writtenOver(sight: Sight | undefined, { id }: Control): string | undefined {
  const box = sight?.tree.find(id)?.control.bounds;
  const isOver = ({ role, name, offscreen, bounds }: Control) =>
    role === 'text' && !!name && !offscreen && !!box && !!bounds && contains(box, centre(bounds));
  return sight?.tree.nodes().find(isOver)?.name;
}

/** Whether more has changed than the focus, and than what leaving a field does to it. */
export function hasChanged(before: Sight, after: Sight | undefined): boolean {
  if (!after) return true;
  const { added, removed, changed } = changesBetween(before.tree.root, after.tree.root);
  return (
    [...added, ...removed].some(({ role }) => role !== 'tool tip') ||
    changed.some(
      (change) => !onlyFocusChanged(change) && !isField(change.now) && change.now.role !== 'menu item',
    )
  );
}

/** The radio buttons, rows and tabs that have become the chosen ones, and the check boxes that have changed. */
export function newlyChosen(before: Sight, after: Sight): ControlNode[] {
  return after.tree.nodes().filter((now) => {
    const was = before.tree.find(now.id)?.control;
    if (now.role === 'check box') return !!was && was.checked !== now.checked;
    if (now.role === 'radio button') return !!was && !was.checked && !!now.checked;
    return isRow(now) && !!now.selected && !was?.selected && !now.offscreen;
  });
}

export function opensDialog(before: Sight, after: Sight | undefined): boolean {
  const isNew = ({ role, id }: Control) => role === 'dialog' && !before.tree.find(id);
  return !!after?.tree.nodes().some(isNew);
}

/**
 * The grid or canvas that has the keyboard, where the application paints what is in it. The one that had it `earlier`
 * keeps it while its editor or list has the focus, or for a moment nothing has.
 */
export function paintedFocusIn(sight: Sight | undefined, earlier?: Control): ControlNode | undefined {
  const focused = sight?.tree.nodes().filter((node) => node.focused && node.window === undefined) ?? [];
  const grid = earlier && sight?.tree.find(earlier.id)?.control;
  if (
    grid &&
    !grid.offscreen &&
    focused.every((node) => flatten(grid).includes(node) || flatten(node).includes(grid))
  )
    return grid;
  return focused.findLast((node) => isPainted(node) && !isWorked(node));
}
