// A table that is known only by the controls in its tree, as in GTK 4, and in a browser without its protocol.
import {
  centre,
  flatten,
  type Control,
  type ControlNode,
  type DrawnPart,
  type DrawnRow,
} from '../../contract/index.ts';
import type { Step } from '../pipeline/step.ts';
import { WindowReader } from '../reading/window-reader.ts';
import type { Placed } from '../shown/window-tree.ts';
import type { Surface } from './scrolled.ts';
import { notWhole } from './source.ts';

const isCell = ({ role }: Control) => role === 'data item' || role === 'header item';
const isItem = ({ role }: Control) => role === 'list item' || role === 'tree item';

/** GTK 4.8 tells of its headers only as the parts of a row that stands before the list of the others. */
const isBareHeaderRow = ({ nativeRole, children }: ControlNode) =>
  nativeRole === 'table row' && children.length > 0 && !children.some(isCell);

const holdsCells = ({ children }: ControlNode) =>
  children.some((child) => isCell(child) && child.nativeRole !== 'table row');

/** A row's own cells, or else the row itself. */
function cellsOf(row: ControlNode): ControlNode[] {
  if (isBareHeaderRow(row)) return row.children;
  return holdsCells(row) ? row.children.filter(isCell) : [row];
}

function rowsBelow(node: ControlNode): ControlNode[] {
  return node.children.flatMap((child) => {
    if (child.role === 'tree item')
      return [child, ...rowsBelow(child).filter(({ role }) => role === 'tree item')];
    return isItem(child) || holdsCells(child) || isBareHeaderRow(child) ? [child] : rowsBelow(child);
  });
}

function textOf(cell: ControlNode): string {
  const parts = cell.role === 'tree item' ? [cell] : flatten(cell);
  const field = parts.find(({ value, role }) => value !== undefined && role !== 'hyperlink');
  const words =
    cell.name || parts.flatMap(({ name, children }) => (!children.length && name) || []).join(' ');
  return field?.value ?? (words || String(parts.find(({ checked }) => checked !== undefined)?.checked ?? ''));
}

/** A row with merged cells has fewer than there are columns, so each is placed by where it is drawn. */
function underHeaders(rows: ControlNode[][], headers: ControlNode[]): (ControlNode | undefined)[][] {
  let above: (ControlNode | undefined)[] = [];
  return rows.map((cells) => {
    if (cells.length >= headers.length) return (above = cells);
    const top = cells[0]?.bounds?.y ?? Infinity;
    const spanning = above.filter((cell) => cell?.bounds && cell.bounds.y + cell.bounds.height > top + 2);
    const left = new Set([...cells, ...spanning]);
    return (above = headers.map(({ bounds: head }) => {
      const x = head ? centre(head).x : NaN;
      const cell = [...left].find(
        (one) => one?.bounds && x >= one.bounds.x && x < one.bounds.x + one.bounds.width,
      );
      left.delete(cell);
      return cell;
    }));
  });
}

/** All its rows are in the tree, so it is never scrolled. */
export class TreeSurface implements Surface {
  readonly mayGrow = false;
  readonly tellsPlaces = false;
  readonly #step: Step;
  readonly #table: Placed;
  #cells: (ControlNode | undefined)[][] = [];

  constructor(step: Step, table: Placed) {
    this.#step = step;
    this.#table = table;
  }

  async look(): Promise<DrawnPart> {
    const { control, holder } = this.#table;
    const options = { root: control.id, hidden: true, view: 'raw' } as const;
    const { root, truncated } = await new WindowReader(this.#step).tree(options, holder);
    if (truncated) throw notWhole(control, 'it has too many controls');
    const all = rowsBelow(root);
    const heads = (row: ControlNode) =>
      isBareHeaderRow(row) || cellsOf(row).every(({ role }) => role === 'header item');
    const headers = all.filter(heads).map(cellsOf).at(-1) ?? [];
    const rows = all.filter((row) => !heads(row));
    if (rows.some(({ rowNumber }) => rowNumber) && rows.some(({ offscreen }) => offscreen)) {
      throw notWhole(
        control,
        'it may draw only the rows in view, and cannot be scrolled through accessibility',
        'Open the page in a browser that Deskhand launches.',
      );
    }
    if (rows.flatMap(flatten).some(({ valueCut }) => valueCut))
      throw notWhole(control, 'a field in it is too long');
    this.#cells = underHeaders(rows.map(cellsOf), headers);
    return {
      headers: headers.map(textOf),
      rows: rows.map(({ expanded, selected, role }, index) => ({
        index,
        cells: this.#cells[index]?.map((cell) => (cell ? textOf(cell) : '')) ?? [],
        top: 0,
        bottom: 0,
        foldedAt: expanded === false && role === 'tree item' ? 0 : undefined,
        selected,
      })),
      isNumbered: false,
      partial: false,
      busy: false,
      view: { x: 0, y: 0, width: 0, height: 0 },
      room: { top: 0, bottom: 0, right: 0 },
    };
  }

  moveTo(): Promise<void> {
    return Promise.resolve();
  }

  cell({ index }: DrawnRow, column: number): Promise<Control | undefined> {
    return Promise.resolve(this.#cells[index]?.[column]);
  }
}
