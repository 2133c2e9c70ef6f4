import {
  centre,
  contains,
  isOnScreen,
  type Control,
  type Point,
  type Rect,
  type WindowInfo,
} from '../../contract/index.ts';
import { screenLayout, type ScreenLayout } from '../../session/queries/screen.ts';
import type { ShownWindow } from '../../session/reading/titles.ts';
import type { Call } from '../../session/pipeline/session.ts';
import { controlTypeOf } from '../compat/uia-names.ts';
import { epochSeconds } from './define.ts';
import { refuse } from '../compat/refusals.ts';

const nowhere = { x: 0, y: 0, width: 0, height: 0 };

export function rectOf({ x, y, width, height }: Rect = nowhere) {
  return { left: x, top: y, right: x + width, bottom: y + height, width, height };
}

export function monitorAt({ monitors }: ScreenLayout, point: Point) {
  const index = Math.max(
    0,
    monitors.findIndex(({ bounds }) => contains(bounds, point)),
  );
  return { monitor_index: index, monitor_name: `Monitor ${index + 1}` };
}

export function monitorList({ monitors }: ScreenLayout) {
  return monitors.map(({ bounds, scale }, index) => ({
    index,
    name: `Monitor ${index + 1}`,
    scale,
    primary: bounds.x === 0 && bounds.y === 0,
    dpi: Math.round(96 * scale),
    ...rectOf(bounds),
  }));
}

/** The area that `monitor_index` makes coordinates relative to. */
export async function monitorArea(call: Call, index: number | undefined): Promise<Rect | undefined> {
  if (index === undefined) return undefined;
  const { monitors } = await screenLayout(call);
  return (
    monitors[index]?.bounds ??
    refuse(call, `monitor_index ${index} is past the last monitor, ${monitors.length - 1}.`)
  );
}

export function offsetBy(origin: Point | undefined, { x, y }: Point): Point {
  return { x: x + (origin?.x ?? 0), y: y + (origin?.y ?? 0) };
}

export function windowOf(window: ShownWindow, all: readonly WindowInfo[], layout: ScreenLayout) {
  return {
    handle: window.handle,
    title: window.title,
    class_name: window.className,
    is_visible: isOnScreen(window),
    is_enabled: !all.some(({ modal, owner }) => modal && owner === window.handle),
    process_id: window.process.pid,
    ...(window.untitled && { process_name: window.process.app }),
    rect: rectOf(window.bounds),
    ...monitorAt(layout, centre(window.bounds)),
  };
}

export function elementOf(control: Control, holder: WindowInfo) {
  const { name, value, automationId = '', className = '', bounds = nowhere } = control;
  return {
    class_name: className,
    text: value ?? name,
    name,
    control_type: controlTypeOf(control),
    automation_id: automationId,
    control_id: automationId || null,
    process_id: holder.process.pid,
    handle: control.window ?? null,
    is_visible: !control.offscreen,
    is_enabled: control.enabled,
    rect: rectOf(bounds),
    ...bounds,
    ...(['button', 'check box', 'radio button'].includes(control.role) && { element_type: 'button' }),
    ...(control.role === 'edit' && { element_type: 'edit', is_readonly: control.readOnly ?? false }),
    ...(control.role === 'combo box' && { element_type: 'combobox', selected_text: value ?? '' }),
  };
}

export const about = () => ({ timestamp: epochSeconds(), identity: 'deskhand' });
