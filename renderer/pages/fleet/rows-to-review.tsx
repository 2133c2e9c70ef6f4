import { Download } from 'lucide-react';
import { useState } from 'react';
import {
  isSameFleet,
  type FleetBatch,
  type FleetPlace,
  type RunSummary,
} from '../../../host/contract/index.ts';
import { run as command, useHost } from '../../host/store.ts';
import { useHostQuery } from '../../host/use-host-query.ts';
import { Button, count, Section, useSettled } from '../../ui/index.ts';
import { runAddress } from '../workflows/parts.tsx';
import { Row } from '../workflows/run-rows.tsx';

const ROWS_A_RUN = 20;

export function RowsToReview({ place, batches }: { place: FleetPlace; batches: FleetBatch[] }) {
  const active = useHost((host) => host.workflows?.active);
  const revision = useSettled(String(useHost((host) => host.workflows?.revision)), 1000);
  const all = useHostQuery('listRuns', {}, revision).value ?? [];
  const runs = all.filter(({ fleet, counts }) => isSameFleet(place, fleet) && counts.needs_review);
  const unfetched = batches.filter(
    ({ about, counts }) =>
      about &&
      !active?.some(({ id }) => id === about.run) &&
      counts.needs_review > (all.find(({ id }) => id === about.run)?.counts.needs_review ?? 0) &&
      (all.find(({ id }) => id === about.run)?.status ?? 'detached') === 'detached',
  );
  if (!runs.length && !unfetched.length) return null;
  return (
    <Section
      title="Rows to review"
      about="Input had gone out for these. Look in the application before you decide."
    >
      {unfetched.map(({ id, about, counts }) => (
        <div key={id} className="card padded row">
          <bdi className="grow">{`${about?.workflow} has ${count(counts.needs_review, 'row')} to review.`}</bdi>
          <Button icon={Download} onClick={() => command('followFleetBatch', { batch: id })}>
            Fetch them
          </Button>
        </div>
      ))}
      {runs.map((run) => (
        <RunToReview key={run.id} run={run} revision={revision} />
      ))}
    </Section>
  );
}

function RunToReview({ run, revision }: { run: RunSummary; revision: string }) {
  const [open, setOpen] = useState<string>();
  const { value } = useHostQuery(
    'readRows',
    { runId: run.id, status: 'needs_review', limit: ROWS_A_RUN },
    revision,
  );
  const { items = [], total = 0 } = value ?? {};
  return (
    <div className="card rows">
      <div className="row">
        <h3 className="grow truncate">
          <bdi>{run.name}</bdi>
        </h3>
        <a href={runAddress(run.id)}>
          {total > items.length ? `All ${count(total, 'row')}` : 'Open the run'}
        </a>
      </div>
      {items.map((item) => (
        <Row
          key={item.key}
          run={run}
          item={item}
          isOpen={open === item.key}
          onToggle={() => setOpen(open === item.key ? undefined : item.key)}
        />
      ))}
    </div>
  );
}
