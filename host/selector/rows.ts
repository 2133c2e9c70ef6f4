import { flatten, type ControlNode } from '../../native/port/index.ts';

const isRow = ({ role, nativeRole, cell }: ControlNode) =>
  !cell && (role === 'list item' || role === 'tree item' || /^(table )?row$/.test(nativeRole));

/**
 * Gives the row that a control is in. Most tables have no control for a row, so one is made whose children are its
 * cells. `chainOf` gives a control and those above it.
 */
export function rowFinder(root: ControlNode, chainOf: (node: ControlNode) => ControlNode[]) {
  const rows = new Map<ControlNode, ControlNode>();
  for (const parent of flatten(root)) {
    const made = new Map<string, ControlNode>();
    for (const child of parent.children) {
      if (isRow(parent) || (child.cell ?? child.inRow) === undefined) continue;
      const key = child.cell ? `cell ${child.cell.row}` : String(child.inRow);
      const row = made.get(key) ?? { ...parent, children: [] };
      row.children.push(child);
      made.set(key, row);
      rows.set(child, row);
    }
  }
  return (node: ControlNode): ControlNode | undefined => {
    const chain = chainOf(node);
    const part =
      chain.find((one) => isRow(one) || (one.role === 'data item' && rows.has(one))) ??
      chain.find((one) => rows.has(one));
    return part && (isRow(part) ? part : rows.get(part));
  };
}
