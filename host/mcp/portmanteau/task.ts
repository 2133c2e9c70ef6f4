import { randomUUID } from 'node:crypto';
import path from 'node:path';
import { z } from 'zod';
import { quote } from '../../base/text.ts';
import { DeskhandError } from '../../contract/index.ts';
import type { Session } from '../../session/pipeline/session.ts';
import { chooseWindow } from '../../session/queries/choose-window.ts';
import { checkOrRefuse, refuse } from '../compat/refusals.ts';
import type { Tool, ToolCall } from '../tool.ts';
import { epochSeconds, needed, requestTool, resultOf, success, type Result } from './define.ts';
import { appNamed, knownApps } from './known-apps.ts';
import { MAX_MISSION_STEPS, toolOf } from './mission-plan.ts';
import { asOwnCall, outlasting, wasRefused } from './step-runs.ts';
import { planTask, type PlannedStep } from './task-steps.ts';
import { sayUnused } from '../compat/say-unused.ts';

const MAX_REMEMBERED = 50;

const input = z.strictObject({
  operation: z.enum(['run', 'status', 'cancel', 'list_profiles', 'list_templates']),
  app: z.string().optional(),
  task_id: z.string().max(80).optional(),
  window_handle: z.int().positive().optional(),
  steps: z
    .array(z.looseObject({}))
    .min(1)
    .max(MAX_MISSION_STEPS)
    .optional()
    .describe(
      'Each has a kind (shortcut, dialog, focus, click, sleep, screenshot, wait_stable, assert_template, assert_file) and its fields',
    ),
  output_dir: z.string().optional().describe('A folder for a picture before and after each step'),
});
type Args = z.output<typeof input>;

interface Task {
  task_id: string;
  app: string;
  status: 'running' | 'complete' | 'failed' | 'cancelled';
  current_step: number;
  window_handle: number | null;
  evidence: object[];
  error: string | null;
  steps_total: number;
  started_at: number;
  finished_at: number | null;
}

const tasksBySession = new WeakMap<Session, Map<string, Task>>();

/** `tools` are the ones that its steps become. */
export function taskTool(tools: readonly Tool[]): Tool {
  return requestTool({
    name: 'automation_task',
    description: 'Runs steps in one window, each once, until one fails, and gives the evidence of each.',
    input,
    onlyLooks: ({ operation }) => operation !== 'run' && operation !== 'cancel',
    async run(call, args) {
      const { operation, app = 'vroidstudio' } = args;
      const timestamp = epochSeconds();
      if (operation === 'list_profiles') {
        const profiles = knownApps.map(({ id, title }) => ({ app_id: id, window_title: title }));
        return success('Listed the applications that are known by name.', { profiles, timestamp });
      }
      if (operation === 'list_templates')
        return success('There are no stored templates. Give a step template_path.', {
          app,
          templates: [],
          timestamp,
        });
      if (operation === 'run') {
        const { steps } = await needed(call, args, 'steps');
        const planned = await checkOrRefuse(call, () => planTask(tools, app, steps));
        const result = await outlasting(call, args, 'task', (own) =>
          runTask(own, tools, { ...args, app }, planned),
        );
        const unused = ['on_fail', 'name', 'region_hint'].filter((field) =>
          steps.some((step) => field in step),
        );
        return unused.length ? { ...result, message: `${result.message} ${sayUnused(unused)}` } : result;
      }
      const { task_id } = await needed(call, args, 'task_id');
      const task = tasksBySession.get(call.session)?.get(task_id);
      if (!task) return refuse(call, `There is no task ${quote(task_id)}.`, 'not_found');
      if (operation === 'cancel' && task.status === 'running') task.status = 'cancelled';
      return success(`The task is ${task.status}.`, operation === 'status' ? task : { task_id });
    },
  });
}

async function runTask(
  call: ToolCall,
  tools: readonly Tool[],
  args: Args & { app: string },
  steps: readonly PlannedStep[],
): Promise<Result> {
  const task: Task = {
    task_id: args.task_id ?? randomUUID().slice(0, 12),
    app: args.app,
    status: 'running',
    current_step: 0,
    window_handle: args.window_handle ?? null,
    evidence: [],
    error: null,
    steps_total: steps.length,
    started_at: epochSeconds(),
    finished_at: null,
  };
  const tasks = [...(tasksBySession.get(call.session) ?? []), [task.task_id, task] as const];
  tasksBySession.set(call.session, new Map(tasks.slice(-MAX_REMEMBERED)));
  const visual = toolOf(tools, { tool: 'visual' });
  let failure: Result | undefined;
  for (const [index, step] of steps.entries()) {
    task.current_step = index;
    const pictures: Record<string, unknown> = {};
    const result = await asOwnCall(call, index, async (own) => {
      if (task.status === 'cancelled') throw new DeskhandError('cancelled', 'The task was cancelled.');
      const window_handle = await windowFor(own, task, step);
      const picture = async (when: string) => {
        const folder = args.output_dir ?? step.output_dir;
        const output_path = folder && path.join(folder, `task_s${index}_${when}_${Date.now()}.png`);
        const taken =
          output_path &&
          (await resultOf(own, visual, { operation: 'screenshot', window_handle, output_path }));
        pictures[`${when}_screenshot`] =
          (taken && (taken.data as { screenshot_path?: string }).screenshot_path) || null;
      };
      await picture('before');
      const outcome = await step.run(own, window_handle);
      await picture('after');
      return outcome;
    });
    if (task.status === 'cancelled' && !Object.keys(pictures).length) break;
    const passed = result.status === 'success';
    const fatal = !passed && (!step.optional || wasRefused(result));
    const told = passed
      ? { result: { kind: step.kind, ...(result.data as object) } }
      : { error: result.message };
    task.evidence.push({
      step_index: index,
      kind: step.kind,
      ...pictures,
      attempts: [{ attempt: 1, success: passed, message: result.message, ...told }],
      status: passed ? 'success' : fatal ? 'failed' : 'skipped_optional',
      ...(!passed && told),
    });
    if (!fatal) continue;
    failure = result;
    task.status = 'failed';
    task.error = `Step ${index} (${step.kind}): ${result.message}`;
    break;
  }
  task.finished_at = epochSeconds();
  if (task.status === 'running') task.status = 'complete';
  return {
    status: task.status === 'complete' ? 'success' : (failure?.status ?? 'error'),
    message: task.error ?? `The task is ${task.status}.`,
    data: { ...(failure && wasRefused(failure) && (failure.data as object)), ...task },
    recovery_tip: failure?.recovery_tip ?? null,
  };
}

/** The step's own window, else the task's, which the first step that needs one finds by title. */
async function windowFor(call: ToolCall, task: Task, step: PlannedStep): Promise<number | undefined> {
  if (step.window_handle) return step.window_handle;
  if (step.window_title) return (await chooseWindow(call, { title: step.window_title })).handle;
  const title = appNamed(task.app)?.title;
  if (step.needsWindow && title) task.window_handle ??= (await chooseWindow(call, { title })).handle;
  return task.window_handle ?? undefined;
}
