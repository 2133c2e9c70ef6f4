// Which control a point means, in a tree that was read before the click.
import {
  contains,
  type Control,
  type ControlNode,
  type Point,
  type Role,
  type WindowHandle,
} from '../contract/index.ts';
import type { WindowTree } from '../session/shown/window-tree.ts';

/** A control, and then each one around it, up to its window. */
export type Lineage = readonly [ControlNode, ...ControlNode[]];

// prettier-ignore
const worked = new Set<Role>([
  'button', 'check box', 'combo box', 'data item', 'edit', 'header item', 'hyperlink', 'list item', 'menu item',
  'radio button', 'scroll bar', 'slider', 'spinner', 'split button', 'tab item', 'tree item',
]);
/** What is drawn on a control, and works nothing by itself. */
const drawnOn = new Set<Role>(['text', 'image', 'group', 'pane', 'custom', 'thumb']);

export const isWorked = ({ role, can }: Control): boolean => worked.has(role) || can.includes('invoke');

/** A page draws these over whatever else is at their place. */
const floats = ({ role, nativeRole }: ControlNode) =>
  role === 'dialog' || role === 'menu' || nativeRole === 'listbox';

const areaOf = ({ bounds }: ControlNode) => (bounds ? bounds.width * bounds.height : Infinity);

export function lineageOf(from: ControlNode, wanted: (node: ControlNode) => boolean): Lineage | undefined {
  if (wanted(from)) return [from];
  for (const child of from.children) {
    const below = lineageOf(child, wanted);
    if (below) return [...below, from];
  }
  return undefined;
}

/** What is at `point` of one of the tree's windows. Nothing, if the tree was read while that window did not show. */
export function hit(tree: WindowTree, holder: WindowHandle, point: Point): Lineage | undefined {
  const [window] = lineageOf(tree.root, (node) => node.window === holder) ?? [];
  if (!window) return undefined;
  const found: Lineage[] = [];
  const visit = (node: ControlNode, around: ControlNode[]) => {
    const { bounds, shown = bounds, offscreen, behindDialog } = node;
    const lineage = [node, ...around] as const;
    if (shown && !offscreen && behindDialog === undefined && contains(shown, point)) found.push(lineage);
    for (const child of node.children) if (child.window === undefined) visit(child, [...lineage]);
  };
  visit(window, []);
  const [layer = window] = found.findLast(([node]) => floats(node)) ?? [];
  const [smallest = [window] as const] = found
    .filter((lineage) => lineage.includes(layer))
    .reverse()
    .sort(([a], [b]) => areaOf(a) - areaOf(b));
  return meant(smallest);
}

/** A click on a button's text or icon is a click on the button. A page of tabs is no part of its tab. */
function meant(lineage: Lineage): Lineage {
  const at = lineage.findIndex((node) => isWorked(node) || !drawnOn.has(node.role));
  const [control, ...around] = lineage.slice(Math.max(0, at));
  const [{ bounds: inner }] = lineage;
  const holds = control?.bounds && inner && contains(control.bounds, inner);
  return control && holds && worked.has(control.role) ? [control, ...around] : lineage;
}
