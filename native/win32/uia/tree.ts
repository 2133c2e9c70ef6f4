import type { Control, ControlNode, Role } from '../../port/index.ts';
import { C } from '../api/constants.ts';
import type { Walk } from '../controls/accessibility.ts';
import { elementsOf, type Depth, type Element } from './client.ts';
import { describe, handleOf } from './control.ts';
import { isRow, rowsInView } from './rows.ts';
import { unlessFaulty, type Visit } from './visit.ts';

const LISTS = new Set<Role>(['list', 'tree', 'table', 'data grid']);
/** These never hold much, so they are fetched whole without asking. */
// prettier-ignore
const SMALL = new Set<Role>([
  'button', 'check box', 'data item', 'header', 'hyperlink', 'image', 'list item', 'menu bar', 'progress bar',
  'radio button', 'scroll bar', 'separator', 'slider', 'spinner', 'status bar', 'text', 'title bar', 'tool tip',
]);
const SMALL_GRID_CELLS = 300;

/**
 * Reads a tree in few calls: any part that holds no list or document comes in one. Lists are stepped through,
 * because asking for the children of one would fetch every row.
 */
export class TreeReader {
  readonly #visit: Visit;
  readonly #walk: Walk;

  constructor(visit: Visit, walk: Walk) {
    this.#visit = visit;
    this.#walk = walk;
  }

  /** `element` has its own properties. */
  async root(element: Element): Promise<ControlNode> {
    const control = await this.#visit.control(element);
    this.#walk.take(control.id);
    return { ...control, ...(await this.#below(element, control, { fetched: false, inList: false })) };
  }

  async #below(element: Element, control: Control, place: Place): Promise<Below> {
    if (place.fetched) return this.#nodes(elementsOf(element.call('GetCachedChildren')), place);
    const { grid, role, expanded } = control;
    const isSmallGrid = grid && grid.rows > 0 && grid.rows * Math.max(grid.columns, 1) <= SMALL_GRID_CELLS;
    const isList =
      grid || LISTS.has(role) || (role === 'tree item' && expanded) || (role === 'group' && place.inList);
    if (isList && !isSmallGrid) return this.#rows(element, control);
    const whole =
      isSmallGrid || SMALL.has(role) || (role !== 'document' && !(await this.#holdsCollection(element)));
    const depth: Depth = whole ? 'subtree' : 'children';
    this.#visit.signal.throwIfAborted();
    const fetched = await element.ask(
      'BuildUpdatedCache',
      this.#visit.client.request(depth, this.#walk.options.view),
    );
    const below = await this.#nodes(elementsOf(fetched.call('GetCachedChildren')), {
      fetched: whole,
      inList: false,
    });
    return grid ? withRowsLeftOut(below, grid.rows, 0) : below;
  }

  /** The search stops at the first list, so it never enters one. */
  async #holdsCollection(element: Element): Promise<boolean> {
    return Boolean(
      await element.ask('FindFirst', C.TreeScope_Descendants, this.#visit.client.isCollection()),
    );
  }

  async #rows(element: Element, control: Control): Promise<Below> {
    const { elements, passed } = await rowsInView(this.#visit, element, control, this.#walk.options);
    return withRowsLeftOut(
      await this.#nodes(elements, { fetched: false, inList: true }),
      control.grid?.rows,
      passed,
    );
  }

  async #nodes(elements: Element[], place: Place): Promise<Below> {
    const children: ControlNode[] = [];
    for (const [index, element] of elements.entries()) {
      if (this.#walk.windows.has(handleOf(element))) continue;
      const control = describe(element);
      if (!this.#walk.options.hidden && !mayShow(control)) continue;
      if (!this.#walk.hasRoom()) return { children, omitted: elements.length - index };
      if (!this.#walk.take(control.id)) continue;
      const node = await unlessFaulty(this.#node(element, place));
      if (node && (this.#walk.options.hidden || !node.offscreen || node.children.length)) children.push(node);
      else this.#walk.drop(control.id);
    }
    return { children };
  }

  async #node(element: Element, place: Place): Promise<ControlNode> {
    const control = await this.#visit.control(element);
    return { ...control, children: [], ...(await unlessFaulty(this.#below(element, control, place))) };
  }
}

interface Place {
  /** The element came with all its descendants. */
  fetched: boolean;
  inList: boolean;
}

type Below = Pick<ControlNode, 'children' | 'omitted'>;

/** A wrapper of no size, or a tree item that has scrolled away, can have children in view. */
function mayShow({ offscreen, bounds, role, expanded }: Control): boolean {
  return (
    !offscreen ||
    (role === 'tree item' && expanded === true) ||
    (!bounds && ['pane', 'group', 'custom'].includes(role))
  );
}

function withRowsLeftOut(below: Below, rows: number | undefined, passed: number): Below {
  const shown = new Set(below.children.filter(isRow).map((child) => child.cell?.row ?? child.id)).size;
  const omitted = Math.max((rows ?? 0) - shown, (below.omitted ?? 0) + passed);
  return { children: below.children, omitted: omitted || undefined };
}
