import { Check, ChevronLeft, ChevronRight, RotateCcw, SkipForward } from 'lucide-react';
import { useState } from 'react';
import {
  MAX_ROWS_A_PAGE,
  type ItemRecord,
  type RowDecision,
  type RunSummary,
} from '../../../host/contract/index.ts';
import { run as command } from '../../host/store.ts';
import { useHostQuery } from '../../host/use-host-query.ts';
import { Button, Checkbox, count, formatDuration, IconButton, Section, Segmented } from '../../ui/index.ts';
import { setParams, useChoice, useParam } from '../../ui/route.ts';
import { failureInBrief } from './failure.tsx';
import { Outcome } from './outcome.tsx';
import { standingOf, StatusBadge } from './parts.tsx';
import { GoOn, mayGoOn, placeLabel, RecordCourse } from './record.tsx';

const PAGE_SIZE = MAX_ROWS_A_PAGE / 2;
const filters = [
  { value: 'all', label: 'All' },
  { value: 'done', label: 'Done' },
  { value: 'failed', label: 'Failed' },
  { value: 'needs_review', label: 'To review' },
  { value: 'changed', label: 'Changed' },
  { value: 'skipped', label: 'Skipped' },
  { value: 'pending', label: 'Not run' },
] as const;

const figure = (amount: number) => amount.toLocaleString('en');

export function Rows({ run, revision }: { run: RunSummary; revision: string }) {
  const { id: runId, rows } = run;
  const [filter] = useChoice('show', filters, 'all');
  const [key] = useParam('key');
  const [open, setOpen] = useParam('row');
  const [pageText, setPage] = useParam('page');
  const page = /^\d{1,6}$/.test(pageText) ? Number(pageText) : 0;
  const offset = page * PAGE_SIZE;
  const wanted = { status: filter === 'all' ? undefined : filter, key: key.trim() || undefined };
  const { value, error } = useHostQuery('readRows', { runId, ...wanted, offset, limit: PAGE_SIZE }, revision);
  const { items = [], total = 0 } = value ?? {};
  const lastPage = Math.max(0, Math.ceil(total / PAGE_SIZE) - 1);
  return (
    <Section
      title="Rows"
      about={<code>{[rows?.uploadedAs ?? rows?.file, rows?.sheet].filter(Boolean).join(' · ')}</code>}
    >
      <div className="row wrap">
        <Segmented
          label="Show"
          value={filter}
          options={filters}
          onChange={(show) => setParams({ show, page: '' })}
        />
        <input
          type="search"
          className="workflow-key"
          aria-label="Find a row by its key"
          placeholder="Find a key"
          value={key}
          onChange={(event) => setParams({ key: event.target.value, page: '' })}
        />
        <span className="grow" />
        {(page > 0 || lastPage > 0) && (
          <>
            <span className="small muted figures">
              {items.length > 0 &&
                `${figure(offset + 1)}–${figure(offset + items.length)} of ${figure(total)}`}
            </span>
            <IconButton
              icon={ChevronLeft}
              label="Earlier rows"
              repeats
              disabled={page === 0}
              onClick={() => setPage(String(Math.min(page - 1, lastPage)))}
            />
            <IconButton
              icon={ChevronRight}
              label="Later rows"
              repeats
              disabled={page >= lastPage}
              onClick={() => setPage(String(page + 1))}
            />
          </>
        )}
      </div>
      <div className="card rows">
        {items.length === 0 && (
          <p className="muted">{error?.message ?? (value ? 'There are no such rows.' : 'Reading…')}</p>
        )}
        {items.map((item) => (
          <Row
            key={item.key}
            run={run}
            item={item}
            isOpen={open === item.key}
            onToggle={() => setOpen(open === item.key ? '' : item.key)}
          />
        ))}
      </div>
    </Section>
  );
}

export function Row(props: { run: RunSummary; item: ItemRecord; isOpen: boolean; onToggle(): void }) {
  const { run, item, isOpen, onToggle } = props;
  const { id: runId, dryRun, phases } = run;
  return (
    <div className="stack">
      <button type="button" className="row workflow-item" aria-expanded={isOpen} onClick={onToggle}>
        <strong className="truncate">
          <bdi>{item.key}</bdi>
        </strong>
        <bdi className="grow muted truncate">{summaryOf(item)}</bdi>
        {item.worker && <bdi className="small muted">{item.worker}</bdi>}
        {item.durationMs !== undefined && (
          <span className="small muted figures">{formatDuration(item.durationMs)}</span>
        )}
        <StatusBadge status={standingOf(item)} />
      </button>
      {isOpen && (
        <Outcome run={run} item={item}>
          <RecordCourse item={item} phases={phases} />
          {!dryRun && mayGoOn(item) && (
            <GoOn key={`on ${item.status}`} runId={runId} item={item} phases={phases} />
          )}
          {!dryRun && <Decisions key={item.status} runId={runId} item={item} />}
        </Outcome>
      )}
    </div>
  );
}

function summaryOf({ changed, failure, status, params, lines, progress }: ItemRecord): string {
  if (changed) return 'The sheet now has other values';
  if (failure && (status === 'failed' || status === 'needs_review')) {
    const at = status === 'needs_review' && progress?.at;
    return `${at ? `${placeLabel(at)}: ` : ''}${failureInBrief(failure)}`;
  }
  return [...(lines ? [count(lines.length, 'line')] : []), ...Object.values(params)]
    .join(' · ')
    .slice(0, 300);
}

function Decisions({
  runId,
  item: { key, status, spent, changed, progress },
}: {
  runId: string;
  item: ItemRecord;
}) {
  const [isSure, setSure] = useState(false);
  if (status === 'running' || (status === 'done' && !changed)) return null;
  const decide = (decision: RowDecision['decision']) => () => command('decideRow', { runId, key, decision });
  // Where part of it is stored, it goes on from a place.
  const mayRerun =
    status !== 'pending' && status !== 'failed' && !progress?.needsChoice && !progress?.checkpoint;
  const mayDouble = mayRerun && (spent ?? status === 'done');
  return (
    <div className="row wrap" role="group" aria-label="Decide about this row">
      <Button icon={Check} onClick={decide('done')}>
        Mark done
      </Button>
      {status !== 'done' && status !== 'skipped' && (
        <Button icon={SkipForward} onClick={decide('skip')}>
          Skip
        </Button>
      )}
      {mayRerun && (
        <Button icon={RotateCcw} disabled={mayDouble && !isSure} onClick={decide('rerun')}>
          Run it again
        </Button>
      )}
      {mayDouble && (
        <Checkbox checked={isSure} onChange={setSure}>
          I have looked, and the application does not have this row
        </Checkbox>
      )}
    </div>
  );
}
