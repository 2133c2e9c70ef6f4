import { abilityForChord } from '../../authority/chords.ts';
import { DeskhandError, type Control } from '../../contract/index.ts';
import type { ActionRequest } from '../../session/actions/run-action.ts';
import { press } from '../../session/actions/press.ts';
import { type } from '../../session/actions/type.ts';
import { dialogLabel } from '../../session/reading/titles.ts';
import { controlLabel, quote } from '../../base/text.ts';
import { isWindowAnchor } from '../language/declarations.ts';
import { parseKeys, type Stroke } from '../language/keys.ts';
import { mistake } from '../language/mistake.ts';
import { fill, fillInParts } from '../language/template.ts';
import { aimed, firstMatch, noted, notTaken, on, windowOf, type Element } from './aiming.ts';
import type { StepContext } from '../targets/step-context.ts';
import { describeQuery, queryOf } from '../targets/find.ts';
import { element, Flag, Text } from '../language/fields.ts';
import { defineAction, type Attempt, type Planner } from './define.ts';
import { inputUnlessSemantic, route, routed } from './routing.ts';

const direct = Flag.optional().describe(
  'Changes nothing: it always goes to the control that the step names.',
);

/** Keys go to the control that the step names. Where it names a window or dialog, they follow the focus. */
async function keyboardFor(
  context: StepContext,
  element: Element,
  attempt: Attempt,
): Promise<{ request: ActionRequest; control?: Control }> {
  const query = queryOf(context, element);
  if (isWindowAnchor(query.anchor) && query.selector.text.trim() === '*')
    return { request: on(await windowOf(context, query, attempt), attempt) };
  const { control, holder } = await firstMatch(context, query, attempt);
  const isPage = query.anchor.type === 'Tab' && query.selector.text.trim() === '*';
  if (!isPage && control.window === undefined && !['window', 'dialog'].includes(control.role))
    return { request: await aimed(context, element, attempt), control };
  const { session } = context.call;
  const dialog = session.desktop.known.find(({ modal, owner }) => modal && owner === holder.handle);
  if (!dialog) return { request: on(holder.handle, attempt) };
  throw new DeskhandError(
    'target_covered',
    `${describeQuery(query)} is behind the ${dialogLabel(session, dialog, session.desktop.known)}.`,
  );
}

/** Typing would refuse such a value too, but only once the keys in front of it had gone out. */
function requireFitting(strokes: Stroke[], control: Control): void {
  if (control.multiline || control.role !== 'edit') return;
  for (const stroke of strokes) {
    const movesOn = 'key' in stroke ? ['tab', 'enter'].includes(stroke.key) : /[\t\r\n]/.test(stroke.text);
    if (!movesOn) continue;
    if ('key' in stroke || !stroke.isValue) return;
    throw mistake(
      `${controlLabel(control)} takes one line with no tab, not ${quote(stroke.text, 40)}.`,
      'Take the line break or tab out of the value.',
    );
  }
}

function planChords(keys: string, plan: Planner): void {
  for (const stroke of parseKeys(keys, (token) => plan.lookup(token) ?? 'x')) {
    try {
      const ability = 'key' in stroke && abilityForChord(stroke);
      if (ability) plan.needs(ability);
    } catch {
      // A chord that no grant allows is refused at its step, which may never be reached.
    }
  }
}

export const keyboardActions = [
  defineAction({
    type: 'TypeText',
    description: 'Gives it the focus and types text. For a window, into whatever has the focus.',
    fields: {
      ...element,
      text: Text,
      replace: Flag.optional().describe('It takes the place of what the field holds.'),
      direct,
      route,
    },
    needs: ['act', 'input'],
    asksFor: inputUnlessSemantic,
    effect: 'changes',
    entersValue: true,
    async perform(context, action, attempt) {
      const { request } = await keyboardFor(context, action, attempt);
      const text = fillInParts(action.text, attempt.lookup);
      if (!text.length && !action.replace) return;
      const outcome = await noted(
        context,
        attempt,
        type(context.call, {
          ...request,
          ...routed(action),
          text,
          replace: action.replace,
          focusFirst: true,
        }),
      );
      // An application may rightly complete or correct what is typed; it must not lose a part of it.
      if (outcome.mismatch?.cutShort) throw notTaken(outcome, fill(action.text, attempt.lookup));
    },
  }),
  defineAction({
    type: 'PressKey',
    description: 'Gives it the focus and presses keys: {enter}, {ctrl}a, ctrl+shift+s.',
    fields: { ...element, key: Text, direct },
    needs: ['input'],
    effect: 'changes',
    plan: ({ key }, plan) => planChords(key, plan),
    async perform(context, action, attempt) {
      const strokes = parseKeys(action.key, attempt.lookup);
      const { request, control } = await keyboardFor(context, action, attempt);
      if (control) requireFitting(strokes, control);
      for (const stroke of strokes) {
        const { call } = context;
        const acting =
          'text' in stroke
            ? type(call, {
                ...request,
                text: [{ kind: stroke.isValue ? 'value' : 'literal', text: stroke.text }],
                route: 'foreground',
                keystrokes: true,
                focusFirst: true,
              })
            : press(call, { ...request, chords: [stroke] });
        const outcome = await noted(context, attempt, acting);
        if ('text' in stroke && outcome.mismatch?.cutShort) throw notTaken(outcome, stroke.text);
        // A Tab among the keys moves on from the control.
        request.target = undefined;
      }
    },
  }),
] as const;
