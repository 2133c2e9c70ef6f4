import { contains, type ControlNode } from '../../contract/index.ts';
import { isWorked } from '../hit.ts';
import type { Click, Ears, Release } from '../seeing/ears.ts';
import type { Sight } from '../seeing/sight.ts';
import { aim, deedOf, isNear, isPainted, type Aimed } from './aim.ts';
import { plainClick, type Deed } from './deed.ts';
import { entersField, goesOnEditing } from './field-clicks.ts';
import { fieldIn, hasChanged, isField, isRow, newlyChosen, opensDialog, valueOf } from './fields.ts';
import { isOnMenuBar, menusIn, menusOpened, opensSubmenu } from './menus.ts';
import { choosing, OpenMenu } from './open-menu.ts';
import type { Task } from './task.ts';

/** Makes steps of the person's clicks and drags. */
export class Clicks {
  readonly #task: Task;
  readonly #ears: Ears;

  constructor(task: Task, ears: Ears) {
    this.#task = task;
    this.#ears = ears;
  }

  async take(click: Click): Promise<void> {
    if (click.counted) return;
    const release = await click.release;
    const { time, spot, path } = release;
    const to = path.at(-1) ?? click.at;
    if (isNear(click.at, to) || spot?.holder.kind !== 'popup') return this.#take(click, release);
    // A menu can be opened by the press, and its item chosen by the release.
    await this.#take(click, { time: click.time, path: [] }, spot.watch.before(time));
    await this.#take({ ...click, time, spot, at: to, button: 'left' }, { time, path: [] });
  }

  async #take(click: Click, release: Release, opened?: Sight): Promise<void> {
    const task = this.#task;
    const aimed = await aim(click, release, task.movedAt);
    task.movedAt = release.time;
    task.clicked = aimed?.lineage[0].id;
    if (!aimed) return this.#miss(click);
    if (await goesOnEditing(task, aimed)) return;
    const { lineage, spot, time, before } = aimed;
    const field = spot.holder.kind === 'popup' ? undefined : fieldIn(lineage);
    const isScrolling = lineage.some(({ role }) => role === 'scroll bar');
    await task.leave({ time, commits: !field && !isScrolling });
    if (isScrolling) return;
    if (task.menu?.hasClosedBy(before)) task.menu = undefined;
    const deed = field && !task.menu ? undefined : await deedOf(aimed, this.#ears);
    if (deed && opened) deed.after = opened;
    if (deed && task.menu && this.#worksMenu(task.menu, aimed, deed)) return;
    if (deed && !field) this.#conclude(aimed, deed);
    else if (field && !(await entersField(task, aimed, field)))
      task.note({ ...(deed ?? (await deedOf(aimed, this.#ears))), fragile: true });
  }

  async #miss({ time, spot: { watch } }: Click): Promise<void> {
    const { edit } = this.#task;
    // The field tells which option it was.
    if (edit?.clicked) edit.chosen = '';
    await this.#task.leave({ time, commits: !edit?.clicked });
    const before = watch.before(time);
    this.#task.menu = undefined;
    const why = 'A click came before its window could be read.';
    if (before && !edit?.clicked) this.#task.note({ act: { type: 'missed', why }, time, before });
  }

  /** Whether the click was spent on the open menu: on one of its items, or on closing it. */
  #worksMenu(menu: OpenMenu, { before, lineage }: Aimed, deed: Deed): boolean {
    const task = this.#task;
    const [control] = lineage;
    const isInside = menusOpened(menu.base, before).some((open) => lineage.includes(open));
    if (isInside) {
      const isItem = control.role === 'menu item';
      const goesDeeper = menusOpened(before, deed.after).length > 0;
      if (
        !control.enabled ||
        opensSubmenu(control) ||
        (menu.showsIn(deed.after) && (goesDeeper || !isItem))
      ) {
        if (control.enabled) menu.trail.push(deed);
        return true;
      }
      task.menu = undefined;
      task.note(...(isItem ? choosing(control, deed, menu) : [...menu.trail, deed]));
      return true;
    }
    task.menu = undefined;
    const held = before.family.some(({ grabsInput }) => grabsInput);
    if (!held && menu.staysIn(deed.after)) task.note(...menu.trail);
    else if (menu.showsIn(deed.after)) task.menu = new OpenMenu({ ...deed, before: menu.base });
    // Some systems also pass the click that closes a menu on to what lies under it.
    else if (!hasChanged(menu.base, deed.after)) return !fieldIn(lineage);
    return !!task.menu;
  }

  #conclude(aimed: Aimed, deed: Deed): void {
    const task = this.#task;
    const { spot, at, lineage } = aimed;
    const { before, after, time } = deed;
    const [control] = lineage;
    const { holder } = spot;
    const isOnFrame = !contains(holder.bounds, at) || lineage.some(({ role }) => role === 'title bar');
    const hasGone = !after?.family.some(({ handle }) => handle === holder.handle);
    if (isOnFrame || (hasGone && control.window !== undefined && !isPainted(aimed))) {
      const dialog = holder.handle === before.top.handle ? undefined : holder;
      const closes = deed.act.type === 'click' && (hasGone || opensDialog(before, after));
      if (closes) task.note({ act: { type: 'window', action: 'close' }, time, before, after, dialog });
    } else if (!control.enabled) return;
    else if (menusOpened(before, after).length) task.menu = new OpenMenu(deed);
    else if (isOnMenuBar(lineage)) {
      if (!menusIn(before).length) this.#noteOnMenuBar(deed, control);
    } else if (control.role === 'menu item' && holder.kind === 'popup') {
      if (!opensSubmenu(control)) task.note(...choosing(control, deed));
    } else if (deed.act.type === 'drag') {
      if (isRow(control) || isPainted(aimed) || hasChanged(before, after)) task.note(deed);
    } else this.#noteClick(aimed, deed, control);
  }

  /** The reading after the click may have begun before its menu's window showed, or after that had closed again. */
  #noteOnMenuBar(deed: Deed, item: ControlNode): void {
    const { before, after } = deed;
    const isTitle = [item, after?.tree.find(item.id)?.control].some(
      (node) => node && (opensSubmenu(node) || node.children.length),
    );
    if (!isTitle && hasChanged(before, after)) this.#task.note(deed);
    else this.#task.menu = new OpenMenu(deed);
  }

  /** A click on a label stands for the tick or option that it sets. One on nothing that does nothing is no step. */
  #noteClick(aimed: Aimed, deed: Deed, control: ControlNode): void {
    const { before, after } = deed;
    const ticked = after?.tree.find(control.id)?.control.checked;
    if (isRow(control) && typeof ticked === 'boolean' && ticked !== (control.checked ?? false))
      return this.#task.note({ ...deed, act: { type: 'set_value', value: String(ticked) } });
    const isLabel = control.role === 'text' || control.role === 'group';
    const [set, another] = isLabel && after ? newlyChosen(before, after).filter((node) => !isRow(node)) : [];
    if (set && !another) {
      const act =
        set.role === 'check box' ? ({ type: 'set_value', value: valueOf(set) } as const) : plainClick();
      return this.#task.note({ ...deed, act, control: before.tree.find(set.id)?.control, fragile: false });
    }
    const putsCaret = isLabel && !!after?.tree.nodes().some((node) => node.focused && isField(node));
    if ((isWorked(control) && !putsCaret) || isPainted(aimed) || hasChanged(before, after))
      this.#task.note(deed);
  }
}
