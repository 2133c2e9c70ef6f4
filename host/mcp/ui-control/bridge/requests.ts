import { z } from 'zod';
import { isTooIntricate } from '../../../base/limits.ts';
import { startArguments } from '../recording.ts';
import { Frame, MenuPath } from '../windows.ts';
import { FindQuery, snapshotParams, WaitCondition } from './elements.ts';
import { executeParams } from './host-action.ts';
import { flags, type Flag } from './not-granted.ts';
import { PROTOCOL_VERSION, snapshotTransports } from './protocol.ts';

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

const method = <const Name extends string, Shape extends z.ZodRawShape>(name: Name, params: Shape) =>
  z.object({ method: z.literal(name), params: z.strictObject(params) });

export const Request = z.discriminatedUnion('method', [
  method('ping', {}),
  method('hello', {
    protocol_version: z.literal(PROTOCOL_VERSION),
    client_name: z.string().max(128),
    snapshot_transport: z.enum(snapshotTransports).optional(),
  }),
  method('list_windows', {
    app: z.string().optional(),
    pid: z.int().optional(),
    window_id: z.int().optional(),
    window_title: z.string().optional(),
    on_screen_only: z.boolean().optional(),
  }),
  method('open_session', {
    ...session,
    grant: Grant,
    activate_before: z.boolean().optional(),
    idle_timeout_ms: z.int().positive().max(86_400_000).optional(),
    // The marks on the screen are the operator's.
    indicator_motion: z.string().optional(),
  }),
  method('stop_session', {
    ...session,
    task_grant_id: z.string().optional(),
    window_capability: z.string().optional(),
  }),
  method('resume_session', authority),
  method('snapshot', { ...authority, ...snapshotParams }),
  method('accessibility_snapshot', { ...authority, ...snapshotParams }),
  method('find', { ...authority, query: FindQuery }),
  method('wait_for', { ...authority, condition: WaitCondition }),
  method('execute_action', { ...authority, ...executeParams }),
  method('set_window_frame', { ...authority, frame: Frame }),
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
