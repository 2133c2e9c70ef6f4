import { z } from 'zod';
import { isTooIntricate } from '../../../base/limits.ts';
import { actionFields, snapshotActions } from '../actions.ts';
import { startArguments } from '../recording.ts';
import { MenuPath } from '../windows.ts';

// prettier-ignore
const flags = [
  'raw_input', 'app_launch', 'app_terminate', 'clipboard_read', 'clipboard_write', 'recording', 'live_observation',
  'browser_input', 'browser_prepare', 'browser_download', 'native_tool', 'menu_invoke', 'session_escalation',
  'trusted_confirmation',
] as const;
export type Flag = (typeof flags)[number];

const flagFields = Object.fromEntries(
  flags.map((flag) => [`allow_${flag}`, z.boolean().optional()]),
) as Record<`allow_${Flag}`, z.ZodOptional<z.ZodBoolean>>;

/** What the caller holds itself to. Access itself comes from the operator. */
const Grant = z.strictObject({
  task_grant_id: z.string().min(1).max(128),
  application_label: z.string().min(1).max(80),
  process_id: z.int().positive().optional(),
  window_handle: z.int().positive().optional(),
  window_title: z.string().optional(),
  showcase_output_dir: z.never('is not supported: use recording_start with record_video').optional(),
  ...flagFields,
});
export type Grant = z.infer<typeof Grant>;

const session = { session_id: z.string().min(1).max(128) };
const authority = { ...session, task_grant_id: z.string(), window_capability: z.string() };
const limits = { max_depth: z.int().min(0).optional(), max_nodes: z.int().min(0).optional() };

const method = <const Name extends string, Shape extends z.ZodRawShape>(name: Name, params: Shape) =>
  z.object({ method: z.literal(name), params: z.strictObject(params) });

export const Request = z.discriminatedUnion('method', [
  method('ping', {}),
  method('open_session', { ...session, grant: Grant }),
  method('stop_session', {
    ...session,
    task_grant_id: z.string().optional(),
    window_capability: z.string().optional(),
  }),
  method('resume_session', authority),
  method('snapshot', { ...authority, ...limits }),
  method('accessibility_snapshot', { ...authority, ...limits }),
  method('execute_action', {
    ...authority,
    observation_id: z.string(),
    accessibility_state_id: z.string(),
    action: z.strictObject({
      action: z.enum(snapshotActions),
      input_kind: z.enum(['semantic', 'raw_input']),
      element_token: z.string().optional(),
      element_index: z.int().optional(),
      delivery_mode: z.enum(['foreground', 'background']).optional(),
      ...actionFields,
    }),
  }),
  method('get_window_state', authority),
  method('change_window_state', { ...authority, operation: z.enum(['activate', 'restore_activate']) }),
  method('invoke_menu', { ...authority, request: z.strictObject({ path: MenuPath }) }),
  method('recording_start', { ...authority, request: z.strictObject(startArguments).optional() }),
  method('recording_state', authority),
  method('recording_stop', authority),
]);
export type Request = z.infer<typeof Request>;

/** A field that is null is one that was left out. `undefined` for anything but a JSON object. */
export function parseFrame(line: string): Record<string, unknown> | undefined {
  if (isTooIntricate(line)) return undefined;
  try {
    const frame: unknown = JSON.parse(line, (_key, value: unknown) => value ?? undefined);
    return z.record(z.string(), z.unknown()).parse(frame);
  } catch {
    return undefined;
  }
}
