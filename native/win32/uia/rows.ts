import { centre, type Control, type Role, type TreeOptions, type View } from '../../port/index.ts';
import { C } from '../api/constants.ts';
import { pointByValue } from '../api/memory.ts';
import { pidOf, windowAt } from '../system/window-facts.ts';
import type { Element } from './client.ts';
import { describe, idOf } from './control.ts';
import { patternOf, unlessFaulty, type Visit } from './visit.ts';

/** A list of up to this many rows is read whole when hidden controls are wanted. */
const SHORT_LIST = 200;
/** After this many rows above the view, it is quicker to jump there. */
const ROWS_BEFORE_JUMP = 40;
const MOST_STEPS = 1000;
const DEEPEST_CELL = 8;

const FURNITURE = new Set<Role>(['header', 'header item', 'scroll bar', 'thumb']);

export const isRow = (control: Control): boolean => !FURNITURE.has(control.role);

const moves = {
  parent: 'GetParentElementBuildCache',
  first: 'GetFirstChildElementBuildCache',
  next: 'GetNextSiblingElementBuildCache',
  previous: 'GetPreviousSiblingElementBuildCache',
} as const;

/** Moves through one view, a call for each step. */
export function stepper(visit: Visit, view: View) {
  const walker = visit.scope.share(visit.client.walker(view));
  return (move: keyof typeof moves, from: Element) => {
    visit.signal.throwIfAborted();
    return walker.ask(moves[move], from, visit.client.request('element'));
  };
}

type Step = ReturnType<typeof stepper>;

/** The child of `list` that holds `element`. */
async function rowOf(step: Step, list: Control, element: Element | undefined): Promise<Element | undefined> {
  for (let depth = 0, child = element; child && depth < DEEPEST_CELL; depth++) {
    const parent = await step('parent', child);
    if (parent && idOf(parent) === list.id) return child;
    child = parent;
  }
  return undefined;
}

/** A hit test is asked of whichever application is on top, so it is made only where that is this one. */
async function underMiddle(visit: Visit, element: Element, list: Control): Promise<Element | undefined> {
  if (!list.bounds) return undefined;
  const middle = centre(list.bounds);
  const pid = await element.ask('GetCurrentPropertyValueEx', C.UIA_ProcessIdPropertyId, 0);
  if (pidOf(windowAt(middle) ?? 0) !== pid) return undefined;
  return visit.automation.ask(
    'ElementFromPointBuildCache',
    pointByValue(middle),
    visit.client.request('element'),
  );
}

/** The second choice, because some grids scroll to whichever cell is asked for. */
async function byScrollPosition(visit: Visit, element: Element, list: Control): Promise<Element | undefined> {
  if (!list.grid) return undefined;
  const share = async (property: number) =>
    Number(await element.ask('GetCurrentPropertyValueEx', property, 0)) / 100;
  const position = await share(C.UIA_ScrollVerticalScrollPercentPropertyId);
  const inView = await share(C.UIA_ScrollVerticalViewSizePropertyId);
  if (!(position >= 0)) return undefined;
  const row = Math.floor(list.grid.rows * (position * (1 - inView) + inView / 2));
  const cell = await (await patternOf(element, 'Grid'))?.ask('GetItem', row, 0);
  return cell && visit.refresh(cell);
}

async function firstRowInView(
  visit: Visit,
  step: Step,
  element: Element,
  list: Control,
): Promise<Element | undefined> {
  for (const find of [underMiddle, byScrollPosition]) {
    let row = await unlessFaulty(find(visit, element, list).then((found) => rowOf(step, list, found)));
    if (!row || describe(row).offscreen) continue;
    for (let steps = 0; steps < MOST_STEPS; steps++) {
      const previous: Element | undefined = await step('previous', row);
      if (!previous || describe(previous).offscreen) break;
      row = previous;
    }
    return row;
  }
  return undefined;
}

/** A list's header and the rows on screen. `passed` counts the other rows that were met: there may be more. */
export async function rowsInView(
  visit: Visit,
  element: Element,
  list: Control,
  { view, hidden }: TreeOptions,
): Promise<{ elements: Element[]; passed: number }> {
  const step = stepper(visit, view);
  const wholeUpTo = hidden && (list.grid?.rows ?? 0) <= SHORT_LIST ? SHORT_LIST : 0;
  const met: { element: Element; wanted: boolean }[] = [];
  let [rows, inView, jumped] = [0, false, false];
  let child = await step('first', element);
  while (child && met.length < MOST_STEPS) {
    const control = describe(child);
    const away = isRow(control) && control.offscreen;
    met.push({ element: child, wanted: !away || (!inView && control.expanded === true) });
    if (isRow(control)) rows++;
    inView ||= isRow(control) && !away;
    const seenEnough = away && rows > wholeUpTo;
    if (seenEnough && (inView || list.offscreen)) break;
    const jump: boolean = seenEnough && !jumped && rows >= ROWS_BEFORE_JUMP;
    jumped ||= jump;
    child = (jump && (await firstRowInView(visit, step, element, list))) || (await step('next', child));
  }
  const kept = !child && rows <= wholeUpTo ? met : met.filter(({ wanted }) => wanted);
  return { elements: kept.map(({ element }) => element), passed: met.length - kept.length };
}
