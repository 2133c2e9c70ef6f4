import path from 'node:path';
import { z } from 'zod';
import { controlRecording } from '../../recording/index.ts';
import type { ToolCall } from '../tool.ts';
import { badAction } from './actions.ts';
import { targetOf, type Binding } from './bindings.ts';
import { commonArguments, defineControlTool, sessionArguments, type ControlCall } from './define.ts';
import { recordingShape } from './shapes.ts';
import { isPixelsOnly } from '../../session/queries/permissions.ts';

export const startArguments = {
  output_dir: z.string().max(4096).refine(path.isAbsolute, 'must be an absolute path').optional(),
  record_video: z.boolean().optional(),
};
type Start = z.infer<z.ZodObject<typeof startArguments>>;

/** A logical session answers only for the recording that it started. */
export async function record(
  call: ToolCall,
  binding: Binding,
  action: 'start' | 'state' | 'stop',
  start: Start = {},
) {
  const { session, services } = call;
  const { window } = binding;
  const pixelsOnly = isPixelsOnly(call, window);
  const { output_dir: folder, record_video: video } = start;
  const agents = () => services.recorder.of(session).agents?.recording;
  if (action === 'start' && !folder && !pixelsOnly) throw badAction('recording_start needs output_dir.');
  if (action === 'stop' && (!binding.recording || binding.recording !== agents()))
    throw badAction('This session is not recording.');
  if (action !== 'state') binding.current = undefined;
  await controlRecording(call, services.recorder, { action, window: window.handle, folder, video });
  if (action === 'start') binding.recording = agents();
  const { recording } = binding;
  const report = recording && {
    ...recording.status,
    folder: recording.folder,
    startedBy: recording.startedBy,
  };
  return { ...recordingShape(report, pixelsOnly), output_dir: recording?.folder };
}

async function reportRecording(
  controlCall: ControlCall,
  action: 'start' | 'state' | 'stop',
  start?: Start,
): Promise<string> {
  const binding = await controlCall.bind('allow_snapshot');
  const { output_dir, ...recording } = await record(controlCall.call, binding, action, start);
  Object.assign(controlCall.context, {
    target: targetOf(binding),
    output_dir,
    recording,
    policy: controlCall.policy,
  });
  return `The recording is ${recording.status}.`;
}

export const recordingTools = [
  defineControlTool({
    name: 'recording_start',
    description:
      'Records the work on the bound window into a new or empty folder. In pixels mode it is video only, with no arguments.',
    input: z.strictObject({ ...commonArguments, ...startArguments }),
    next: 'Do the work, then call ui_control__recording_stop.',
    run: (controlCall, args) => reportRecording(controlCall, 'start', args),
  }),
  defineControlTool({
    name: 'recording_state',
    description: "The state of this session's recording.",
    readOnly: true,
    input: z.strictObject(sessionArguments),
    run: (controlCall) => reportRecording(controlCall, 'state'),
  }),
  defineControlTool({
    name: 'recording_stop',
    description: "Finishes this session's recording.",
    next: 'The recording is in output_dir.',
    input: z.strictObject(sessionArguments),
    run: (controlCall) => reportRecording(controlCall, 'stop'),
  }),
];
