import { setTimeout as pause } from 'node:timers/promises';
import { contains, type ControlNode, type Point, type Role } from '../../contract/index.ts';
import { hit, isWorked, type Lineage } from '../hit.ts';
import type { Click, Ears, Release } from '../seeing/ears.ts';
import type { Sight } from '../seeing/sight.ts';
import { isAddressBar } from './addresses.ts';
import { plainClick, type Deed } from './deed.ts';
import { Edit } from './edit.ts';
import {
  fieldIn,
  hasChanged,
  isField,
  isRow,
  newlyChosen,
  opensDialog,
  takesText,
  valueOf,
} from './fields.ts';
import { isOnMenuBar, menusIn, menusOpened } from './menus.ts';
import { choosing, OpenMenu } from './open-menu.ts';
import type { Task } from './task.ts';

const DOUBLE_CLICK_MS = 400;
/** A hand that clicks moves the pointer by no more than this. */
const SLOP = 8;
const MAX_DRAG_POINTS = 20;
/** Two quick clicks on one of these are two presses. */
const pressedEachTime = new Set<Role>(['button', 'menu item', 'split button']);
const paintedOn = new Set<Role>(['custom', 'image']);

const isNear = (a: Point, b: Point) => Math.hypot(a.x - b.x, a.y - b.y) <= SLOP;

