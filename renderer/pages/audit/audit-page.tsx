import './audit.css';
import { Download, ScrollText } from 'lucide-react';
import { useState } from 'react';
import { MAX_AUDIT_PAGE, type AuditEntry, type AuditFilter } from '../../../host/contract/index.ts';
import { save } from '../../host/files.ts';
import { operator, useHost } from '../../host/store.ts';
import { useHostQuery } from '../../host/use-host-query.ts';
import {
  anyDay,
  Badge,
  Button,
  DayRangeFields,
  EmptyState,
  Field,
  MenuButton,
  Notice,
  timesOf,
  useSettled,
} from '../../ui/index.ts';

const PAGE_SIZE = 200;
const REFRESH_MS = 1000;
const TYPING_MS = 250;

const shows = { all: 'Everything', calls: 'Calls', failures: 'Refused or failed', decisions: 'Decisions' };
const stamp = new Intl.DateTimeFormat(undefined, { dateStyle: 'short', timeStyle: 'medium' });

export function AuditPage() {
  const [text, setText] = useState('');
  const [show, setShow] = useState<AuditFilter['show']>('all');
  const [days, setDays] = useState(anyDay);
  const [limit, setLimit] = useState(PAGE_SIZE);
  const filter = { text: useSettled(text, TYPING_MS), show, ...timesOf(days) };
  const written = useSettled(
    useHost((state) => state.audit.lines),
    REFRESH_MS,
  );
  const { value: page, error } = useHostQuery('readAudit', { ...filter, limit }, written);
  const exportAs = (format: 'csv' | 'jsonl') => () =>
    save(operator.call('exportAudit', { ...filter, format }));
  const problem = error?.message ?? page?.problem;

  return (
    <div className="stack loose">
      <div className="filters" role="search">
        <Field label="Search">
          <input
            type="search"
            maxLength={200}
            placeholder="Agent, application, event or error code"
            value={text}
            onChange={(event) => setText(event.target.value)}
          />
        </Field>
        <Field label="Show">
          <select value={show} onChange={(event) => setShow(event.target.value as AuditFilter['show'])}>
            {Object.entries(shows).map(([value, label]) => (
              <option key={value} value={value}>
                {label}
              </option>
            ))}
          </select>
        </Field>
        <DayRangeFields range={days} onChange={setDays} />
        <MenuButton
          icon={Download}
          items={[
            { label: 'All that fits, as CSV', onSelect: exportAs('csv') },
            { label: 'All that fits, as JSON Lines', onSelect: exportAs('jsonl') },
          ]}
        >
          Export
        </MenuButton>
      </div>
      {problem && <Notice tone="warning">{problem}</Notice>}
      {page && (
        <div className="card">
          {page.entries.length ? (
            <Entries entries={page.entries} />
          ) : (
            <EmptyState icon={ScrollText} title="Nothing to show">
              Every call and decision is noted here, without typed text, keys or values. If you expected some,
              widen the filters.
            </EmptyState>
          )}
        </div>
      )}
      {page?.more && limit < MAX_AUDIT_PAGE && (
        <Button onClick={() => setLimit(limit + PAGE_SIZE)}>Show more</Button>
      )}
      {page?.more && limit >= MAX_AUDIT_PAGE && (
        <p className="muted">For older entries, set the dates or export.</p>
      )}
    </div>
  );
}

function Entries({ entries }: { entries: AuditEntry[] }) {
  return (
    <table className="audit" aria-label="Audit log">
      <thead>
        <tr>
          {['Time', 'Agent', 'Event', 'Application', 'Detail', 'Outcome'].map((heading) => (
            <th key={heading}>{heading}</th>
          ))}
        </tr>
      </thead>
      <tbody>
        {entries.map(({ time, client, session, event, app, detail, redacted, outcome, effect }, index) => (
          <tr key={index}>
            <td className="muted figures">{stamp.format(Date.parse(time))}</td>
            <td title={session}>
              <bdi>{client}</bdi>
            </td>
            <td>
              <strong>{event}</strong>
            </td>
            <td>
              <bdi>{app}</bdi>
            </td>
            <td>
              <bdi>{detail}</bdi>{' '}
              {redacted && <span className="muted">({redacted.join(', ')} redacted)</span>}
            </td>
            <td>
              {outcome === undefined && <Badge tone="accent">decision</Badge>}
              {outcome === 'ok' && (
                <Badge tone={effect === 'confirmed' ? 'good' : 'neutral'}>{effect ?? 'ok'}</Badge>
              )}
              {outcome !== undefined && outcome !== 'ok' && <Badge tone="danger">{outcome}</Badge>}
            </td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}
