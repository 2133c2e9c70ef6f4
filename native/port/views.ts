import type { ControlNode, Role, View } from './nodes.ts';

type Blanks = NonNullable<ControlNode['blanks']>;

const containers = new Set<Role>(['pane', 'group', 'custom']);
const decoration = new Set<Role>(['separator', 'scroll bar', 'thumb', 'title bar']);

const MIN_CANVAS = 100;
const MAX_FILLED_SHARE = 0.1;

function isWrapper(node: ControlNode): boolean {
  if (!containers.has(node.role) || node.window !== undefined) return false;
  // A canvas that takes keys is there to be named, whether or not it has the focus now.
  const { width = 0, height = 0 } = node.bounds ?? {};
  const isCanvas = node.role === 'custom' && !node.children.length && Math.min(width, height) >= MIN_CANVAS;
  if (isCanvas && node.can.includes('focus')) return false;
  const interactive = node.can.some((can) => can !== 'scroll' && can !== 'focus');
  return !(node.name || node.automationId || node.value || node.omitted || interactive);
}

/** A painted grid has no children but the editor of its current cell. */
function isMostlyEmpty(node: ControlNode): boolean {
  const area = ({ bounds, offscreen }: ControlNode) =>
    bounds && !offscreen ? bounds.width * bounds.height : 0;
  return node.children.reduce((sum, child) => sum + area(child), 0) < MAX_FILLED_SHARE * area(node);
}

function isDecoration(node: ControlNode): boolean {
  return decoration.has(node.role) || (node.role === 'image' && !node.name);
}

/** Derives a view from a raw tree, for toolkits that have no views of their own. The root always stays. */
export function foldToView(root: ControlNode, view: View): ControlNode {
  if (view === 'raw') return root;
  const kept = (node: ControlNode): ControlNode => {
    const blanks: Blanks = [];
    const children = node.children.flatMap((child) => fold(child, blanks));
    return blanks.length ? { ...node, children, blanks } : { ...node, children };
  };
  const fold = (node: ControlNode, blanks: Blanks): ControlNode[] => {
    if (view === 'content' && isDecoration(node)) return [];
    if (!isWrapper(node)) return [kept(node)];
    const { role, children, offscreen, bounds, shown = bounds } = node;
    if (!offscreen && shown && isMostlyEmpty(node)) blanks.push({ box: shown, role });
    return node.focused ? [kept(node)] : children.flatMap((child) => fold(child, blanks));
  };
  return kept(root);
}
