import type { Decision } from '../authority/decisions.ts';
import { flatten, type Control, type StepLine, type WindowInfo } from '../contract/index.ts';
import { bestSelector } from '../selector/index.ts';
import { enteredArguments, type StepRecord } from '../session/pipeline/step-record.ts';
import { describeDecision } from '../audit/describe-decision.ts';

export type StepDraft = Omit<StepLine, 'kind' | 'n'>;

export function describeWindow({ handle, title, process, bounds }: WindowInfo): StepLine['window'] {
  return { handle, title, pid: process.pid, bounds };
}

export function describeControl({ id, role, name, automationId, bounds }: Control): StepLine['control'] {
  return { id, role, name, automationId, bounds };
}

/** `inScope` says whether the step's window may be described. */
export function draftOfCall(record: StepRecord, inScope: boolean): StepDraft {
  const { verb, target, startedAt, durationMs = 0, app, control, point, route, effect, error, log } = record;
  const window = inScope ? record.window : undefined;
  return {
    by: 'agent',
    verb,
    target,
    startedAt,
    durationMs,
    grant: record.grant?.id,
    app,
    window: window && describeWindow(window),
    control: control && describeControl(control),
    selector: selectorOf(record),
    point,
    action: actionOf(record),
    route,
    effect,
    error: error && {
      code: error.code,
      message: error.message,
      hint: error.hint,
      inputSent: error.inputSent,
    },
    log,
  };
}

/** What did not get through may have been refused because it was a password, so it is not kept. */
function actionOf(record: StepRecord): StepDraft['action'] {
  const { verb, arguments: asked, error, effect } = record;
  const withheld = error || effect === 'skipped' ? enteredArguments(record) : [];
  const kept = Object.entries(asked).filter(([name]) => name !== 'window' && !withheld.includes(name));
  return { ...Object.fromEntries(kept), type: verb, ...(withheld.length > 0 && { withheld }) };
}

function selectorOf({ before, control }: StepRecord): string | undefined {
  const node = before && control && flatten(before).find(({ id }) => id === control.id);
  return node && bestSelector(before, node);
}

export function draftOfDecision(decision: Decision): StepDraft {
  return {
    by: 'operator',
    verb: decision.type,
    target: decision.type === 'policy_changed' ? 'The audit log has the terms' : describeDecision(decision),
    startedAt: Date.now(),
    durationMs: 0,
    grant: 'grant' in decision ? decision.grant.id : undefined,
    log: [],
  };
}
