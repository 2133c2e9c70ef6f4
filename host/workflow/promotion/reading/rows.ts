// The row of a table or list that a control is in, and what tells that row from the others.
import { centre, flatten, type ControlNode } from '../../../contract/index.ts';
import { isSheetCell } from '../../../session/actions/aim.ts';
import { plainCell } from '../../../session/tables/columns.ts';
import { above, inTree } from './move.ts';

export interface Cell {
  node: ControlNode;
  text: string;
  header?: string;
  /** How a step names its column. A list of one column needs no name. */
  column?: string;
  /** No other row in view has this text in this column. */
  isUnique: boolean;
}

export interface Row {
  table: ControlNode;
  cells: Cell[];
  /** The one that is, or holds, the control. */
  own?: Cell;
  /** From 1. */
  number: number;
  isSelected?: boolean;
}

const tables = new Set(['table', 'data grid', 'tree', 'list']);
export const isRowPart = ({ role, nativeRole }: ControlNode): boolean =>
  ['data item', 'list item', 'tree item'].includes(role) || /^(table )?row$/.test(nativeRole);

const textOf = (cell: ControlNode) =>
  plainCell(
    flatten(cell)
      .map(({ name, value }) => value || name)
      .find(Boolean) ?? '',
  ).trim();

/** Each row as its own node, if it has one, and its cells. */
function rowsOf(table: ControlNode): { node?: ControlNode; cells: ControlNode[] }[] {
  const rows = new Map<string | number, { node?: ControlNode; cells: ControlNode[] }>();
  const visit = (node: ControlNode) => {
    if (!isRowPart(node)) return tables.has(node.role) || node.children.forEach(visit);
    const mark = node.cell?.row ?? (node.role === 'data item' ? node.inRow : undefined);
    const cells =
      mark !== undefined
        ? []
        : node.children.filter(({ role }) => role === 'data item' || role === 'header item');
    const key = mark ?? node.id;
    const row = rows.get(key) ?? { node: key === node.id ? node : undefined, cells: [] };
    row.cells.push(...(cells.length ? cells : [node]));
    if (row.cells.some(({ role }) => role !== 'header item')) rows.set(key, row);
    if (node.role === 'tree item') node.children.filter((child) => !cells.includes(child)).forEach(visit);
  };
  table.children.forEach(visit);
  return [...rows.values()];
}

export function rowAround(root: ControlNode | undefined, control?: { id: string }): Row | undefined {
  const node = inTree(root, control);
  const chain = node && !isSheetCell(node) ? [node, ...above(root, node)] : [];
  const table = chain.slice(1).find(({ role }) => tables.has(role));
  if (!table) return undefined;
  const rows = rowsOf(table);
  const row = chain
    .map((part) => rows.find(({ node, cells }) => node === part || cells.includes(part)))
    .find(Boolean);
  if (!row) return undefined;
  const headers = flatten(table).filter(
    (one) => one.role === 'header item' && !rows.some(({ cells }) => cells.includes(one)),
  );
  const cells = row.cells.map((cell, at): Cell => {
    const x = cell.bounds && centre(cell.bounds).x;
    const over = headers.findLast(
      ({ bounds }) => bounds && x !== undefined && x >= bounds.x && x < bounds.x + bounds.width,
    );
    const header = (over && textOf(over)) || undefined;
    const text = textOf(cell);
    const alike = rows.filter(({ cells: { [at]: other } }) => other && textOf(other) === text);
    const column = header ?? (row.cells.length > 1 ? String(at + 1) : undefined);
    return { node: cell, text, header, column, isUnique: !!text && alike.length === 1 };
  });
  return {
    table,
    cells,
    own: cells.find((cell) => chain.includes(cell.node)),
    number: (row.cells[0]?.cell?.row ?? rows.indexOf(row)) + 1,
    isSelected:
      row.node?.selected ?? row.cells.map(({ selected }) => selected).find((state) => state !== undefined),
  };
}

/** The cell by which a person would name the row: one that holds an earlier value, else the first with a name or a code. */
export function keyOf(
  { cells }: Row,
  wasEntered: (text: string) => boolean,
  preferred?: Cell,
): Cell | undefined {
  const unique = cells.filter(({ isUnique }) => isUnique);
  const named = unique.filter(({ text }) => /\p{L}/u.test(text));
  return (
    unique.find(({ text }) => wasEntered(text)) ??
    named.find((cell) => cell === preferred) ??
    named[0] ??
    unique[0]
  );
}
