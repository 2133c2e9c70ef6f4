import type { Intent } from '../../authority/intents.ts';
import { DeskhandError, hasCode } from '../../contract/index.ts';
import { behaviourOf, type Action } from '../actions/index.ts';
import { requiring, type Lookup } from '../language/template.ts';
import type { Context } from './context.ts';
import { describe } from '../language/describe.ts';
import { isFinal } from '../targets/errors.ts';

export interface Acted {
  /** Something reached, or may have reached, an application or a file. */
  sent: boolean;
  /** A dry run left it out. */
  skipped: boolean;
  /** Its control was there. */
  found?: boolean;
  error?: DeskhandError;
}

interface ActOptions {
  lookup: Lookup;
  origin?: object;
  readyMs: number;
  intent?: Intent;
  once?: boolean;
  next?: Action;
}

/** Performs one action. Refusals, Stop and cancellation are thrown; any other failure is a result. */
export async function act(
  context: Context,
  action: Action,
  { once = false, ...options }: ActOptions,
): Promise<Acted> {
  const { around, tally, call } = context;
  const acted: Acted = { sent: false, skipped: false };
  const { effect, perform } = behaviourOf(action);
  const leavesTrace = effect === 'sets' || effect === 'changes';
  const note = (sent: boolean) => {
    acted[sent ? 'sent' : 'skipped'] = true;
    tally.inputSent ||= sent && leavesTrace;
    if (sent && leavesTrace) tally.dialogs.inputSent();
    tally.onceSent ||= sent && once;
  };
  around.log('DEBUG', `action: ${describe(action, options.lookup)}`);
  const beforeInput = leavesTrace || once ? () => around.beforeInput(once, tally.step ?? '') : undefined;
  for (;;) {
    try {
      await perform({ ...context, call: { ...call, beforeInput } }, action, {
        ...options,
        lookup: requiring(options.lookup),
        note,
        found: () => (acted.found = true),
      });
      return acted;
    } catch (thrown) {
      const error = DeskhandError.from(thrown);
      if (error.inputSent !== 'no') note(true);
      if (error.facts.needsInputIn) error.hint = around.lacksInputIn(error.facts.needsInputIn);
      if (isFinal(error) || call.progress.signal.aborted) throw error;
      // An agent would be told to ask again; a run just goes on waiting for the operator.
      if (!hasCode(thrown, 'approval_pending') || acted.sent) return { ...acted, error };
    }
  }
}
