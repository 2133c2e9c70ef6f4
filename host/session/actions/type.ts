import { DeskhandError } from '../../contract/index.ts';
import { aimAt, runAction, type ActionRequest, type Outcome } from './run-action.ts';
import { WindowReader } from '../reading/window-reader.ts';
import { Actor } from '../input/actor.ts';
import type { Call } from '../pipeline/session.ts';
import { keyboardHolder } from './aim.ts';
import { editCell, isEditedInPlace } from './values/cell-editor.ts';
import { untilSuggested } from './text/late-suggestions.ts';
import { enterText, type EntryRequest } from './text/enter-text.ts';
import { abilitiesFor } from '../input/routes.ts';

export { MAX_TEXT_LENGTH } from './text/entered-text.ts';
export type { TextPart } from './text/text-runs.ts';

export type TypeRequest = ActionRequest & EntryRequest;

export function type(call: Call, request: TypeRequest): Promise<Outcome> {
  const { text, replace, keystrokes } = request;
  const whole = typeof text === 'string' ? text : text.map((part) => part.text).join('');
  const recorded = { ...request, text: whole };
  return runAction(call, recorded, {
    verb: 'type',
    anyOf: request.paste ? ['input'] : abilitiesFor(request.route),
    async perform(step, target) {
      if (!whole && !replace) throw new DeskhandError('invalid_request', 'There is no text to type.');
      const holder = target?.holder ?? keyboardHolder(step);
      const located = target ?? { holder, control: await new WindowReader(step).focused(holder) };
      if (!target) aimAt(step, located);
      const actor = new Actor(step, {
        action: `Type into ${step.record.target || 'the window'}`,
        located,
        text: whole,
        onlyIfInFront: request.onlyIfInFront,
      });
      const { control, point } = located;
      // With a Tab or a second line in it, the text is keys that walk through the table.
      const isOneCell = !keystrokes && !point && !/[\t\n]./s.test(whole) && !whole.endsWith('\t');
      if (control && isOneCell && target && isEditedInPlace(control))
        return editCell(
          { step, actor, target: { control, holder }, request },
          whole.replace(/\n$/, ''),
          !!replace,
        );
      const acted = await enterText({ step, actor, target: located, request }, { isAimed: !!target });
      if (control?.suggests && !request.unwatched && !/[\t\n]$/.test(whole)) await untilSuggested(step);
      return acted;
    },
  });
}
