import { z } from 'zod';
import { DeskhandError, type ExtractedTable } from '../../contract/index.ts';
import { plural, quote } from '../../base/text.ts';
import { selectRow } from '../../session/actions/select-row.ts';
import { readTable } from '../../session/queries/read-table.ts';
import { element, Flag, Name, Text } from '../language/fields.ts';
import { fill } from '../language/template.ts';
import type { StepContext } from '../targets/step-context.ts';
import { aimed, noted, type Element } from './aiming.ts';
import { defineAction, type Attempt } from './define.ts';
import { inputUnlessSemantic, route, routed } from './routing.ts';

const NEXT_PAGE_POLL_MS = 150;

interface Extraction extends Element {
  key: string;
  expand: boolean;
  replace: boolean;
  ocr: boolean;
  columns?: string[];
}

async function extractTable(context: StepContext, action: Extraction, attempt: Attempt): Promise<void> {
  const { call, variables, around } = context;
  const key = fill(action.key, attempt.lookup);
  const columns = action.columns?.map((column) => fill(column, attempt.lookup));
  const { window, target, readyTimeoutMs } = await aimed(context, action, attempt);
  const read = () =>
    readTable(call, { window, target, readyTimeoutMs, expand: action.expand, ocr: action.ocr, columns });
  const last =
    action.replace || call.session.context.restrictions.dryRun ? undefined : variables.tables.lastPart(key);
  const isLast = (table: ExtractedTable) =>
    !!last?.rows.length && JSON.stringify(table) === JSON.stringify(last);
  const deadline = performance.now() + attempt.readyMs;
  let { table, totalRows } = await read();
  // The step before may have asked for the next page, which has not come yet.
  while (isLast(table) || (last?.rows.length && !table.rows.length && performance.now() < deadline)) {
    if (performance.now() >= deadline) {
      throw new DeskhandError('timeout', `The table still shows the rows that ${quote(key)} gained last.`, {
        hint: 'Turn to the next page first. To read the same table anew, add "replace: true".',
      });
    }
    await call.progress.pause(NEXT_PAGE_POLL_MS);
    ({ table, totalRows } = await read());
  }
  if (action.replace) variables.tables.replace(key, table, attempt.origin, totalRows);
  else variables.tables.gather(key, table, attempt.origin, totalRows);
  const of = totalRows ? ` of ${totalRows}` : '';
  around.log(
    'INFO',
    `extract[${key}]: ${plural(table.rows.length, 'row')}${of}, under ${table.headers.map((name) => quote(name, 40)).join(', ')}`,
  );
}

export const tableActions = [
  defineAction({
    type: 'ExtractTable',
    description: 'Reads every row of a table, tree or list, and adds them to the table with this key.',
    fields: {
      ...element,
      key: Name,
      columns: z
        .array(Name)
        .min(1)
        .optional()
        .describe('Only the columns with these headers, in this order.'),
      replace: Flag.default(false).describe('Begins the table anew, in place of adding to it.'),
      expand: Flag.default(true).describe('Also reads the rows of a tree that are folded away.'),
      ocr: Flag.default(false).describe('Reads a grid that is only painted, from its picture.'),
    },
    needs: [],
    asksFor: ({ ocr }) => (ocr ? 'input' : 'act'),
    effect: 'looks',
    entersValue: true,
    perform: extractTable,
  }),
  defineAction({
    type: 'SelectRow',
    description: 'Brings the one row that has this value into view, and selects it.',
    fields: {
      ...element,
      column: Name.optional().describe('A header, or a number from 1. A list needs none.'),
      value: Text,
      route,
    },
    needs: ['act', 'input'],
    asksFor: inputUnlessSemantic,
    effect: 'sets',
    entersValue: true,
    async perform(context, action, attempt) {
      const value = fill(action.value, attempt.lookup);
      const column = action.column && fill(action.column, attempt.lookup);
      const request = { ...(await aimed(context, action, attempt)), ...routed(action), column, value };
      const { mismatch, notes } = await noted(context, attempt, selectRow(context.call, request));
      if (!mismatch) return;
      throw new DeskhandError(
        'input_failed',
        `The row with ${quote(value)} was clicked. ${notes.join(' ')}`,
        {
          inputSent: 'yes',
        },
      );
    },
  }),
] as const;
