import {
  DeskhandError,
  type Button,
  type Control,
  type ControlAction,
  type Modifier,
} from '../../contract/index.ts';
import { controlLabel } from '../../base/text.ts';
import { runAction, type ActionRequest, type Outcome } from './run-action.ts';
import type { Sender } from '../input/foreground.ts';
import { Actor } from '../input/actor.ts';
import type { Call } from '../pipeline/session.ts';
import type { Step } from '../pipeline/step.ts';
import { WindowReader } from '../reading/window-reader.ts';
import type { Placed } from '../shown/window-tree.ts';
import { requireControl, type Located, type Target } from '../targets/targets.ts';
import { clickOn, isSheetCell, type Clicking } from './aim.ts';
import { alreadySo, byRoute } from './by-route.ts';
import { readBack, readBackControl, type Verdict } from './read-back.ts';
import { closeOwnPopup } from './text/suggestions.ts';
import { selectText } from './text/select-text.ts';
import {
  abilitiesFor,
  needsRawInput,
  selectedByClick,
  semanticClick,
  type InputRoute,
  type RouteRequest,
} from '../input/routes.ts';

export interface ClickRequest extends ActionRequest, RouteRequest, Clicking {
  target: Target;
  /** In place of a click: selects this text of the target, or these cells of a spreadsheet. */
  selectText?: string;
  /** The control must be able to do this. `select` leaves what is selected as it is. */
  manner?: 'invoke' | 'select' | 'toggle';
  /** The route of the pointer when `route` is `auto`. With `background`, the control's own action comes first. */
  fallbackRoute?: InputRoute;
}

export function click(call: Call, request: ClickRequest): Promise<Outcome> {
  const { button = 'left', count = 1, modifiers = [], target, route = 'auto', fallbackRoute } = request;
  const plain =
    button === 'left' &&
    count === 1 &&
    !modifiers.length &&
    !request.holdMs &&
    !('pixel' in target || 'screen' in target);
  return runAction(call, request, {
    verb: count === 0 ? 'hover' : 'click',
    anyOf: plain || route === 'semantic' ? abilitiesFor(route) : ['input'],
    async perform(step, found) {
      const located = found ?? { holder: step.window };
      const { control, holder, point } = located;
      const actor = new Actor(step, { action: `Click ${step.record.target}`, located });
      if (request.selectText !== undefined)
        return selectText({ step, actor, target: requireControl(located), request }, request.selectText);
      const hasPointer = route !== 'semantic' && step.may('input');
      const action = plain && control && !point ? actionFor(control, hasPointer, request) : undefined;
      if (request.manner === 'select' && (control?.selected || control?.checked))
        return alreadySo(step, actor, holder);
      if (!action && route === 'semantic') throw needsRawInput(step);
      await authorizePointerModifiers(step, modifiers);
      // On X11 the middle button pastes the selection into text.
      if (button === 'middle' && count && control?.can.includes('text')) await step.need('clipboard');
      const staysBehind = route === 'auto' && fallbackRoute === 'background';
      const routed =
        staysBehind && !(action && step.may('act')) ? 'background' : staysBehind ? 'semantic' : route;
      return byRoute({ step, actor, target: located, request: { ...request, route: routed } }, 'click', {
        semantic:
          action &&
          control &&
          (async () => {
            if (control.offscreen && selectedByClick.has(control.role))
              await actor.tryPerform({ control, holder }, { type: 'scrollIntoView' });
            return actor.tryPerform({ control, holder }, action);
          }),
        raw: (sender) => pointerClick(step, actor, sender, located, request),
        // A button may take no focus, as in a tool bar.
        movesFocus: !count || (control?.role !== 'button' && control?.role !== 'menu item'),
        verify: () => evidenceOf(step, located, count, button, modifiers),
      });
    },
  });
}

function actionFor(
  control: Control,
  hasPointer: boolean,
  { manner }: ClickRequest,
): ControlAction | undefined {
  if (manner && control.can.includes(manner)) return { type: manner };
  // A row may be selected by a click, though it has no action for that.
  const fits = {
    invoke: control.role !== 'edit',
    select: selectedByClick.has(control.role),
    toggle: control.checked !== undefined,
  };
  if (manner && !fits[manner]) {
    throw new DeskhandError('unsupported_action', `${controlLabel(control)} has no "${manner}" action.`, {
      hint: 'Click it instead.',
    });
  }
  return semanticClick(control, hasPointer);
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
  sender: Sender,
  located: Located,
  how: Clicking,
): Promise<void> {
  const { control, holder, point } = located;
  // An open popup would take the click, and only close. Its own opener is clicked for just that.
  const isOutside = control && !point && holder.kind !== 'popup' && !control.expanded && !control.checked;
  if (isOutside && how.count !== 0 && control.role !== 'menu item') await closeOwnPopup(step, sender);
  await clickOn(step, actor, sender, located, how);
}

/** Some lists tell that a row can be selected only while it is. */
async function isSelectedNow(step: Step, placed: Placed): Promise<boolean> {
  const verdict = await readBack(
    step,
    async () =>
      (await new WindowReader(step).read(placed.holder, placed.control.id)).selected ? undefined : '',
    0,
  );
  return verdict.evidence === 'read back';
}

async function evidenceOf(
  step: Step,
  located: Located,
  count: number,
  button: Button,
  modifiers: readonly Modifier[],
): Promise<Verdict> {
  const { control, holder, point } = located;
  if (!control || count !== 1 || button !== 'left') return { evidence: 'changes' };
  const placed = { control, holder };
  const shows = async (mismatch: Parameters<typeof readBackControl>[2]): Promise<Verdict> => {
    const read = () => readBackControl(step, placed, mismatch);
    return { ...(await read()), recheck: read };
  };
  if ((control.role === 'edit' && !control.readOnly) || (isSheetCell(control) && !point))
    return readBackControl(step, placed, (now) => (now.focused ? undefined : 'It did not take the focus.'));
  if (point) return { evidence: 'changes' };
  if (control.role === 'radio button' && control.checked !== undefined)
    return shows(({ checked }) => (checked ? undefined : 'It is not checked.'));
  if (control.role === 'check box' && control.checked !== undefined)
    return shows(({ checked }) => (checked === control.checked ? 'Its state did not change.' : undefined));
  // A popup that closes takes its rows with it, and a row of a list that selects none may still do something.
  if (!selectedByClick.has(control.role) || holder.kind === 'popup') return { evidence: 'changes' };
  if (control.selected === undefined && !(await isSelectedNow(step, placed))) return { evidence: 'changes' };
  const wanted = !(modifiers.includes('ctrl') && control.selected);
  return shows(({ selected, checked }) =>
    selected === wanted || checked !== control.checked
      ? undefined
      : `It is ${wanted ? 'not' : 'still'} selected.`,
  );
}
