import type { AuditEntry, AuditFilter } from '../contract/index.ts';

/** Where these name no agent, they hold for every one. */
const forAllAgents = ['stopped', 'resumed', 'paused', 'continued'];

const FAILURE = /"outcome":"(?!ok")/;

const wordsOf = (text = '') => text.toLowerCase().split(/\s+/).filter(Boolean);
const asWritten = (text: string) => JSON.stringify(text).slice(1, -1).toLowerCase();

/** Tells from raw text, at a small part of the cost of parsing it, that no line in it can fit. */
export function sieveFor({ text, client, app, grant, outcome, show }: AuditFilter): (raw: string) => boolean {
  const wanted = [
    ...wordsOf(text).map((word) => [asWritten(word)]),
    ...[app, grant, outcome].flatMap((name) => (name ? [[`"${asWritten(name)}"`]] : [])),
    ...(client ? [[client, ...forAllAgents].map((name) => `"${asWritten(name)}"`)] : []),
    ...(show === 'decisions' ? [['"decision"']] : []),
  ];
  return (raw) => {
    if (show === 'failures' && !FAILURE.test(raw)) return false;
    const lower = wanted.length ? raw.toLowerCase() : '';
    return wanted.every((choices) => choices.some((choice) => lower.includes(choice)));
  };
}

export function appsOf({ app, apps }: AuditEntry): string[] {
  return apps ?? (app ? [app] : []);
}

export function fits(entry: AuditEntry, filter: AuditFilter): boolean {
  const { show = 'all', from = -Infinity, to = Infinity } = filter;
  const { kind, event, outcome, session, client, grant, detail, by } = entry;
  const shown = {
    all: true,
    calls: kind === 'call',
    failures: kind === 'call' && outcome !== 'ok',
    decisions: kind === 'decision',
  };
  const time = Date.parse(entry.time);
  if (!shown[show] || time < from || time > to) return false;
  const isForAll = kind === 'decision' && !client && forAllAgents.includes(event);
  if (filter.client && filter.client !== client && !isForAll) return false;
  if (filter.app && !appsOf(entry).includes(filter.app)) return false;
  if (
    (filter.grant && filter.grant !== grant && !entry.grants?.includes(filter.grant)) ||
    (filter.outcome && filter.outcome !== outcome)
  )
    return false;
  if (!filter.text) return true;
  const searched = [event, outcome, session, client, grant, ...appsOf(entry), detail, by]
    .join(' ')
    .toLowerCase();
  return wordsOf(filter.text).every((word) => searched.includes(word));
}
