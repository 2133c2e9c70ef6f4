import { z } from 'zod';
import { DeskhandError, type RunSummary } from '../../contract/index.ts';
import { operateWindow } from '../../session/actions/window.ts';
import { runStep } from '../../session/pipeline/pipeline.ts';
import { chooseWindow, namesAWindow } from '../../session/queries/choose-window.ts';
import type { Call } from '../../session/pipeline/session.ts';
import { decodeText } from '../../base/decode-text.ts';
import { AgentWorkflows, type AgentSource } from '../../workflow/for-agents.ts';
import { readSmallFile } from '../../workflow/format/read-file.ts';
import { limits } from '../../workflow/language/limits.ts';
import { describeEnding } from '../../workflow/report.ts';
import type { Run } from '../../workflow/runs/run.ts';
import { workflowHelper } from '../../workflow/workflow-helper.ts';
import { defineTool, type Reply, type ToolCall } from '../tool.ts';
import { actionTool, given, json, matchOf, windowFields } from './define.ts';

const source = {
  file: z.string().min(1).optional().describe('A path, or an id from the library'),
  yaml: z.string().optional(),
  params: z.record(z.string(), z.string()).optional(),
  lines: z.array(z.record(z.string(), z.string())).optional().describe('For a workflow that has lines'),
};

function sourceOf({ file, yaml }: { file?: string; yaml?: string }): AgentSource {
  if (file !== undefined && yaml === undefined) return { file };
  if (yaml !== undefined && file === undefined) return { yaml };
  throw new DeskhandError('invalid_request', 'Give either file or yaml.');
}

const summaryOf = ({ id, name, status, position }: RunSummary) => ({
  run_id: id,
  name,
  status,
  phase: position?.phase,
});

function reportOf(run: Run): Reply {
  const { status, endedAt, dryRun } = run.summary;
  const report = json({
    ...summaryOf(run.summary),
    dry_run: dryRun || undefined,
    outputs: run.outputs,
    note: run.note,
  });
  return !endedAt || status === 'completed'
    ? report
    : { text: `${describeEnding(run.detail)}\n${report.text}`, isError: true };
}

/** Follows a run to its end. The same call again joins one that outlasts its call. */
async function follow(
  call: ToolCall,
  asked: object,
  start: (within: Call, workflows: AgentWorkflows) => Promise<Run>,
): Promise<Reply> {
  const workflows = new AgentWorkflows(call);
  const done = await call.session.longCalls.join(call, JSON.stringify(asked), async (within) => {
    const run = await start(within, workflows);
    run.events.subscribe(
      (event) => event.type === 'Log' && event.level !== 'DEBUG' && within.progress.log(event.message),
    );
    within.progress.signal.addEventListener('abort', () => run.cancel());
    await run.done;
    return reportOf(run);
  });
  return (
    done?.result ??
    json({ ...summaryOf(workflows.run().summary), next: 'Repeat the same call to go on waiting.' })
  );
}

const startFile = (call: ToolCall, args: z.output<z.ZodObject<typeof source>>) =>
  follow(call, args, (_within, workflows) =>
    workflows.start(sourceOf(args), args.params, { lines: args.lines }),
  );

export const startWorkflowTool = defineTool({
  name: 'start_workflow',
  description:
    'Runs a workflow from a file or YAML text, and gives its outputs. The operator is asked once for all that it needs.',
  input: z.strictObject(source),
  check: sourceOf,
  run: startFile,
});

export const runActionsTool = defineTool({
  name: 'run_actions',
  description:
    'Brings a window forward and runs workflow steps ({intent, action, expect}) on it, with the scope "window".',
  input: z.strictObject({
    window: z.strictObject(windowFields),
    steps: z.array(z.looseObject({})).min(1).max(1000),
  }),
  check({ window }) {
    if (!namesAWindow(matchOf(window)))
      throw new DeskhandError('invalid_request', 'window needs process or hwnd.');
  },
  run: (call, args) =>
    follow(call, args, async (within, workflows) => {
      const window = await chooseWindow(within, matchOf(args.window));
      await operateWindow(within, { window: window.handle, action: 'activate', unwatched: true });
      return workflows.startSteps(window, args.steps);
    }),
});

/** An answer that needs no grant. It is still recorded, and refused during a Stop. */
const answering =
  <Args>(answer: (workflows: AgentWorkflows, args: Args, call: ToolCall) => Reply | Promise<Reply>) =>
  (call: ToolCall, args: Args) =>
    runStep(call, { verb: call.tool }, async () => answer(new AgentWorkflows(call), args, call));

const library = ({ services, progress }: ToolCall) =>
  workflowHelper.call('list', services.workflows.library.place, progress.signal);

export const workflowTool = actionTool({
  name: 'workflow',
  description:
    "Lists the library, lints YAML, and gives the status of this session's runs or cancels one. With only file, runs it.",
  fields: { ...source, run_id: z.string().optional() },
  usual: 'run',
  actions: {
    run: (call, { file, yaml, params }) => startFile(call, { file, yaml, params }),
    list: answering(async (_workflows, _args, call) =>
      json(
        (await library(call)).map(({ id, name, description, params }) => ({
          file: id,
          name,
          description,
          params,
        })),
      ),
    ),
    list_runs: answering(({ runs }) => json(runs.map((run) => summaryOf(run.summary)))),
    status: answering((workflows, { run_id }) => ({ text: reportOf(workflows.run(run_id)).text })),
    cancel: answering((workflows, { run_id }) => {
      const run = workflows.run(run_id);
      run.cancel();
      return json(summaryOf(run.summary));
    }),
    lint: answering(async (workflows, args) => {
      const { findings } = await workflows.check(sourceOf(args));
      return json({ ok: findings.every(({ severity }) => severity !== 'error'), findings });
    }),
  },
});

const resources = async (call: ToolCall) => [
  ...(await library(call)),
  ...(await workflowHelper.call('guides', call.services.workflows.library.place, call.progress.signal)),
];

export const resourcesTool = actionTool({
  name: 'resources',
  description: "Lists the library's workflows and guides, or gives one of its files' text.",
  readOnly: true,
  fields: { path: z.string().optional() },
  actions: {
    list: answering(async (_workflows, _args, call) => json((await resources(call)).map(({ id }) => id))),
    read: answering(async (_workflows, args, call) => {
      const wanted = (await given(call, args, 'path')).replaceAll('\\', '/').replace(/\.ya?ml$/, '');
      const entry = (await resources(call)).find(({ id }) => id === wanted);
      if (!entry) throw call.services.workflows.library.notFound(wanted);
      return { text: decodeText(readSmallFile(entry.file, limits.fileBytes)) };
    }),
  },
});
