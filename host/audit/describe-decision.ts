import type { Decision } from '../authority/decisions.ts';
import { plural, quote } from '../base/text.ts';
import { describeFolders, type GrantView, type Prompt } from '../contract/index.ts';

/** What a decision was about. It never holds the text that a step would have entered. */
export function describeDecision(decision: Decision): string {
  if ('grant' in decision) return describeGrant(decision.grant);
  if ('stop' in decision) return decision.stop.description;
  if ('denial' in decision) return `A denial of ${decision.denial.client} was ended early`;
  if (!('prompt' in decision)) return '';
  const note = 'note' in decision && decision.note ? `; note: ${quote(decision.note, 500)}` : '';
  return describePrompt(decision.prompt) + note;
}

function describeAccess({ can, folders }: Pick<GrantView, 'can' | 'folders'>): string {
  return [can.join(', '), describeFolders(folders, (folder) => quote(folder, 400))]
    .filter(Boolean)
    .join('; ');
}

function describeGrant(grant: GrantView): string {
  const { apps, origin, expiresAt, grantedAt, maxSteps } = grant;
  return [
    `${apps.join(', ')}: ${describeAccess(grant)}`,
    origin === 'rule' && 'by a standing rule',
    expiresAt && `${Number(((expiresAt - grantedAt) / 60_000).toFixed(1))} min`,
    maxSteps && plural(maxSteps, 'step'),
  ]
    .filter(Boolean)
    .join('; ');
}

function describePrompt(prompt: Prompt): string {
  const apps = [...new Set(prompt.targets.map(({ app }) => app))].join(', ');
  if (prompt.kind === 'access') return `${apps}: ${describeAccess(prompt)}`;
  return prompt.kind === 'step'
    ? `${apps}: a step that involves ${prompt.risk}`
    : `${apps}: a handoff for ${prompt.need}`;
}
