// How the controls of a page share a line.
import { flatten, isPageControl, type ControlNode } from '../../../native/port/index.ts';
import { quote } from '../../base/text.ts';
import { tableRowLine, tableRowOf } from './table-rows.ts';

/** A row that holds one of these, or more nodes than this, is a part of the layout. */
const ownLines = new Set(['table', 'data grid', 'list', 'tree', 'dialog', 'menu', 'document', 'tab', 'pane']);
const MAX_IN_PART = 12;

export interface LineParts {
  /** A control's own words, ref and states. */
  lineOf(node: ControlNode): string;
  /** The children that have something to say. */
  partsOf(node: ControlNode): ControlNode[];
}

const isCell = ({ role }: ControlNode) => role === 'data item' || role === 'header item';

/** A closed drop-down's options need no refs: `set_value` takes their names. */
export function optionsText({ id, role, expanded, drawsOwnList, children }: ControlNode): string {
  if (role !== 'combo box' || !isPageControl(id) || expanded || drawsOwnList || !children.length) return '';
  if (children.some((option) => option.role !== 'list item')) return '';
  const names = children.map(({ name, enabled }) => quote(name, 80) + (enabled ? '' : ' (disabled)'));
  return ` [options=${names.join(', ')}]`;
}

function fitsOnLine(part: ControlNode): boolean {
  let left = MAX_IN_PART;
  const fits = (node: ControlNode): boolean =>
    left-- > 0 &&
    !ownLines.has(node.role) &&
    !node.omitted &&
    (!!optionsText(node) || node.children.every(fits));
  return fits(part);
}

/** The siblings from `start` on that make one row, if there are several. */
export function rowFrom(siblings: readonly ControlNode[], start: number): ControlNode[] | undefined {
  const rowOf = (node?: ControlNode) => node && (node.inRow ?? tableRowOf(node));
  const row = rowOf(siblings[start]);
  if (row === undefined || rowOf(siblings[start - 1]) === row) return undefined;
  let end = start + 1;
  while (rowOf(siblings[end]) === row) end++;
  const parts = siblings.slice(start, end);
  return parts.length > 1 && parts.every(fitsOnLine) ? parts : undefined;
}

const rowsOfTrees = new WeakMap<ControlNode, Map<ControlNode, ControlNode[]>>();

/** The row that a control of this tree is in, at any depth. */
export function rowAround(control: ControlNode, root: ControlNode): ControlNode[] | undefined {
  if (!isPageControl(control.id)) return undefined;
  let rows = rowsOfTrees.get(root);
  if (!rows) {
    rowsOfTrees.set(root, (rows = new Map<ControlNode, ControlNode[]>()));
    for (const { children } of flatten(root)) {
      const parts = children.filter((child) => !child.inSentence && !child.labels);
      for (const row of parts.flatMap((_, index) => [rowFrom(parts, index) ?? []]))
        for (const node of row.flatMap(flatten)) rows.set(node, row);
    }
  }
  return rows.get(control);
}

/** Whether a control's children are few and plain enough to follow it on its own line. */
export function holdsOneRow(node: ControlNode, parts: readonly ControlNode[]): boolean {
  if (!isPageControl(node.id) || !parts.length) return false;
  const isItem = node.role === 'list item' || node.nativeRole === 'row';
  if (parts.length === 1) return isItem && !node.name && parts.every(fitsOnLine);
  return (isItem || (node.role === 'group' && !node.name)) && rowFrom(parts, 0)?.length === parts.length;
}

/** Words that cannot be worked go without a ref, except the first, by which the row has one. */
export function rowLine(
  parts: readonly ControlNode[],
  { lineOf, partsOf }: LineParts,
  holder?: ControlNode,
): string {
  if (parts[0] && tableRowOf(parts[0]) !== undefined) return tableRowLine(parts, lineOf);
  const piece = (node: ControlNode, needsRef: boolean): string => {
    const inner = optionsText(node) ? [] : partsOf(node);
    const words = node.sentence ?? node.name;
    const isInert = !node.focused && !node.level && !node.value && node.enabled && !node.selected;
    const isPlain =
      isInert && !node.can.length && (isCell(node) || node.role === 'text' || node.role === 'group');
    // A cell is named by all that is in it.
    const repeats =
      isCell(node) &&
      inner.some(({ name, value }) => [name, value].some((one) => one && words.includes(one)));
    const bare = repeats || (!words && inner.length) ? [] : [quote(words)];
    const isBare = isPlain && (!needsRef || !bare.length);
    const own = isBare ? bare : [lineOf(node)];
    const rest = inner.map((child, index) => piece(child, needsRef && isBare && !index));
    return [...own, ...rest].join(' ');
  };
  return parts.map((part, index) => piece(part, !index && !holder)).join(' | ');
}

/** For a control that `holdsOneRow`. A list's item that is only its one part is left out. */
export function itemLine(item: ControlNode, making: LineParts): string {
  const parts = making.partsOf(item);
  if (parts.length === 1 && !item.can.length && !item.focused) return rowLine(parts, making);
  // A row is named by all that is in it.
  const own = making.lineOf(item).replace(item.nativeRole === 'row' ? ` ${quote(item.name)}` : '', '');
  return `${own}: ${rowLine(parts, making, item)}`;
}

/** Beside a page, the browser's own tabs, buttons and address bar. The `browser` tool does their work. */
export function browsersOwn({ id, children }: ControlNode): ControlNode[] {
  if (isPageControl(id) || !children.some((child) => child.role === 'document' && isPageControl(child.id)))
    return [];
  return children.filter((child) => !isPageControl(child.id) && child.window === undefined);
}
