import { Plus, Undo2 } from 'lucide-react';
import { useState } from 'react';
import type { LibraryEntry } from '../../../host/contract/index.ts';
import { operator, showFailure } from '../../host/store.ts';
import { useHostQuery } from '../../host/use-host-query.ts';
import { Badge, Button, count, formatDate, Notice, Section } from '../../ui/index.ts';
import { useParam } from '../../ui/route.ts';
import { NameForm } from './name-form.tsx';
import { editAddress, Loading, workflowAddress } from './parts.tsx';

export function Library() {
  const { value: library, error } = useHostQuery('listWorkflows', {});
  const { value: deleted = [] } = useHostQuery('listDeletedWorkflows', {});
  const [isNaming, setNaming] = useState(false);
  const [deletedKey] = useParam('deleted');
  const justDeleted = deleted.find(({ key }) => key === deletedKey);
  const create = async (name: string) =>
    (location.hash = editAddress((await operator.call('createWorkflow', { name })).file));
  const restore = (key: string) =>
    operator
      .call('restoreWorkflow', { key })
      .then(({ file }) => (location.hash = workflowAddress(file)), showFailure);
  return (
    <Section
      title="Library"
      about="Yours, and those that come with Deskhand."
      actions={
        <Button icon={Plus} onClick={() => setNaming(true)}>
          New workflow
        </Button>
      }
    >
      {isNaming && (
        <NameForm
          label="Name of the new workflow"
          verb="Create"
          onName={create}
          onCancel={() => setNaming(false)}
        />
      )}
      {justDeleted && (
        <Notice
          tone="accent"
          actions={
            <Button icon={Undo2} autoFocus onClick={() => restore(justDeleted.key)}>
              Undo
            </Button>
          }
        >
          <bdi>{justDeleted.id}</bdi> is deleted.
        </Notice>
      )}
      {error && <Notice tone="danger" title={error.message} />}
      {!library && !error && <Loading>Reading the library…</Loading>}
      {library && (
        <>
          <div className="card rows">
            {library.entries.map((entry) => (
              <EntryRow key={entry.file} entry={entry} />
            ))}
          </div>
          <p className="small muted">
            Yours are kept in <code>{library.folder}</code>
          </p>
        </>
      )}
      {deleted.length > 0 && (
        <details className="stack">
          <summary className="label">Deleted workflows</summary>
          <ul className="card rows">
            {deleted.map(({ key, id, deletedAt }) => (
              <li key={key} className="row">
                <bdi className="grow truncate">{id}</bdi>
                <span className="small muted figures">{formatDate(deletedAt)}</span>
                <Button aria-label={`Restore ${id}`} onClick={() => restore(key)}>
                  Restore
                </Button>
              </li>
            ))}
          </ul>
        </details>
      )}
    </Section>
  );
}

function EntryRow({ entry: { id, file, builtIn, findings, description } }: { entry: LibraryEntry }) {
  const isBroken = findings.some(({ severity }) => severity === 'error');
  return (
    <a className="workflow-link" href={workflowAddress(file)}>
      <span className="row">
        <strong className="truncate">
          <bdi>{id}</bdi>
        </strong>
        {!builtIn && <Badge tone="accent">Yours</Badge>}
        {isBroken && <Badge tone="danger">Has errors</Badge>}
        {!isBroken && findings.length > 0 && (
          <Badge tone="warning">{count(findings.length, 'warning')}</Badge>
        )}
      </span>
      <bdi className="small muted truncate">{description}</bdi>
    </a>
  );
}
