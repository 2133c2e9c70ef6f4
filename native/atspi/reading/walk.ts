import pLimit from 'p-limit';
import { centre, contains, flatten, type Control, type ControlNode, type Rect } from '../../port/index.ts';
import { ifUnanswered, type Accessible } from '../objects/accessible.ts';
import { describe, isGrid, surroundingsBelow, type Description, type Surroundings } from './describe.ts';
import { Grid, range } from './grid.ts';
import { hidesItself } from './hiding.ts';
import { knownByPlace } from './java-items.ts';
import { isBrowser, mayHoldPopup } from './pages.ts';
import { toScreen } from '../objects/projection.ts';
import { projectionFor } from './popup-places.ts';
import { qtTreeItems } from './qt-tree-items.ts';
import { Sheet } from './sheet.ts';
import type { States } from '../objects/vocabulary.ts';

/** Beyond this, even to list an object's children would hold up its application and this process. */
const MAX_CHILDREN = 10_000;
const MAX_COLUMNS = 64;
/** With more, a slow application would have told a little of each object when the patience ends, and all of none. */
const OBJECTS_AT_ONCE = 48;

/** One reading of a raw tree. All branches are read at once. */
export class Walk {
  truncated = false;
  slow = false;
  readonly #patience?: AbortSignal;
  readonly #inTurn = pLimit(OBJECTS_AT_ONCE);
  readonly readsHidden: boolean;
  readonly #skipDocuments: boolean;
  readonly #seen: Set<string>;
  readonly #popups: Rect[];
  #budget: number;

  /** `elsewhere` are the ids of objects that are read as windows of their own. */
  constructor(options: {
    hidden: boolean;
    skipDocuments?: boolean;
    budget: number;
    elsewhere?: string[];
    popups?: Rect[];
    /** When it ends, what has not been read yet is left out. */
    patience?: AbortSignal;
  }) {
    this.#patience = options.patience;
    this.#popups = options.popups ?? [];
    this.readsHidden = options.hidden;
    this.#skipDocuments = options.skipDocuments ?? false;
    this.#budget = options.budget;
    this.#seen = new Set(options.elsewhere);
  }

  async from(node: Accessible, surroundings: Surroundings): Promise<ControlNode> {
    this.#seen.add(node.id);
    const top = node.inBulk(this.#patience);
    try {
      const states = await top.states();
      return await this.#withChildren(top, states, await describe(top, states, surroundings), surroundings);
    } catch (error) {
      if (!this.#isLate(error)) throw error;
      // The top alone is worth the little time that is left.
      const { control } = await describe(node, await node.states(), surroundings);
      return { ...control, children: [], omitted: 1 };
    } finally {
      // All of a bulk read comes at once, or none of it.
      if (this.slow) node.app.itemCount = Infinity;
    }
  }

  async #withChildren(
    node: Accessible,
    states: States,
    description: Description,
    surroundings: Surroundings,
  ): Promise<ControlNode> {
    const { control, stableFacts, projection } = description;
    const below = surroundingsBelow({ ...surroundings, projection }, node, stableFacts.role, control.bounds);
    const tree: ControlNode = Object.assign(control, { children: [] });
    if (this.#skipDocuments && control.role === 'document') return tree;
    const ifLate = this.#ifLate(tree, description.childCount);
    if (isGrid(node, stableFacts)) await this.#readRows(tree, node, description, below).catch(ifLate);
    else if (this.#hasChildren(node, states, description))
      await this.#readChildren(tree, node, description, below).catch(ifLate);
    return tree;
  }

  #isLate(error: unknown): boolean {
    const isLate = !!this.#patience?.aborted && error === this.#patience.reason;
    this.slow ||= isLate;
    return isLate;
  }

  /** For `.catch`: counts children as omitted if the patience has ended. */
  #ifLate(parent: ControlNode, count = 1) {
    return (error: unknown): undefined => {
      if (!this.#isLate(error)) throw error;
      parent.omitted = (parent.omitted ?? 0) + Math.max(1, count);
    };
  }

  #hasChildren(node: Accessible, states: States, { control, stableFacts, childCount }: Description): boolean {
    if (childCount === 0 || control.password || control.parts) return false;
    // Qt keeps a dock that is behind another's tab off the screen, and says that all of it shows.
    if (node.app.toolkit === 'qt' && stableFacts.role === 'frame' && control.role === 'pane')
      return this.readsHidden || !control.offscreen;
    if (!node.app.itemsAreMenus) return true;
    // A closed menu's items are many, and none shows.
    if (stableFacts.role === 'menu' && control.role === 'menu item')
      return this.readsHidden || states.has('selected');
    return true;
  }

  async #readChildren(
    tree: ControlNode,
    node: Accessible,
    { childCount = 0 }: Description,
    surroundings: Surroundings,
  ): Promise<void> {
    // An application may itself refuse to list many.
    const listed = childCount > MAX_CHILDREN ? undefined : await node.children().catch(ifUnanswered);
    const first = listed ? [] : range(0, Math.min(childCount, MAX_CHILDREN / 10));
    const children =
      listed ?? (await Promise.all(first.map((n) => node.find('Accessible', 'GetChildAtIndex', 'i', n))));
    if (!listed && childCount > children.length) this.#leaveOut(tree, childCount - children.length);
    const hasRows = /^(list|tree|tree item)$/.test(tree.role);
    const known = hasRows ? children.map((child, index) => knownByPlace(node, child, index)) : children;
    tree.children = await this.#readAll(tree, known, surroundings);
    // The parts of a GTK cell are in its name already.
    if (tree.nativeRole === 'table cell' && node.app.toolkit === 'gtk3') {
      tree.children = tree.children.filter((part) => part.checked !== undefined);
    }
  }

