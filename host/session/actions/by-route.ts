import { DeskhandError, type PlainAction, type Route, type WindowInfo } from '../../contract/index.ts';
import type { Actor } from '../input/actor.ts';
import type { Sender } from '../input/foreground.ts';
import { chooseRoute, needsRawInput, type RouteRequest } from '../input/routes.ts';
import type { Step } from '../pipeline/step.ts';
import { WindowReader } from '../reading/window-reader.ts';
import type { Located } from '../targets/targets.ts';
import { untilQuiet, type Verdict } from './read-back.ts';
import type { Acted } from './run-action.ts';
import { finishOpenEdit } from './text/leaving.ts';

/** One action on one target, by whichever route. */
export interface Job<Target extends Located = Located> {
  step: Step;
  actor: Actor;
  target: Target;
  request: RouteRequest;
}

export interface Ways {
  /** Through the driver. It gives nothing, with nothing sent, where the control cannot do that. */
  semantic?: () => Promise<Route | undefined>;
  /** With the pointer and keys. */
  raw(sender: Sender): Promise<void>;
  verify(): Promise<Verdict>;
  /** A field that was typed into is left by the raw way itself. */
  movesFocus?: boolean;
}

/** Does an action in the way that `chooseRoute` names, and says no more of it than that way can show. */
export async function byRoute(job: Job, action: PlainAction, ways: Ways): Promise<Acted> {
  const { step, actor, target, request } = job;
  const { route: asked = 'auto' } = request;
  const choice = chooseRoute(step, target.control, action, request);
  if (choice !== 'raw' && ways.semantic) {
    // Where a field could not be left, the pointer does that.
    const isLeft = asked === 'semantic' || (await finishOpenEdit(step, actor, target));
    const route =
      isLeft || !step.may('input') || target.control?.offscreen || target.control?.role === 'menu item'
        ? await ways.semantic()
        : undefined;
    if (route)
      return { route, ...(choice === 'faithful' ? await ways.verify() : doubt(step, await ways.verify())) };
  }
  if (asked === 'semantic') throw needsRawInput(step);
  if (request.onlyFaithful && !step.may('input') && !step.leavesDesk) throw needsInput(step);
  const route = await actor.input(target.holder, asked, async (sender) => {
    if (!ways.movesFocus) await finishOpenEdit(step, actor, target, sender);
    await ways.raw(sender);
  });
  // The input may have closed the window.
  if (await step.stillOpen()) await untilQuiet(step);
  return { route, ...(await ways.verify()) };
}

function needsInput({ record, window }: Step): DeskhandError {
  const what = record.target || 'The window';
  return new DeskhandError(
    'permission_denied',
    `${what} needs the "input" ability: the application may not take what comes through accessibility alone.`,
    { facts: { needsInputIn: window.process.app } },
  );
}

/** What is read back after a route that is not faithful is only the widget that was written to. */
export function doubt(step: Step, verdict: Verdict): Verdict {
  if (verdict.mismatch) return verdict;
  const wayOn = step.may('input')
    ? ' The pointer and keys would do it as a person does.'
    : ' The "input" ability would help.';
  return {
    evidence: 'not read back',
    note: `This went through accessibility alone, so the application may not have taken it.${step.leavesDesk ? '' : wayOn}`,
  };
}

/** Nothing is sent, but the step is judged as if it were. */
export async function alreadySo(step: Step, actor: Actor, holder: WindowInfo): Promise<Acted> {
  await actor.commit(step.may('act') ? 'act' : 'input');
  return {
    route: await new WindowReader(step).route(holder),
    evidence: 'read back',
    note: 'It was so already.',
  };
}
