import { isOnScreen, type Role, type WindowInfo } from '../../contract/index.ts';
import type { RecordingReport } from '../../recording/index.ts';
import type { WindowPicture } from '../../image/picture.ts';
import type { WindowState } from '../../session/queries/window-state.ts';
import { controlTypeOf } from '../compat/uia-names.ts';
import type { SnapshotNode } from './kept-snapshot.ts';

const renamed: Partial<Record<Role, string>> = {
  edit: 'text_field',
  text: 'label',
  hyperlink: 'link',
  'data item': 'row',
  'split button': 'button',
  dialog: 'window',
};
// prettier-ignore
const underscored = new Set<Role>([
  'combo box', 'list item', 'menu item', 'progress bar', 'radio button', 'scroll bar', 'tab item', 'title bar',
  'tool bar', 'tree item',
]);

export function roleOf({ control: { role } }: SnapshotNode): string {
  return renamed[role] ?? role.replace(' ', underscored.has(role) ? '_' : '');
}

export function idOf({ token }: Pick<SnapshotNode, 'token'>): string {
  return `cua:${token}`;
}

function checkedOf({ control: { checked } }: SnapshotNode): boolean | undefined {
  return checked === 'mixed' ? undefined : checked;
}

/** Without its children. */
export function nodeShape(node: SnapshotNode, backend: string, snapshotId: string) {
  const { control, token, index } = node;
  return {
    id: idOf(node),
    role: roleOf(node),
    label: control.name || undefined,
    text: control.role === 'text' ? control.name : undefined,
    object_name: control.automationId,
    tooltip: control.help,
    enabled: control.enabled,
    visible: !control.offscreen,
    bounds: control.bounds,
    value: control.value,
    checked: checkedOf(node),
    metadata: {
      ui_control: {
        backend,
        snapshot_id: snapshotId,
        runtime_id: token,
        class_name: control.className,
        control_type: controlTypeOf(control),
        element_index: index,
        element_token: token,
      },
    },
  };
}

export function treeShape(node: SnapshotNode, backend: string, snapshotId: string): object {
  const children = node.children.map((child) => treeShape(child, backend, snapshotId));
  return { ...nodeShape(node, backend, snapshotId), children };
}

/** A node as the bridge's flat list has it. */
export function elementShape(node: SnapshotNode) {
  const { control, token, index, depth, parent } = node;
  const { name, enabled, offscreen, focused, bounds, value } = control;
  return {
    element_index: index,
    element_token: token,
    parent_index: parent?.index ?? null,
    depth,
    role: controlTypeOf(control),
    name,
    automation_id: control.automationId,
    class_name: control.className,
    enabled,
    offscreen,
    focused,
    bounds,
    value,
    checked: checkedOf(node),
  };
}

export function observationShape(id: string, sessionId: string, window: WindowInfo, picture: WindowPicture) {
  const { width, height, source, provenance } = picture;
  return {
    observation_id: id,
    session_id: sessionId,
    process_id: window.process.pid,
    window_handle: window.handle,
    window_title: window.title,
    width,
    height,
    source_rect: [source.x, source.y, source.width, source.height],
    capture_backend: provenance.method,
    capture_provenance: provenance,
  };
}

export function windowStateShape({ window, visible, foreground, popups, id, pixelsOnly }: WindowState) {
  return {
    process_id: window.process.pid,
    window_handle: window.handle,
    exists: true,
    visible,
    minimized: window.state === 'minimized',
    foreground,
    bounds: window.bounds,
    ...(pixelsOnly && { window_state_id: id, popup_window_handles: popups.map(({ handle }) => handle) }),
  };
}

/** A window as dcc-cua lists it. */
export function listedShape(window: WindowInfo, place?: number) {
  const { process, handle, title, bounds, state, active } = window;
  return {
    pid: process.pid,
    window_id: handle,
    title,
    app_name: process.app,
    bounds,
    is_on_screen: isOnScreen(window),
    minimized: state === 'minimized',
    z_index: place,
    is_foreground: active,
  };
}

export function recordingShape(report: RecordingReport | undefined, pixelsOnly: boolean) {
  const { state = 'stopped', reason, video = false, steps = 0, folder } = report ?? {};
  const unwell = state === 'degraded' || state === 'failed';
  const active = state !== 'stopped' && state !== 'failed';
  return {
    status: unwell ? 'degraded' : state,
    healthy: !unwell,
    expected_components: [...(report && !pixelsOnly ? ['trajectory'] : []), ...(video ? ['video'] : [])],
    issues: reason ? [reason] : [],
    trajectory_available: !pixelsOnly,
    trajectory: report && !pixelsOnly ? { active, output_dir: folder, steps } : null,
    video: video ? { active, output_dir: folder } : null,
  };
}

export function sentShape(inputSent: 'no' | 'yes' | 'unknown'): string {
  return { no: 'not_sent', yes: 'sent', unknown: 'unknown' }[inputSent];
}
