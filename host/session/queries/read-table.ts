import { isPageControl, type ExtractedTable, type WindowHandle } from '../../contract/index.ts';
import { controlLabel } from '../../base/text.ts';
import type { Call } from '../pipeline/session.ts';
import { WindowReader } from '../reading/window-reader.ts';
import { orThrow } from '../desktop/shared-desktop.ts';
import { openTable } from '../tables/open-table.ts';
import { openPainted } from '../tables/painted.ts';
import { mayNotScroll, runScrolling } from '../tables/scroller.ts';
import { readWhole } from '../tables/whole-table.ts';
import { asExtracted, withoutFiller } from '../tables/columns.ts';
import { locate, READY_TIMEOUT_MS, requireControl, type Target } from '../targets/targets.ts';

export interface ReadTableRequest {
  window: WindowHandle;
  target: Target;
  /** Also the rows of a tree that are folded away. */
  expand: boolean;
  /** From its picture. */
  ocr: boolean;
  /** Only these, each a header or a number from 1. */
  columns?: readonly string[];
  readyTimeoutMs?: number;
}

/** `totalRows` is set where the table says that it has more, on other pages. */
export function readTable(
  call: Call,
  { window, target, expand, ocr, columns, readyTimeoutMs = READY_TIMEOUT_MS }: ReadTableRequest,
): Promise<{ table: ExtractedTable; totalRows?: number }> {
  return runScrolling(call, { verb: 'extract_table', window }, async (scroller) => {
    const { step } = scroller;
    const reader = new WindowReader(step);
    let tree = reader.bareTree();
    const found = await step.until(readyTimeoutMs, async () =>
      locate(step, target, (tree = await reader.tree())),
    );
    const named = requireControl(orThrow(found));
    step.record.control = named.control;
    step.record.target = controlLabel(named.control);
    const open = await (ocr ? openPainted(scroller, named, tree, columns) : openTable(scroller, named, tree));
    const reading = await readWhole(scroller, open, { expand, columns });
    const { dryRun } = step.session.context.restrictions;
    if (reading.needsScrolling && !dryRun) throw mayNotScroll(open.table);
    const { totalRows = 0, rows } = reading;
    return {
      table: asExtracted(columns || isPageControl(open.table.control.id) ? reading : withoutFiller(reading)),
      totalRows: totalRows > rows.length && !dryRun ? totalRows : undefined,
    };
  });
}
