import {
  DeskhandError,
  type Button,
  type Control,
  type ControlAction,
  type InputEvent,
  type Modifier,
  type Point,
  type Role,
  type Route,
} from '../../contract/index.ts';
import { runAction, type Acted, type ActionRequest, type Outcome } from './run-action.ts';
import { keysDown, keysUp } from '../../keys/chord.ts';
import type { Sender } from '../input/foreground.ts';
import { Actor, type InputRoute } from '../input/actor.ts';
import type { Call } from '../pipeline/session.ts';
import type { Step } from '../pipeline/step.ts';
import type { Located, Target } from '../targets/targets.ts';
import { abilitiesFor, isSheetCell, pointToClick, prefersSemantic } from './aim.ts';
import { readBackControl } from './read-back.ts';

export interface ClickRequest extends ActionRequest {
  target: Target;
  button?: Button;
  /** 0 only moves the pointer there. */
  count?: number;
  modifiers?: readonly Modifier[];
  /** The route of the pointer when `route` is `auto` and the control has no action of its own. */
  fallbackRoute?: InputRoute;
}

/** Invoking these does what a double click would; a single click selects. */
const selectedByClick = new Set<Role>(['list item', 'data item', 'tree item', 'tab item']);

export function click(call: Call, request: ClickRequest): Promise<Outcome> {
  const { button = 'left', count = 1, modifiers = [], target, route } = request;
  const plain =
    button === 'left' && count === 1 && !modifiers.length && !('pixel' in target || 'screen' in target);
  return runAction(call, request, {
    verb: count === 0 ? 'hover' : 'click',
    anyOf: plain ? abilitiesFor(route) : ['input'],
    async perform(step, found) {
      const located = found ?? { holder: step.window };
      const { control, holder } = located;
      const actor = new Actor(step, { action: `Click ${step.record.target}`, located });
      const action =
        plain &&
        control &&
        !located.point &&
        prefersSemantic(step, route) &&
        !needsPointer(step, control) &&
        semanticClick(control, step.may('input'));
      if (action && control.offscreen && selectedByClick.has(control.role)) {
        await actor.tryPerform({ control, holder }, { type: 'scrollIntoView' });
      }
      const used =
        (action && (await actor.tryPerform({ control, holder }, action))) ||
        (await pointerClick(step, actor, located, request));
      return { route: used, ...(await evidenceOf(step, located, count, button)) };
    },
  });
}

/** The accessibility action that does what a plain click on this control would. */
export function semanticClick(control: Control, hasPointer = false): ControlAction | undefined {
  const { can, role } = control;
  if (can.includes('text') && role !== 'combo box') return hasPointer ? undefined : { type: 'focus' };
  if (can.includes('toggle')) return { type: 'toggle' };
  if (selectedByClick.has(role) && can.includes('select')) return { type: 'select' };
  if (can.includes('invoke')) return { type: 'invoke' };
  if (can.includes('select')) return { type: 'select' };
  return can.includes('expand') ? { type: 'expand', expanded: !control.expanded } : undefined;
}

/** A click on a row of a GTK list box also opens it, which selecting it does not. */
function needsPointer(step: Step, { role, cell, can }: Control): boolean {
  const isRow = role === 'list item' && !cell && !can.includes('invoke');
  return isRow && step.desktop.native.platform === 'x11' && step.may('input');
}

/** Window managers move a window, or switch desktops, when these are held with the pointer. */
export async function authorizePointerModifiers(step: Step, modifiers: readonly Modifier[]): Promise<void> {
  if (modifiers.includes('super')) {
    throw new DeskhandError('hard_denied', 'The Super key acts on the whole desktop, not on one window.', {
      facts: { superKey: true },
    });
  }
  if (modifiers.includes('alt') && step.desktop.native.platform === 'x11') await step.need('window');
}

async function pointerClick(
  step: Step,
  actor: Actor,
  located: Located,
  request: ClickRequest,
): Promise<Route> {
  const { button = 'left', count = 1, modifiers = [], route = 'auto' } = request;
  await authorizePointerModifiers(step, modifiers);
  // On X11 the middle button pastes the selection into text.
  if (button === 'middle' && count && located.control?.can.includes('text')) await step.need('clipboard');
  return actor.input(
    located.holder,
    route === 'auto' ? (request.fallbackRoute ?? route) : route,
    async (sender) => {
      const point = await pointToClick(step, actor, sender, located);
      await clickAt(sender, located, point, { button, count, modifiers });
    },
  );
}

export async function clickAt(
  sender: Sender,
  { holder }: Located,
  point: Point,
  { button = 'left', count = 1, modifiers = [] }: Pick<ClickRequest, 'button' | 'count' | 'modifiers'> = {},
): Promise<void> {
  const presses = Array.from({ length: count }, (): InputEvent[] => [
    { type: 'button', button, down: true },
    { type: 'button', button, down: false },
  ]);
  const aim = { point, holder };
  await sender.reach(aim);
  // One chunk, so that the clicks of a double click stay close together.
  await sender.send(
    [{ type: 'move', to: point }, ...keysDown(modifiers), ...presses.flat(), ...keysUp(modifiers)],
    aim,
  );
}

async function evidenceOf(
  step: Step,
  located: Located,
  count: number,
  button: Button,
): Promise<Omit<Acted, 'route'>> {
  const { control, holder } = located;
  if (!control || count !== 1 || button !== 'left') return { evidence: 'changes' };
  const placed = { control, holder };
  if (control.role === 'check box' && control.checked !== undefined && !located.point) {
    return readBackControl(step, placed, (now) =>
      now.checked === control.checked ? 'Its state did not change.' : undefined,
    );
  }
  if (selectedByClick.has(control.role) && control.selected !== undefined && !located.point) {
    return readBackControl(step, placed, (now) => (now.selected ? undefined : 'It is not selected.'));
  }
  if ((control.role === 'edit' && !control.readOnly) || (isSheetCell(control) && !located.point)) {
    return readBackControl(step, placed, (now) => (now.focused ? undefined : 'It did not take the focus.'));
  }
  return { evidence: 'changes' };
}
