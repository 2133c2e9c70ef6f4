// Every choice between accessibility, a browser's protocol and the real pointer and keyboard is made here.
import {
  hasCode,
  isPageControl,
  type Ability,
  type Control,
  type ControlAction,
  type Modifier,
  type Role,
  type Route,
  type WindowInfo,
} from '../../contract/index.ts';
import type { Step } from '../pipeline/step.ts';
import { askDriver, WindowReader } from '../reading/window-reader.ts';
import type { Located } from '../targets/targets.ts';

/** How raw input travels. `auto` is the real pointer and keyboard, or a browser's own protocol. */
export type InputRoute = 'auto' | 'foreground' | 'background';

/** Invoking these does what a double click would; a single click selects. */
export const selectedByClick = new Set<Role>(['list item', 'data item', 'tree item', 'tab item']);

/** The abilities with which an action on this route can begin. */
export function abilitiesFor(route: InputRoute = 'auto'): Ability[] {
  return route === 'auto' ? ['act', 'input'] : ['input'];
}

function prefersSemantic(step: Step, route: InputRoute = 'auto'): boolean {
  return route === 'auto' && step.may('act');
}

/** The accessibility action with which to make a plain click, or nothing if that takes the pointer. */
export function actionForClick(
  step: Step,
  { control, point }: Located,
  route?: InputRoute,
): ControlAction | undefined {
  if (!control || point || !prefersSemantic(step, route)) return undefined;
  const hasPointer = step.may('input');
  return hasPointer && needsPointer(step, control) ? undefined : semanticClick(control, hasPointer);
}

function needsPointer(step: Step, { role, cell, can }: Control): boolean {
  const isRow = role === 'list item' && !cell && !can.includes('invoke');
  return isRow && !!step.desktop.native.capabilities.rowsOpenByClick;
}

/** The accessibility action with which to change a check mark, or nothing if that takes the pointer. */
export function actionForToggle(step: Step, control: Control): ControlAction | undefined {
  return semanticClick(control) ?? (step.may('input') ? undefined : { type: 'toggle' });
}

/** The accessibility action that does what a plain click on this control would. */
export function semanticClick(control: Control, hasPointer = false): ControlAction | undefined {
  const { can, role } = control;
  if (can.includes('text') && role !== 'combo box') return hasPointer ? undefined : { type: 'focus' };
  if (can.includes('toggle')) return { type: 'toggle' };
  if (selectedByClick.has(role) && can.includes('select')) return { type: 'select' };
  if (can.includes('invoke')) return { type: 'invoke' };
  if (can.includes('select')) return { type: 'select' };
  return can.includes('expand') ? { type: 'expand', expanded: !control.expanded } : undefined;
}

export function scrollsSemantically(
  step: Step,
  { control, point }: Located,
  { route, modifiers = [] }: { route?: InputRoute; modifiers?: readonly Modifier[] },
): boolean {
  return !!control?.can.includes('scroll') && !point && !modifiers.length && prefersSemantic(step, route);
}

export function typesSemantically(
  step: Step,
  { control, point }: Located,
  { route, paste, isAimed }: { route?: InputRoute; paste: boolean; isAimed: boolean },
): boolean {
  if (!control?.can.includes('text') || paste || point) return false;
  // A paragraph's text interface neither starts another paragraph nor replaces a selection beyond itself.
  if (!isAimed && control.paragraph) return false;
  return prefersSemantic(step, route);
}

/** Whether the pointer may do what accessibility has just failed at with `error`. */
export function fallsBackToPointer(step: Step, error: unknown): boolean {
  return hasCode(error, 'unsupported_action') && step.may('input');
}

/** How raw input reaches `holder`. */
export async function rawInputRoute(
  step: Step,
  holder: WindowInfo,
  asked: InputRoute,
  located: Located | undefined,
): Promise<Exclude<Route, 'semantic'>> {
  if (asked === 'foreground') return asked;
  const hasPage = (await new WindowReader(step).route(holder)) === 'browser';
  if (hasPage && (await aimsAtPage(step, holder, located))) return 'browser';
  return asked === 'background' ? asked : 'foreground';
}

/** The browser's own controls take no input through its protocol. */
async function aimsAtPage(step: Step, holder: WindowInfo, located: Located | undefined): Promise<boolean> {
  const { control, point } = located ?? {};
  if (control) return isPageControl(control.id);
  if (!point) return true;
  const under = await askDriver(step, holder, (driver, signal) => driver.controlAt(holder, point, signal));
  return !!under && isPageControl(under.id);
}
