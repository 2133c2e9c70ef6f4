import {
  DeskhandError,
  type Button,
  type InputEvent,
  type Modifier,
  type Point,
  type Route,
} from '../../contract/index.ts';
import { runAction, type Acted, type ActionRequest, type Outcome } from './run-action.ts';
import { keysDown, keysUp } from '../../keys/chord.ts';
import type { Sender } from '../input/foreground.ts';
import { Actor } from '../input/actor.ts';
import type { Call } from '../pipeline/session.ts';
import type { Step } from '../pipeline/step.ts';
import type { Located, Target } from '../targets/targets.ts';
import { isSheetCell, pointToClick } from './aim.ts';
import { readBackControl } from './read-back.ts';
import { abilitiesFor, actionForClick, selectedByClick, type InputRoute } from '../input/routes.ts';

export interface ClickRequest extends ActionRequest {
  target: Target;
  button?: Button;
  /** 0 only moves the pointer there. */
  count?: number;
  modifiers?: readonly Modifier[];
  /** The route of the pointer when `route` is `auto` and the control has no action of its own. */
  fallbackRoute?: InputRoute;
}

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
      const action = plain && actionForClick(step, located, route);
      if (action && control?.offscreen && selectedByClick.has(control.role)) {
        await actor.tryPerform({ control, holder }, { type: 'scrollIntoView' });
      }
      const used =
        (action && control && (await actor.tryPerform({ control, holder }, action))) ||
        (await pointerClick(step, actor, located, request));
      return { route: used, ...(await evidenceOf(step, located, count, button)) };
    },
  });
}

/** Window managers move a window, or switch desktops, when these are held with the pointer. */
export async function authorizePointerModifiers(step: Step, modifiers: readonly Modifier[]): Promise<void> {
  if (modifiers.includes('super')) {
    throw new DeskhandError('hard_denied', 'The Super key acts on the whole desktop, not on one window.', {
      facts: { superKey: true },
    });
  }
  if (modifiers.includes('alt') && step.desktop.native.capabilities.altMovesWindows)
    await step.need('window');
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
