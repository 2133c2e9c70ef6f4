import {
  centre,
  DeskhandError,
  flatten,
  intersection,
  isOnScreen,
  type Control,
  type Point,
  type WindowInfo,
} from '../../contract/index.ts';
import { controlLabel } from '../../base/text.ts';
import { keysDown, keysUp } from '../../keys/chord.ts';
import { orThrow } from '../desktop/shared-desktop.ts';
import { WindowReader } from '../reading/window-reader.ts';
import { keyboardWindow } from '../input/input-checks.ts';
import type { Sender } from '../input/foreground.ts';
import type { Actor } from '../input/actor.ts';
import type { Step } from '../pipeline/step.ts';
import { modalOver, type Located } from '../targets/targets.ts';

const SCROLL_TIMEOUT_MS = 1500;

/** Where keys with no target go: the topmost modal dialog, else the member of the family that has them. */
export function keyboardHolder(step: Step): WindowInfo {
  const active = step.family.find((member) => member.active && isOnScreen(member));
  const holder = modalOver(step, step.window) ?? keyboardWindow(step, active ?? step.window);
  step.session.permissions.requireUnprotected(holder, step.all);
  return holder;
}

/** A spreadsheet's cell: it has a text of its own, is not selected but made current, and typing replaces it. */
export function isSheetCell(control: Control | undefined): boolean {
  return !!control?.cell && control.value !== undefined && !control.can.length;
}

/** The word processor's document of which this is a paragraph. */
export async function documentAround(step: Step, control: Control): Promise<Control | undefined> {
  if (!control.paragraph) return undefined;
  return flatten(step.record.before ?? (await new WindowReader(step).tree()).root).find(
    ({ holdsParagraphs, children }) => holdsParagraphs && children.some(({ id }) => id === control.id),
  );
}

/** LibreOffice misplaces its cells by the height of its menu bar until the pointer has moved over them. */
export async function pointToClick(
  step: Step,
  actor: Actor,
  sender: Sender,
  located: Located,
): Promise<Point> {
  const point = await pointOf(step, actor, located);
  if (located.point || !isSheetCell(located.control)) return point;
  const aim = { point: centre(located.holder.bounds), holder: located.holder };
  await sender.reach(aim);
  // GTK holds a move back until its next frame, unless a key follows it.
  await sender.send([{ type: 'move', to: aim.point }, ...keysDown(['shift']), ...keysUp(['shift'])], aim);
  return pointOf(step, actor, located);
}

/**
 * Where to put the pointer for a target, as things stand now: bringing the window forward may have moved it.
 * A control that is scrolled out of sight is scrolled into view first.
 */
export async function pointOf(step: Step, actor: Actor, located: Located): Promise<Point> {
  const { holder, control, point } = located;
  const current = () => step.all.find((window) => window.handle === holder.handle) ?? holder;
  if (point) {
    const { x, y } = current().bounds;
    return { x: point.x + x - holder.bounds.x, y: point.y + y - holder.bounds.y };
  }
  if (!control) return centre(current().bounds);
  const visiblePoint = async () => {
    const { bounds, offscreen } = await new WindowReader(step).read(current(), control.id);
    const visible = bounds && !offscreen && intersection(bounds, current().bounds);
    if (visible) return centre(visible);
    return new DeskhandError('target_unavailable', `${controlLabel(control)} is not on the screen.`, {
      hint: isSheetCell(control)
        ? 'Scroll to it, or type its address into the box that shows the current one.'
        : 'Open the menu or tab that holds it, or scroll to it.',
      facts: { offscreen: true },
    });
  };
  const first = await visiblePoint();
  if (!(first instanceof DeskhandError)) return (step.record.point = first);
  if (!(await actor.tryPerform({ control, holder }, { type: 'scrollIntoView' }, 'input'))) throw first;
  return (step.record.point = orThrow(await step.until(SCROLL_TIMEOUT_MS, visiblePoint)));
}
