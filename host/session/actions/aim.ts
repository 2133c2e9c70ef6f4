import {
  centre,
  DeskhandError,
  flatten,
  hasCode,
  intersection,
  isOnScreen,
  type Button,
  type Control,
  type ControlNode,
  type InputEvent,
  type Modifier,
  type Point,
  type Rect,
  type WindowInfo,
} from '../../contract/index.ts';
import { controlLabel } from '../../base/text.ts';
import { keysDown, keysUp, tap } from '../../keys/chord.ts';
import { orThrow } from '../desktop/shared-desktop.ts';
import { WindowReader } from '../reading/window-reader.ts';
import { keyboardWindow } from '../input/input-checks.ts';
import type { Sender } from '../input/foreground.ts';
import { selectedByClick } from '../input/routes.ts';
import type { Actor } from '../input/actor.ts';
import type { Step } from '../pipeline/step.ts';
import type { Placed, WindowTree } from '../shown/window-tree.ts';
import { modalOver, type Located } from '../targets/targets.ts';
import { tableOf, wheelToRow } from './wheel-to-row.ts';

const SCROLL_TIMEOUT_MS = 1500;
const MARK_WIDTH = 24;
/** A control that never comes to rest is clicked where it was last seen. */
const MAX_MOVES = 20;

export interface Clicking {
  button?: Button;
  /** 0 only moves the pointer there. */
  count?: number;
  modifiers?: readonly Modifier[];
  /** The button stays down this long, in one click. */
  holdMs?: number;
}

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

/** The word processor's document, or the shape, of which this is a paragraph. */
export async function documentAround(
  step: Step,
  control: Control,
  tree?: WindowTree,
): Promise<Control | undefined> {
  if (!control.paragraph) return undefined;
  return flatten(tree?.root ?? step.record.before ?? (await new WindowReader(step).tree()).root).find(
    ({ holdsParagraphs, children }) =>
      (holdsParagraphs || children.every(({ paragraph }) => paragraph)) &&
      children.some(({ id }) => id === control.id),
  );
}

/** Where a person would click a target, once they had scrolled enough of it into view. */
export async function pointToClick(
  step: Step,
  actor: Actor,
  sender: Sender,
  located: Located,
  aimAt?: (visible: Rect) => Point,
): Promise<Point> {
  const { control, holder } = located;
  if (!control || located.point) return pointOf(step, actor, located);
  if (!isSheetCell(control)) {
    if (
      control.shown &&
      control.bounds &&
      control.shown.height < control.bounds.height &&
      control.role !== 'edit'
    )
      await actor.tryPerform({ control, holder }, { type: 'scrollIntoView' }, 'input');
    if (control.cell && control.offscreen) await reachCell(step, actor, sender, { control, holder });
    return pointOf(step, actor, located, aimAt);
  }
  await pointOf(step, actor, located);
  // LibreOffice misplaces its cells by the height of its menu bar until the pointer has moved over them.
  const aim = { point: centre(located.holder.bounds), holder: located.holder };
  await sender.reach(aim);
  // GTK holds a move back until its next frame, unless a key follows it.
  await sender.send([{ type: 'move', to: aim.point }, ...keysDown(['shift']), ...keysUp(['shift'])], aim);
  return pointOf(step, actor, located);
}

export async function clickOn(
  step: Step,
  actor: Actor,
  sender: Sender,
  located: Located,
  how: Clicking & { aimAt?: (visible: Rect) => Point } = {},
): Promise<void> {
  let point = await pointToClick(step, actor, sender, located, how.aimAt);
  // A list may still be scrolling, or the pointer's arrival may move the control.
  for (let moves = 0; (await restAt(sender, located, point, how)) && moves < MAX_MOVES; moves++) {
    const now = await pointOf(step, actor, located, how.aimAt).catch((error: unknown) => {
      // An icon may give way to another as the pointer arrives. In the place of a row that has gone lies a stranger.
      const isRow = !!located.control && selectedByClick.has(located.control.role);
      if (!isRow && hasCode(error, 'stale_observation', 'target_unavailable')) return point;
      throw error;
    });
    if (now.x === point.x && now.y === point.y) break;
    point = now;
  }
  await pressAt(sender, located, point, how);
}

