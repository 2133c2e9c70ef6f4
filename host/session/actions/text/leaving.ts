// Many applications take a field's text only as the focus leaves it.
import {
  DeskhandError,
  flatten,
  hasCode,
  isBrowser,
  isPageControl,
  type Control,
  type ControlNode,
} from '../../../contract/index.ts';
import { controlLabel } from '../../../base/text.ts';
import { tap, type Chord } from '../../../keys/chord.ts';
import { orThrow } from '../../desktop/shared-desktop.ts';
import type { Actor } from '../../input/actor.ts';
import type { Sender } from '../../input/foreground.ts';
import { notInFront } from '../../input/input-checks.ts';
import { abilityToAssist } from '../../input/routes.ts';
import type { Step } from '../../pipeline/step.ts';
import { WindowReader } from '../../reading/window-reader.ts';
import type { Placed } from '../../shown/window-tree.ts';
import { modalOver, obstacleTo, type Located } from '../../targets/targets.ts';
import { untilQuiet } from '../read-back.ts';
import { textOf } from './entered-text.ts';
import { isOneLineField } from './text-runs.ts';
import { focusTarget, within } from './typing.ts';

const LEAVES_MS = 500;

/** For each session and window, the field that was typed into last and has not been left. */
const openEdits = new WeakMap<Step['session'], Map<number, Control>>();

export function noteOpenEdit({ session }: Step, { control, holder }: Located): void {
  const edits = openEdits.get(session) ?? new Map<number, Control>();
  openEdits.set(session, edits);
  const isField =
    control && !control.paragraph && !control.cell && (control.multiline || isOneLineField(control));
  if (isField) edits.set(holder.handle, control);
  else edits.delete(holder.handle);
}

/**
 * Before an action on another control, leaves the field that was typed into and gives it the focus again, since a
 * command may be meant for it. False if that field has to stay as it is.
 */
export async function finishOpenEdit(
  step: Step,
  actor: Actor,
  next: Located,
  sender?: Sender,
): Promise<boolean> {
  const { holder } = next;
  const edits = openEdits.get(step.session);
  const control = edits?.get(holder.handle);
  if (!control || next.point || control.id === next.control?.id || isOffered(next.control, control))
    return true;
  // A window that has lost the keyboard has told its field so.
  const isOpen = isPageControl(control.id) || !notInFront(step, holder);
  const focused = isOpen ? await new WindowReader(step).focused(holder) : undefined;
  const field = { control: focused ?? control, holder };
  const isLeft = focused?.id !== control.id || (await leaveAndReturn(step, actor, field, sender));
  if (isLeft || sender) edits?.delete(holder.handle);
  if (focused && isLeft) orThrow(obstacleTo(step, next));
  return isLeft;
}

/** A field's suggestions, and its own buttons, go when it is left. */
function isOffered(next: Control | undefined, field: Control): boolean {
  if (next?.bounds && field.bounds && within(next.bounds, field.bounds)) return true;
  return next?.role === 'list item' || (next?.role === 'menu item' && isPageControl(next.id));
}

/** Takes the focus out of the field that has it, runs `meanwhile`, and gives it back. False if there is no way out. */
export async function leaveAndReturn(
  step: Step,
  actor: Actor,
  field: Placed,
  sender?: Sender,
  meanwhile?: () => Promise<void>,
): Promise<boolean> {
  const { control, holder } = field;
  const reader = new WindowReader(step);
  const before = await textOf(step, field);
  const way = await leave(step, actor, field, sender);
  if (!way) return false;
  try {
    const stays = new DeskhandError('focus_lost', `${controlLabel(control)} still has the focus.`);
    await step.until(LEAVES_MS, async () =>
      (await reader.read(holder, control.id)).focused ? stays : undefined,
    );
    await untilQuiet(step);
    if (sender && way === 'key' && control.multiline) await undoChangeOfTab(step, sender, control);
    await meanwhile?.();
    await step.refresh();
    // The application may have opened a dialog about the text.
    if (modalOver(step, holder) || (!isPageControl(control.id) && notInFront(step, holder))) return true;
    const now = { control: await reader.read(holder, control.id), holder };
    if (!now.control.enabled || now.control.offscreen) return true;
    if (sender) await focusTarget(step, actor, sender, now);
    else await actor.tryPerform(now, { type: 'focus', keepCaret: true }, abilityToAssist(step));
    const after = await textOf(step, now);
    const [start, end] = (after?.text === before?.text ? before?.selection : undefined) ?? [];
    if (start !== undefined && end !== undefined && String(after?.selection) !== String([start, end]))
      await actor.tryPerform(now, { type: 'selectText', start, end }, abilityToAssist(step));
  } catch (error) {
    // A field may be there only while it is edited.
    if (!hasCode(error, 'stale_observation', 'missing_window', 'focus_lost')) throw error;
  }
  return true;
}

