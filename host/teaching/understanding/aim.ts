// What lay under a click, and what kind of click it was.
import { setTimeout as pause } from 'node:timers/promises';
import { contains, type Point, type Role } from '../../contract/index.ts';
import { hit, isWorked, type Lineage } from '../hit.ts';
import type { Click, Ears, Release } from '../seeing/ears.ts';
import { isBlind, type Sight } from '../seeing/sight.ts';
import type { Deed } from './deed.ts';

const DOUBLE_CLICK_MS = 400;
/** A hand that clicks moves the pointer by no more than this. */
const SLOP = 8;
const MAX_DRAG_POINTS = 20;
/** Two quick clicks on one of these are two presses. */
const pressedEachTime = new Set<Role>(['button', 'menu item', 'split button']);
const paintedOn = new Set<Role>(['custom', 'image']);

export const isNear = (a: Point, b: Point): boolean => Math.hypot(a.x - b.x, a.y - b.y) <= SLOP;

/** A click, with the window as it was and what lay under the pointer. */
export interface Aimed extends Omit<Click, 'release'> {
  release: Release;
  before: Sight;
  lineage: Lineage;
}

/** A reading that the click overtook is used only where the last whole one is older than what was done at `movedAt`. */
export async function aim(click: Click, release: Release, movedAt: number): Promise<Aimed | undefined> {
  const { spot, time, at } = click;
  const { holder, watch } = spot;
  const aimedIn = (before: Sight) => {
    const then = before.family.find(({ handle }) => handle === holder.handle)?.bounds;
    const point = then && { x: at.x - holder.bounds.x + then.x, y: at.y - holder.bounds.y + then.y };
    const lineage = point && hit(before.tree, holder.handle, point);
    return lineage ? { ...click, release, before, lineage } : [];
  };
  const whole = watch.sights.upTo(time).flatMap(aimedIn).at(-1);
  const isBlank = ({ lineage: [control] }: Aimed) => control.window !== undefined;
  if (whole && whole.before.from >= movedAt && !isBlank(whole)) return whole;
  await watch.sights.after(whole ? movedAt : time);
  const overtaken = watch.sights.beyond(time).filter(({ from }) => !whole || from < release.time);
  const [later] = overtaken.flatMap(aimedIn);
  // For the same control the whole one is better, since the other may already show what the click did to it.
  const addsNothing = !later || isBlank(later) || later.lineage[0].id === whole?.lineage[0].id;
  return addsNothing ? (whole ?? later) : later;
}

/** Whether the application draws there what it tells nothing of. */
export function isPainted({ spot, before, lineage, at }: Aimed): boolean {
  const [control] = lineage;
  if (isWorked(control) && !control.unlisted) return false;
  const isCanvas = (paintedOn.has(control.role) && !control.children.length) || !!control.unlisted;
  const inBlank = control.blanks?.some(({ box, role }) => role === 'custom' && contains(box, at));
  return isBlind(before, spot.holder) || isCanvas || !!inBlank;
}

/** The click or drag as a step, with the window once it has answered. */
export async function deedOf(aimed: Aimed, ears: Ears): Promise<Deed> {
  const { spot, time, at, button, modifiers, before, lineage, release } = aimed;
  const [control] = lineage;
  const base = { time, before, point: at, control: control.window === undefined ? control : undefined };
  const isPressed = pressedEachTime.has(control.role);
  if (!isPressed && release.path.some((point) => !isNear(point, at))) {
    const every = Math.ceil(release.path.length / MAX_DRAG_POINTS);
    const points = [at, ...release.path.filter((_, index, all) => (all.length - 1 - index) % every === 0)];
    const act = { type: 'drag', button, modifiers, points } as const;
    return { ...base, act, after: await spot.watch.after(release.time), fragile: true };
  }
  const { count, last } = isPressed ? { count: 1, last: release } : await counted(aimed, ears);
  const act = { type: 'click', button, count, modifiers } as const;
  const isNamed = isWorked(control) || (!!control.name && !control.children.length && !control.grid);
  return { ...base, act, after: await spot.watch.after(last.time), fragile: isPainted(aimed) || !isNamed };
}

/** Takes in the clicks that follow at once, in the same place. */
async function counted({ time, at, button, release, spot }: Aimed, ears: Ears) {
  let [count, last] = [1, release];
  for (let pressedAt = time; count < 3; count++) {
    while (!ears.pressAfter(pressedAt) && performance.now() < pressedAt + DOUBLE_CLICK_MS) await pause(20);
    const next = ears.pressAfter(pressedAt)?.click;
    const isSame = next?.button === button && next.spot.holder.handle === spot.holder.handle;
    if (!next || !isSame || next.time > pressedAt + DOUBLE_CLICK_MS || !isNear(next.at, at)) break;
    next.counted = true;
    [pressedAt, last] = [next.time, await next.release];
  }
  return { count, last };
}
