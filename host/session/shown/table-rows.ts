// How the cells of a toolkit's table share a line.
import { isPageControl, type ControlNode } from '../../../native/port/index.ts';

const HEADERS = -1;

/** Its row in a table that has no controls for its rows. A spreadsheet's cells go by their addresses instead. */
export function tableRowOf({ id, role, cell, value, can, children }: ControlNode): number | undefined {
  if (isPageControl(id)) return undefined;
  if (role === 'header item' && !cell) return children.length ? undefined : HEADERS;
  return value !== undefined && !can.length ? undefined : cell?.row;
}

/** From left to right, each in its place. The first says what they are, and whether the row is selected. */
export function tableRowLine(cells: readonly ControlNode[], lineOf: (node: ControlNode) => string): string {
  const isPlaced = cells.every(({ bounds }) => bounds);
  const [first, ...others] = isPlaced
    ? cells.toSorted((a, b) => (a.bounds?.x ?? 0) - (b.bounds?.x ?? 0))
    : cells;
  if (!first) return '';
  const withParts = (cell: ControlNode, line: string) => [line, ...cell.children.map(lineOf)].join(' ');
  const pieces = others.map((cell) => {
    const { role, name, value, checked, focused, expanded, selected, children } = cell;
    const isEmpty =
      !name && !value && !focused && !children.length && checked === undefined && expanded === undefined;
    if (isEmpty && (!selected || first.selected)) return '';
    const line = lineOf(cell).replace(role === first.role ? `${role} ` : '', '');
    return withParts(
      cell,
      first.selected ? line.replace(/ \[selected\](?=( \[[^\]"]*\])*(: ".*)?$)/, '') : line,
    );
  });
  const used = pieces.slice(0, pieces.findLastIndex(Boolean) + 1);
  return [withParts(first, lineOf(first)), ...used.map((piece) => piece || '""')].join(' | ');
}
