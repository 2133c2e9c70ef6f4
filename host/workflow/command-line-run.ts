import { z } from 'zod';
import type { Policy } from '../authority/policy/policy.ts';
import type { Failure, Outputs, RunDetail } from '../contract/index.ts';
import { restrictionsFrom } from '../session/pipeline/restrictions.ts';
import { quote } from '../base/text.ts';
import type { Item } from './batch/rows.ts';
import { fileIdentity } from './batch/written-files.ts';
import { mistake } from './language/mistake.ts';
import type { Loaded } from './format/load.ts';
import type { Run, RunEvent } from './runs/run.ts';
import { requireParams } from './language/variables.ts';
import { workflowHelper } from './workflow-helper.ts';
import type { Workflows } from './workflows.ts';

const texts = z.record(z.string(), z.string());

/** What `deskhand run` asks of a host. Paths are absolute. */
export const RunOrder = z.object({
  file: z.string(),
  params: texts,
  cwd: z.string(),
  client: z.string(),
  /** The variables that the workflow reads, and those that narrow a session. */
  env: texts,
  unattended: z.boolean().optional(),
  each: z
    .object({
      file: z.string(),
      key: z.string(),
      sheet: z.string().optional(),
      encoding: z.string().optional(),
      columns: texts.optional(),
      results: z.string(),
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

/** What the host answers, a line each. */
export type RunMessage =
  RunEvent | { type: 'Ended'; run: RunDetail; outputs: Outputs } | { type: 'Refused'; failure: Failure };

async function itemsOf(
  { flow }: Loaded,
  { params, each }: RunOrder,
  warn: (message: string) => void,
): Promise<{ items: Item[]; columnParams?: string[] }> {
  if (!each) return { items: [{ key: '', params }] };
  const given = Object.keys(params);
  const { items, unused, used } = await workflowHelper.call('rows', {
    workflow: flow.workflow,
    each: { ...each, given },
  });
  const twice = used.find((name) => Object.hasOwn(params, name));
  if (twice) throw mistake(`${quote(twice)} is given both by --param and by a column.`);
  requireParams(flow.workflow, [...given, ...used]);
  if (unused.length)
    warn(`These columns name no param, and are not used: ${unused.map((name) => quote(name)).join(', ')}`);
  return {
    items: items.map((item) => ({ key: item.key, params: { ...params, ...item.params } })),
    columnParams: used,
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
  const sheet = await itemsOf(loaded, order, (message) => tell({ type: 'Log', level: 'WARN', message }));
  if (each && [each.file, file].some((input) => fileIdentity(input) === fileIdentity(each.results))) {
    throw mistake('The results would overwrite an input file.', 'Name another with --results.');
  }
  const rows = each && {
    file: each.file,
    key: each.key,
    sheet: each.sheet,
    encoding: each.encoding,
    columns: each.columns,
  };
  const secrets = loaded.flow.workflow.params.filter(({ secret }) => secret);
  const run = await workflows.start({
    loaded,
    ...sheet,
    env,
    cwd,
    unattended,
    rows,
    from: { client, policy, restrictions: restrictionsFrom(env) },
    given: params,
    start: each?.start,
    run: each?.run,
    only: each?.only,
    pauseAfter: each?.pauseAfter,
    resultsFile: each?.results,
    reviewed: each?.reviewed,
    maxFailures: each?.maxFailures,
    secretsInRows: !!each && secrets.some(({ name }) => !Object.hasOwn(params, name)),
  });
  run.events.subscribe(tell);
  return run;
}
