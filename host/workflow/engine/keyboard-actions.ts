import { DeskhandError, type Control } from '../../contract/index.ts';
import type { ActionRequest } from '../../session/actions/run-action.ts';
import { press } from '../../session/actions/press.ts';
import { type } from '../../session/actions/type.ts';
import { dialogLabel } from '../../session/reading/titles.ts';
import { controlLabel, quote } from '../../base/text.ts';
import { isWindowAnchor } from '../format/schema.ts';
import { parseKeys, type Stroke } from '../language/keys.ts';
import { mistake } from '../language/mistake.ts';
import { fill, fillInParts } from '../language/template.ts';
import { aimed, firstMatch, noted, notTaken, on, windowOf, type Element } from './aiming.ts';
import type { Attempt, Performers } from './attempt.ts';
import type { Context } from './context.ts';
import { describeQuery, queryOf } from './find.ts';

/** Keys go to the control that the step names. Where it names a window or dialog, they follow the focus. */
async function keyboardFor(
  context: Context,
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

export const keyboardActions = {
  async TypeText(context, action, attempt) {
    const { request } = await keyboardFor(context, action, attempt);
    const text = fillInParts(action.text, attempt.lookup);
    if (!text.length) return;
    const outcome = await noted(context, attempt, type(context.call, { ...request, text, focusFirst: true }));
    // An application may rightly complete or correct what is typed; it must not lose a part of it.
    if (outcome.mismatch?.cutShort) throw notTaken(outcome, fill(action.text, attempt.lookup));
  },

  async PressKey(context, action, attempt) {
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
} satisfies Partial<Performers>;
