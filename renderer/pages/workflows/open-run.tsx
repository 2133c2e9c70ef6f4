import { Pause, Play, StepForward, Workflow, X } from 'lucide-react';
import { mayDouble, type RunSummary } from '../../../host/contract/index.ts';
import { run as command } from '../../host/store.ts';
import { Button, formatDate, formatDuration } from '../../ui/index.ts';
import { BatchControls } from './batch-controls.tsx';
import { FailureReport } from './failure.tsx';
import { Outcome } from './outcome.tsx';
import { Counts, Heading, RunBadge, workflowAddress } from './parts.tsx';
import { GoOn, mayGoOn, placeLabel, RecordCourse } from './record.tsx';
import { Rerun } from './rerun.tsx';
import { RunLog } from './run-log.tsx';
import { Rows } from './run-rows.tsx';
import { useRun } from './use-run.ts';

export function OpenRun({ runId }: { runId: string }) {
  const { live, detail, error, revision } = useRun(runId);
  if (!detail) return <Heading title="Run" about={error?.message ?? 'Reading the run…'} />;
  const run = live ?? detail;
  const [only] = detail.rows ? [] : detail.items;
  return (
    <>
      <Heading
        title={run.name}
        about={
          <>
            {formatDate(run.startedAt)} · <bdi>{run.client}</bdi>
            {run.endedAt && ` · ${formatDuration(run.activeMs ?? run.endedAt - run.startedAt)}`}
            {run.rows && (
              <>
                {' '}
                · <Counts run={run} />
              </>
            )}
          </>
        }
      >
        <RunBadge run={run} />
        {run.file && (
          <a className="button plain" href={workflowAddress(run.file, run.rows ? undefined : runId)}>
            <Workflow aria-hidden />
            Open the workflow
          </a>
        )}
      </Heading>
      {run.rows && <BatchControls run={run} isLive={!!live} />}
      {live && !run.rows && <Progress run={live} />}
      {!live && detail.failure && !only?.failure && <FailureReport failure={detail.failure} />}
      {only && (only.status !== 'pending' || only.decided) && only.status !== 'running' && (
        <div className="card padded">
          <Outcome run={run} item={only}>
            <RecordCourse item={only} phases={run.phases} />
            {!live && run.file && !run.dryRun && mayGoOn(only) && (
              <GoOn key={only.status} runId={runId} item={only} phases={run.phases} />
            )}
          </Outcome>
        </div>
      )}
      {!live && detail.status !== 'running' && <Rerun run={detail} />}
      {!live && run.file && only?.status === 'needs_review' && mayDouble(only) && !mayGoOn(only) && (
        <p className="muted">
          If the application does not have it, you can{' '}
          <a href={workflowAddress(run.file, runId)}>change its values and start anew</a>.
        </p>
      )}
      {detail.rows && <Rows run={run} revision={revision} />}
      <RunLog lines={detail.log} file={detail.logFile} />
    </>
  );
}

function Progress({ run: { id: runId, status, position } }: { run: RunSummary }) {
  const control = (action: 'pause' | 'step' | 'continue' | 'cancel') => () =>
    command('controlRun', { runId, action });
  const paused = status === 'paused';
  return (
    <div className="card padded row wrap">
      <div className="grow" role="status">
        <p className="label">
          {position && (
            <bdi>{`${paused ? 'Next: ' : ''}${position.key && `${position.key} · `}${placeLabel(position)} · step ${position.step} of ${position.steps}`}</bdi>
          )}
        </p>
        <strong>
          <bdi>
            {position?.intent ?? (status === 'waiting' ? 'Answer the request to start it.' : 'Starting…')}
          </bdi>
        </strong>
        {position && status === 'waiting' && <p>Answer the request to let it go on.</p>}
      </div>
      <Button icon={StepForward} repeats disabled={status === 'waiting'} onClick={control('step')}>
        Next step
      </Button>
      <Button icon={paused ? Play : Pause} onClick={control(paused ? 'continue' : 'pause')}>
        {paused ? 'Continue' : 'Pause'}
      </Button>
      <Button icon={X} variant="danger" onClick={control('cancel')}>
        Cancel run
      </Button>
    </div>
  );
}
