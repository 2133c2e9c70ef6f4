// What `dcc_cua_task_call` can do. The caller has checked that the task lists the method.
import { z } from 'zod';
import { describeIssue } from '../../../base/text.ts';
import { DeskhandError } from '../../../contract/index.ts';
import type { Outcome } from '../../../session/actions/run-action.ts';
import { prepareCapture, type CaptureRequest } from '../../../session/actions/prepare-capture.ts';
import { snapshot } from '../../../session/queries/snapshot.ts';
import type { ToolCall } from '../../tool.ts';
import { badAction, effectShape } from '../actions.ts';
import { targetOf } from '../bindings.ts';
import {
  findElements,
  FindQuery,
  observe,
  requireDeliverable,
  snapshotParams,
  WaitCondition,
  waitForElement,
} from '../bridge/elements.ts';
import { completedShape, executeAction, executeParams } from '../bridge/host-action.ts';
import { currentOf, keep, staleSnapshot } from '../kept-snapshot.ts';
import { record } from '../recording.ts';
import { listedShape, observationShape } from '../shapes.ts';
import { activate, changeWindow, Frame } from '../windows.ts';
import {
  dpiOf,
  nativeInstance,
  originalShape,
  preparationId,
  preparationShape,
  readState,
  rectShape,
} from './receipts.ts';
import type { Task } from './task.ts';
import { hasKind, hasScope, type TaskMethod } from './terms.ts';

interface Answer {
  reply: Record<string, unknown>;
  png?: Buffer;
}
type Method = (call: ToolCall, task: Task, params: unknown) => Promise<Answer>;

/** Core takes a picture's points for the screen's. */
const UNSCALED_PNG = { maxBytes: Infinity, maxWidth: Infinity };

function method<Shape extends z.ZodRawShape>(
  shape: Shape,
  run: (call: ToolCall, task: Task, params: z.output<z.ZodObject<Shape>>) => Promise<Answer>,
): Method {
  return (call, task, params) => {
    const parsed = z.strictObject(shape).safeParse(params);
    if (parsed.success) return run(call, task, parsed.data);
    throw new DeskhandError(
      'invalid_request',
      `params: ${parsed.error.issues.slice(0, 5).map(describeIssue).join('; ')}`,
    );
  };
}

export function outsideTask(what: string): DeskhandError {
  return new DeskhandError('permission_denied', `${what} is outside the task's scope.`, {
    hint: 'Stop the task, and start one that lists it.',
  });
}

async function pixelSnapshot(call: ToolCall, task: Task): Promise<Answer> {
  const { binding } = task;
  binding.current = undefined;
  const taken = await snapshot(call, { window: binding.window.handle, image: UNSCALED_PNG, imageOnly: true });
  const { window, picture } = taken;
  if (!picture) throw new Error('The snapshot was taken without a picture.');
  binding.window = window;
  const { id } = keep(call.session, binding, { ...taken, pixelsOnly: true }, { maxDepth: 0, maxNodes: 0 });
  const capture_provenance = {
    ...picture.provenance,
    ...targetOf(binding),
    observation_mode: 'pixels_only',
    backend: picture.provenance.method,
    pixels_captured: true,
    whole_desktop_capture: false,
    accessibility_available: false,
    window_dpi: await dpiOf(call, window),
    capture_generation: ++task.pictures,
    native_window_bounds: rectShape(window.bounds),
    native_instance: nativeInstance(window),
  };
  const observation = { ...observationShape(id, binding.id, window, picture), capture_provenance };
  const reply = {
    type: 'snapshot',
    observation_mode: 'pixels_only',
    observation_id: id,
    observation,
    target: targetOf(binding),
  };
  return { reply: { ...reply, accessibility_available: false }, png: requireDeliverable(picture.bytes) };
}

