import { DeskhandError, flatten } from '../../contract/index.ts';
import { controlLabel, plural, quote } from '../../base/text.ts';
import { Actor } from '../input/actor.ts';
import { abilitiesFor, semanticClick, type RouteRequest } from '../input/routes.ts';
import type { Call } from '../pipeline/session.ts';
import type { Step } from '../pipeline/step.ts';
import { WindowReader } from '../reading/window-reader.ts';
import type { Placed } from '../shown/window-tree.ts';
import { openTable, type OpenTable } from '../tables/open-table.ts';
import { Scroller } from '../tables/scroller.ts';
import { notWhole, sameCells, type TableRow } from '../tables/source.ts';
import { Unfolding } from '../tables/unfolding.ts';
import { columnNames, columnOf, plainCell } from '../tables/columns.ts';
import { requireControl, type Target } from '../targets/targets.ts';
import { orThrow } from '../desktop/shared-desktop.ts';
import { clickOn } from './aim.ts';
import { alreadySo, byRoute } from './by-route.ts';
import { readBack, untilQuiet, type Verdict } from './read-back.ts';
import { aimAt, runAction, type Acted, type ActionRequest, type Outcome } from './run-action.ts';

export interface SelectRowRequest extends ActionRequest, RouteRequest {
  target: Target;
  /** A header, or a number from 1. It may be left out for a list. */
  column?: string;
  value: string;
}

/** A row, and the column that has the value. */
interface Hit {
  row: TableRow;
  column: number;
  headers: string[];
}

const MAX_LISTED = 8;

/** Selects the one row that has a value in a column, wherever in the table it is. */
export function selectRow(call: Call, request: SelectRowRequest): Promise<Outcome> {
  return runAction(call, request, {
    verb: 'select_row',
    anyOf: abilitiesFor(request.route),
    async perform(step, located) {
      // A value can probe what the table holds.
      await step.need('see');
      const scroller = new Scroller(step);
      const open = await openTable(
        scroller,
        requireControl(located),
        await new WindowReader(step).treeBeforeActing(),
      );
      // A search may still be filling the table.
      const { hit, control } = orThrow(
        await step.until(request.readyTimeoutMs ?? 0, async () => {
          const hit = await findRow(scroller, open, request);
          if (hit instanceof DeskhandError) return hit;
          const control = await open.source.cellOf(hit.row, hit.column);
          if (control) return { hit, control };
          const isThere = sameCells((await open.source.reread(hit.row))?.cells ?? [], hit.row.cells);
          return isThere ? outOfReach(open) : changed(open);
        }),
      );
      const cell = { control, holder: open.table.holder };
      aimAt(step, cell);
      return select(step, open, hit, cell, request);
    },
  });
}

function outOfReach({ table }: OpenTable): DeskhandError {
  const message = `${controlLabel(table.control)} has that row, but gives no way to bring it into view.`;
  return new DeskhandError('target_unavailable', message, {
    hint: 'Filter it first, so that the row shows.',
  });
}

function changed({ table }: OpenTable): DeskhandError {
  return new DeskhandError(
    'stale_observation',
    `${controlLabel(table.control)} changed while its row was sought.`,
  );
}

/** A tree is unfolded only as deep as it takes to find the value. */
async function findRow(
  scroller: Scroller,
  open: OpenTable,
  request: SelectRowRequest,
): Promise<Hit | DeskhandError> {
  const { source, table } = open;
  const unfolding = new Unfolding(scroller, open);
  let reading = await source.read();
  if (scroller.step.session.context.restrictions.dryRun)
    await new Actor(scroller.step, { action: 'Select a row' }).commit(
      scroller.step.may('act') ? 'act' : 'input',
    );
  const column = columnOf(reading, request.column, table.control);
  const plain = (text = '') => plainCell(text).replaceAll('\u00a0', ' ').trim();
  const fitting = () => reading.rows.filter(({ cells }) => plain(cells[column]) === plain(request.value));
  while (!fitting().length && (await unfolding.deeper(reading))) reading = await source.read();
  const [row, ...others] = fitting();
  const index = await unfolding.foldBack(others.length ? undefined : row?.index);
  const { headers, rows, totalRows = 0 } = reading;
  if (row && !others.length && totalRows <= rows.length) return { row: { ...row, index }, column, headers };
  await source.putBack();
  const [label, wanted] = [
    controlLabel(table.control),
    `${quote(request.value)} under ${quote(columnNames(reading)[column] ?? '')}`,
  ];
  if (row && others.length) {
    const listed = [row, ...others]
      .slice(0, MAX_LISTED)
      .map(({ cells }) => `\n  - ${quote(cells.join(' | '))}`);
    throw new DeskhandError(
      'ambiguous',
      `${others.length + 1} rows of ${label} have ${wanted}:${listed.join('')}`,
      {
        hint: 'Choose by a column whose values differ.',
      },
    );
  }
  if (totalRows > rows.length)
    throw notWhole(
      table.control,
      `it shows ${rows.length} of its ${totalRows} rows, and another page may have that value`,
      'Filter it first.',
    );
  const near = rows
    .map(({ cells }) => plain(cells[column]))
    .filter((text) => text.toLowerCase().includes(plain(request.value).toLowerCase()));
  return new DeskhandError(
    'not_found',
    `None of the ${plural(rows.length, 'row')} of ${label} has ${wanted}.`,
    {
      hint: near.length
        ? `Nearest: ${near
            .slice(0, 3)
            .map((text) => quote(text, 80))
            .join(', ')}.`
        : "Give the cell's whole text.",
    },
  );
}

