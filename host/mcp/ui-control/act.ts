import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import type { Outcome } from '../../session/actions/run-action.ts';
import {
  actionFields,
  actOnSnapshot,
  checkFields,
  effectShape,
  gatesOf,
  snapshotActions,
  type SnapshotAction,
} from './actions.ts';
import { targetOf } from './bindings.ts';
import { commonArguments, defineControlTool, type ControlCall } from './define.ts';
import { currentOf, staleSnapshot } from './kept-snapshot.ts';
import { roleOf } from './shapes.ts';
import { activate, changeWindow, Frame, invokeMenu, MenuPath, windowState } from './windows.ts';

/** The actions on the window itself, each with the arguments that it needs. */
const windowActions = {
  get_window_state: [],
  restore_window: [],
  activate_window: [],
  show_window: [],
  minimize_window: [],
  set_frame: ['window_state_id', 'frame'],
  invoke_menu: ['menu_path'],
};
type WindowAction = keyof typeof windowActions;

const Input = z.strictObject({
  ...commonArguments,
  action: z.enum([...snapshotActions, ...(Object.keys(windowActions) as WindowAction[])]),
  snapshot_id: z.string().optional(),
  ...actionFields,
  menu_path: MenuPath.optional(),
  window_state_id: z.string().optional(),
  frame: Frame.optional(),
});
type Arguments = z.infer<typeof Input>;

const general = new Set([...Object.keys(commonArguments), 'action', 'snapshot_id']);

function isWindowAction(action: string): action is WindowAction {
  return Object.hasOwn(windowActions, action);
}

export const actTool = defineControlTool({
  name: 'act',
  description:
    'One action. Those on a control (control_id), a point (x and y in the latest picture) or the keyboard need the current ' +
    'snapshot_id, and spend it. Window actions and invoke_menu need none. Declare a risky step with intent.',
  input: Input,
  next: 'Take a new snapshot before the next action.',
  async run(controlCall, args) {
    const { action, control_id: controlId } = args;
    controlCall.logged.action = action;
    const audit = {
      action_kind: action,
      success: false,
      target_control_id: controlId,
      session_id: controlCall.id,
      metadata: {},
      redacted_fields: args.text === undefined ? [] : ['text'],
    };
    controlCall.context.audit = audit;
    const fields = Object.fromEntries(Object.entries(args).filter(([key]) => !general.has(key)));
    const outcome = isWindowAction(action)
      ? await onWindow(controlCall, action, args, fields)
      : await onSnapshot(controlCall, action, args, fields, audit);
    const message = [`Did ${action}.`, ...(outcome?.notes ?? [])].join(' ');
    const metadata = outcome && { route: outcome.route, effect: effectShape(outcome) };
    Object.assign(audit, { success: true, message: `Did ${action}.`, metadata: metadata ?? {} });
    if (outcome?.closed) await controlCall.bindings.stop(controlCall.id);
    return message;
  },
  failed({ context, id, bindings, call }, error, { control_id: controlId, snapshot_id: requested }) {
    const audit = context.audit as { target_role?: string } | undefined;
    // The snapshot was current, so it is the control that has changed.
    const code = error.code === 'stale_observation' && audit?.target_role ? 'stale_control' : error.code;
    const binding = bindings.get(id);
    // Even a refusal spends a popup observation.
    if (binding && call.session.observations.permitOn(binding.window.handle)) binding.current = undefined;
    const current = (binding && currentOf(call.session, binding)?.id) ?? '';
    if (code === 'stale_observation')
      Object.assign(context, { requested_snapshot_id: requested ?? '', current_snapshot_id: current });
    context.audit = { ...audit, error_code: code, message: error.message };
    context.result = { success: false, control_id: controlId, error_code: code, message: error.message };
    return code;
  },
});

async function onSnapshot(
  controlCall: ControlCall,
  action: SnapshotAction,
  args: Arguments,
  fields: object,
  audit: object,
): Promise<Outcome> {
  const { call, policy } = controlCall;
  const binding = await controlCall.bind(...gatesOf(action, fields));
  const outcome = await actOnSnapshot(call, binding, {
    action,
    fields,
    policy,
    snapshotId: args.snapshot_id,
    aimedAt: (node) => Object.assign(audit, { target_role: roleOf(node) }),
  });
  const done = { target_closed: outcome.closed, action_id: randomUUID() };
  const effect = effectShape(outcome);
  Object.assign(controlCall.logged, { snapshot_id: args.snapshot_id, action_id: done.action_id });
  Object.assign(controlCall.context, {
    ...done,
    effect,
    session_active: !outcome.closed,
    result: {
      success: true,
      control_id: args.control_id,
      message: `Did ${action}.`,
      metadata: { ...done, effect, requires_new_screenshot: true, policy_tier: 'task_grant' },
    },
  });
  return outcome;
}

async function onWindow(
  controlCall: ControlCall,
  action: WindowAction,
  args: Arguments,
  fields: object,
): Promise<Outcome | undefined> {
  const { call, context } = controlCall;
  const { intent } = args;
  checkFields(action, fields, windowActions[action]);
  const binding = await controlCall.bind(
    action === 'get_window_state' ? 'allow_snapshot' : 'allow_mutating_actions',
  );
  if (action === 'invoke_menu') {
    const {
      outcome,
      result: { success: _success, ...result },
    } = await invokeMenu(call, binding, args.menu_path ?? [], intent);
    Object.assign(context, result, { target: targetOf(binding) });
    return outcome;
  }
  const changes = {
    get_window_state: () => undefined,
    restore_window: () => activate(call, binding, true, intent),
    activate_window: () => activate(call, binding, false, intent),
    show_window: () => changeWindow(call, binding, { action: 'restore', intent }),
    set_frame: () =>
      changeWindow(call, binding, {
        action: 'frame',
        bounds: args.frame,
        stateId: args.window_state_id,
        intent,
      }),
    minimize_window() {
      if (!args.snapshot_id || currentOf(call.session, binding)?.id !== args.snapshot_id)
        throw staleSnapshot();
      return changeWindow(call, binding, { action: 'minimize', intent });
    },
  };
  const outcome = await changes[action]();
  Object.assign(context, {
    window_state: await windowState(call, binding),
    effect: outcome && effectShape(outcome),
  });
  return outcome;
}
