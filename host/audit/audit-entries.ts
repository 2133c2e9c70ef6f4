import type { Decision } from '../authority/decisions.ts';
import type { AuditEntry, Role } from '../contract/index.ts';
import type { Step } from '../session/pipeline/step.ts';
import { controlLabel } from '../base/text.ts';
import { describeDecision } from './describe-decision.ts';
import { enteredArguments } from '../session/pipeline/step-record.ts';

type Entry = Omit<AuditEntry, 'v' | 'time'>;

/** Other controls, such as cells, rows and tabs, are often named by their content. */
const namedByLabel = new Set<Role>(['button', 'split button', 'check box', 'radio button']);

/** Built from a list of safe fields. Titles, messages and logs can all repeat what was typed, so none is here. */
export function entryOfCall({ record, session, spec, inputSent }: Step): Entry {
  const { control, error, arguments: asked } = record;
  const redacted = [...enteredArguments(record), ...(asked.args === undefined ? [] : ['args'])];
  const menuPath = record.verb === 'menu' && !error ? record.target : undefined;
  return {
    kind: 'call',
    event: record.verb,
    outcome: error?.code ?? 'ok',
    session: session.id,
    client: session.options.client,
    grant: record.grant?.id,
    app: record.app ?? spec.app,
    window: spec.window,
    detail: menuPath ?? (control && (namedByLabel.has(control.role) ? controlLabel(control) : control.role)),
    route: record.route,
    effect: record.effect,
    input_sent: error && inputSent,
    duration_ms: record.durationMs,
    redacted: redacted.length ? redacted : undefined,
  };
}

export function entryOfDecision(decision: Decision, client?: string): Entry {
  return {
    kind: 'decision',
    event: decision.type,
    session: decision.sessionId,
    client,
    grant: 'grant' in decision ? decision.grant.id : undefined,
    detail: describeDecision(decision) || undefined,
  };
}
