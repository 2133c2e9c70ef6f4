// An application may fill a field in by itself, as with an item's old price, after a step has set that field.
import { DeskhandError, hasCode, type Control } from '../../contract/index.ts';
import { controlLabel, quote } from '../../base/text.ts';
import { focusing, performSemantic } from '../../session/actions/semantic.ts';
import { setValue, type SetValueRequest } from '../../session/actions/set-value.ts';
import { fieldKind } from '../../session/actions/text/entered-text.ts';
import { isSameValue } from '../../session/actions/text/same-value.ts';
import { runStep } from '../../session/pipeline/pipeline.ts';
import { WindowReader } from '../../session/reading/window-reader.ts';
import type { Placed } from '../../session/shown/window-tree.ts';
import type { StepContext, Tally } from '../targets/step-context.ts';
import { noted, notTaken } from './aiming.ts';
import type { Attempt, Behaviour } from './define.ts';

type Request = SetValueRequest & { value: string };

interface Entered extends Placed {
  request: Request;
}

/** These leave a form as it is. After any other action its fields may show another record. */
const withinForm = new Set([
  'SetValue',
  'SetValues',
  'WaitForPerson',
  'SetToggle',
  'Focus',
  'ScrollIntoView',
  'Extract',
  'Eval',
  'NoOp',
  'Sleep',
]);

const heldBy = ({ checked, value }: Control) => String(checked ?? value ?? '');

/** The fields that a pass has set one after another, each with what it then held. */
class EnteredValues {
  readonly #fields = new Map<string, Entered>();

  remember(request: Request, taken: Placed): void {
    const { id, cell, role } = taken.control;
    this.#fields.delete(id);
    // A table gives its cells to other rows, and to choose one radio button is to clear another.
    if (!cell && role !== 'radio button') this.#fields.set(id, { ...taken, request });
  }

  forget(): void {
    this.#fields.clear();
  }

  /** Sets again what the application has replaced, and fails if it does so once more. */
  async restore(context: StepContext, attempt: Attempt): Promise<void> {
    const fields = [...this.#fields.values()];
    const last = fields.at(-1);
    const replaced = fields.length > 1 ? await this.#replaced(context) : [];
    if (!last || !replaced.length) return;
    for (const { field, now } of replaced) {
      const { request, control } = field;
      context.around.log(
        'WARN',
        `the application put ${quote(now)} into ${controlLabel(control)}, so it is set again`,
      );
      const setting = setValue(
        context.call,
        { ...request, staysInField: false },
        (taken) => (field.control = taken.control),
      );
      const outcome = await noted(context, attempt, setting);
      if (outcome.mismatch) throw notTaken(outcome, request.value);
    }
    const [again] = await this.#replaced(context);
    if (again) {
      const { control, request } = again.field;
      throw new DeskhandError(
        'input_failed',
        `The application keeps putting ${quote(again.now)} into ${controlLabel(control)}, in place of ${quote(request.value)}.`,
        { hint: 'One of the other values contradicts it.', inputSent: 'yes' },
      );
    }
    // The next key is meant for the field that was set last.
    const { window, target, readyTimeoutMs } = last.request;
    if (last.control.focused && replaced.at(-1)?.field !== last)
      await performSemantic(
        context.call,
        { window, target, readyTimeoutMs, unwatched: true },
        { ...focusing, choose: () => ({ type: 'focus', keepCaret: true }) },
      );
  }

  async #replaced({ call }: StepContext): Promise<{ field: Entered; now: string }[]> {
    const fields = [...this.#fields.values()];
    const window = fields.at(-1)?.request.window;
    const gone = (error: unknown) => {
      if (!hasCode(error, 'missing_window', 'stale_observation')) throw error;
      return undefined;
    };
    const found = await runStep(call, { verb: 'check_values', window }, async (step) => {
      const replaced = [];
      for (const field of fields.filter(({ holder }) =>
        step.family.some(({ handle }) => handle === holder.handle),
      )) {
        const now = await new WindowReader(step).read(field.holder, field.control.id).catch(gone);
        if (
          !now ||
          now.hidden ||
          !now.enabled ||
          (now.name !== field.control.name && now.role !== 'combo box')
        )
          continue;
        const isKept =
          heldBy(now) === heldBy(field.control) ||
          isSameValue(field.request.value, heldBy(now), fieldKind(now));
        if (!isKept) replaced.push({ field, now: heldBy(now) });
      }
      return replaced;
    }).catch(gone);
    return found ?? [];
  }
}

const passes = new WeakMap<Tally, EnteredValues>();

export function enteredValuesOf({ tally }: StepContext): EnteredValues {
  const entered = passes.get(tally) ?? new EnteredValues();
  passes.set(tally, entered);
  return entered;
}

/** An action that may commit a form first sees to it that the form still holds what the steps before it entered. */
export function keepingEnteredValues<Action>(type: string, behaviour: Behaviour<Action>): Behaviour<Action> {
  if (withinForm.has(type)) return behaviour;
  return {
    ...behaviour,
    async perform(context, action, attempt) {
      const entered = enteredValuesOf(context);
      // It is no part of this step's own input, which a retry may still have to send.
      if (behaviour.effect === 'changes') await entered.restore(context, { ...attempt, note() {} });
      entered.forget();
      return behaviour.perform(context, action, attempt);
    },
  };
}
