import type { ControlNode } from '../../port/index.ts';
import type { DomNode } from './dom-snapshot.ts';

/** An element that holds more than this is a panel. */
const MAX_PARTS = 16;
const MAX_NODES = 300;
const NEVER_ROWS = new Set([
  '#document',
  'HTML',
  'BODY',
  'MAIN',
  'FORM',
  'FIELDSET',
  'DIALOG',
  'NAV',
  'LABEL',
]);

interface Holding {
  parts: ControlNode[];
  /** It holds a row already. */
  hasRow: boolean;
}

/**
 * Marks the controls of each element that a person takes for a row or a card: it has words and something to work, and
 * they stand on one line, or the element has a twin beside it. Such an element is seldom in the accessibility tree.
 */
export function markRows(nodes: readonly DomNode[], controls: ReadonlyMap<DomNode, ControlNode>): void {
  const holdings = new Array<Holding | 'too many' | undefined>(nodes.length);
  for (const node of nodes.toReversed()) {
    const control = controls.get(node);
    let holding = holdings[node.index];
    if (control && isOnePart(control)) holding = { parts: [control], hasRow: false };
    else if (typeof holding === 'object' && isRow(node, holding, nodes)) {
      for (const part of holding.parts) part.inRow = node.backendId;
      holding.hasRow = true;
    }
    // What is in a list, a cell or a dialog shares no row with what is around that.
    if (control && !isOnePart(control) && control.role !== 'group') holding = 'too many';
    // A group that stays in the tree is one part of the row around it.
    else if (control?.role === 'group' && isKept(control) && typeof holding === 'object')
      holding = { parts: [control], hasRow: holding.hasRow };
    if (!holding || !node.parent) continue;
    holdings[node.parent.index] = joined(holding, holdings[node.parent.index]);
  }
}

function joined(first: Holding | 'too many', later: Holding | 'too many' | undefined): Holding | 'too many' {
  if (!later) return first;
  if (first === 'too many' || later === 'too many' || first.parts.length + later.parts.length > MAX_PARTS)
    return 'too many';
  return { parts: [...first.parts, ...later.parts], hasRow: first.hasRow || later.hasRow };
}

const isKept = ({ name, automationId, focused, can }: ControlNode) =>
  !!(name || automationId || focused) || can.some((one) => one !== 'focus');

/** A link or a button is, whatever is in it. */
function isOnePart(control: ControlNode): boolean {
  const { role, children } = control;
  if (role === 'group') return !children.length && isKept(control);
  if (role === 'data item' || role === 'header item' || role === 'list item') return false;
  return !children.length || ['hyperlink', 'button', 'text', 'combo box'].includes(role);
}

function isRow(node: DomNode, { parts, hasRow }: Holding, nodes: readonly DomNode[]): boolean {
  const isWords = ({ role }: ControlNode) => role === 'text' || role === 'hyperlink' || role === 'group';
  if (NEVER_ROWS.has(node.tag) || parts.length < 2 || !parts.some(isWords)) return false;
  if (
    parts.every(({ can }) => !can.length) &&
    node.styles?.display !== 'flex' &&
    node.styles?.display !== 'grid'
  )
    return false;
  const boxes = parts.flatMap(({ bounds }) => bounds ?? []);
  const isOneLine =
    Math.max(...boxes.map(({ y }) => y)) < Math.min(...boxes.map(({ y, height }) => y + height));
  return isOneLine || (!hasRow && parts.some(({ role }) => role === 'button') && hasTwin(node, nodes));
}

function hasTwin(node: DomNode, nodes: readonly DomNode[]): boolean {
  const kindOf = ({ tag, attributes }: DomNode) => `${tag} ${attributes.class?.trim().split(/\s+/, 1)}`;
  const neighbour = (direction: number) => {
    // Its own nodes are few, and so are those of a twin.
    for (let at = node.index + direction; Math.abs(at - node.index) < MAX_NODES; at += direction) {
      const other = nodes[at];
      if (!other || other === node.parent || (other.parent === node.parent && other.children.length))
        return other;
    }
    return undefined;
  };
  return [-1, 1]
    .map(neighbour)
    .some((other) => other && other !== node.parent && kindOf(other) === kindOf(node));
}
