// A table that is known only by the controls in its tree, as in GTK 4, and in a browser without its protocol.
import {
  centre,
  flatten,
  type Control,
  type ControlNode,
  type DrawnPart,
  type DrawnRow,
  type Point,
} from '../../contract/index.ts';
import { WindowReader } from '../reading/window-reader.ts';
import type { Placed } from '../shown/window-tree.ts';
import type { Surface } from './scrolled.ts';
import type { Scroller } from './scroller.ts';
import { notWhole } from './source.ts';

const isCell = ({ role }: Control) => role === 'data item' || role === 'header item';
const isItem = ({ role }: Control) => role === 'list item' || role === 'tree item';

/** A row's own cells, or else the row itself. */
function cellsOf(row: ControlNode): ControlNode[] {
  const cells = row.children.filter(isCell);
  return cells.length ? cells : [row];
}

function rowsBelow(node: ControlNode): ControlNode[] {
  return node.children.flatMap((child) => {
    if (child.role === 'tree item')
      return [child, ...rowsBelow(child).filter(({ role }) => role === 'tree item')];
    return isItem(child) || child.children.some(isCell) ? [child] : rowsBelow(child);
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

export class TreeSurface implements Surface {
  readonly tellsPlaces = true;
  readonly mayGrow = false;
  readonly #scroller: Scroller;
  readonly #table: Placed;
  readonly #bar?: Control;
  #cells: (ControlNode | undefined)[][] = [];

  /** `bar` is the scroll bar that moves it up and down. */
  constructor(scroller: Scroller, table: Placed, bar: Control | undefined) {
    this.#scroller = scroller;
    this.#table = table;
    this.#bar = bar;
  }

  async look(): Promise<DrawnPart> {
    const { control, holder } = this.#table;
    const reader = new WindowReader(this.#scroller.step);
    const { root, truncated } = await reader.tree(
      { root: control.id, hidden: !this.#bar, view: 'raw' },
      holder,
    );
    if (truncated) throw notWhole(control, 'it has too many controls');
    const bar = this.#bar && (await reader.read(holder, this.#bar.id));
    const { y: origin = 0, width = 0, height = 0 } = root.bounds ?? {};
    const y = Number(bar?.value ?? 0);
    const all = rowsBelow(root);
    const heads = (row: ControlNode) => cellsOf(row).every(({ role }) => role === 'header item');
    const headers = all.filter(heads).map(cellsOf).at(-1) ?? [];
    const body = all.filter((row) => !heads(row));
    if (body.some(({ rowNumber }) => rowNumber) && body.some(({ offscreen }) => offscreen)) {
      throw notWhole(
        control,
        'it may draw only the rows in view, and cannot be scrolled through accessibility',
        'Open the page in a browser that Deskhand launches.',
      );
    }
    const rows = bar ? body.filter(({ offscreen, bounds }) => bounds && !offscreen) : body;
    this.#cells = underHeaders(rows.map(cellsOf), headers);
    const cut = rows.flatMap(flatten).find(({ valueCut }) => valueCut);
    if (cut) throw notWhole(control, 'a field in it is too long');
    return {
      headers: headers.map(textOf),
      rows: rows.map(({ id, bounds, expanded, selected, role }, index): DrawnRow => {
        const top = (bounds?.y ?? 0) - origin + y;
        return {
          index,
          key: id,
          cells: this.#cells[index]?.map((cell) => (cell ? textOf(cell) : '')) ?? [],
          top,
          bottom: top + (bounds?.height ?? 0),
          foldedAt: expanded === false && role === 'tree item' ? 0 : undefined,
          selected,
        };
      }),
      isNumbered: false,
      partial: !!bar,
      busy: !!bar && !rows.length,
      view: { x: 0, y, width, height },
      room: { top: bar?.range?.min ?? 0, bottom: bar?.range?.max ?? 0, right: 0 },
    };
  }

  async moveTo({ y }: Point): Promise<void> {
    const { step } = this.#scroller;
    const { min = 0, max = 0 } = this.#bar?.range ?? {};
    const action = { type: 'setRange', value: Math.round(Math.max(min, Math.min(max, y))) } as const;
    if (!this.#bar || !(await this.#scroller.perform({ ...this.#table, control: this.#bar }, action)))
      throw notWhole(this.#table.control, 'it cannot be scrolled');
    await step.desktop.quiet(step.progress, step.window.process.pid, 40, 500);
  }

  cell({ index }: DrawnRow, column: number): Promise<Control | undefined> {
    return Promise.resolve(this.#cells[index]?.[column]);
  }
}
