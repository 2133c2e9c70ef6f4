import {
  DeskhandError,
  hasCode,
  isBrowser,
  isPageControl,
  type Control,
  type ControlNode,
  type DrawnPart,
  type Role,
} from '../../contract/index.ts';
import { controlLabel } from '../../base/text.ts';
import type { Step } from '../pipeline/step.ts';
import { askDriver, WindowReader } from '../reading/window-reader.ts';
import type { Placed, WindowTree } from '../shown/window-tree.ts';
import { IndexedTable } from './indexed.ts';
import { ScrolledTable, type Surface } from './scrolled.ts';
import type { Scroller } from './scroller.ts';
import type { TableSource } from './source.ts';
import { TreeSurface } from './tree-surface.ts';

const tableRoles = new Set<Role>(['table', 'data grid', 'tree', 'list']);

export const holdsRows = ({ grid, role }: Control): boolean => !!grid || tableRoles.has(role);

export interface OpenTable {
  table: Placed;
  source: TableSource;
}

/** The table, tree or list that a control is, or the only one that it holds. `tree` is the window as it is now. */
export async function openTable(scroller: Scroller, named: Placed, tree: WindowTree): Promise<OpenTable> {
  const node = tree.find(named.control.id)?.control;
  const inner = node ? outermostTables(node) : [named.control];
  const [control] = inner;
  if (!control || inner.length > 1 || !holdsRows(control) || control.unlisted)
    throw noTable(named.control, inner.length);
  const table = { control, holder: tree.holderOf(control) };
  const inPage = await openInPage(scroller, table);
  if (inPage) return { table, source: inPage };
  if (control.grid) return { table, source: new IndexedTable(scroller, table) };
  const reader = new WindowReader(scroller.step);
  const whole = await reader.tree({ root: control.id, hidden: true }, table.holder);
  if (whole.nodes().some(({ omitted }) => omitted))
    return { table, source: new IndexedTable(scroller, table) };
  const surface = new TreeSurface(scroller.step, table);
  const part = await surface.look();
  // The driver may know of rows that are in no tree. A browser's has them all, and counts headers as rows.
  const told = isBrowser(table.holder.process.app)
    ? undefined
    : await reader.table(table, { start: 0, count: 0 }).catch((error: unknown) => {
        if (!hasCode(error, 'unsupported_action')) throw error;
      });
  const hasMore = told && told.totalRows > part.rows.length;
  return {
    table,
    source: hasMore ? new IndexedTable(scroller, table) : new ScrolledTable(scroller, table, surface, part),
  };
}

/** Also for a page's editor, whose rows are its lines. Nothing for what is neither, or is in no page. */
export async function openInPage(scroller: Scroller, table: Placed): Promise<ScrolledTable | undefined> {
  if (!isPageControl(table.control.id)) return undefined;
  const reader = new WindowReader(scroller.step);
  const surface: Surface = {
    tellsPlaces: true,
    isInstant: true,
    mayGrow: !table.control.multiline,
    look: () => drawnPartOf(scroller.step, table),
    moveTo: async (place) => void (await scroller.perform(table, { type: 'scrollTo', ...place })),
    cell: ({ index }, column) => reader.cellAt(table, { row: index, column }),
  };
  try {
    return new ScrolledTable(scroller, table, surface, await surface.look());
  } catch (error) {
    if (hasCode(error, 'unsupported_action')) return undefined;
    throw error;
  }
}

/** Fails with `unsupported_action` where the driver tells only of the controls in a tree. */
export function drawnPartOf(step: Step, { control, holder }: Placed, withRows = true): Promise<DrawnPart> {
  return askDriver(step, holder, (driver, signal) => {
    if (driver.drawn) return driver.drawn(holder, control.id, withRows, signal);
    throw new DeskhandError(
      'unsupported_action',
      `${controlLabel(control)} does not tell what it has drawn.`,
    );
  });
}

function outermostTables(node: ControlNode): Control[] {
  if (holdsRows(node)) return [node];
  const found = node.children.filter(({ role }) => role !== 'combo box').flatMap(outermostTables);
  const tables = found.filter(({ role }) => role !== 'list');
  return tables.length ? tables : found;
}

function noTable(control: Control, count: number): DeskhandError {
  if (count > 1) {
    return new DeskhandError('ambiguous', `${controlLabel(control)} holds ${count} tables or lists.`, {
      hint: 'Name the one that is meant.',
    });
  }
  return new DeskhandError('unsupported_action', `${controlLabel(control)} tells accessibility of no rows.`, {
    hint: 'Name a table, tree or list. ExtractTable reads a grid that is only painted with "ocr: true".',
  });
}
