import { printableJson, quote } from '../../base/text.ts';
import { DeskhandError, type ItemRecord, type OperatorApi } from '../../contract/index.ts';
import { describeCounts } from '../../workflow/report.ts';
import { withOperator } from '../with-operator.ts';

const decisions = ['done', 'skip', 'rerun'] as const;
type ReviewOptions = Partial<Record<(typeof decisions)[number], string>> & { json?: boolean };

const outcomes = {
  done: 'is marked done',
  skip: 'is skipped',
  rerun: 'will be run again by the next --resume',
};

export function review(named: string | undefined, options: ReviewOptions): Promise<void> {
  const [decision, another] = decisions.filter((one) => options[one] !== undefined);
  if (another)
    throw new DeskhandError('invalid_request', 'Give one of --done, --skip and --rerun at a time.');
  // Another batch may have the same key.
  if (decision && !named)
    throw new DeskhandError('invalid_request', `--${decision} needs the run: "deskhand review" names it.`);
  return withOperator(async (operator) => {
    const runs = named ? [] : await operator.call('listRuns', {});
    const runId = named ?? runs.find(({ counts }) => counts.needs_review)?.id;
    if (!runId)
      return console.log(options.json ? printableJson({ rows: [] }) : 'No run has a row that needs review.');
    if (decision) {
      const key = options[decision] ?? '';
      await operator.call('decideRow', { runId, key, decision });
      return console.log(
        options.json
          ? printableJson({ run: runId, key, decision })
          : `The row ${quote(key)} ${outcomes[decision]}.`,
      );
    }
    const [run, rows] = [await operator.call('readRun', { runId }), await doubtfulRows(operator, runId)];
    if (options.json)
      return console.log(printableJson({ run: runId, counts: run.counts, rows: rows.map(rowJson) }));
    console.log(`run ${runId} of ${quote(run.name)}: ${describeCounts(run)}`);
    for (const row of rows) console.log(`\n${describeRow(row)}`);
    if (rows.length)
      console.log(
        `\nLook in the application. Then: deskhand review ${runId} --done KEY, --skip KEY or --rerun KEY`,
      );
  });
}

async function doubtfulRows(operator: OperatorApi, runId: string): Promise<ItemRecord[]> {
  const rows = new Map<string, ItemRecord>();
  for (const status of ['needs_review', 'changed'] as const) {
    for (let offset = 0, total = 1; offset < total;) {
      const page = await operator.call('readRows', { runId, status, offset });
      for (const row of page.items) if (row.status !== 'skipped') rows.set(row.key, row);
      [offset, total] = [offset + (page.items.length || Infinity), page.total];
    }
  }
  return [...rows.values()];
}

function rowJson({ key, status, params, inSheet, spent, lastInput, failure, lookUp }: ItemRecord) {
  return {
    key,
    status,
    values: params,
    values_in_sheet: inSheet,
    once_sent: !!spent,
    last_step: failure?.intent ?? lastInput,
    error: failure?.message,
    verify: lookUp,
    picture: failure?.frame,
  };
}

function describeRow(row: ItemRecord): string {
  const { key, status, once_sent: once, ...facts } = rowJson(row);
  const shown = (value: string | Record<string, string>) =>
    typeof value === 'string'
      ? quote(value, 1000)
      : Object.entries(value)
          .map(([name, text]) => `${name}=${quote(text)}`)
          .join(' ');
  return [
    `${quote(key)}: ${status.replace('_', ' ')}${once ? '; a step marked "once" went out' : ''}`,
    ...Object.entries(facts).flatMap(([name, value]) =>
      value ? `  ${name.replaceAll('_', ' ')}: ${shown(value)}` : [],
    ),
  ].join('\n');
}
