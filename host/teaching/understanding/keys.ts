import { isDesktopWide } from '../../authority/chords.ts';
import type { Control } from '../../contract/index.ts';
import { chordLabel, type Chord } from '../../keys/chord.ts';
import type { Keystroke } from '../seeing/ears.ts';
import { isBlind, type Sight } from '../seeing/sight.ts';
import { goesToAddressBar } from './addresses.ts';
import { plainClick, type Deed } from './deed.ts';
import { Edit } from './edit.ts';
import {
  fieldWith,
  hasChanged,
  isField,
  newlyChosen,
  opensDialog,
  paintedFocusIn,
  takesText,
  valueOf,
} from './fields.ts';
import { hasCommands, highlighted, menusOpened } from './menus.ts';
import { choosing, OpenMenu } from './open-menu.ts';
import type { Task } from './task.ts';
import { MOVES, UNKNOWN } from './typed.ts';

/** They leave a field's text as it is. */
const SELECTS = /^ctrl\+(a|c|insert)$/;
/** In a field these only change its text, which is read afterwards. Elsewhere they are commands. */
const EDITS =
  /^(ctrl\+(shift\+)?([vxyz]|backspace|delete)|(shift\+)?(delete|insert|backspace)|alt\+(up|down))$/;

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
    if (label === 'backspace') return this.#add(stroke, before, chord);
    if (MOVES.test(label)) {
      this.#add(stroke, before, chord);
      if (task.edit?.typed.onlyMoves) task.edit.moved = await watch.after(time);
      return;
    }
    if (label === 'space' && (await this.#ticks(stroke, before))) return;
    const focus = await this.#focusFor(stroke, before);
    const field = focus && isField(focus) ? focus : undefined;
    if (field && SELECTS.test(label)) return task.edit?.typed.moveCaret();
    if (field?.role === 'combo box' && (key === 'space' || EDITS.test(label)))
      task.edit ??= new Edit(watch, before, time, fieldWith(before, field));
    if (field && EDITS.test(label)) return this.#add(stroke, before, chord);
    if (field?.multiline && key === 'enter' && !modifiers.includes('ctrl'))
      return this.#add(stroke, before, '\n');
    if (isCharacter && !(focus && isPressed(focus)))
      return this.#add(stroke, before, field && !takesText(field) ? chord : text);
    if (field && (await this.#worksList(stroke, before, field))) return;
    if (key === 'tab' && !modifiers.includes('ctrl')) return this.#tab(stroke, before, focus);
    if (key) await this.#command(stroke, before, focus);
  }

  async #focusFor({ spot, time }: Keystroke, before: Sight): Promise<Control | undefined> {
    // The control that has the focus behind a dialog with no tree gets none of its keys.
    if (spot.holder.kind !== 'popup' && isBlind(before, spot.holder)) return undefined;
    const focus = this.#task.edit?.focusBy(time) ?? (await spot.watch.focusAt(time, this.#task.movedAt));
    const field = focus && fieldWith(before, focus);
    return field?.role === 'combo box' ? field : focus;
  }

  /** Space can follow Tab so closely that the focus was never read in between, so the box that changed tells. */
  async #ticks({ spot: { watch }, time }: Keystroke, before: Sight): Promise<boolean> {
    const task = this.#task;
    const focus = watch.glances.between(task.movedAt, time).at(-1)?.focus;
    // A button may tick boxes too.
    if (focus?.role === 'button' || task.edit?.typed.hasText) return false;
    const after = await watch.after(time);
    const boxes = (after ? newlyChosen(before, after) : []).filter(({ role }) => role === 'check box');
    if (boxes.length) await task.leave({ time, commits: false });
    for (const control of boxes)
      task.note({ act: { type: 'set_value', value: valueOf(control) }, time, before, after, control });
    return boxes.length > 0;
  }

  #add({ spot, time, isDoubtful }: Keystroke, before: Sight, key: string | Chord): void {
    const edit = (this.#task.edit ??= new Edit(spot.watch, before, time));
    const { grid, clicked } = this.#task;
    // Straight after a Tab that stayed in a grid, the reading from before may be older than that Tab.
    if (!edit.clicked && !edit.typed.pieces.length)
      edit.grid = (clicked ? undefined : grid) ?? paintedFocusIn(before, grid);
    edit.typed.add(key);
    edit.isDoubtful ||= isDoubtful;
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
    if (key === 'enter' && field.role === 'combo box') await this.#task.leave({ time, commits: false });
    return true;
  }

  /** A workflow names its fields, so Tab is a step only where it moves within something that has no tree. */
  async #tab(stroke: Keystroke, before: Sight, focus?: Control): Promise<void> {
    const task = this.#task;
    const { spot, time } = stroke;
    // Just after a menu has closed, the reading from before may show the focus anywhere.
    const earlier = task.edit?.grid ?? paintedFocusIn(before, task.grid) ?? task.grid;
    const after = await spot.watch.after(time);
    const [was, now] = [before, after].map((sight) => focus && sight?.tree.find(focus.id)?.control);
    if (now?.focused && now.multiline && was?.value !== now.value) return this.#add(stroke, before, '\t');
    await task.leave({ time, commits: false });
    task.movedAt = time;
    task.clicked = undefined;
    const editorMoved = was?.focused && now?.focused && !now.multiline && was.bounds?.x !== now.bounds?.x;
    const control = paintedFocusIn(after, earlier);
    const stays = !!control && control.id === earlier?.id;
    task.grid = control;
    if (isBlind(before, spot.holder) || editorMoved || stays)
      task.note({ ...pressOf(stroke, before, after), control, fragile: true });
  }

  async #command(stroke: Keystroke, before: Sight, focus?: Control): Promise<void> {
    const task = this.#task;
    const { spot, time, key, modifiers } = stroke;
    const label = chordLabel({ key, modifiers });
    const isSpent = await task.leave({ time, commits: true }, key === 'enter');
    task.movedAt = time;
    if (isSpent || (spot.holder.kind === 'normal' && goesToAddressBar(before, stroke))) return;
    const after = await spot.watch.after(time);
    task.grid = paintedFocusIn(after, task.grid);
    const control = focus && before.tree.find(focus.id)?.control;
    const deed = pressOf(stroke, before, after);
    // A button that has the focus only because it was clicked may leave Enter to its window.
    const presses =
      label === 'space' ||
      (label === 'enter' && control?.role !== 'radio button' && control?.id !== task.clicked);
    if (control && isPressed(control) && presses) Object.assign(deed, { act: plainClick(), control });
    else if (label === 'alt+f4') {
      const dialog = spot.holder.handle === before.top.handle ? undefined : spot.holder;
      Object.assign(deed, { act: { type: 'window', action: 'close' }, dialog });
    } else if (control && isField(control) && !control.password && (key === 'enter' || !modifiers.length))
      deed.control = control;
    // A menu that opened too late to be read has left its click as a step, so a run must close it too.
    const closesUnseen = spot.holder.kind === 'popup' || isBlind(before, spot.holder);
    if (menusOpened(before, after).length) task.menu = new OpenMenu(deed);
    // A second Escape, which takes the keyboard from the menu bar, could close a dialog in another run.
    else if (label !== 'escape' || closesUnseen || hasChanged(before, after)) task.note(deed);
  }

  /** Whether the key went to the open menu. */
  async #worksMenu(menu: OpenMenu, stroke: Keystroke, before: Sight): Promise<boolean> {
    const task = this.#task;
    const { spot, time, key } = stroke;
    const isOpen = spot.holder.kind === 'popup' || menu.showsIn(before);
    // A page's menu does not hold the keyboard, and a list that a click has opened may hang from a password field.
    const takesLetters =
      spot.holder.kind === 'popup' && (menu.trail[0].act.type === 'press' || hasCommands(before));
    if (!isOpen || (stroke.text && !takesLetters && !(key === 'space' && hasCommands(before)))) {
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