  async #readRows(
    tree: ControlNode,
    node: Accessible,
    { extents, stableFacts }: Description,
    surroundings: Surroundings,
  ): Promise<void> {
    if (!tree.grid) return;
    const sheet = Sheet.of(new Grid(node, tree.grid.rows, tree.grid.columns));
    if (sheet) {
      tree.children = extents ? await sheet.cellsIn(extents, surroundings) : [];
      tree.omitted = tree.grid.rows - new Set(tree.children.map(({ cell }) => cell?.row)).size;
      return;
    }
    const grid = new Grid(node, tree.grid.rows, Math.min(tree.grid.columns, MAX_COLUMNS));
    const rows = extents && !tree.offscreen ? await grid.rowsIn(extents) : range(0, Math.min(grid.rows, 30));
    const places = rows.flatMap((row) => range(0, grid.columns).map((column) => ({ row, column })));
    const [headers, cells] =
      node.app.toolkit === 'qt' && stableFacts.role === 'tree'
        ? await qtTreeItems(grid, tree.grid.columns, places)
        : await Promise.all([
            grid.headers(),
            Promise.all(places.map(({ row, column }) => grid.cell(row, column))),
          ]);
    const more = [...headers.map(() => ({})), ...places.map((cell) => ({ cell }))];
    tree.children = await this.#readAll(tree, [...headers, ...cells], surroundings, more);
    tree.children.unshift(...(await grid.headerNamesInJava()).map((name, at) => headerOf(tree, name, at)));
    if (node.app.toolkit === 'qt') {
      tree.children = withoutHiddenColumns(tree.children, headers);
      markUnticked(tree.children);
    }
    if (grid.rows > rows.length) tree.omitted = (tree.omitted ?? 0) + grid.rows - rows.length;
  }

  async #readAll(
    parent: ControlNode,
    children: (Accessible | undefined)[],
    surroundings: Surroundings,
    more: Partial<Control>[] = [],
  ): Promise<ControlNode[]> {
    const readOwn = async (child: Accessible) => {
      const states = await child.states();
      if (states.has('defunct')) return undefined;
      if (!states.has('showing') && !this.readsHidden && !(await mayHoldPopup(child, states))) {
        // In a page this is what lies beyond the view.
        if (isBrowser(child) && states.has('visible')) parent.omitted = (parent.omitted ?? 0) + 1;
        return undefined;
      }
      if (await hidesItself(child, states)) return undefined;
      const isClosed = await this.#isClosedList(child, surroundings);
      if (isClosed && !this.readsHidden) return undefined;
      if ((await child.stableFacts(states)).role === 'menu bar' && (await child.isUnplaced(states)))
        return undefined;
      if (this.#budget-- <= 0) return void this.#leaveOut(parent, 1);
      const around = isClosed ? { ...surroundings, clip: null } : surroundings;
      return { states, isClosed, around, description: await describe(child, states, around) };
    };
    const read = async (child: Accessible | undefined, index: number) => {
      if (!child || this.#seen.has(child.id)) return undefined;
      this.#seen.add(child.id);
      const own = await this.#inTurn(readOwn, child);
      // Java's labels with no place are its renderers, made anew for each reading.
      const { role, bounds } = own?.description.control ?? {};
      if (!own || (child.app.toolkit === 'java' && role === 'text' && !bounds && !this.readsHidden))
        return undefined;
      const tree = await this.#withChildren(child, own.states, own.description, own.around);
      Object.assign(tree, more[index]);
      if (own.isClosed && !parent.enabled) for (const part of flatten(tree)) part.enabled = false;
      return tree;
    };
    // A child may go while it is read.
    const trees = await Promise.all(
      children.map((child, index) => read(child, index).catch(ifUnanswered).catch(this.#ifLate(parent))),
    );
    return trees.filter((tree) => tree !== undefined);
  }

  /** Qt 5 says that a combo box's list shows, open or not. */
  async #isClosedList(node: Accessible, surroundings: Surroundings): Promise<boolean> {
    if (
      surroundings.parent !== 'combo box' ||
      node.app.toolkit !== 'qt' ||
      !isGrid(node, await node.stableFacts())
    )
      return false;
    const extents = this.#popups.length ? await node.extents() : undefined;
    const projection = (await projectionFor(node, 'list', extents, surroundings)) ?? surroundings.projection;
    return !extents || !this.#popups.some((popup) => contains(popup, centre(toScreen(projection, extents))));
  }

  #leaveOut(parent: ControlNode, count: number): void {
    this.truncated = true;
    parent.omitted = (parent.omitted ?? 0) + count;
  }
}

/** For a header that has no object of its own. */
function headerOf({ id, offscreen }: ControlNode, name: string, column: number): ControlNode {
  const states = { enabled: true, focused: false, offscreen, can: [], children: [] };
  return { id: `${id}#${column}`, role: 'header item', nativeRole: 'column header', name, ...states };
}

/** Qt keeps a column that its view hides, and gives its header no width. */
function withoutHiddenColumns(children: ControlNode[], headers: (Accessible | undefined)[]): ControlNode[] {
  const read = headers.map((header) => children.find(({ id }) => id === header?.id));
  if (!read.some((header) => header?.bounds)) return children;
  const isHidden = (header?: ControlNode) => !!header && !header.bounds;
  return children.filter((child) => !isHidden(child.cell ? read[child.cell.column] : child));
}

/** Qt tells of a cell's check box only while it is ticked. The other cells of such a column are taken to have one. */
function markUnticked(cells: ControlNode[]): void {
  const columns = new Set(cells.filter(({ checked }) => checked).map(({ cell }) => cell?.column));
  for (const one of cells) if (one.cell && columns.has(one.cell.column)) one.checked ??= false;
}