const execute = method(executeParams, async (call, { terms, binding }, params) => {
  const { action, input_kind: kind, x, element_token: token, element_index: index } = params.action;
  if (!hasScope(terms, action, kind)) throw outsideTask(`The ${kind} action ${action}`);
  if (x !== undefined && /^(key|type)/.test(action) && !hasScope(terms, 'click', 'raw_input'))
    throw outsideTask('The click by which keys reach a point');
  if (kind === 'semantic' && (token ?? index) === undefined)
    throw badAction('A semantic action needs an element.');
  const done = await executeAction(call, binding, params, hasKind(terms, 'raw_input'));
  if (terms.observation_mode === 'semantic') return { reply: completedShape(done) };
  const success = done.outcome.effect !== 'skipped';
  const result = {
    success,
    route: 'windows_exact_pixel_final_input',
    target: targetOf(binding),
    native_instance: nativeInstance(binding.window),
    effect: 'unverifiable',
    verification_required: true,
    fresh_observation_required: true,
    delivery: { delivery_completed: success, post_dispatch_validated: success },
  };
  return { reply: { ...completedShape(done), success, effect: result.effect, result } };
});

/** Core knows only a change that was made. Anything else is a failure. */
async function changed(call: ToolCall, task: Task, operation: string, outcome: Outcome) {
  if (outcome.effect !== 'confirmed') {
    const inputSent = outcome.effect === 'skipped' ? 'no' : 'yes';
    const message = [`The window did not follow ${operation}.`, ...outcome.notes].join(' ');
    throw new DeskhandError('completion_unknown', message, { inputSent });
  }
  const { state } = await readState(call, task);
  const result = {
    success: true,
    operation,
    effect: effectShape(outcome),
    target: targetOf(task.binding),
    state: { ...state, instance: state.native_instance },
    native_instance: state.native_instance,
    fresh_observation_required: true,
    automatic_input: false,
    process_terminated: false,
  };
  return { type: 'window_state_changed', operation, state, result };
}

const recordingTypes = { start: 'recording_started', state: 'recording_state', stop: 'recording_stopped' };

async function recordVideo(call: ToolCall, task: Task, action: keyof typeof recordingTypes): Promise<Answer> {
  const start = action === 'start' ? { output_dir: task.recordingFolder, record_video: true } : {};
  const { status, healthy, video } = await record(call, task.binding, action, start);
  const { state, reason } = task.binding.recording?.status ?? {};
  const result = {
    backend: 'native_pixels_video',
    status: state === 'failed' ? state : status,
    active: !!video?.active,
    healthy,
    // Core takes only short words here.
    issues: healthy ? [] : [`recording_${state}`],
    reason,
    expected_components: ['video'],
    trajectory_available: false,
    video,
    source: null,
  };
  return { reply: { type: recordingTypes[action], result } };
}

async function prepare(call: ToolCall, task: Task, request: CaptureRequest): Promise<Answer> {
  const { binding } = task;
  binding.current = undefined;
  const original =
    request.operation === 'begin' ? await originalShape(call, binding.window) : task.beforePreparation;
  if (!original) throw badAction('The task has begun no preparation.');
  const { journal, picture } = await prepareCapture(call, request);
  if (!journal) throw new DeskhandError('policy_disabled', 'Dry run: nothing was sent.');
  task.beforePreparation = original;
  const type = `capture_preparation_${request.operation}`;
  if (!picture) return { reply: { type, result: preparationShape(journal, original) } };
  const passive = { passive: true, input_authorized: false };
  const { state } = await readState(call, task);
  const metadata = {
    schema: 'dcc-cua-passive-prepared-evidence-v1',
    ...passive,
    ...targetOf(binding),
    native_instance: state.native_instance,
    preparation_id: preparationId(journal),
    captured_at_ms: Date.parse(picture.provenance.time),
    whole_desktop_capture: false,
    foreground_at_capture: journal.affected_readback?.foreground ?? false,
    foreground_at_publication: state.foreground,
    bounds: rectShape(picture.source),
    width: picture.width,
    height: picture.height,
  };
  return { reply: { type, ...passive, metadata }, png: requireDeliverable(picture.bytes) };
}