async function select(
  step: Step,
  open: OpenTable,
  hit: Hit,
  cell: Placed,
  request: SelectRowRequest,
): Promise<Acted> {
  const { source, table } = open;
  const reader = new WindowReader(step);
  const actor = new Actor(step, { action: `Select ${step.record.target}`, located: cell });
  /** Nothing, where the table does not tell. */
  const isSelected = async () => {
    const row = await source.reread(hit.row);
    const now = row && (await source.cellOf(hit.row, hit.column));
    return now ? (row.selected ?? now.selected) : false;
  };
  const hasOthers = async () => {
    const { root } = await reader.tree({ root: table.control.id }, table.holder);
    const rows = new Set(
      flatten(root).flatMap(({ selected, cell, id, nativeRole }) =>
        selected && (cell || !/cell/.test(nativeRole)) ? (cell?.row ?? id) : [],
      ),
    );
    return Math.max(root.selectedCount ?? 0, rows.size) > 1;
  };
  const scrollTo = async () =>
    void (await actor.tryPerform(cell, { type: 'scrollIntoView' }, step.may('act') ? 'act' : 'input'));
  if (cell.control.offscreen) await scrollTo();
  // A second click would begin to edit the cell, or take the row out of the selection.
  if ((await isSelected()) && !(await hasOthers())) return alreadySo(step, actor, table.holder);
  const control = await source.cellOf(hit.row, hit.column);
  if (!control) throw changed(open);
  const target = { ...cell, control };
  const action = control.can.includes('select')
    ? ({ type: 'select' } as const)
    : semanticClick(control, true);
  async function verify(): Promise<Verdict> {
    if ((await isSelected()) === undefined) return { evidence: 'changes' };
    const verdict = await readBack(step, async () => {
      if (!(await isSelected())) return 'The row is not selected.';
      return (await hasOthers()) ? 'Other rows are selected too.' : undefined;
    });
    return verdict.evidence === 'not read back' ? { ...verdict, mismatch: {} } : verdict;
  }
  const click = (placed: Placed, own = semanticClick(placed.control, true), check = verify) =>
    byRoute({ step, actor, target: placed, request }, 'click', {
      semantic: own && (() => actor.tryPerform(placed, own)),
      raw: (sender) => clickOn(step, actor, sender, placed),
      movesFocus: true,
      // The click may close a picker, or open the record.
      verify: () => check().catch(() => (step.progress.check(), { evidence: 'changes' as const })),
    });
  const box = await selectionBoxOf(step, open, hit);
  if (!box) return click(target, action);
  if (box.control.checked) return alreadySo(step, actor, table.holder);
  const acted = await click(box, undefined, () => Promise.resolve({ evidence: 'changes' }));
  await untilQuiet(step);
  const ticked = await readBack(step, async () =>
    (await reader.read(box.holder, box.control.id)).checked ? undefined : 'The row is not selected.',
  );
  if (ticked.evidence === 'not read back') return { ...acted, ...ticked, mismatch: {} };
  return {
    ...acted,
    ...((await hasOthers())
      ? { evidence: 'not read back', note: 'Other rows are selected too.', mismatch: {} }
      : ticked),
  };
}

/** A page's row is often chosen by a box in a first column that has no header. */
async function selectionBoxOf(
  step: Step,
  { source, table }: OpenTable,
  { row, headers }: Hit,
): Promise<Placed | undefined> {
  if (headers.length < 2 || headers[0] || !/^(true|false)$/.test(row.cells[0] ?? '')) return undefined;
  const first = await source.cellOf(row, 0);
  if (!first || first.cell) return undefined;
  const { root } = await new WindowReader(step).tree({ root: first.id }, table.holder);
  const control = flatten(root).find(({ role }) => role === 'check box' || role === 'radio button');
  return control && { control, holder: table.holder };
}
