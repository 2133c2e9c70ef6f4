import { appKey } from '../authority/policy/rules.ts';
import { plural, quote } from '../base/text.ts';
import {
  DEFAULT_ACTIONS_PER_MINUTE,
  describeFolders,
  pixelRights,
  type PolicyView,
  type StandingRule,
} from '../contract/index.ts';
import type { AuditDraft } from './audit-log.ts';

const MAX_ROWS = 100;
const MAX_TERMS_LENGTH = 4000;

function termsOf(rule: StandingRule): string {
  const { app, can, client = '*', origins, workflow, name, pixels_only: pixels } = rule;
  return [
    `${app === '*' ? 'any application' : app}: ${can.join(', ')}`,
    `for ${client === '*' ? 'any client' : client}`,
    `${rule.actions_per_minute ?? DEFAULT_ACTIONS_PER_MINUTE} actions a minute`,
    rule.record && 'recorded',
    origins && `only on ${origins.join(' ')}`,
    describeFolders(rule.folders, (folder) => quote(folder, 400)),
    workflow && `only for the workflow ${quote(name ?? '', 80)}, ${workflow}`,
    pixels && `pixels only (${pixelRights(pixels).join(', ') || 'looking'})`,
  ]
    .filter(Boolean)
    .join('; ')
    .slice(0, MAX_TERMS_LENGTH);
}

function without(rules: readonly StandingRule[], others: readonly StandingRule[]): StandingRule[] {
  const known = new Set(others.map((rule) => JSON.stringify(rule)));
  return rules.filter((rule) => !known.has(JSON.stringify(rule)));
}

/** A row for each rule that came, went or changed, so that each is found under its agent and application. */
export function entriesOfPolicyChange(before: PolicyView, after: PolicyView, decider?: string): AuditDraft[] {
  const by = decider ?? `an edit of ${after.file}`;
  const rows: [what: () => string, rule?: StandingRule][] = [];
  const [gone, added] = [without(before.rules, after.rules), without(after.rules, before.rules)];
  const [was, is] = [gone[0], added[0]];
  if (after.problem) {
    const { line } = after.problem;
    if (line !== before.problem?.line)
      rows.push([() => `The file has an error at line ${line}, and allows nothing`]);
  } else if (
    was &&
    is &&
    gone.length + added.length === 2 &&
    was.app === is.app &&
    was.client === is.client
  ) {
    rows.push([() => `Rule changed to ${termsOf(is)}. It was ${termsOf(was)}`, is]);
  } else {
    for (const rule of gone) rows.push([() => `Rule deleted: ${termsOf(rule)}`, rule]);
    for (const rule of added) rows.push([() => `Rule added: ${termsOf(rule)}`, rule]);
  }
  if (after.waiting && after.waiting.digest !== before.waiting?.digest) {
    for (const rule of without(after.waiting.rules, after.rules))
      rows.push([() => `Rule waits for the operator: ${termsOf(rule)}`, rule]);
    for (const rule of without(after.rules, after.waiting.rules))
      rows.push([() => `Rule taken out of the file: ${termsOf(rule)}`, rule]);
  }
  if (before.waiting && !after.waiting && !rows.length) rows.push([() => 'The edit that waited was dropped']);
  const more = rows.splice(MAX_ROWS).length;
  if (more) rows.push([() => `And ${plural(more, 'more rule')}`]);
  return rows.map(([what, rule]) => ({
    kind: 'decision',
    event: 'policy_changed',
    client: rule?.client === '*' ? undefined : rule?.client,
    app: rule && appKey(rule.app),
    detail: what(),
    by,
  }));
}