/** A click, with the window as it was and what lay under the pointer. */
interface Aimed extends Omit<Click, 'release'> {
  release: Release;
  before: Sight;
  lineage: Lineage;
}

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
    const aimed = await this.#aim(click, release);
    task.movedAt = release.time;
    if (!aimed) return this.#miss(click);
    if (await this.#goesOnEditing(aimed)) return;
    const { lineage, spot, time } = aimed;
    const field = spot.holder.kind === 'popup' ? undefined : fieldIn(lineage);
    const isScrolling = lineage.some(({ role }) => role === 'scroll bar');
    await task.leave({ time, commits: !field && !isScrolling });
    if (isScrolling) return;
    if (field && !task.menu?.showsIn(aimed.before)) return this.#enter(aimed, field);
    const deed = await this.#deedOf(aimed);
    if (opened) deed.after = opened;
    if (task.menu && this.#worksMenu(task.menu, aimed, deed)) return;
    if (field) return this.#enter(aimed, field);
    this.#conclude(aimed, deed);
  }

  /** A reading that the click overtook is used only where the last whole one is known to be out of date. */
  async #aim(click: Click, release: Release): Promise<Aimed | undefined> {
    const { spot, time, at } = click;
    const { holder, watch } = spot;
    const tried = (sights: (Sight | undefined)[]) =>
      sights.flatMap((before) => {
        const then = before?.family.find(({ handle }) => handle === holder.handle)?.bounds;
        const point = then && { x: at.x - holder.bounds.x + then.x, y: at.y - holder.bounds.y + then.y };
        const lineage = before && point && hit(before.tree, holder.handle, point);
        return lineage ? { ...click, release, before, lineage } : [];
      });
    const [whole] = tried(watch.sights.upTo(time).reverse());
    const isBlank = ({ lineage: [control] }: Aimed) => control.window !== undefined;
    if (whole && whole.before.from >= this.#task.movedAt && !isBlank(whole)) return whole;
    await watch.sights.after(this.#task.movedAt);
    if (!whole) await watch.sights.after(time);
    const [later] = tried(watch.sights.beyond(time).filter(({ from }) => !whole || from < release.time));
    return later && !(whole && isBlank(later)) ? later : whole;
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

  /** Whether the click was in the field that is being edited, or in the list that it has opened. */
  async #goesOnEditing({ spot, time, before, lineage, release }: Aimed): Promise<boolean> {
    const task = this.#task;
    const { edit } = task;
    const field = edit?.watch === spot.watch ? edit.focusBy(time) : undefined;
    if (!edit || !field || !isField(field)) return false;
    const [control] = lineage;
    const now = before.tree.find(field.id)?.control;
    const isOption = isRow(control) || control.role === 'menu item';
    const isNew = !edit.before.tree.find(control.id);
    let inList =
      spot.holder.kind === 'popup' || (!!now?.expanded && (isNew || isOption) && !isField(control));
    if (!inList && fieldIn(lineage)?.id !== field.id) {
      const after = isNew ? await spot.watch.after(release.time) : undefined;
      const then = after?.tree.find(field.id)?.control;
      inList =
        !!now && !!then && !!valueOf(then) && valueOf(then) !== valueOf(now) && !after?.tree.find(control.id);
      if (!inList) return false;
    }
    edit.typed.moveCaret();
    edit.lastAt = release.time;
    if (!inList) return this.#endIfSet(field, release).then(() => true);
    if (isAddressBar(before, field)) return task.leave({ time: release.time, commits: false }, true);
    const after = await spot.watch.after(release.time);
    const hasClosed = !after || !menusOpened(edit.before, after).length;
    if (!hasClosed || lineage.some(({ role }) => role === 'scroll bar')) return true;
    edit.chosen = isOption && field.role === 'combo box' ? control.name : '';
    await task.leave({ time: release.time, commits: false });
    return true;
  }

  async #enter(aimed: Aimed, field: ControlNode): Promise<void> {
    const { spot, before, time, release } = aimed;
    if (!field.enabled) return;
    const after = takesText(field) ? await spot.watch.after(release.time) : undefined;
    // An icon in a field may open a dialog that fills it in.
    if (opensDialog(before, after) && after?.family.length !== before.family.length)
      return this.#task.note({ ...(await this.#deedOf(aimed)), fragile: true });
    this.#task.edit = new Edit(spot.watch, before, time, field);
    await this.#endIfSet(field, release);
  }

  /** A tick or a slider has its value once the button is up. */
  async #endIfSet({ role }: Pick<ControlNode, 'role'>, { time }: Release): Promise<void> {
    if (role === 'check box' || role === 'slider') await this.#task.leave({ time, commits: false });
  }

  async #deedOf(aimed: Aimed): Promise<Deed> {
    const { spot, time, at, button, modifiers, before, lineage, release } = aimed;
    const [control] = lineage;
    const base = { time, before, point: at, control: control.window === undefined ? control : undefined };
    if (release.path.some((point) => !isNear(point, at)) && !pressedEachTime.has(control.role)) {
      const every = Math.ceil(release.path.length / MAX_DRAG_POINTS);
      const points = [at, ...release.path.filter((_, index, all) => (all.length - 1 - index) % every === 0)];
      const act = { type: 'drag', button, modifiers, points } as const;
      return { ...base, act, after: await spot.watch.after(release.time), fragile: true };
    }
    const { count, last } = pressedEachTime.has(control.role)
      ? { count: 1, last: release }
      : await this.#count(aimed);
    this.#task.movedAt = last.time;
    const act = { type: 'click', button, count, modifiers } as const;
    const fragile = isPainted(aimed) || !(isWorked(control) || control.name) || control.window !== undefined;
    return { ...base, act, after: await spot.watch.after(last.time), fragile };
  }

  /** Takes in the clicks that follow at once, in the same place. */
  async #count({ time, at, button, release, spot }: Aimed): Promise<{ count: number; last: Release }> {
    let [count, last] = [1, release];
    for (let pressedAt = time; count < 3; count++) {
      while (!this.#ears.pressAfter(pressedAt) && performance.now() < pressedAt + DOUBLE_CLICK_MS)
        await pause(20);
      const next = this.#ears.pressAfter(pressedAt)?.click;
      const isSame = next?.button === button && next.spot.holder.handle === spot.holder.handle;
      if (!next || !isSame || next.time > pressedAt + DOUBLE_CLICK_MS || !isNear(next.at, at)) break;
      next.counted = true;
      [pressedAt, last] = [next.time, await next.release];
    }
    return { count, last };
  }

  /** Whether the click was spent on the open menu: on one of its items, or on closing it. */
  #worksMenu(menu: OpenMenu, { before, lineage }: Aimed, deed: Deed): boolean {
    const task = this.#task;
    const [control] = lineage;
    const isInside = menusOpened(menu.base, before).some((open) => lineage.includes(open));
    if (isInside) {
      const isItem = control.role === 'menu item';
      const goesDeeper = menusOpened(before, deed.after).length > 0 || control.expanded !== undefined;
      if (!control.enabled || (menu.showsIn(deed.after) && (goesDeeper || !isItem))) {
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
      const isCommand = control.expanded === undefined && !control.children.length && !menusIn(before).length;
      if (isCommand && hasChanged(before, after)) task.note(deed);
    } else if (control.role === 'menu item') task.note(...choosing(control, deed));
    else if (deed.act.type === 'drag') {
      if (isRow(control) || isPainted(aimed) || hasChanged(before, after)) task.note(deed);
    } else this.#noteClick(aimed, deed, control);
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

/** Whether the application draws there what it tells nothing of. */
function isPainted({ before, lineage, at }: Aimed): boolean {
  const [control] = lineage;
  if (isWorked(control) && !control.unlisted) return false;
  const isBare = control.window !== undefined && !control.children.some(({ window }) => window === undefined);
  const isCanvas = (paintedOn.has(control.role) && !control.children.length) || !!control.unlisted;
  const inBlank = control.blanks?.some(({ box, role }) => role === 'custom' && contains(box, at));
  return !!before.tree.unavailable || isBare || isCanvas || !!inBlank;
}
