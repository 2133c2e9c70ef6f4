import { useState } from 'react';
import type { ItemRecord } from '../../../host/contract/index.ts';
import { useHostQuery } from '../../host/use-host-query.ts';
import { Button, Facts, formatDuration, hintFor, Notice, Section, Segmented } from '../../ui/index.ts';
import { useChoice, useParam } from '../../ui/route.ts';
import { StatusBadge } from './parts.tsx';

const PAGE_SIZE = 100;
const filters = [
  { value: 'all', label: 'All' },
  { value: 'failed', label: 'Failed' },
  { value: 'needs_review', label: 'To review' },
] as const;

export function Items({ runId, items, file }: { runId: string; items: ItemRecord[]; file: string }) {
  const [filter, setFilter] = useChoice('show', filters, 'all');
  const [limit, setLimit] = useState(PAGE_SIZE);
  const [open, setOpen] = useParam('row');
  const fitting = items.filter(({ status }) => filter === 'all' || status === filter);
  return (
    <Section
      title="Rows"
      about={<code>{file}</code>}
      actions={<Segmented label="Show" value={filter} options={filters} onChange={setFilter} />}
    >
      <div className="card rows">
        {fitting.length === 0 && <p className="muted">There are no such rows.</p>}
        {fitting.slice(0, limit).map((item) => (
          <div key={item.key} className="stack">
            <button
              type="button"
              className="row workflow-item"
              aria-expanded={open === item.key}
              onClick={() => setOpen(open === item.key ? '' : item.key)}
            >
              <strong className="truncate">
                <bdi>{item.key}</bdi>
              </strong>
              <bdi className="grow muted truncate">
                {item.changed
                  ? 'The sheet now has other values'
                  : (item.failure?.intent ?? item.failure?.message)}
              </bdi>
              {item.durationMs !== undefined && (
                <span className="small muted figures">{formatDuration(item.durationMs)}</span>
              )}
              <StatusBadge status={item.status} />
            </button>
            {open === item.key && <Outcome runId={runId} item={item} />}
          </div>
        ))}
      </div>
      {fitting.length > limit && (
        <Button onClick={() => setLimit(limit + 5 * PAGE_SIZE)}>Show more of the {fitting.length}</Button>
      )}
    </Section>
  );
}

const lines = (text?: string | string[]) =>
  text?.length ? <bdi className="workflow-lines">{[text].flat().join('\n')}</bdi> : undefined;
const labelled = (kind: string, values: Record<string, string | string[]>) =>
  Object.fromEntries(
    Object.entries(values).map(([name, value]) => [
      `${kind} ${name}`,
      lines(value) ?? <span className="muted">empty</span>,
    ]),
  );

/** What went into one pass and what came of it. */
export function Outcome({ runId, item }: { runId: string; item: ItemRecord }) {
  const failure = item.status === 'running' ? undefined : item.failure;
  const advice =
    item.status === 'failed'
      ? 'Safe to rerun: no input had gone out.'
      : 'Needs review: input had gone out. Check the application first.';
  return (
    <div className="stack">
      {failure && (
        <Notice tone={item.status === 'failed' ? 'danger' : 'warning'} title={failure.message}>
          {advice} {item.spent && 'A step marked “once” was among it, so this is never rerun from here.'}
        </Notice>
      )}
      <Facts
        facts={{
          Phase: lines(failure?.phase),
          Expected: lines(failure?.expected),
          Found: lines(failure?.found),
          Nearest: lines(failure?.nearest),
          Next: lines(failure && hintFor(failure)),
          ...labelled('Param', item.params),
          ...labelled('Output', item.outputs),
          Took: item.durationMs !== undefined && formatDuration(item.durationMs),
        }}
      />
      {failure?.frame && <Frame runId={runId} item={item} />}
    </div>
  );
}

function Frame({ runId, item: { key, durationMs } }: { runId: string; item: ItemRecord }) {
  const { value } = useHostQuery('readRunFrame', { runId, key }, durationMs);
  return value && <img className="workflow-frame" src={value} alt="The window when the step failed" />;
}
