// Clicks that begin an edit, or go on with one.
import type { Control, ControlNode } from '../../contract/index.ts';
import { isAddressBar } from './addresses.ts';
import type { Aimed } from './aim.ts';
import { plainClick } from './deed.ts';
import { Edit } from './edit.ts';
import { fieldIn, isField, isRow, opensDialog, takesText, valueOf } from './fields.ts';
import { menusOpened } from './menus.ts';
import { choosing } from './open-menu.ts';
import type { Task } from './task.ts';

/** False if the click did more than enter the field: an icon in it may open a dialog that fills it in. */
export async function entersField(task: Task, aimed: Aimed, field: ControlNode): Promise<boolean> {
  const { spot, before, time, release } = aimed;
  if (!field.enabled) return true;
  const after = takesText(field) ? await spot.watch.after(release.time) : undefined;
  if (opensDialog(before, after) && after?.family.length !== before.family.length) return false;
  task.edit = new Edit(spot.watch, before, time, field);
  await endIfSet(task, field, release.time);
  return true;
}

/** A tick or a slider has its value once the button is up. */
async function endIfSet(task: Task, { role }: Control, time: number): Promise<void> {
  if (role === 'check box' || role === 'slider') await task.leave({ time, commits: false });
}

/** Whether the click was in the field that is being edited, or in a list or menu that it has opened. */
export async function goesOnEditing(task: Task, aimed: Aimed): Promise<boolean> {
  const { spot, time, lineage, release } = aimed;
  const { edit } = task;
  const field = edit?.watch === spot.watch ? edit.focusBy(time) : undefined;
  if (!edit || !field || !isField(field)) return false;
  const isInField = spot.holder.kind !== 'popup' && fieldIn(lineage)?.id === field.id && !isRow(lineage[0]);
  if (!isInField && !(await isInListOf(field, edit, aimed))) return false;
  edit.typed.moveCaret();
  edit.lastAt = release.time;
  await (isInField ? endIfSet(task, field, release.time) : choose(task, edit, field, aimed));
  return true;
}

/** A page's own list or calendar is known by what it does: it goes, and leaves the field with another value. */
async function isInListOf(
  field: Control,
  edit: Edit,
  { spot, before, lineage, release }: Aimed,
): Promise<boolean> {
  const [control] = lineage;
  const now = before.tree.find(field.id)?.control;
  const isNew = !edit.before.tree.find(control.id);
  if (spot.holder.kind === 'popup') return true;
  if (now?.expanded && !isField(control) && (isNew || isRow(control))) return true;
  const after = now && isNew ? await spot.watch.after(release.time) : undefined;
  const then = after?.tree.find(field.id)?.control;
  // A calendar may show the day that is under the pointer in the field before it is chosen.
  const was = edit.typed.hasText ? now : edit.clicked;
  return (
    !!was &&
    !!then &&
    ![valueOf(was), ''].includes(valueOf(then)) &&
    after?.tree.find(control.id)?.control.offscreen !== false
  );
}

async function choose(task: Task, edit: Edit, field: Control, aimed: Aimed): Promise<void> {
  const { spot, before, lineage, release } = aimed;
  const [control] = lineage;
  const ending = { time: release.time, commits: false };
  if (isAddressBar(before, field)) return void (await task.leave(ending, true));
  const after = await spot.watch.after(release.time);
  if (menusOpened(edit.before, after).length || lineage.some(({ role }) => role === 'scroll bar')) return;
  const isCommand = control.role === 'menu item' && field.role !== 'combo box';
  const isOption =
    field.role === 'combo box' && (isRow(control) || control.role === 'menu item' || control.role === 'text');
  // What a command of its menu did to the field shows in its value, but for a password.
  if (!isCommand || field.password) edit.chosen = isOption ? control.name : '';
  if (isOption && after?.tree.find(field.id)?.control.expanded && field.drawsOwnList) {
    // A second click takes an option back.
    if (!edit.several.delete(control.name)) edit.several.add(control.name);
    edit.chosen = [...edit.several].at(-1);
    return;
  }
  await task.leave(ending);
  if (!isCommand || !opensDialog(before, after)) return;
  const act = { ...plainClick(), button: 'right' };
  task.note({
    act,
    time: aimed.time,
    before: edit.before,
    after: before,
    control: edit.before.tree.find(field.id)?.control,
  });
  task.note(...choosing(control, { act: plainClick(), time: aimed.time, before, after }));
}
