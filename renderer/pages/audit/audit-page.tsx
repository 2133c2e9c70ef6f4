import './audit.css';
import { Download, ScrollText } from 'lucide-react';
import { useState } from 'react';
import { MAX_AUDIT_PAGE, type AuditFilter } from '../../../host/contract/index.ts';
import { save } from '../../host/files.ts';
import { operator, useHost } from '../../host/store.ts';
import { useHostQuery } from '../../host/use-host-query.ts';
import {
  Button,
  EmptyState,
  Field,
  MenuButton,
  Notice,
  PeriodFields,
  usePeriod,
  useSettled,
} from '../../ui/index.ts';
import { addressOf, useChoice, useParam } from '../../ui/route.ts';
import { AuditTable } from './audit-table.tsx';
import { useAuditSearch } from './use-audit-search.ts';

const PAGE_SIZE = 200;
const REFRESH_MS = 1000;
const TYPING_MS = 250;

const shows = [
  { value: 'all', label: 'Everything' },
  { value: 'calls', label: 'Calls' },
  { value: 'failures', label: 'Refused or failed' },
  { value: 'decisions', label: 'Decisions' },
] as const;

function useFilter(): AuditFilter {
  const text = useSettled(useParam('text')[0].slice(0, 200), TYPING_MS);
  const grant = useSettled(useParam('grant')[0].trim(), TYPING_MS);
  const [[client], [app], [outcome]] = [useParam('client'), useParam('app'), useParam('outcome')];
  return { text, grant, client, app, outcome, show: useChoice('show', shows, 'all')[0], ...usePeriod() };
}

export function AuditPage() {
  const filter = useFilter();
  const [limit, setLimit] = useState(PAGE_SIZE);
  const written = useSettled(
    useHost((state) => state.audit.lines),
    REFRESH_MS,
  );
  const search = useAuditSearch(filter, limit, written);
  const more = search?.next && !search.searching;
  return (
    <div className="stack loose">
      <Filters filter={filter} revision={written} />
      {search?.problem && <Notice tone="warning">{search.problem}</Notice>}
      {search?.searching && (
        <label className="row small muted">
          Searching the log: {Math.floor(100 * search.searched)}%
          <progress className="grow" value={search.searched} />
        </label>
      )}
      {search && search.entries.length > 0 && <AuditTable entries={search.entries} />}
      {search?.entries.length === 0 && !search.searching && (
        <div className="card">
          <EmptyState icon={ScrollText} title="Nothing to show">
            Every call and decision is noted here, without typed text, keys or values. If you expected some,
            widen the filters.
          </EmptyState>
        </div>
      )}
      {more && limit < MAX_AUDIT_PAGE && (
        <Button onClick={() => setLimit(limit + PAGE_SIZE)}>Show more</Button>
      )}
      {more && limit >= MAX_AUDIT_PAGE && (
        <p className="muted">For older entries, set the dates or export.</p>
      )}
    </div>
  );
}

function Filters({ filter, revision }: { filter: AuditFilter; revision: number }) {
  const [text, setText] = useParam('text');
  const [grant, setGrant] = useParam('grant');
  const [show, setShow] = useChoice('show', shows, 'all');
  const { value: names } = useHostQuery('auditNames', {}, revision);
  const exportAs = (format: 'csv' | 'jsonl') => () =>
    save(operator.call('exportAudit', { ...filter, format }));
  const isFiltered = Object.values(filter).some((value) => value && value !== 'all');
  return (
    <div className="filters" role="search">
      <Field label="Search">
        <input
          type="search"
          maxLength={200}
          placeholder="Any word in a row"
          value={text}
          onChange={({ target }) => setText(target.value)}
        />
      </Field>
      <NameChoice label="Agent" param="client" names={names?.client} />
      <NameChoice label="Application" param="app" names={names?.app} />
      <Field label="Grant">
        <input
          maxLength={100}
          placeholder="Any"
          value={grant}
          onChange={({ target }) => setGrant(target.value)}
        />
      </Field>
      <Field label="Show">
        <select value={show} onChange={({ target }) => setShow(target.value as typeof show)}>
          {shows.map(({ value, label }) => (
            <option key={value} value={value}>
              {label}
            </option>
          ))}
        </select>
      </Field>
      <NameChoice label="Outcome" param="outcome" names={names?.outcome} />
      <PeriodFields withTimes />
      <MenuButton
        icon={Download}
        items={[
          { label: 'All that fits, as CSV', onSelect: exportAs('csv') },
          { label: 'All that fits, as JSON Lines', onSelect: exportAs('jsonl') },
        ]}
      >
        Export
      </MenuButton>
      {isFiltered && (
        <a className="button quiet" href={addressOf('audit')}>
          Clear
        </a>
      )}
    </div>
  );
}

function NameChoice({ label, param, names = [] }: { label: string; param: string; names?: string[] }) {
  const [chosen, choose] = useParam(param);
  return (
    <Field label={label}>
      <select value={chosen} onChange={({ target }) => choose(target.value)}>
        <option value="">Any</option>
        {[...new Set([...names, chosen])].filter(Boolean).map((name) => (
          <option key={name} value={name}>
            {name}
          </option>
        ))}
      </select>
    </Field>
  );
}
