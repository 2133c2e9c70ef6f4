import { z } from 'zod';
import { prepareForeground } from '../../session/actions/prepare-foreground.ts';
import { prepareCapture, type CaptureRequest } from '../../session/actions/prepare-capture.ts';
import { checkFields, effectShape } from './actions.ts';
import { targetOf } from './bindings.ts';
import { commonArguments, defineControlTool } from './define.ts';
import { AS_PNG } from './kept-snapshot.ts';
import { windowStateShape } from './shapes.ts';
import { attachImage, reportSnapshot, taskContext } from './snapshot.ts';

const exactArguments = {
  ...commonArguments,
  session_id: z.string(),
  process_id: z.int().positive(),
  window_handle: z.int().positive(),
};

export const prepareForegroundTool = defineControlTool({
  name: 'prepare_foreground',
  description:
    'Activates the bound window once, confirms that it is in front, and takes a snapshot. It sends no key or click.',
  input: z.strictObject({ ...exactArguments, operation: z.enum(['activate', 'restore_activate']) }),
  async run(controlCall, { operation }) {
    const receipts = {
      stage: 'binding',
      content_input_sent: false,
      fresh_observation_ready: false,
      input_permissions_unchanged: true,
    };
    controlCall.context.foreground_preparation = receipts;
    const binding = await controlCall.bind('allow_mutating_actions', 'allow_snapshot');
    binding.current = undefined;
    const request = {
      window: binding.window.handle,
      restore: operation === 'restore_activate',
      image: AS_PNG,
    };
    const { stage, activation, state, snapshot, error } = await prepareForeground(controlCall.call, request);
    Object.assign(receipts, {
      stage,
      activation: activation && { operation, effect: effectShape(activation) },
      window_state: state && windowStateShape(state),
      capture_mode: state && taskContext(binding, state.pixelsOnly).observation_mode,
      fresh_observation_ready: !!snapshot,
    });
    if (!snapshot) throw error;
    await reportSnapshot(controlCall, binding, snapshot);
    return 'The window is in front, and was captured.';
  },
  failed: ({ context }) =>
    void Object.assign(context, { fresh_observation_required: true, blind_retry: false }),
});

export const capturePreparationTool = defineControlTool({
  name: 'capture_preparation',
  description:
    'Pixels mode: raises the window briefly for a picture, without the keyboard, and puts it back. It allows no action.',
  input: z.strictObject({
    ...exactArguments,
    operation: z.enum(['begin', 'state', 'snapshot', 'stop']),
    window_state_id: z.string().optional(),
    lifetime_ms: z.int().optional(),
  }),
  async run(controlCall, { operation, window_state_id: stateId, lifetime_ms: lifetimeMs }) {
    const { call, context } = controlCall;
    const begins = operation === 'begin';
    checkFields(
      operation,
      { window_state_id: stateId, lifetime_ms: lifetimeMs },
      begins ? ['window_state_id', 'lifetime_ms'] : [],
    );
    const binding = await (begins
      ? controlCall.bind('allow_mutating_actions')
      : operation === 'stop'
        ? controlCall.bind()
        : controlCall.bind('allow_snapshot'));
    binding.current = undefined;
    const window = binding.window.handle;
    const request: CaptureRequest = begins
      ? { window, operation, stateId: stateId ?? '', lifetimeMs: lifetimeMs ?? 0 }
      : { window, operation, ...(operation === 'snapshot' && { image: AS_PNG }) };
    Object.assign(context, {
      target: targetOf(binding),
      input_authorized: false,
      fresh_observation_required: true,
    });
    const { journal, picture } = await prepareCapture(call, request);
    Object.assign(context, {
      task_context: taskContext(binding, true),
      capture_preparation: journal ?? null,
    });
    if (picture) {
      context.__rich__ = attachImage(controlCall, picture, 'The raised window');
      context.passive_evidence = {
        ...picture.provenance,
        preparation_id: journal?.preparation_id,
        input_authorized: false,
      };
    }
    return journal
      ? `The preparation is ${journal.phase}.`
      : begins
        ? 'Dry run: nothing was sent.'
        : 'There has been no preparation.';
  },
  failed({ call: { session }, context }, { code }) {
    if (code === 'cleanup_unknown' || code === 'target_covered')
      context.capture_preparation = session.context.preparations.of(session)?.journal;
    return code;
  },
});
