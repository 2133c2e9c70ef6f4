import { pathToFileURL } from 'node:url';
import { z } from 'zod';
import type { WindowPicture } from '../../image/picture.ts';
import { MAX_POPUPS, pixelsOnlyError, POPUP_MAX_AGE_MS } from '../../session/pipeline/pixels-only.ts';
import { snapshot, type Snapshot } from '../../session/queries/snapshot.ts';
import { saveScreenshot } from '../compat/screenshot-file.ts';
import { targetOf, type Binding } from './bindings.ts';
import { commonArguments, defineControlTool, type ControlCall } from './define.ts';
import { AS_PNG, keep } from './kept-snapshot.ts';
import { idOf, observationShape, treeShape } from './shapes.ts';

export const snapshotTool = defineControlTool({
  name: 'snapshot',
  description:
    'The bound window: its controls and a picture. The snapshot_id allows one action. It never activates the window.',
  readOnly: true,
  next: 'Find a control, or make one action with this snapshot_id.',
  input: z.strictObject({
    ...commonArguments,
    app_name: z.string().optional().describe('Names the picture'),
    resume_computer_use: z.boolean().optional().describe('Only the operator can resume after a Stop'),
    native_capture_popup_window_handles: z
      .array(z.int())
      .optional()
      .describe(`Pixels mode: 1 to ${MAX_POPUPS} popups`),
  }),
  async run(controlCall, args) {
    const { resume_computer_use: resume, native_capture_popup_window_handles: popups } = args;
    const binding = await controlCall.bind('allow_snapshot');
    binding.current = undefined;
    const taken = await snapshot(controlCall.call, { window: binding.window.handle, image: AS_PNG, popups });
    if (resume && taken.pixelsOnly) throw pixelsOnlyError('resume_computer_use');
    await reportSnapshot(controlCall, binding, taken, args.app_name);
    return ['Captured the window.', taken.tree.unavailable].filter(Boolean).join(' ');
  },
});

/** The image goes into a block of the result; its place in the context says which. */
export function attachImage({ images }: ControlCall, picture: WindowPicture, alt: string) {
  return { kind: 'image', mime: picture.mimeType, alt, content_index: images.push(picture) };
}

export function taskContext(binding: Binding, pixelsOnly: boolean) {
  return {
    ...targetOf(binding),
    session_id: binding.id,
    observation_mode: pixelsOnly ? 'pixels_only' : 'semantic',
  };
}

/** Makes `taken` the current snapshot, and puts its fields into the reply. */
export async function reportSnapshot(
  controlCall: ControlCall,
  binding: Binding,
  taken: Snapshot,
  appName = 'The bound window',
): Promise<void> {
  const { call, id: sessionId, backend, policy, bindings } = controlCall;
  const { window, picture, pixelsOnly, profiles } = taken;
  if (!picture) throw new Error('The snapshot was taken without a picture.');
  binding.window = window;
  const { id, nodes, truncated, delta, accessible } = keep(call.session, binding, taken, bindings.variables);
  const { maxDepth, maxNodes } = bindings.variables;
  const [root] = nodes;
  const focus = nodes.findLast(({ control }) => control.focused);
  const target = targetOf(binding);
  const observation = observationShape(id, sessionId, window, picture);
  const { capture_backend, width, height } = observation;
  const uri = pathToFileURL(await saveScreenshot(call, picture.bytes, 'ui-control')).href;
  const task = taskContext(binding, pixelsOnly);
  Object.assign(controlCall.logged, {
    snapshot_id: id,
    pixels_captured: true,
    capture_backend,
    artifact_uri: uri,
    state_delta: delta,
  });
  Object.assign(controlCall.context, {
    snapshot_id: id,
    snapshot: {
      root: root ? treeShape(root, backend, id) : null,
      session_id: sessionId,
      focus_id: focus && idOf(focus),
      truncated,
      node_count: nodes.length,
      metadata: {
        snapshot_id: id,
        ui_control: { backend, scope: binding.scope, target, max_depth: maxDepth, max_nodes: maxNodes },
        computer_use: observation,
        state_delta: delta,
      },
    },
    observation,
    state_delta: delta,
    accessibility_available: accessible,
    policy,
    target,
    profiles,
    observation_mode: task.observation_mode,
    accessibility_state_id: pixelsOnly ? null : id,
    task_context: task,
    capture_provenance: {
      tool: call.tool,
      backend,
      session_id: sessionId,
      pixels_captured: true,
      snapshot_id: id,
      observation_id: id,
      process_id: target.process_id,
      window_handle: target.window_handle,
      capture_backend,
      width,
      height,
      source_width: picture.source.width,
      source_height: picture.source.height,
      downscaled: picture.scale < 1,
    },
    artifacts: [
      {
        uri,
        mime: picture.mimeType,
        digest: `sha256:${picture.provenance.sha256}`,
        kind: 'ui_control_snapshot',
      },
    ],
    __rich__: attachImage(controlCall, picture, appName),
  });
  if (!taken.popups.length) return;
  controlCall.context.native_capture_popup_overlays = taken.popups.map((popup) => {
    const popupId = `${id}-popup-${popup.window.handle}`;
    return {
      window_handle: popup.window.handle,
      observation_id: popupId,
      observation: observationShape(popupId, sessionId, popup.window, popup.picture),
      __rich__: attachImage(controlCall, popup.picture, `Popup ${popup.window.handle}`),
    };
  });
  const handles = taken.popups.map((popup) => popup.window.handle);
  controlCall.context.native_capture_popup_observation = {
    purpose: 'main_root_keyboard',
    one_use: true,
    max_age_ms: POPUP_MAX_AGE_MS,
    root_observation_id: id,
    selected_window_handles: handles,
    capture_window_handle: (taken.popups.find((popup) => popup.window.grabsInput) ?? taken.popups[0])?.window
      .handle,
  };
}
