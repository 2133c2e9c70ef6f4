import './workflows.css';
import { Workflow } from 'lucide-react';
import type { LibraryEntry, RunSummary } from '../../../host/contract/index.ts';
import { useHost } from '../../host/store.ts';
import { useHostQuery } from '../../host/use-host-query.ts';
import { useRoute } from '../../ui/route.ts';
import { Badge, EmptyState, formatDate, Notice, Section, useSettled } from '../../ui/index.ts';
import { BatchSetup, MendSheet } from './batch-setup.tsx';
import { OpenRun } from './open-run.tsx';
import { OpenWorkflow } from './open-workflow.tsx';
import { Counts, runAddress, RunBadge, subjectOf, workflowAddress } from './parts.tsx';

export function WorkflowsPage() {
  const subject = subjectOf(useRoute().item);
  if (subject?.kind === 'run') return <OpenRun key={subject.id} runId={subject.id} />;
  if (subject?.kind === 'batch') return <BatchSetup key={subject.id} workflow={subject.id} />;
  if (subject?.kind === 'mend') return <MendSheet key={subject.id} runId={subject.id} />;
  return subject ? <OpenWorkflow key={subject.id} file={subject.id} /> : <Overview />;
}

function Overview() {
  const state = useHost((host) => host.workflows);
  const library = useHostQuery('listWorkflows', {});
  const stored = useHostQuery('listRuns', {}, useSettled(state?.revision, 1000));
  const active = state?.active ?? [];
  const runs = [...active, ...(stored.value ?? []).filter((run) => !active.some(({ id }) => id === run.id))];
  const error = library.error ?? stored.error;
  return (
    <>
      {error && <Notice tone="danger" title={error.message} />}
      <div className="workflow-columns">
        <Section
          title="Library"
          about={
            library.value && (
              <>
                Yours are read from <code>{library.value.folder}</code>.
              </>
            )
          }
        >
          <div className="card rows">
            {library.value?.entries.map((entry) => (
              <EntryRow key={entry.file} entry={entry} />
            ))}
          </div>
        </Section>
        <Section title="Runs" about="From here, the command line and agents.">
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
    </>
  );
}

function EntryRow({ entry }: { entry: LibraryEntry }) {
  return (
    <a className="workflow-link" href={workflowAddress(entry.file)}>
      <span className="row">
        <strong className="truncate">
          <bdi>{entry.id}</bdi>
        </strong>
        {!entry.builtIn && <Badge tone="accent">Yours</Badge>}
        {entry.findings.some(({ severity }) => severity === 'error') && (
          <Badge tone="danger">Has errors</Badge>
        )}
      </span>
      <bdi className="small muted truncate">{entry.description}</bdi>
    </a>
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
