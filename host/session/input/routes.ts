// Every choice between accessibility, a browser's protocol and the real pointer and keyboard is made here.
import {
  DeskhandError,
  isPageControl,
  type Ability,
  type Control,
  type ControlAction,
  type Modifier,
  type PlainAction,
  type Role,
  type Route,
  type WindowInfo,
} from '../../contract/index.ts';
import type { Step } from '../pipeline/step.ts';
import { askDriver, WindowReader } from '../reading/window-reader.ts';
import type { Located } from '../targets/targets.ts';

/** `auto` is the least intrusive route that is faithful. For raw input, that is the real one or a browser's protocol. */
export type InputRoute = 'auto' | 'semantic' | 'foreground' | 'background';

export interface RouteRequest {
  route?: InputRoute;
  /** `auto` fails for want of `input`, rather than take a route that the application may not hear. */
  onlyFaithful?: boolean;
}

/** Invoking these does what a double click would; a single click selects. */
export const selectedByClick = new Set<Role>(['list item', 'data item', 'tree item', 'tab item']);

/** The abilities with which an action on this route can begin. */
export function abilitiesFor(route: InputRoute = 'auto'): Ability[] {
  return route === 'auto' ? ['act', 'input'] : route === 'semantic' ? ['act'] : ['input'];
}

/** For what only clears the way for an action, as focusing and scrolling do. */
export function abilityToAssist(step: Step): Ability {
  return step.may('input') ? 'input' : 'act';
}

function prefersSemantic(step: Step, route: InputRoute = 'auto'): boolean {
  return route === 'semantic' || (route === 'auto' && step.may('act'));
}

/** Whether the driver does the action, and if so whether the application hears that as it would a person. */
export function chooseRoute(
  step: Step,
  control: Control | undefined,
  action: PlainAction,
  { route = 'auto', onlyFaithful }: RouteRequest,
): 'faithful' | 'unfaithful' | 'raw' {
  if (!prefersSemantic(step, route)) return 'raw';
  if (control?.faithful?.includes(action)) return 'faithful';
  return route === 'auto' && (onlyFaithful || step.may('input')) ? 'raw' : 'unfaithful';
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

/** Whether a text may go in through the control's text interface, with or without keys around it. */
export function mayUseTextInterface(
  step: Step,
  { control, point }: Located,
  { route, paste, isAimed }: { route?: InputRoute; paste: boolean; isAimed: boolean },
): boolean {
  if (!control?.can.includes('text') || paste || point) return false;
  // A paragraph's text interface neither starts another paragraph nor replaces a selection beyond itself.
  if (!isAimed && control.paragraph) return false;
  return prefersSemantic(step, route);
}

export function needsRawInput({ record }: Step): DeskhandError {
  return new DeskhandError(
    'unsupported_action',
    `That takes the pointer or keys${record.target && ` on ${record.target}`}.`,
    {
      hint: 'Leave out route: semantic.',
    },
  );
}

/** How raw input reaches `holder`. */
export async function rawInputRoute(
  step: Step,
  holder: WindowInfo,
  asked: InputRoute,
  located: Located | undefined,
): Promise<Exclude<Route, 'semantic'>> {
  if (asked === 'semantic') throw needsRawInput(step);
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