const preparing = (operation: 'state' | 'stop' | 'snapshot') =>
  method({}, (call, task) =>
    prepare(call, task, {
      window: task.binding.window.handle,
      operation,
      ...(operation === 'snapshot' && { image: UNSCALED_PNG }),
    }),
  );

export const methods: Record<TaskMethod, Method> = {
  snapshot: method(snapshotParams, (call, task, params) =>
    task.terms.observation_mode === 'pixels_only'
      ? pixelSnapshot(call, task)
      : observe(call, task.binding, 'snapshot', params),
  ),
  accessibility_snapshot: method(snapshotParams, (call, { binding }, params) =>
    observe(call, binding, 'accessibility_snapshot', params),
  ),
  find: method({ query: FindQuery }, async (call, { binding }, { query }) => ({
    reply: await findElements(call, binding, query),
  })),
  wait_for: method({ condition: WaitCondition }, async (call, { binding }, { condition }) => ({
    reply: await waitForElement(call, binding, condition),
  })),
  execute_action: execute,
  get_window_state: method({}, async (call, task) => {
    const { state, id } = await readState(call, task);
    return { reply: { type: 'window_state', state: { ...state, window_state_id: id } } };
  }),
  change_window_state: method(
    { operation: z.enum(['activate', 'restore_activate']) },
    async (call, task, { operation }) => {
      const outcome = await activate(call, task.binding, operation === 'restore_activate');
      const reply = await changed(call, task, operation, outcome);
      const target = { ...listedShape(task.binding.window), is_foreground: reply.state.foreground };
      return { reply: { ...reply, result: { ...reply.result, target } } };
    },
  ),
  minimize_window: method({ observation_id: z.string() }, async (call, task, params) => {
    if (currentOf(call.session, task.binding)?.id !== params.observation_id) throw staleSnapshot();
    const reply = await changed(
      call,
      task,
      'minimize',
      await changeWindow(call, task.binding, { action: 'minimize' }),
    );
    return { reply: { ...reply, result: { ...reply.result, ...params } } };
  }),
  set_window_frame: method(
    { window_state_id: z.string(), frame: Frame },
    async (call, task, { window_state_id, frame }) => {
      const outcome = await changeWindow(call, task.binding, {
        action: 'frame',
        bounds: frame,
        stateId: window_state_id,
      });
      const { state, result } = await changed(call, task, 'set_window_frame', outcome);
      const cua = { path: 'windows_exact_instance_set_window_pos' };
      const framed = { ...result, window_state_id, requested_frame: frame, applied_frame: state.bounds, cua };
      return { reply: { type: 'window_frame_set', state, result: framed } };
    },
  ),
  recording_start: method(
    {
      request: z
        .strictObject({ output_dir: z.string().optional(), record_video: z.literal(true).optional() })
        .optional(),
    },
    (call, task, { request }) => {
      if ((request?.output_dir ?? task.recordingFolder) !== task.recordingFolder)
        throw outsideTask('That output_dir');
      return recordVideo(call, task, 'start');
    },
  ),
  recording_state: method({}, (call, task) => recordVideo(call, task, 'state')),
  recording_stop: method({}, (call, task) => recordVideo(call, task, 'stop')),
  capture_preparation_begin: method(
    { request: z.strictObject({ window_state_id: z.string(), lifetime_ms: z.int() }) },
    (call, task, { request: { window_state_id: stateId, lifetime_ms: lifetimeMs } }) =>
      prepare(call, task, { window: task.binding.window.handle, operation: 'begin', stateId, lifetimeMs }),
  ),
  capture_preparation_state: preparing('state'),
  capture_preparation_stop: preparing('stop'),
  capture_preparation_snapshot: preparing('snapshot'),
};
