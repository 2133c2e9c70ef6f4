import { Pause, Play, RotateCcw, StepForward, X } from 'lucide-react';
import { useState } from 'react';
import { mayDouble, type RunDetail, type RunSummary } from '../../../host/contract/index.ts';
import { run as command, useHost } from '../../host/store.ts';
import { useHostQuery } from '../../host/use-host-query.ts';
import {
  Button,
  Checkbox,
  count,
  formatDate,
  formatDuration,
  hintFor,
  Notice,
  Section,
  useSettled,
} from '../../ui/index.ts';
import { BatchControls } from './batch-controls.tsx';
import { Outcome } from './outcome.tsx';
import { Counts, Heading, ParamFields, RunBadge } from './parts.tsx';
import { GoOn, mayGoOn, placeLabel, RecordCourse } from './record.tsx';
import { Rows } from './run-rows.tsx';

export function OpenRun({ runId }: { runId: string }) {
  const state = useHost((host) => host.workflows);
  const live = state?.active.find(({ id }) => id === runId);
  const revision = useSettled(JSON.stringify([state?.revision, live?.status, live?.position]), 400);
  const { value: detail, error } = useHostQuery('readRun', { runId }, revision);
  if (!detail) return <Heading title="Run" about={error?.message} />;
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
      </Heading>
      {run.rows && <BatchControls run={run} isLive={!!live} />}
      {live && !run.rows && <Progress run={live} />}
      {!live && detail.failure && !only?.failure && (
        <Notice tone="danger" title={detail.failure.message}>
          <span className="workflow-lines">{hintFor(detail.failure)}</span>
        </Notice>
      )}
      {!live && detail.status !== 'running' && <Rerun run={detail} />}
      {only && (only.status !== 'pending' || only.decided) && only.status !== 'running' && (
        <div className="card padded">
          <Outcome runId={runId} item={only}>
            <RecordCourse item={only} phases={run.phases} />
            {!live && run.file && !run.dryRun && mayGoOn(only) && (
              <GoOn key={only.status} runId={runId} item={only} phases={run.phases} />
            )}
          </Outcome>
        </div>
      )}
      {detail.rows && <Rows run={run} revision={revision} />}
      <Section title="Log" about={<code>{detail.logFile}</code>}>
        <pre className="card padded workflow-text workflow-log" tabIndex={0}>
          {detail.log
            .filter((line) => !line.includes('[DEBUG]'))
            .map((line) => line.replace(/^\[\S+\] \[INFO\] |^\[\S+\] /, ''))
            .join('\n')}
        </pre>
      </Section>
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

function describeDue({ counts: { failed, pending }, rows, items }: RunDetail): string {
  if (!rows)
    return items[0]?.decided ? 'It is ready to go on.' : 'It can be run safely: no input had gone out.';
  const parts = [
    failed && `${count(failed, 'row')} failed before any input went out.`,
    pending && `${count(pending, 'row')} still to run.`,
    rows.uploadedAs ? 'The values are those of the last upload.' : 'The sheet is read again first.',
  ];
  return parts.filter(Boolean).join(' ');
}

function Rerun({ run }: { run: RunDetail }) {
  const [params, setParams] = useState<Record<string, string>>({});
  const [reviewed, setReviewed] = useState(false);
  const safe = run.counts.failed + run.counts.pending;
  // Each row of a batch is reviewed by itself.
  const reviewable = run.rows
    ? 0
    : run.items.filter((item) => item.status === 'needs_review' && !mayDouble(item)).length;
  if (!run.file || run.dryRun || safe + reviewable === 0) return null;
  const due = safe + (reviewed ? reviewable : 0);
  return (
    <form
      className="card padded stack"
      aria-label="Rerun"
      onSubmit={(event) => {
        event.preventDefault();
        void command('rerunFailed', { runId: run.id, params, reviewed }).then(() => setReviewed(false));
      }}
    >
      <ParamFields
        params={run.secretParams.map((name) => ({ name, secret: true }))}
        values={params}
        onChange={setParams}
      />
      <div className="row wrap">
        <div className="grow">
          {safe > 0 && <p>{describeDue(run)}</p>}
          {reviewable > 0 && (
            <Checkbox checked={reviewed} onChange={setReviewed}>
              I have checked the application: rerun it, although input had gone out
            </Checkbox>
          )}
        </div>
        <Button type="submit" variant="primary" icon={RotateCcw} disabled={due === 0}>
          {(run.rows ?? run.items[0]?.decided) && run.counts.pending ? 'Run the rest' : 'Rerun the failed'}
        </Button>
      </div>
    </form>
  );
}
