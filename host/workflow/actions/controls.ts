import { z } from 'zod';
import { DeskhandError, type Control } from '../../contract/index.ts';
import { click } from '../../session/actions/click.ts';
import { selectedByClick } from '../../session/input/routes.ts';
import { menu } from '../../session/actions/menu.ts';
import { scroll } from '../../session/actions/scroll.ts';
import { performSemantic, type Semantic } from '../../session/actions/semantic.ts';
import { setValue, type SetValueRequest } from '../../session/actions/set-value.ts';
import type { CellAddress } from '../../session/actions/values/cell-address.ts';
import type { Placed } from '../../session/shown/window-tree.ts';
import { controlLabel, quote } from '../../base/text.ts';
import { mistake } from '../language/mistake.ts';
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

function cellAddress(
  written: { row?: string; row_number?: string; column?: string },
  { lookup }: Attempt,
): CellAddress {
  const [row, number, header] = [written.row, written.row_number, written.column].map(
    (text) => text && fill(text, lookup),
  );
  const isNumber = (text: string) => /^[1-9]\d*$/.test(text);
  if (number !== undefined && !isNumber(number))
    throw mistake(`row_number is a whole number from 1, not ${quote(number)}.`);
  return { row: number ? Number(number) : row, column: header && isNumber(header) ? Number(header) : header };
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
    fields: {
      ...element,
      value: Text,
      row: Text.optional().describe('For a cell of a table: what another cell of its row shows.'),
      row_number: Name.optional().describe('In place of row: its number from 1.'),
      column: Name.optional().describe('For a cell of a table: its header, or a number from 1.'),
      route,
    },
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
      const cell = cellAddress(action, attempt);
      const request = { ...(await aimed(context, action, attempt)), ...routed(action), ...cell, value };
      return entered(context, attempt, { ...request, staysInField: pressesThere });
    },
  }),
  defineAction({
    type: 'SetValues',
    description:
      'Chooses these options of a list that takes several, and no others. It passes over an empty one.',
    fields: { ...element, values: z.array(Text), route },
    needs: ['act', 'input'],
    asksFor: inputUnlessSemantic,
    effect: 'sets',
    entersValue: true,
    async perform(context, action, attempt) {
      const value = action.values.map((text) => fill(text, attempt.lookup)).filter(Boolean);
      const request = { ...(await aimed(context, action, attempt)), ...routed(action), value };
      const outcome = await noted(context, attempt, setValue(context.call, request));
      if (outcome.mismatch) throw notTaken(outcome, value.join(', '));
    },
  }),
  defineAction({
    type: 'SelectText',
    description: 'Selects this text of it, or these cells of a spreadsheet.',
    fields: { ...element, text: Name },
    needs: ['act', 'input'],
    asksFor: () => 'input',
    effect: 'looks',
    entersValue: true,
    async perform(context, action, attempt) {
      const selectText = fill(action.text, attempt.lookup);
      const request = { ...(await aimed(context, action, attempt)), selectText };
      return noted(context, attempt, click(context.call, request));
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
