import {
  centre,
  isOnScreen,
  type Capability,
  type Control,
  type ControlNode,
  type Rect,
  type WindowInfo,
} from '../../contract/index.ts';
import type { Refs } from '../../session/shown/refs.ts';
import type { ShownWindow } from '../../session/reading/titles.ts';
import { controlTypeOf } from '../compat/uia-names.ts';

const patternNames: Partial<Record<Capability, string>> = {
  invoke: 'Invoke',
  text: 'Value',
  toggle: 'Toggle',
  select: 'SelectionItem',
  expand: 'ExpandCollapse',
};

export function patternOf(capability: string | undefined): string | undefined {
  return patternNames[capability as Capability];
}

/** A hidden tab's label can be off the screen while its page is on it. */
export function isShowing(node: ControlNode): boolean {
  return !node.offscreen || node.children.some(isShowing);
}

export function boxOf(rect: Rect | undefined) {
  if (!rect?.width || !rect.height) return null;
  const { x, y, width, height } = rect;
  return { x, y, width, height, centerX: centre(rect).x, centerY: centre(rect).y };
}

interface NodeOptions {
  depth?: number;
  full?: boolean;
}

/** An id is the control's window and its ref, so it can never resolve anywhere else. */
export function nodeOf(control: Control, holder: WindowInfo, refs: Refs, options: NodeOptions = {}) {
  return describe(control, holder, `${holder.handle}-${refs.refOf(control, holder).slice(1)}`, options);
}

/** A window as a node, from the window list alone. Ref 0 stands for the window itself. */
export function windowNode(window: ShownWindow, options: NodeOptions = {}) {
  const { title: name, className, bounds, active: focused, handle } = window;
  const control = {
    role: 'window',
    nativeRole: 'window',
    name,
    className,
    bounds,
    focused,
    window: handle,
  } as const;
  const states = { id: '', enabled: true, offscreen: !isOnScreen(window), can: [] };
  // Without `see` it has no name, and this is what tells it from the others.
  const unnamed = window.untitled && { processName: window.process.app };
  return { ...describe({ ...control, ...states }, window, `${handle}-0`, options), ...unnamed };
}

function describe(
  control: Control,
  holder: WindowInfo,
  runtimeId: string,
  { depth = 0, full = true }: NodeOptions,
) {
  return {
    id: `uia:rt:${runtimeId}`,
    depth,
    name: control.name,
    automationId: control.automationId ?? '',
    className: control.className ?? '',
    controlType: controlTypeOf(control),
    boundingBox: boxOf(control.bounds),
    isEnabled: control.enabled,
    isOffscreen: control.offscreen,
    hasKeyboardFocus: control.focused,
    ...((full || depth <= 1) && { processId: holder.process.pid }),
    ...((full || control.window) && { nativeWindowHandle: control.window ?? 0 }),
    ...(full && {
      localizedControlType: control.nativeRole,
      runtimeId,
      value: control.value ?? null,
      patterns: control.can.flatMap((capability) => patternOf(capability) ?? []),
    }),
  };
}

export type Node = ReturnType<typeof describe> & { children?: Node[] };
