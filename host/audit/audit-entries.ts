import type { Decision } from '../authority/decisions.ts';
import { controlLabel } from '../base/text.ts';
import { characterOf, type Role } from '../contract/index.ts';
import type { Chord } from '../keys/chord.ts';
import { enteredArguments, type StepRecord } from '../session/pipeline/step-record.ts';
import type { Step } from '../session/pipeline/step.ts';
import { appKey } from '../authority/policy/rules.ts';
import type { AuditDraft } from './audit-log.ts';
import { BY_RULE } from './audit-reader.ts';
import { describeDecision } from './describe-decision.ts';
import type { TypedWords } from './typed-words.ts';

/** Other controls, such as cells, rows and tabs, are often named by their content. */
const namedByLabel = new Set<Role>(['button', 'split button', 'check box', 'radio button']);
/** The target of these is in the host's own words, or a workflow's name. */
const namedByTarget = new Set(['recording', 'run_workflow']);

/** Built from a list of safe fields. Titles, messages and logs can all repeat what was typed, so none is here. */
export function entryOfCall(step: Step, typed: TypedWords): AuditDraft {
  const { record, session, spec, inputSent, charges } = step;
  const { error, arguments: asked } = record;
  const redacted = [...enteredArguments(record), ...(asked.args === undefined ? [] : ['args'])];
  const detail = detailOf(record, typed);
  for (const text of textsOf(record)) typed.add(text);
  return {
    kind: 'call',
    event: record.verb,
    outcome: error?.code ?? 'ok',
    session: session.id,
    client: session.options.client,
    grant: record.grant?.id,
    grants: charges.paid.size > 1 ? [...charges.paid].map(({ id }) => id) : undefined,
    ...inApps(appsOfCall(step)),
    window: spec.window,
    detail,
    route: record.route,
    effect: record.effect,
    input_sent: error && inputSent,
    duration_ms: record.durationMs,
    redacted: redacted.length ? redacted : undefined,
  };
}

export function entryOfDecision(decision: Decision, client?: string, decider?: string): AuditDraft {
  const grant = 'grant' in decision ? decision.grant : undefined;
  const prompt = 'prompt' in decision ? decision.prompt : undefined;
  const byItself = ['asked', 'expired', 'released'].includes(decision.type);
  const byRule = decision.type === 'granted' && grant?.origin === 'rule';
  return {
    kind: 'decision',
    event: decision.type,
    session: decision.sessionId,
    client: decision.client ?? client,
    grant: grant?.id,
    ...inApps(grant?.apps ?? prompt?.targets.map(({ app }) => app) ?? []),
    detail: describeDecision(decision) || undefined,
    by: byRule ? BY_RULE : byItself ? undefined : decider,
  };
}

function inApps(named: readonly string[]): Pick<AuditDraft, 'app' | 'apps'> {
  const apps = [...new Set(named)].slice(0, 100);
  return apps.length > 1 ? { apps } : { app: apps[0] };
}

const listOf = (value: unknown): unknown[] => [value ?? []].flat();
const stringsIn = (value: unknown) => listOf(value).filter((one) => typeof one === 'string');

function appsOfCall({ record, spec, all }: Step): string[] {
  const { verb, app = spec.app, arguments: asked } = record;
  if (app || verb !== 'request_access') return app ? [app] : [];
  const windows = all.filter(({ handle }) => listOf(asked.windows).includes(handle));
  return [
    ...windows.map(({ process }) => process.app),
    ...stringsIn(asked.apps).map((name) => appKey(name).slice(0, 100)),
  ];
}

function detailOf({ verb, target, control, error, arguments: asked }: StepRecord, typed: TypedWords) {
  if (verb === 'window') return stringsIn(asked.action)[0];
  if (verb === 'request_access')
    return 'title' in asked ? 'by a title' : stringsIn(asked.can).join(', ') || undefined;
  if (verb === 'clipboard') return 'text' in asked ? 'write' : 'read';
  if (namedByTarget.has(verb)) return target || undefined;
  if (verb === 'menu' && !error) return typed.hideIn(target);
  if (!control || !namedByLabel.has(control.role)) return control?.role;
  return controlLabel({ ...control, name: typed.hideIn(control.name.slice(0, 1000)) });
}

function textsOf({ arguments: asked }: StepRecord): string[] {
  const keys = (listOf(asked.chords) as Partial<Chord>[]).map(
    ({ key = '', modifiers = [] }) =>
      (modifiers.every((held) => held === 'shift') && characterOf(key)) || ' ',
  );
  const texts = ['text', 'value', 'values', 'args', 'files', 'path'].flatMap((name) =>
    // A menu's path is chosen, not entered.
    name === 'path' && Array.isArray(asked.path) ? [] : stringsIn(asked[name]),
  );
  return [texts.join(' '), keys.join('')].filter(Boolean);
}