/** A table that accessibility cannot scroll takes the wheel, and sideways it follows its current cell. */
async function reachCell(step: Step, actor: Actor, sender: Sender, placed: Placed): Promise<void> {
  const { control, holder } = placed;
  const reader = new WindowReader(step);
  await actor.tryPerform(placed, { type: 'scrollIntoView' }, 'input');
  if (!(await reader.read(holder, control.id)).offscreen) return;
  const table = await tableOf(step, placed);
  if (!table) return;
  const inRow = ({ children }: ControlNode) =>
    children.find(({ cell, offscreen }) => !offscreen && cell?.row === control.cell?.row);
  let start = inRow(table);
  if (!start) {
    await wheelToRow(step, sender, placed, table);
    if (!(await reader.read(holder, control.id)).offscreen) return;
    start = inRow((await reader.tree({ root: table.id }, holder)).root);
  }
  if (!start?.cell || !control.cell) return;
  await clickAt(sender, placed, await pointOf(step, actor, { control: start, holder }));
  const away = control.cell.column - start.cell.column;
  const isInView = async () => {
    const { offscreen, bounds, shown = bounds } = await reader.read(holder, control.id);
    return !offscreen && 2 * (shown?.width ?? 0) > (bounds?.width ?? 0);
  };
  for (let left = Math.abs(away); left > 0 && !(await isInView()); left--)
    await sender.send(tap({ modifiers: [], key: away > 0 ? 'right' : 'left' }));
}

/** The mark at the start of a check box or of a row. A toolkit may take no click on the room after the label. */
export function markIn(box: Rect): Point {
  return centre({ ...box, width: Math.min(box.width, box.height, MARK_WIDTH) });
}

function aimIn({ role, nativeRole, expanded, checked }: Control, visible: Rect): Point {
  const isExpander = role === 'button' && expanded !== undefined && checked !== undefined;
  const hasMark = isExpander || role === 'radio button' || (role === 'check box' && nativeRole !== 'switch');
  if (hasMark) return markIn(visible);
  // Its buttons may take up half of it.
  return centre(role === 'spinner' ? { ...visible, width: visible.width / 3 } : visible);
}

async function clickAt(sender: Sender, located: Located, point: Point, how: Clicking = {}): Promise<void> {
  await restAt(sender, located, point, how);
  await pressAt(sender, located, point, how);
}

/** An application may change what is under the pointer as it arrives, and would then lose the press. True if it rested. */
async function restAt(
  sender: Sender,
  { holder }: Located,
  point: Point,
  { count }: Clicking,
): Promise<boolean> {
  const aim = { point, holder };
  await sender.reach(aim);
  if (count === 0) return false;
  await sender.send([{ type: 'move', to: point }], aim);
  return sender.dwell(aim);
}

async function pressAt(
  sender: Sender,
  { holder }: Located,
  point: Point,
  { button = 'left', count = 1, modifiers = [], holdMs }: Clicking,
): Promise<void> {
  const aim = { point, holder };
  const before: InputEvent[] = [{ type: 'move', to: point }, ...keysDown(modifiers)];
  const down: InputEvent = { type: 'button', button, down: true };
  const up = { ...down, down: false };
  if (!holdMs) {
    const presses = Array.from({ length: count }, () => [down, up]).flat();
    // One chunk, so that the clicks of a double click stay close together.
    return sender.send([...before, ...presses, ...keysUp(modifiers)], aim);
  }
  await sender.send([...before, down], aim);
  await sender.hold(holdMs);
  // The press may have opened a menu under the pointer.
  await sender.send([up, ...keysUp(modifiers)], { point });
}

/**
 * Where to put the pointer for a target, as things stand now: bringing the window forward may have moved it.
 * A control that is scrolled out of sight is scrolled into view first.
 */
export async function pointOf(
  step: Step,
  actor: Actor,
  located: Located,
  aim = (visible: Rect) => (located.control ? aimIn(located.control, visible) : centre(visible)),
): Promise<Point> {
  const { holder, control, point } = located;
  const current = () => step.all.find((window) => window.handle === holder.handle) ?? holder;
  if (point) {
    const { x, y } = current().bounds;
    return { x: point.x + x - holder.bounds.x, y: point.y + y - holder.bounds.y };
  }
  if (!control) return centre(current().bounds);
  const visiblePoint = async () => {
    const { bounds, shown = bounds, offscreen } = await new WindowReader(step).read(current(), control.id);
    const visible = shown && !offscreen && intersection(shown, current().bounds);
    if (visible) return aim(visible);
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
