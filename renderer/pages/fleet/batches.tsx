import { List, OctagonX, Play } from 'lucide-react';
import { rowProgress, type FleetBatch } from '../../../host/contract/index.ts';
import { operator, showFailure } from '../../host/store.ts';
import { Badge, Button, formatDate, formatDuration, Section, type Tone } from '../../ui/index.ts';
import { addressOf } from '../../ui/route.ts';
import { Counts, runAddress } from '../workflows/parts.tsx';

interface Controls {
  isPoolStopped: boolean;
  control(action: 'stop' | 'resume', batch: string): Promise<void>;
}

const looks: Record<FleetBatch['status'], [string, Tone]> = {
  running: ['Running', 'accent'],
  stopped: ['Stopped', 'danger'],
  finished: ['Finished', 'good'],
};

export function Batches({ batches, ...controls }: { batches: FleetBatch[] } & Controls) {
  return (
    <Section title="Batches">
      <div className="card rows">
        {!batches.length && (
          <p className="muted">
            None is queued. Open a <a href={addressOf('workflows')}>workflow</a>, give it a sheet, and choose{' '}
            <strong>Run in the fleet</strong>.
          </p>
        )}
        {batches.map((batch) => (
          <Batch key={batch.id} batch={batch} {...controls} />
        ))}
      </div>
    </Section>
  );
}

function Batch({ batch, isPoolStopped, control }: { batch: FleetBatch } & Controls) {
  const { id, about, status, startedAt, rowMs } = batch;
  const { over, total, leftMs } = rowProgress(batch);
  const [word, tone] = looks[status];
  const open = () =>
    operator
      .call('followFleetBatch', { batch: id })
      .then(({ runId }) => location.assign(runAddress(runId)), showFailure);
  return (
    <div className="stack" role="group" aria-label={about?.workflow ?? id}>
      <div className="row wrap">
        <div className="grow">
          <h3 className="truncate">
            <bdi>{about?.workflow ?? 'Sealed with another key'}</bdi>
          </h3>
          <p className="small muted truncate">
            <bdi>{[about?.sheet, about?.by, formatDate(startedAt)].filter(Boolean).join(' · ')}</bdi>
          </p>
        </div>
        <Badge tone={tone}>{word}</Badge>
        {about && (
          <Button icon={List} onClick={open}>
            Rows
          </Button>
        )}
        {status === 'running' && (
          <Button variant="danger" icon={OctagonX} onClick={() => control('stop', id)}>
            Stop
          </Button>
        )}
        {status === 'stopped' && !isPoolStopped && (
          <Button variant="primary" icon={Play} onClick={() => control('resume', id)}>
            Resume
          </Button>
        )}
      </div>
      <progress className="workflow-progress" aria-label="Rows that are over" value={over} max={total || 1} />
      <div className="row wrap small muted figures">
        <span className="grow">
          <Counts run={batch} />
        </span>
        {!!rowMs && `${(60_000 / rowMs).toLocaleString('en', { maximumSignificantDigits: 2 })} rows a minute`}
        {!!leftMs && ` · about ${formatDuration(Math.max(1000, leftMs))} left`}
      </div>
    </div>
  );
}
