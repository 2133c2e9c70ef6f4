import {
  hasCode,
  type Span,
  type TablePage,
  type TextPage,
  type WindowHandle,
} from '../../contract/index.ts';
import { controlLabel } from '../../base/text.ts';
import { orThrow } from '../desktop/shared-desktop.ts';
import { WindowReader } from '../reading/window-reader.ts';
import type { Call } from '../pipeline/session.ts';
import type { Placed, WindowTree } from '../shown/window-tree.ts';
import { holdsRows, openInPage, openTable } from '../tables/open-table.ts';
import { runScrolling, type Scroller } from '../tables/scroller.ts';
import type { Reading } from '../tables/source.ts';
import { locate, requireControl, type Target } from '../targets/targets.ts';

/** For this long an editor is read on past what was asked for, to tell its whole length. */
const COUNTS_MS = 3000;

export interface ReadTextRequest {
  window: WindowHandle;
  target: Target;
  /** Which characters of a text, and which rows of a table. */
  characters: Span;
  rows: Span;
}

export interface Shortfall {
  /** There may be more than its total says: the reading has stopped short, or would have had to scroll. */
  more?: 'goes on' | 'needs scrolling';
  /** The number of each of these rows, from 0. Rows that are hidden or not drawn are left out. */
  numbers?: number[];
  /** How many of these rows of a tree are folded. */
  foldedRows?: number;
}

/** A control's exact text, or a table's cells. One that holds only the part in view is scrolled, and put back. */
export function readText(
  call: Call,
  { window, ...request }: ReadTextRequest,
): Promise<(TextPage | TablePage) & Shortfall> {
  return runScrolling(call, { verb: 'read_text', window, arguments: request }, async (scroller) => {
    const { step } = scroller;
    const reader = new WindowReader(step);
    const tree = await reader.tree();
    const placed = requireControl(orThrow(await locate(step, request.target, tree)));
    const { control } = placed;
    step.record.control = control;
    step.record.target = controlLabel(control);
    const isTable = control.grid || (holdsRows(control) && control.role !== 'list' && !control.unlisted);
    if (isTable) return readRows(scroller, placed, tree, request.rows);
    const scrolled =
      (control.multiline || control.role === 'list') &&
      (await readScrolled(scroller, placed, request.characters));
    if (scrolled) return scrolled;
    try {
      return await reader.text(placed, request.characters);
    } catch (error) {
      if (!hasCode(error, 'unsupported_action')) throw error;
      return partOf(control.value ?? control.name, request.characters);
    }
  });
}

function partOf(text: string, { start, count }: Span): TextPage {
  const characters = [...text];
  return { text: characters.slice(start, start + count).join(''), total: characters.length };
}

function moreThan({ needsScrolling, goesOn }: Reading): Shortfall['more'] {
  return needsScrolling ? 'needs scrolling' : goesOn ? 'goes on' : undefined;
}

async function readRows(
  scroller: Scroller,
  placed: Placed,
  tree: WindowTree,
  { start, count }: Span,
): Promise<TablePage & Shortfall> {
  const { source } = await openTable(scroller, placed, tree);
  const end = start + count;
  const reading = await scroller.thenUndo(
    () => source.read({ from: start, isEnough: (rows) => rows.some(({ index }) => index >= end - 1) }),
    () => source.putBack(),
  );
  const rows = reading.rows.filter(({ index }) => index >= start).slice(0, count);
  const more = moreThan(reading);
  return {
    headers: reading.headers,
    rows: rows.map(({ cells }) => cells),
    numbers: rows.map(({ index }) => index),
    totalRows: reading.totalRows ?? (reading.rows.at(-1)?.index ?? -1) + 1,
    more: more === 'goes on' && reading.totalRows ? undefined : more,
    foldedRows: rows.filter(({ foldedAt }) => foldedAt !== undefined).length,
  };
}

/** A page's editor or list, line by line. Nothing if it has drawn all of itself. */
async function readScrolled(
  scroller: Scroller,
  placed: Placed,
  span: Span,
): Promise<(TextPage & Shortfall) | undefined> {
  const source = await openInPage(scroller, placed);
  if (!source?.isPartial) return undefined;
  const deadline = performance.now() + COUNTS_MS;
  let length = 0;
  const reading = await scroller.thenUndo(
    () =>
      source.read({
        isEnough(rows) {
          for (const { cells } of rows) length += [...cells.join()].length + 1;
          return length > span.start + span.count && performance.now() > deadline;
        },
      }),
    () => source.putBack(),
  );
  return {
    ...partOf(reading.rows.map(({ cells }) => cells.join('\t')).join('\n'), span),
    more: moreThan(reading),
  };
}
