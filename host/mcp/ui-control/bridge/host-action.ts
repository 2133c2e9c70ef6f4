// An action as dcc-cua's host takes it, on both bridges.
import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import type { Outcome } from '../../../session/actions/run-action.ts';
import type { ToolCall } from '../../tool.ts';
import {
  actionFields,
  actOnSnapshot,
  badAction,
  effectShape,
  gatesOf,
  snapshotActions,
  type Fields,
  type SnapshotAction,
} from '../actions.ts';
import { Bindings, type Binding } from '../bindings.ts';
import { policyOf } from '../policy.ts';
import { idOf } from '../shapes.ts';
import { NotGranted } from './not-granted.ts';

export const HostActionName = z.enum([...snapshotActions, 'right_click', 'type_chars', 'set_value']);

export const HostAction = z.strictObject({
  action: HostActionName,
  input_kind: z.enum(['semantic', 'raw_input']),
  element_token: z.string().optional(),
  element_index: z.int().optional(),
  delivery_mode: z.enum(['foreground', 'background']).optional(),
  ...actionFields,
  modifiers: z.array(z.string()).optional(),
  scroll_by: z.literal('line', 'can only be "line"').optional(),
  // Deskhand paces keys and drags by what the application has taken.
  type_chars_only: z.boolean().optional(),
  delay_ms: z.int().min(0).max(200).optional(),
  steps: z.int().min(0).optional(),
});
export type HostAction = z.infer<typeof HostAction>;

export const executeParams = {
  observation_id: z.string(),
  accessibility_state_id: z.string().optional(),
  action: HostAction,
  capture_after: z.literal(false, 'is not supported: take a snapshot afterwards').optional(),
};
export type ExecuteParams = z.infer<z.ZodObject<typeof executeParams>>;

function translate(given: HostAction, binding: Binding): { action: SnapshotAction; fields: Fields } {
  const { action, element_token: token, element_index: index, modifiers = [], keys = [] } = given;
  const fields: Fields = { ...z.object(actionFields).parse(given), keys: [...modifiers, ...keys] };
  const indexed = index === undefined ? undefined : binding.current?.nodes[index];
  if (token !== undefined || index !== undefined)
    fields.control_id = idOf({ token: token ?? indexed?.token ?? '' });
  if (action === 'right_click') return { action: 'click', fields: { button: 'right', ...fields } };
  if (action === 'toggle' && fields.control_id === undefined) return { action: 'click', fields };
  if (action === 'type_chars' && fields.x !== undefined) throw badAction('type_chars takes no x.');
  return { action: action === 'type_chars' ? 'type' : action === 'set_value' ? 'set_text' : action, fields };
}

export async function executeAction(
  call: ToolCall,
  binding: Binding,
  params: ExecuteParams,
  allowsRawInput: boolean,
): Promise<{ outcome: Outcome; message: string }> {
  const bindings = Bindings.of(call);
  const { input_kind: kind, delivery_mode: route, delay_ms, steps } = params.action;
  const { action, fields } = translate(params.action, binding);
  const policy = policyOf({ rawInput: bindings.variables.rawInput && allowsRawInput });
  if (
    gatesOf(action, fields).some((gate) => !policy[gate]) ||
    (kind === 'raw_input' && !policy.allow_raw_coordinates)
  )
    throw new NotGranted('raw_input');
  // A search may have renewed the controls since the picture was taken.
  const snapshotId = fields.control_id === undefined ? params.observation_id : params.accessibility_state_id;
  const attempt = { action, fields, policy, snapshotId, route: kind === 'raw_input' ? route : undefined };
  const outcome = await actOnSnapshot(call, binding, attempt);
  if (outcome.closed) await bindings.stop(binding.id);
  const unused = Object.entries({ delay_ms, steps }).flatMap(([name, value]) =>
    value ? `${name} had no effect.` : [],
  );
  return { outcome, message: [`Did ${params.action.action}.`, ...outcome.notes, ...unused].join(' ') };
}

export function completedShape({ outcome, message }: Awaited<ReturnType<typeof executeAction>>) {
  return {
    type: 'action_completed',
    success: true,
    action_id: randomUUID(),
    policy_tier: 'task_grant',
    target_closed: outcome.closed,
    effect: effectShape(outcome),
    message,
  };
}