/** Tab comes last: it may choose a suggestion, or select a row of the next control. */
async function leave(
  step: Step,
  actor: Actor,
  field: Placed,
  sender?: Sender,
): Promise<'focus' | 'key' | undefined> {
  const { control, holder } = field;
  const ability = abilityToAssist(step);
  if (isPageControl(control.id) && (await actor.tryPerform(field, { type: 'leave' }, ability)))
    return 'focus';
  const root = step.foundIn ?? step.record.before ?? (await new WindowReader(step).tree()).root;
  const all = controlsOf(root, holder.handle);
  // A browser's own controls would not give the keyboard back to its page.
  const page = isBrowser(holder.process.app)
    ? all.findLast((node) => isPageAround(node, control))
    : undefined;
  const controls = page ? flatten(page) : all;
  const button = nearestButton(controls, control) ?? page;
  if (button && (await actor.tryPerform({ control: button, holder }, { type: 'focus' }, ability)))
    return 'focus';
  const hasOtherStop = controls.some(
    ({ id, can, enabled }) => id !== control.id && enabled && can.includes('focus'),
  );
  const chord = hasOtherStop ? keyToLeave(control, controls) : undefined;
  if (!chord || !sender) return undefined;
  await sender.send(tap(chord));
  return 'key';
}

/** Some tabs do not say that they are tabs. Ctrl+Tab has then gone to the next, where the next command must not land. */
async function undoChangeOfTab(step: Step, sender: Sender, control: Control): Promise<void> {
  const away = async () => {
    // Read alone, a field on a page at the back still says that it shows.
    if ((await new WindowReader(step).tree()).find(control.id)) return undefined;
    return new DeskhandError('completion_unknown', 'The window went to another tab as its field was left.', {
      hint: 'The text is in. Go back to its tab before you go on.',
    });
  };
  if (!(await away())) return;
  await sender.send(tap({ modifiers: ['ctrl', 'shift'], key: 'tab' }));
  orThrow(await step.until(2 * LEAVES_MS, away));
}

function isPageAround(node: ControlNode, field: Control): boolean {
  return ['document', 'dialog'].includes(node.role) && flatten(node).some(({ id }) => id === field.id);
}

function keyToLeave({ multiline, leftByControlTab }: Control, controls: ControlNode[]): Chord | undefined {
  if (!multiline) return { modifiers: [], key: 'tab' };
  // Where there are tabs, that chord goes to the next.
  const isFree = leftByControlTab && !controls.some(({ role }) => role === 'tab item' || role === 'tab');
  return isFree ? { modifiers: ['ctrl'], key: 'tab' } : undefined;
}

/** Those of one window, without its dialogs and popups. */
function controlsOf(node: ControlNode, window: number, around = window): ControlNode[] {
  const own = node.window ?? around;
  return [
    ...(own === window ? [node] : []),
    ...node.children.flatMap((child) => controlsOf(child, window, own)),
  ];
}

/** A plain button takes the focus and does nothing about it. */
function nearestButton(controls: ControlNode[], field: Control): ControlNode | undefined {
  const at = controls.findIndex(({ id }) => id === field.id);
  const isPlain = ({ role, checked, enabled, offscreen, can, bounds }: Control) =>
    role === 'button' &&
    checked === undefined &&
    enabled &&
    !offscreen &&
    can.includes('focus') &&
    !(bounds && field.bounds && within(bounds, field.bounds));
  return controls.slice(at + 1).find(isPlain) ?? controls.findLast(isPlain);
}
