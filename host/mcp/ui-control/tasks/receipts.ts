// The shapes that Core's client checks field by field. It knows only Windows, so it wants Windows' words everywhere.
import { sha256 } from '../../../base/home.ts';
import { centre, contains, isOnScreen, type Rect, type WindowInfo } from '../../../contract/index.ts';
import type { Journal } from '../../../session/capture-preparation/journal.ts';
import { screenLayout } from '../../../session/queries/screen.ts';
import { readWindowState } from '../../../session/queries/window-state.ts';
import type { ToolCall } from '../../tool.ts';
import type { Task } from './task.ts';

export const rectShape = ({ x, y, width, height }: Rect) => [x, y, width, height];

const digest = (text: string) => 1 + parseInt(sha256(text).slice(0, 12), 16);

/** Numbers that stay the same for just as long as the window and its process do. Callers only compare them. */
export function nativeInstance({ process, className, owner }: WindowInfo) {
  return {
    process_creation_time_100ns: digest(process.started),
    window_thread_id: process.pid,
    window_class_hash: digest(className),
    owner_window_handle: owner ?? 0,
  };
}

export async function dpiOf(call: ToolCall, { bounds }: WindowInfo): Promise<number> {
  const { monitors } = await screenLayout(call);
  const monitor = monitors.find((one) => contains(one.bounds, centre(bounds))) ?? monitors[0];
  return Math.round(96 * (monitor?.scale ?? 1));
}

/** The id is good for one change of the frame or one preparation. */
export async function readState(call: ToolCall, { binding }: Task) {
  const { window, visible, foreground, id } = await readWindowState(call, binding.window.handle);
  binding.window = window;
  const state = {
    process_id: window.process.pid,
    window_handle: window.handle,
    exists: true,
    backend: 'windows-exact-native-state',
    native_instance: nativeInstance(window),
    dpi: await dpiOf(call, window),
    bounds: rectShape(window.bounds),
    visible_bounds: rectShape(window.bounds),
    visible,
    minimized: window.state === 'minimized',
    foreground,
  };
  return { state, id: visible ? id : undefined };
}

export const preparationId = ({ preparation_id: id }: Journal) => [
  ...Buffer.from(id.replaceAll('-', ''), 'hex'),
];

/** The window as it was before a preparation. */
export async function originalShape(call: ToolCall, window: WindowInfo) {
  const { pid, executable, app } = window.process;
  const fileId = Buffer.from(sha256(executable), 'hex').subarray(0, 16);
  return {
    identity: {
      process_id: pid,
      window_handle: window.handle,
      native_instance: nativeInstance(window),
      executable: {
        canonical_image_path: executable || app,
        volume_serial_number: 0,
        file_id: [...fileId],
      },
    },
    // Deskhand raises a window among its equals, and never pins it on top.
    topmost: false,
    bounds: rectShape(window.bounds),
    visible_bounds: rectShape(window.bounds),
    dpi: await dpiOf(call, window),
    visible: isOnScreen(window),
    minimized: window.state === 'minimized',
    foreground: window.active,
    anchors: { above: null, below: null },
  };
}

/** The journal itself has what was changed and read back, and why it failed. */
export function preparationShape(journal: Journal, original: object) {
  return {
    preparation_id: preparationId(journal),
    phase: journal.phase,
    deadline_ms: Math.round(journal.deadline_ms),
    pending_sequence: journal.pending_sequence ?? null,
    last_completed_sequence: journal.last_completed_sequence,
    capture_revoked: journal.capture_revoked,
    cleanup_verified: journal.cleanup_verified,
    original: [original],
    last_mutation: null,
    affected_readback: [],
    failure: journal.failure ? { reason: 'readback_failed', os_error: null } : null,
    journal_path: journal.journal_path,
  };
}
