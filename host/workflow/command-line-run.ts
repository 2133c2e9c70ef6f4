import { statSync } from 'node:fs';
import { z } from 'zod';
import type { Policy } from '../authority/policy/policy.ts';
import { FleetPlace, type Failure, type Outputs, type RunDetail } from '../contract/index.ts';
import { restrictionsFrom } from '../session/pipeline/restrictions.ts';
import { quote } from '../base/text.ts';
import { requireResultsPlace } from './batch/results-place.ts';
import type { Item } from './batch/rows.ts';
import { fileIdentity } from './batch/written-files.ts';
import { mistake } from './language/mistake.ts';
import type { Loaded } from './format/load.ts';
import type { Run, RunEvent } from './runs/run.ts';
import { workflowHelper } from './workflow-helper.ts';
import type { Workflows } from './workflows.ts';

const texts = z.record(z.string(), z.string());

/** What `deskhand run` asks of a host. Paths are absolute. */
export const RunOrder = z.object({
  file: z.string(),
  params: texts,
  /** Of a run that has no sheet: its lines, and the earlier run that it goes on with. */
  lines: z.array(texts).optional(),
  resumes: z.object({ run: z.string(), reviewed: z.boolean().optional() }).optional(),
  cwd: z.string(),
  client: z.string(),
  /** The variables that the workflow reads, those that narrow a session, and a fleet's. */
  env: texts,
  unattended: z.boolean().optional(),
  fleet: FleetPlace.extend({ detach: z.boolean().optional() }).optional(),
  each: z
    .object({
      file: z.string(),
      key: z.string(),
      sheet: z.string().optional(),
      encoding: z.string().optional(),
      columns: texts.optional(),
      results: z.string().optional(),
      uploadedAs: z.string().optional(),
      start: z.enum(['fresh', 'resume', 'continue', 'restart']),
      /** A run of the batch to go on with. */
      run: z.string().optional(),
      /** The key of the one row to run. */
      only: z.string().optional(),
      pauseAfter: z.int().positive().optional(),
      reviewed: z.boolean().optional(),
      maxFailures: z.int().positive().optional(),
    })
    .optional(),
});
export type RunOrder = z.infer<typeof RunOrder>;

/** What `deskhand fleet attach` asks of a host. */
export const AttachOrder = z.object({
  attach: FleetPlace.extend({ batch: z.string().optional() }),
  env: texts,
  results: z.string().optional(),
});
export type AttachOrder = z.infer<typeof AttachOrder>;

/** What the host answers, a line each. */
export type RunMessage =
  RunEvent | { type: 'Ended'; run: RunDetail; outputs: Outputs } | { type: 'Refused'; failure: Failure };

async function itemsOf(
  { flow }: Loaded,
  { params, lines, each }: RunOrder,
  warn: (message: string) => void,
): Promise<{ items: Item[]; columnParams?: string[]; sheet?: string }> {
  if (!each) return { items: [{ key: '', params, lines }] };
  const { items, unused, used, usedByLines, sheet } = await workflowHelper.call('rows', {
    flow,
    each: { ...each, given: Object.keys(params) },
  });
  if (unused.length)
    warn(`These columns name no param, and are not used: ${unused.map((name) => quote(name)).join(', ')}`);
  return {
    items: items.map((item) => ({ ...item, params: { ...params, ...item.params } })),
    columnParams: [...used, ...usedByLines],
    sheet,
  };
}

export async function startOrder(
  { workflows }: { workflows: Workflows },
  order: RunOrder,
  tell: (event: RunEvent) => void,
  /** Standing rules for this run alone. */
  policy?: Policy,
): Promise<Run> {
  const { file, params, env, cwd, client, unattended, each } = order;
  const loaded = await workflowHelper.call('load', {
    input: { file },
    options: { params, env, libraries: workflows.library.folders },
  });
  const savedAt = each && statSync(each.file, { throwIfNoEntry: false })?.mtimeMs;
  const { sheet, ...read } = await itemsOf(loaded, order, (message) =>
    tell({ type: 'Log', level: 'WARN', message }),
  );
  if (each?.results) {
    if ([each.file, file].map(fileIdentity).includes(fileIdentity(each.results)))
      throw mistake('The results would overwrite an input file.', 'Name another with --results.');
    await requireResultsPlace(each.results);
  }
  const rows = each && {
    file: each.file,
    key: each.key,
    sheet,
    savedAt,
    uploadedAs: each.uploadedAs,
    encoding: each.encoding,
    columns: each.columns,
  };
  const { workflow } = loaded.flow;
  const secrets = [...workflow.params, ...workflow.lines].filter(({ secret }) => secret);
  const run = await workflows.start({
    loaded,
    ...read,
    env,
    cwd,
    unattended,
    fleet: order.fleet,
    rows,
    from: { client, policy, restrictions: restrictionsFrom(env) },
    given: params,
    start: each?.start,
    run: each?.run,
    only: each?.only,
    pauseAfter: each?.pauseAfter,
    resultsFile: each?.results,
    reviewed: each?.reviewed,
    ...order.resumes,
    maxFailures: each?.maxFailures,
    secretsInRows: !!each && secrets.some(({ name }) => !Object.hasOwn(params, name)),
  });
  run.events.subscribe(tell);
  return run;
}
