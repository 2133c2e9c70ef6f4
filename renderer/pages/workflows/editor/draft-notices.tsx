import { useState } from 'react';
import type { Conflict, WorkflowFile } from '../../../../host/contract/index.ts';
import { operator, useHost } from '../../../host/store.ts';
import { useHostQuery } from '../../../host/use-host-query.ts';
import { Button, Notice } from '../../../ui/index.ts';
import { forgetDraft } from '../kept-drafts.ts';
import { NameForm } from '../name-form.tsx';
import { editAddress, OutdatedRules } from '../parts.tsx';
import type { Draft } from './use-draft.ts';

/** What saving would do, has done, or could not do. */
export function DraftNotices({ opened, draft }: { opened: WorkflowFile; draft: Draft }) {
  const { file, readOnly } = opened;
  const { conflict, isChanged, outdated, outline, base } = draft;
  const policy = useHost((state) => state.policy.revision);
  const { value: ruled = [] } = useHostQuery('rulesOnWorkflow', { file }, `${policy} ${base}`);
  const { value: saved } = useHostQuery('checkDraft', { file }, base);
  const savedName = saved?.outline?.name;
  return (
    <>
      {(readOnly ?? draft.refusal) && <CopyInstead opened={opened} draft={draft} />}
      {conflict && <ConflictChoice conflict={conflict} onChoose={(text) => draft.settle(conflict, text)} />}
      {isChanged && ruled.length > 0 && (
        <Notice tone="warning">
          Once you save, the standing rule for <bdi>{ruled.join(', ')}</bdi> will no longer match, since it is
          for one exact text. You can then approve the new text on the Access page.
        </Notice>
      )}
      {outdated.length > 0 && ruled.length === 0 && (
        <Notice tone="warning">
          <OutdatedRules names={outdated} />
        </Notice>
      )}
      {isChanged && savedName && outline && savedName !== outline.name && (
        <Notice tone="warning">
          Sheets that <bdi>{savedName}</bdi> has run are remembered under that name. With another, their rows
          would be entered again. To change only what the library calls it, choose Rename on the workflow’s
          page.
        </Notice>
      )}
    </>
  );
}

/** For a file that cannot be written: it is Deskhand's own, is read-only, or has gone. */
function CopyInstead({ opened: { file, id, readOnly }, draft }: { opened: WorkflowFile; draft: Draft }) {
  const [isNaming, setNaming] = useState(false);
  const copy = async (name: string) => {
    const made = await operator.call('createWorkflow', { name, copyOf: file, text: draft.text });
    forgetDraft(file);
    location.hash = editAddress(made.file);
  };
  if (isNaming)
    return (
      <NameForm
        label="Name of the copy"
        verb="Create"
        initial={`${id.split('/').at(-1)} copy`}
        onName={copy}
        onCancel={() => setNaming(false)}
      />
    );
  return (
    <Notice
      tone={readOnly ? 'neutral' : 'danger'}
      title={readOnly ? undefined : 'Nothing was saved.'}
      actions={<Button onClick={() => setNaming(true)}>{readOnly ? 'Edit a copy' : 'Save a copy'}</Button>}
    >
      {readOnly ?? draft.refusal}
    </Notice>
  );
}

function ConflictChoice({ conflict, onChoose }: { conflict: Conflict; onChoose(text: string): unknown }) {
  const sides = [
    { side: 'mine', title: 'Yours', verb: 'Save with my lines', text: conflict.withMine },
    { side: 'theirs', title: 'In the file now', verb: 'Save with those lines', text: conflict.withTheirs },
  ] as const;
  return (
    <Notice tone="danger" title="Nothing was saved: the same lines have been changed elsewhere.">
      <p>Choose which to keep. All other changes, yours and theirs, are kept either way.</p>
      <div className="editor-conflict">
        {sides.map(({ side, title, verb, text }) => (
          <div key={side} className="stack">
            <pre className="card" tabIndex={0} role="group" aria-label={title}>
              <span className="label">{title}</span>
              {conflict.places.map((place) => `\n${place[side] || '(removed)'}`).join('\n…')}
            </pre>
            <Button onClick={() => onChoose(text)}>{verb}</Button>
          </div>
        ))}
      </div>
    </Notice>
  );
}
