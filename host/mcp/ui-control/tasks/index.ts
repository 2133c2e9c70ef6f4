// dcc-cua's task bridge, which `deskhand mcp-server` serves.
import { z } from 'zod';
import { DeskhandError } from '../../../contract/index.ts';
import { recorded } from '../../compat/refusals.ts';
import { defineTool, type Reply, type ToolCall, type ToolSet } from '../../tool.ts';
import { Bindings } from '../bindings.ts';
import { INTERFACE_VERSION } from '../bridge/protocol.ts';
import { sentShape } from '../shapes.ts';
import { methods, outsideTask } from './methods.ts';
import { preparationShape } from './receipts.ts';
import { findTask, inOrder, startTask, statusOf, taskContext, type Task } from './task.ts';
import { checkTerms, TaskMethod, TaskTerms } from './terms.ts';
import { quote } from '../../../base/text.ts';

const TaskId = z.strictObject({ task_id: z.string() });

function replyOf(payload: Record<string, unknown>, png?: Buffer): Reply {
  const image = png && { encoding: 'mcp_image', length: png.length, mime_type: 'image/png' };
  const structuredContent = { ...payload, ...(image && { image }) };
  const images = png && [{ bytes: png, mimeType: 'image/png' }];
  return {
    text: JSON.stringify(structuredContent),
    structuredContent,
    images,
    isError: payload.ok === false,
  };
}

function failure({ code, message, hint, inputSent }: DeskhandError, task?: Task): Reply {
  const details = { input_sent: sentShape(inputSent), blind_retry: false, hint };
  const task_context = task && taskContext(task);
  return replyOf({
    ok: false,
    type: 'error',
    code,
    error_code: code,
    message,
    error: message,
    details,
    task_context,
  });
}

function taskShape(task: Task, status: string) {
  const { application_label, surface, observation_mode, allowed_methods, allowed_actions } = task.terms;
  return {
    ok: status !== 'cleanup_failed',
    ...taskContext(task),
    status,
    application_label,
    surface,
    observation_mode,
    allowed_methods,
    allowed_actions,
    expires_at_unix_ms: task.grant.view().expiresAt,
    recording_output_dir: task.recordingFolder ?? null,
  };
}

/** The task's own failures say which task it was. */
async function onTask(call: ToolCall, id: string, work: (task: Task) => Promise<Reply>): Promise<Reply> {
  let task: Task | undefined;
  try {
    const found = (task = findTask(call, id));
    return await Bindings.of(call).inTurn(call, found.binding.id, () => work(found));
  } catch (error) {
    return failure(await recorded(call, error), task);
  }
}

const startTool = defineTool({
  name: 'start_task',
  description:
    'Asks for one bounded task on one window: its methods, actions and time. The operator or a standing rule decides. On approval_pending, repeat the call.',
  harmless: true,
  input: TaskTerms,
  check: checkTerms,
  run: (call, terms) =>
    inOrder(call, () => startTask(call, terms)).then(
      (task) => replyOf(taskShape(task, 'started')),
      async (error: unknown) => failure(await recorded(call, error)),
    ),
});

const callTool = defineTool({
  name: 'dcc_cua_task_call',
  description:
    'Calls one of the methods that the task lists. An action needs the latest observation_id, and spends it.',
  input: TaskId.extend({ method: z.string(), params: z.looseObject({}) }),
  run: (call, { task_id: id, method: name, params }) =>
    onTask(call, id, async (task) => {
      const method = TaskMethod.safeParse(name).data;
      if (!method || !task.terms.allowed_methods.includes(method))
        throw outsideTask(`The method ${quote(name, 80)}`);
      const status = statusOf(call, task);
      // Where the operator has revoked the grant, the step says so.
      if (status === 'expired' || !Bindings.of(call).get(task.binding.id))
        throw new DeskhandError('permission_denied', `The task has ${status}.`, { hint: 'Start another.' });
      await Bindings.of(call).bind(call, task.binding.id, {});
      const { reply, png } = await methods[method](call, task, withoutNulls(params));
      const warnings = call.session.takeNotices();
      const context = { session_id: task.binding.id, task_context: taskContext(task) };
      return replyOf({ ...reply, ...context, ...(warnings.length > 0 && { warnings }) }, png);
    }),
});

/** A field that is null is one that was left out. */
function withoutNulls(params: object): unknown {
  return JSON.parse(JSON.stringify(params, (_key, value: unknown) => value ?? undefined));
}

const statusTool = defineTool({
  name: 'task_status',
  description: 'The terms of a task, and whether it is started, stopped or expired.',
  readOnly: true,
  input: TaskId,
  run: (call, { task_id: id }) =>
    onTask(call, id, async (task) => replyOf(taskShape(task, statusOf(call, task)))),
});

const stopTool = defineTool({
  name: 'stop_task',
  description:
    'Ends a task, with its recording and any preparation, and gives up its grant. It clears no Stop.',
  harmless: true,
  input: TaskId,
  run: (call, { task_id: id }) =>
    inOrder(call, () =>
      onTask(call, id, async (task) => {
        const { binding, beforePreparation } = task;
        const pending = await Bindings.of(call).stop(binding.id);
        const journal = call.session.context.preparations.of(call.session)?.journal;
        const cleanup = {
          type: 'session_stopped',
          session_id: binding.id,
          success: pending === undefined,
          active: false,
          cleanup_pending: false,
          cleanup_issues:
            pending === undefined ? [] : [{ phase: 'stop', code: 'cleanup_failed', message: pending }],
          capture_preparation: journal && beforePreparation && preparationShape(journal, beforePreparation),
        };
        return replyOf({ ...taskShape(task, cleanup.success ? 'stopped' : 'cleanup_failed'), cleanup });
      }),
    ),
});

export const taskTools: ToolSet = {
  name: 'ui-control-tasks',
  serverName: 'dcc-cua-task-automation',
  serverVersion: INTERFACE_VERSION,
  instructions:
    'Call start_task with the exact window and all that the task needs, then dcc_cua_task_call: snapshot, one action, snapshot again. stop_task when done.',
  promptsOutliveConnection: true,
  tools: [startTool, callTool, statusTool, stopTool],
  failure: (error) => failure(error),
};
