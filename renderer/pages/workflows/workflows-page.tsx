import './workflows.css';
import { Workflow } from 'lucide-react';
import { lazy, Suspense } from 'react';
import type { RunSummary } from '../../../host/contract/index.ts';
import { useHost } from '../../host/store.ts';
import { useHostQuery } from '../../host/use-host-query.ts';
import { useRoute } from '../../ui/route.ts';
import { EmptyState, formatDate, Notice, Section, useSettled } from '../../ui/index.ts';
import { BatchSetup, MendSheet } from './batch-setup.tsx';
import { Library } from './library.tsx';
import { OpenRun } from './open-run.tsx';
import { OpenWorkflow } from './open-workflow.tsx';
import { Counts, Loading, runAddress, RunBadge, subjectOf } from './parts.tsx';

/** CodeMirror is as large as all the rest, so it is loaded only when it is needed. */
const Editor = lazy(() => import('./editor/editor.tsx'));

export function WorkflowsPage() {
  const subject = subjectOf(useRoute().item);
  if (subject?.kind === 'run') return <OpenRun key={subject.id} runId={subject.id} />;
  if (subject?.kind === 'edit')
    return (
      <Suspense fallback={<Loading>Opening the editor…</Loading>}>
        <Editor key={subject.id} file={subject.id} />
      </Suspense>
    );
  if (subject?.kind === 'batch') return <BatchSetup key={subject.id} workflow={subject.id} />;
  if (subject?.kind === 'mend') return <MendSheet key={subject.id} runId={subject.id} />;
  return subject ? <OpenWorkflow key={subject.id} file={subject.id} /> : <Overview />;
}

function Overview() {
  const state = useHost((host) => host.workflows);
  const stored = useHostQuery('listRuns', {}, useSettled(state?.revision, 1000));
  const active = state?.active ?? [];
  const runs = [...active, ...(stored.value ?? []).filter((run) => !active.some(({ id }) => id === run.id))];
  return (
    <div className="workflow-columns">
      <Library />
      <Section title="Runs" about="From here, the command line and agents.">
        {stored.error && <Notice tone="danger" title={stored.error.message} />}
        {!stored.value && !stored.error && runs.length === 0 && <Loading>Reading the runs…</Loading>}
        {stored.value && runs.length === 0 && (
          <EmptyState icon={Workflow} title="Nothing has run yet">
            Choose a workflow, or open a recording and promote it to one.
          </EmptyState>
        )}
        {runs.length > 0 && (
          <div className="card rows">
            {runs.map((run) => (
              <RunRow key={run.id} run={run} />
            ))}
          </div>
        )}
      </Section>
    </div>
  );
}

function RunRow({ run }: { run: RunSummary }) {
  return (
    <a className="workflow-link" href={runAddress(run.id)}>
      <span className="row">
        <strong className="grow truncate">
          <bdi>{run.name}</bdi>
        </strong>
        <RunBadge run={run} />
      </span>
      <span className="small muted truncate">
        {formatDate(run.startedAt)} · <bdi>{run.client}</bdi>
        {run.rows && (
          <>
            {' '}
            · <Counts run={run} />
          </>
        )}
      </span>
    </a>
  );
}
