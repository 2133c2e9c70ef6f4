import { flatten, hasCode, type ControlNode } from '../../contract/index.ts';
import { isSheetCell } from '../../session/actions/aim.ts';
import type { WindowReader } from '../../session/reading/window-reader.ts';
import type { WindowTree } from '../../session/shown/window-tree.ts';
import { limits } from '../language/limits.ts';

const ROWS_A_CALL = 500;

/**
 * Adds to a long table the rows that are out of view, modelled on one that is in view, so that a selector can be
 * tried on all of them. They can be read and counted, and not acted on. False if they cannot be had.
 */
export async function addRowsOutOfView(
  table: ControlNode,
  tree: WindowTree,
  reader: WindowReader,
): Promise<boolean> {
  const byRow = new Map<number, ControlNode[]>();
  for (const child of table.children)
    if (child.cell) byRow.set(child.cell.row, [...(byRow.get(child.cell.row) ?? []), child]);
  const [model] = byRow.values();
  const total = table.grid?.rows ?? 0;
  if (!model || model.some(isSheetCell) || total > limits.tableRows) return false;

  const rows: ControlNode[] = [];
  for (let start = 0; start < total; start += ROWS_A_CALL) {
    const page = await reader
      .table({ control: table, holder: tree.holderOf(table) }, { start, count: ROWS_A_CALL })
      .catch((error: unknown) => {
        if (!hasCode(error, 'unsupported_action')) throw error;
      });
    if (!page || page.rows.length < Math.min(ROWS_A_CALL, total - start)) return false;
    const { columns, hiddenRows = [] } = page;
    page.rows.forEach((shown, offset) => {
      const row = start + offset;
      if (hiddenRows.includes(row)) return;
      const texts: string[] = [];
      shown.forEach((text, at) => (texts[columns?.[at] ?? at] = text));
      rows.push(...(byRow.get(row) ?? model.map((node) => modelledOn(node, row, texts))));
    });
  }
  table.children = [...table.children.filter(({ cell }) => !cell), ...rows];
  table.omitted = 0;
  return true;
}

function modelledOn(node: ControlNode, row: number, texts: string[]): ControlNode {
  const text = (node.cell && texts[node.cell.column]) ?? '';
  return {
    ...node,
    id: `${node.id}@${row}`,
    name: text,
    value: node.value === undefined ? undefined : text,
    valueCut: undefined,
    automationId: undefined,
    help: undefined,
    bounds: undefined,
    offscreen: true,
    cell: node.cell && { ...node.cell, row },
    children: node.children.map((child) => modelledOn(child, row, texts)),
  };
}

/** The tables around these controls that hold only their rows in view. */
export function partialTablesAround(controls: ControlNode[], tree: WindowTree): ControlNode[] {
  const wanted = new Set(controls.map(({ id }) => id));
  const holdsOne = (table: ControlNode) =>
    flatten(table).some((node) => node !== table && node.role !== 'header item' && wanted.has(node.id));
  return tree.nodes().filter((node) => node.grid && node.omitted && holdsOne(node));
}
