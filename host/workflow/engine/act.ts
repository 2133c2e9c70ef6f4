import type { Intent } from '../../authority/intents.ts';
import { DeskhandError, hasCode } from '../../contract/index.ts';
import type { Action } from '../format/actions.ts';
import { requiring, type Lookup } from '../language/template.ts';
import type { Performers } from './attempt.ts';
import type { Context } from './context.ts';
import { dataActions } from './data-actions.ts';
import { describe } from './describe.ts';
import { desktopActions } from './desktop-actions.ts';
import { isFinal } from './errors.ts';
import { keyboardActions } from './keyboard-actions.ts';

const performers: Performers = { ...dataActions, ...desktopActions, ...keyboardActions };

/** These leave no data changed, so a run that has done only these is safe to run again. */
// prettier-ignore
const traceless = new Set<Action['type']>([
  'NoOp', 'Sleep', 'Eval', 'Extract', 'Hover', 'Focus', 'ScrollIntoView', 'ExpandCollapse',
  'ActivateWindow', 'MinimizeWindow', 'MaximizeWindow', 'RestoreWindow',
]);
/** Twice leaves the same state as once. */
const idempotent = new Set<Action['type']>(['SetValue', 'SetToggle', 'Select', 'WriteOutput']);

export function isHarmlessToRepeat({ type }: Action): boolean {
  return type !== 'Eval' && (traceless.has(type) || idempotent.has(type));
}

/** What follows one of these would go on with a wrong value, if it failed. */
export function entersValue({ type }: Action): boolean {
  return ['SetValue', 'SetToggle', 'Select', 'TypeText', 'Eval', 'Focus'].includes(type);
}

export interface Acted {
  /** Something reached, or may have reached, an application or a file. */
  sent: boolean;
  /** A dry run left it out. */
  skipped: boolean;
  error?: DeskhandError;
}

interface ActOptions {
  lookup: Lookup;
  origin?: object;
  readyMs: number;
  intent?: Intent;
  once?: boolean;
}

/** Performs one action. Refusals, Stop and cancellation are thrown; any other failure is a result. */
export async function act(
  context: Context,
  action: Action,
  { once = false, ...options }: ActOptions,
): Promise<Acted> {
  const { around, tally, call } = context;
  const acted: Acted = { sent: false, skipped: false };
  const leavesTrace = !traceless.has(action.type);
  const note = (sent: boolean) => {
    acted[sent ? 'sent' : 'skipped'] = true;
    tally.inputSent ||= sent && leavesTrace;
    if (sent && leavesTrace) tally.dialogs.inputSent();
    tally.onceSent ||= sent && once;
  };
  around.log('DEBUG', `action: ${describe(action, options.lookup)}`);
  if (leavesTrace) around.beforeInput(once);
  for (;;) {
    try {
      await performers[action.type](context, action as never, {
        ...options,
        lookup: requiring(options.lookup),
        note,
      });
      return acted;
    } catch (thrown) {
      const error = DeskhandError.from(thrown);
      if (error.inputSent !== 'no') note(true);
      if (isFinal(error) || call.progress.signal.aborted) throw error;
      // An agent would be told to ask again; a run just goes on waiting for the operator.
      if (!hasCode(thrown, 'approval_pending') || acted.sent) return { ...acted, error };
    }
  }
}
