import { isDesktopWide } from '../../authority/chords.ts';
import type { Control } from '../../contract/index.ts';
import { chordLabel, type Chord } from '../../keys/chord.ts';
import { isWorked } from '../hit.ts';
import type { Keystroke } from '../seeing/ears.ts';
import type { Sight } from '../seeing/sight.ts';
import { goesToAddressBar } from './addresses.ts';
import { plainClick, type Deed } from './deed.ts';
import { Edit } from './edit.ts';
import { hasChanged, isField, opensDialog, takesText } from './fields.ts';
import { highlighted, menusOpened } from './menus.ts';
import { choosing, OpenMenu } from './open-menu.ts';
import type { Task } from './task.ts';
import { UNKNOWN } from './typed.ts';

/** They move the caret or the selection, in a field or in a list. */
const MOVES = /^((ctrl\+)?(shift\+)?(left|right|up|down|home|end)|(shift\+)?page(up|down)|backspace)$/;
/** In a field these only change its text, which is read afterwards. Elsewhere they are commands. */
const EDITS =
  /^(ctrl\+(shift\+)?([acvxyz]|backspace|delete|insert)|(shift\+)?(delete|insert|backspace)|alt\+(up|down))$/;

const isPressed = ({ role }: Control) =>
  ['button', 'hyperlink', 'split button', 'radio button'].includes(role);

/** Makes steps of the person's keys. Those that fill in a field only add to its edit. */
export class Keys {
  readonly #task: Task;

  constructor(task: Task) {
    this.#task = task;
  }

  async take(stroke: Keystroke): Promise<void> {
    const task = this.#task;
    const { spot, time, key, text, modifiers } = stroke;
    const { watch } = spot;
    const chord = { key, modifiers };
    const label = chordLabel(chord);
    const before = watch.before(time) ?? (await watch.sights.after(time));
    if (task.edit && task.edit.watch !== watch) await task.leave({ time, commits: false });
    if (!before || isDesktopWide(chord)) return void (await task.leave({ time, commits: false }));
    if (task.menu && (await this.#worksMenu(task.menu, stroke, before))) return;

    const isCharacter = modifiers.every((modifier) => modifier === 'shift') && (!!text || !key);
    if (isCharacter && (key !== 'space' || task.edit?.typed.tail))
      return this.#add(stroke, before, text || UNKNOWN);
    if (MOVES.test(label)) return this.#add(stroke, before, chord);
    const focus = task.edit?.focusBy(time) ?? (await watch.focusAt(time, task.movedAt));
    const field = focus && isField(focus) ? focus : undefined;
    if (field && EDITS.test(label)) return this.#add(stroke, before, chord);
    if (field?.multiline && key === 'enter' && !modifiers.includes('ctrl'))
      return this.#add(stroke, before, '\n');
    if (isCharacter && !(focus && isPressed(focus))) {
      this.#add(stroke, before, field && !takesText(field) ? chord : text);
      return void (field?.role === 'check box' && (await task.leave({ time, commits: false })));
    }
    if (field && (await this.#worksList(stroke, before, field))) return;
    if (key === 'tab' && !modifiers.includes('ctrl')) return this.#tab(stroke, before, focus);
    if (key) await this.#command(stroke, before, focus);
  }

  #add({ spot, time }: Keystroke, before: Sight, key: string | Chord): void {
    const edit = (this.#task.edit ??= new Edit(spot.watch, before, time));
    edit.typed.add(key);
    edit.lastAt = time;
  }

  /** Whether the key only chose from the field's open list, or closed it. */
  async #worksList({ spot, time, key }: Keystroke, before: Sight, field: Control): Promise<boolean> {
    const { edit } = this.#task;
    const isOpen = spot.holder.kind === 'popup' || before.tree.find(field.id)?.control.expanded;
    if (!edit || !isOpen || !(key === 'enter' || key === 'escape')) return false;
    const after = await spot.watch.after(time);
    if (!after?.tree.find(field.id) || opensDialog(before, after) || field.dropsTextWhenLeft) return false;
    edit.typed.moveCaret();
    edit.lastAt = time;
    if (key === 'enter') edit.chosen = '';
    if (key === 'enter' && !takesText(field)) await this.#task.leave({ time, commits: false });
    return true;
  }

  /** A workflow names its fields, so Tab is a step only where it moves within something that has no tree. */
  async #tab(stroke: Keystroke, before: Sight, focus?: Control): Promise<void> {
    const { spot, time } = stroke;
    await this.#task.leave({ time, commits: false });
    this.#task.movedAt = time;
    const after = await spot.watch.after(time);
    const [was, now] = [before, after].map((sight) => focus && sight?.tree.find(focus.id)?.control);
    const editorMoved = was?.focused && now?.focused && !now.multiline && was.bounds?.x !== now.bounds?.x;
    const staysInCanvas = now?.focused && !isWorked(now) && !isField(now) && now.role !== 'document';
    if (before.tree.unavailable || editorMoved || staysInCanvas)
      this.#task.note({ ...pressOf(stroke, before, after), fragile: true });
  }

  async #command(stroke: Keystroke, before: Sight, focus?: Control): Promise<void> {
    const task = this.#task;
    const { spot, time, key, modifiers } = stroke;
    const label = chordLabel({ key, modifiers });
    const wasAddress = await task.leave({ time, commits: true }, key === 'enter');
    task.movedAt = time;
    if (wasAddress || goesToAddressBar(before, stroke)) return;
    const after = await spot.watch.after(time);
    const control = focus && before.tree.find(focus.id)?.control;
    const deed = pressOf(stroke, before, after);
    if (
      control &&
      isPressed(control) &&
      (label === 'space' || (label === 'enter' && control.role !== 'radio button'))
    )
      Object.assign(deed, { act: plainClick(), control });
    else if (label === 'alt+f4') {
      const dialog = spot.holder.handle === before.top.handle ? undefined : spot.holder;
      Object.assign(deed, { act: { type: 'window', action: 'close' }, dialog });
    } else if (control && isField(control) && !control.password) deed.control = control;
    if (menusOpened(before, after).length) task.menu = new OpenMenu(deed);
    // A second Escape, which takes the keyboard from the menu bar, could close a dialog in another run.
    else if (label !== 'escape' || before.tree.unavailable || hasChanged(before, after)) task.note(deed);
  }

  /** Whether the key went to the open menu. */
  async #worksMenu(menu: OpenMenu, stroke: Keystroke, before: Sight): Promise<boolean> {
    const task = this.#task;
    const { spot, time, key } = stroke;
    const isOpen = spot.holder.kind === 'popup' || menu.showsIn(before);
    // A page's menu does not hold the keyboard, so text is meant for something else.
    if (!isOpen || (spot.holder.kind !== 'popup' && stroke.text.trim())) {
      if (isOpen) task.note(...menu.trail);
      task.menu = undefined;
      return false;
    }
    const after = await spot.watch.after(time);
    const deed = pressOf(stroke, before, after);
    const item = before.from >= task.movedAt && (key === 'enter' || key === 'space') && highlighted(before);
    task.movedAt = time;
    menu.trail.push(deed);
    if (MOVES.test(key) || menu.showsIn(after)) return true;
    task.menu = undefined;
    if (item) task.note(...choosing(item, deed, menu));
    else if (key !== 'escape') task.note(...menu.trail);
    return true;
  }
}

function pressOf({ key, modifiers, time }: Keystroke, before: Sight, after?: Sight): Deed {
  return { act: { type: 'press', chords: [{ modifiers, key }] }, time, before, after };
}
