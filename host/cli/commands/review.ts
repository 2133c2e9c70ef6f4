import { printableJson, quote } from '../../base/text.ts';
import {
  DeskhandError,
  describePlace,
  type ItemRecord,
  type OperatorApi,
  type Place,
} from '../../contract/index.ts';
import { describeCounts, describeProgress } from '../../workflow/report.ts';
import { withOperator } from '../with-operator.ts';

const decisions = ['done', 'skip', 'rerun'] as const;
type ReviewOptions = Partial<Record<(typeof decisions)[number], string>> & {
  json?: boolean;
  from?: string;
  line?: string;
};

const outcomes = {
  done: 'is marked done',
  skip: 'is skipped',
  rerun: 'will be run again by the next --resume',
};

/** A record may have thousands. `--json` gives them all. */
const MAX_LISTED_LINES = 30;

function placeFrom({ rerun, from, line }: ReviewOptions): Place | undefined {
  const misuse = (message: string) => new DeskhandError('invalid_request', message);
  if (from !== undefined && rerun === undefined) throw misuse('--from needs --rerun.');
  if (line === undefined) return from === undefined ? undefined : { phase: from };
  if (from === undefined) throw misuse('--line needs --from: the phase that has that line.');
  if (!/^[1-9]\d{0,8}$/.test(line)) throw misuse('--line takes a whole number above 0.');
  return { phase: from, line: Number(line) };
}

export function review(named: string | undefined, options: ReviewOptions): Promise<void> {
  const [decision, another] = decisions.filter((one) => options[one] !== undefined);
  if (another)
    throw new DeskhandError('invalid_request', 'Give one of --done, --skip and --rerun at a time.');
  // Another batch may have the same key.
  if (decision && !named)
    throw new DeskhandError('invalid_request', `--${decision} needs the run: "deskhand review" names it.`);
  const from = placeFrom(options);
  return withOperator(async (operator) => {
    const runs = named ? [] : await operator.call('listRuns', {});
    const runId = named ?? runs.find(({ counts }) => counts.needs_review)?.id;
    if (!runId)
      return console.log(options.json ? printableJson({ rows: [] }) : 'No run has a row that needs review.');
    if (decision) {
      const key = options[decision] ?? '';
      await operator.call('decideRow', { runId, key, decision, from });
      const outcome = from
        ? `will go on from ${describePlace(from)} at the next --resume`
        : outcomes[decision];
      return console.log(
        options.json
          ? printableJson({ run: runId, key, decision, from })
          : `The row ${quote(key)} ${outcome}.`,
      );
    }
    const [run, rows] = [await operator.call('readRun', { runId }), await doubtfulRows(operator, runId)];
    if (options.json)
      return console.log(
        printableJson({
          run: runId,
          counts: run.counts,
          phases: run.phases?.map(({ name }) => name),
          rows: rows.map(rowJson),
        }),
      );
    console.log(`run ${runId} of ${quote(run.name)}: ${describeCounts(run)}`);
    for (const row of rows) console.log(`\n${describeRow(row)}`);
    if (rows.length)
      console.log(
        `\nLook in the application. Then: deskhand review ${runId} --done KEY, --skip KEY or --rerun KEY`,
      );
    if (rows.some(({ progress }) => progress)) {
      const phases = run.phases?.map(({ name }) => quote(name)).join(', ');
      console.log(
        `To say where it goes on, add --from PHASE, and --line N for a line. Its phases: ${phases}`,
      );
    }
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

function rowJson(row: ItemRecord) {
  const { key, status, params, inSheet, spent, lastInput, failure, lookUp, progress } = row;
  return {
    key,
    status,
    values: params,
    values_in_sheet: inSheet,
    lines: row.lines,
    lines_in_sheet: row.linesInSheet,
    once_sent: !!spent,
    stopped_at: progress?.at,
    once_sent_there: progress && !!progress.onceHere,
    checkpoint: progress?.checkpoint,
    last_step: failure?.intent ?? lastInput,
    error: failure?.message,
    verify: lookUp,
    picture: failure?.frame,
  };
}

const shown = (value: string | Record<string, string>) =>
  typeof value === 'string'
    ? quote(value, 1000)
    : Object.entries(value)
        .map(([name, text]) => `${name}=${quote(text)}`)
        .join(' ');

/** Those around the line at which it stopped. */
function describeLines({ lines = [], linesInSheet = lines, progress }: ItemRecord): string[] {
  const count = Math.max(lines.length, linesInSheet.length);
  const first = Math.max(
    0,
    Math.min((progress?.at?.line ?? 0) - MAX_LISTED_LINES / 2, count - MAX_LISTED_LINES),
  );
  return Array.from({ length: Math.min(count, MAX_LISTED_LINES) }, (_, index) => first + index).flatMap(
    (at) => {
      const [entered, now] = [lines[at], linesInSheet[at]].map((cells) => (cells ? shown(cells) : 'none'));
      return [`  line ${at + 1}: ${entered}`, ...(now === entered ? [] : [`    in sheet: ${now}`])];
    },
  );
}

function describeRow(row: ItemRecord): string {
  const {
    key,
    status,
    once_sent: once,
    values,
    values_in_sheet,
    last_step,
    error,
    verify,
    picture,
  } = rowJson(row);
  const described = (facts: Record<string, Parameters<typeof shown>[0] | undefined>) =>
    Object.entries(facts).flatMap(([name, value]) =>
      value ? `  ${name.replaceAll('_', ' ')}: ${shown(value)}` : [],
    );
  const progress = describeProgress(row);
  return [
    `${quote(key)}: ${status.replace('_', ' ')}${once ? '; a step marked "once" went out' : ''}`,
    ...described({ values, values_in_sheet }),
    ...describeLines(row),
    ...(progress ? [`  progress: ${progress}`] : []),
    ...described({ last_step, error, verify, picture }),
  ].join('\n');
}
