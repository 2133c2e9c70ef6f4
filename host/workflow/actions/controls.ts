import { z } from 'zod';
import { DeskhandError, type Control } from '../../contract/index.ts';
import { click } from '../../session/actions/click.ts';
import { selectedByClick } from '../../session/input/routes.ts';
import { menu } from '../../session/actions/menu.ts';
import { scroll } from '../../session/actions/scroll.ts';
import { performSemantic, type Semantic } from '../../session/actions/semantic.ts';
import { setValue, type SetValueRequest } from '../../session/actions/set-value.ts';
import type { Placed } from '../../session/shown/window-tree.ts';
import { controlLabel } from '../../base/text.ts';
import { fill } from '../language/template.ts';
import { aimed, holderOf, noted, notTaken, on, type Element } from './aiming.ts';
import type { StepContext } from '../targets/step-context.ts';
import { element, Flag, Name, Scope, Text } from '../language/fields.ts';
import { defineAction, type Attempt } from './define.ts';
import { enteredValuesOf } from './entered-values.ts';
import { inputUnlessSemantic, route, routed, type Routed } from './routing.ts';

async function entered(
  context: StepContext,
  attempt: Attempt,
  request: SetValueRequest & { value: string },
): Promise<void> {
  const remember = (taken: Placed) => enteredValuesOf(context).remember(request, taken);
  const outcome = await noted(context, attempt, setValue(context.call, request, remember));
  if (outcome.mismatch) throw notTaken(outcome, request.value);
}

async function clicked(
  context: StepContext,
  action: Element & Routed,
  attempt: Attempt,
  manner: 'invoke' | 'select',
) {
  const request = { ...(await aimed(context, action, attempt)), ...routed(action), manner };
  return noted(context, attempt, click(context.call, request));
}

async function performOn(context: StepContext, element: Element, attempt: Attempt, semantic: Semantic) {
  return noted(
    context,
    attempt,
    performSemantic(context.call, await aimed(context, element, attempt), semantic),
  );
}

export const controlActions = [
  defineAction({
    type: 'Focus',
    description: 'Gives it the keyboard focus.',
    fields: element,
    needs: ['act'],
    effect: 'looks',
    entersValue: true,
    perform: (context, action, attempt) =>
      performOn(context, action, attempt, { verb: 'focus', choose: () => ({ type: 'focus' }) }),
  }),
  defineAction({
    type: 'ScrollIntoView',
    description: 'Scrolls until it shows.',
    fields: element,
    needs: ['act', 'input'],
    effect: 'looks',
    async perform(context, action, attempt) {
      return noted(context, attempt, scroll(context.call, await aimed(context, action, attempt)));
    },
  }),
  defineAction({
    type: 'Invoke',
    description: 'Presses or selects it as a person would.',
    fields: { ...element, route },
    needs: ['act'],
    asksFor: inputUnlessSemantic,
    effect: 'changes',
    perform: (context, action, attempt) => clicked(context, action, attempt, 'invoke'),
  }),
  defineAction({
    type: 'Select',
    description: 'Selects it as a person would, without opening it.',
    fields: { ...element, route },
    needs: ['act'],
    asksFor: inputUnlessSemantic,
    effect: 'sets',
    entersValue: true,
    perform: (context, action, attempt) => clicked(context, action, attempt, 'select'),
  }),
  defineAction({
    type: 'SetValue',
    description: 'Sets its text, number or option, and fails if it does not then hold that.',
    fields: { ...element, value: Text, route },
    needs: ['act', 'input'],
    asksFor: inputUnlessSemantic,
    effect: 'sets',
    entersValue: true,
    async perform(context, action, attempt) {
      const value = fill(action.value, attempt.lookup);
      const { next } = attempt;
      const pressesThere =
        next?.type === 'PressKey' &&
        next.scope === action.scope &&
        [action.selector, '*'].includes(next.selector ?? '');
      const request = { ...(await aimed(context, action, attempt)), ...routed(action), value };
      return entered(context, attempt, { ...request, staysInField: pressesThere });
    },
  }),
  defineAction({
    type: 'SetToggle',
    description: 'Checks or unchecks it.',
    fields: { ...element, state: Flag, route },
    needs: ['act'],
    asksFor: inputUnlessSemantic,
    effect: 'sets',
    entersValue: true,
    async perform(context, action, attempt) {
      const request = await aimed(context, action, attempt);
      const pick: typeof request.target.pick = async (tree, reader) => {
        const match = await request.target.pick(tree, reader);
        // A row stands for its check box.
        if (!match || match.control.checked !== undefined || selectedByClick.has(match.control.role))
          return match;
        throw new DeskhandError('unsupported_action', `${controlLabel(match.control)} cannot be checked.`);
      };
      const target = { ...request.target, pick };
      return entered(context, attempt, {
        ...request,
        ...routed(action),
        target,
        value: String(action.state),
      });
    },
  }),
  defineAction({
    type: 'ExpandCollapse',
    description: 'Expands or collapses it.',
    fields: { ...element, state: z.enum(['expand', 'collapse']) },
    needs: ['act'],
    effect: 'looks',
    perform(context, action, attempt) {
      const expanded = action.state === 'expand';
      const shows = (control: Control) => control.expanded === expanded;
      return performOn(context, action, attempt, {
        verb: action.state,
        choose: () => ({ type: 'expand', expanded }),
        shows,
      });
    },
  }),
  defineAction({
    type: 'Menu',
    description: 'Runs a menu bar command by its labels.',
    fields: { scope: Scope, path: z.array(Name).min(1), route },
    needs: ['act'],
    asksFor: inputUnlessSemantic,
    effect: 'changes',
    plan({ path }, plan) {
      if (/^paste\b/i.test(path.at(-1) ?? '')) plan.needs('clipboard');
    },
    async perform(context, action, attempt) {
      const path = action.path.map((label) => fill(label, attempt.lookup));
      return noted(
        context,
        attempt,
        menu(context.call, {
          ...on(await holderOf(context, action, attempt), attempt),
          ...routed(action),
          path,
        }),
      );
    },
  }),
] as const;
