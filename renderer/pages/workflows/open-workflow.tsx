import { Eye, Pencil, RefreshCw } from 'lucide-react';
import { useState } from 'react';
import type { Finding, OutlinedStep, WorkflowFile } from '../../../host/contract/index.ts';
import { operator, showFailure } from '../../host/store.ts';
import { useHostQuery } from '../../host/use-host-query.ts';
import { count, IconButton, MenuButton, Notice, Section } from '../../ui/index.ts';
import { addressOf, useParam } from '../../ui/route.ts';
import { NameForm } from './name-form.tsx';
import { editAddress, Heading, Loading, OutdatedRules, workflowAddress } from './parts.tsx';
import { RunForm, RunFormLike } from './run-form.tsx';
import { StepList } from './step-list.tsx';
import { forgetDraft, keptDraft, moveDraft } from './kept-drafts.ts';

export function OpenWorkflow({ file }: { file: string }) {
  const [revision, setRevision] = useState(0);
  const [outdated, setOutdated] = useState<string[]>([]);
  const [like] = useParam('like');
  const { value: opened } = useHostQuery('openWorkflow', { file }, revision);
  const { value: check, error } = useHostQuery('checkDraft', { file }, revision);
  const reload = () => setRevision((last) => last + 1);
  const { findings = [], outline } = check ?? {};
  const steps = outline?.phases.flatMap((phase) => phase.steps) ?? [];
  const atSteps = new Set(steps.flatMap((step) => step.findings.map(({ path }) => path)));
  const isAtStep = (finding: Finding) =>
    finding.file === file &&
    finding.severity === 'warning' &&
    (atSteps.has(finding.path) || finding.path.endsWith('].doubt'));
  const doubted = steps.filter((step) => step.doubt ?? step.findings.some(isAtStep)).length;

  const dismiss = ({ place }: OutlinedStep, doubt: string) =>
    operator
      .call('editWorkflow', { file, edit: { type: 'dismissDoubt', place, doubt } })
      .then((saved) => setOutdated([...outdated, ...saved.outdated]), showFailure)
      .finally(reload);

  return (
    <>
      <FileHeading file={file} opened={opened} onReload={reload} />
      {error && (
        <Notice tone="danger" title={error.message}>
          {error.hint}
        </Notice>
      )}
      {!check && !error && <Loading>Reading the workflow…</Loading>}
      {keptDraft(file) && (
        <Notice tone="accent" title="You have changes that are not saved.">
          A run uses the saved text. <a href={editAddress(file)}>Go on editing</a>
        </Notice>
      )}
      {outdated.length > 0 && (
        <Notice tone="warning">
          <OutdatedRules names={outdated} />
        </Notice>
      )}
      {findings.map(
        (finding, index) => !isAtStep(finding) && <FindingNotice key={index} finding={finding} />,
      )}
      {doubted > 0 && (
        <Notice tone="warning" title={`Look at ${count(doubted, 'step')} before you rely on it.`}>
          Each is marked under “What it does”.
        </Notice>
      )}
      {outline && (
        <div className="workflow-columns">
          {!findings.some(({ severity }) => severity === 'error') && (
            <Section title="Run it" about={outline.description && <bdi>{outline.description}</bdi>}>
              {like ? (
                <RunFormLike runId={like} file={file} outline={outline} />
              ) : (
                <RunForm file={file} outline={outline} />
              )}
            </Section>
          )}
          <Section title="What it does">
            <StepList phases={outline.phases} onDismiss={opened?.readOnly ? undefined : dismiss} />
          </Section>
        </div>
      )}
    </>
  );
}

/** What can be done with the file as a whole. */
function FileHeading({ file, opened, onReload }: { file: string; opened?: WorkflowFile; onReload(): void }) {
  const [naming, setNaming] = useState<'rename' | 'duplicate'>();
  const name = opened?.id.split('/').at(-1) ?? '';
  const rename = async (to: string) => {
    const renamed = await operator.call('renameWorkflow', { file, name: to });
    moveDraft(file, renamed.file);
    setNaming(undefined);
    location.replace(workflowAddress(renamed.file));
  };
  const duplicate = async (as: string) =>
    (location.hash = workflowAddress(
      (await operator.call('createWorkflow', { name: as, copyOf: file })).file,
    ));
  const remove = () =>
    operator.call('deleteWorkflow', { file }).then(({ key }) => {
      forgetDraft(file);
      location.replace(addressOf('workflows', { deleted: key }));
    }, showFailure);
  const items = [
    { label: 'Duplicate', onSelect: () => setNaming('duplicate') },
    ...(opened?.own
      ? [
          { label: 'Rename', onSelect: () => setNaming('rename') },
          { label: 'Delete', onSelect: remove },
        ]
      : []),
  ];
  const Icon = opened?.readOnly ? Eye : Pencil;
  return (
    <>
      <Heading title={opened?.id ?? 'Workflow'} about={<code>{file}</code>}>
        <IconButton icon={RefreshCw} label="Read the file again" onClick={onReload} />
        {opened && (
          <>
            <MenuButton items={items}>More</MenuButton>
            <a className="button plain" href={editAddress(file)}>
              <Icon aria-hidden />
              {opened.readOnly ? 'See its text' : 'Edit'}
            </a>
          </>
        )}
      </Heading>
      {naming && (
        <NameForm
          key={naming}
          {...(naming === 'rename'
            ? { label: 'New name', verb: 'Rename', initial: name, onName: rename }
            : { label: 'Name of the copy', verb: 'Duplicate', initial: `${name} copy`, onName: duplicate })}
          onCancel={() => setNaming(undefined)}
        />
      )}
    </>
  );
}

function FindingNotice({ finding }: { finding: Finding }) {
  const { severity, message, file, line, col, end_col, source, suggestion } = finding;
  return (
    <Notice tone={severity === 'error' ? 'danger' : 'warning'} title={message}>
      <a className="small" href={editAddress(file, { fileLine: line })}>{`${file}:${line}:${col}`}</a>
      <pre className="workflow-text">
        {source.slice(0, col - 1)}
        <mark>{source.slice(col - 1, end_col - 1)}</mark>
        {source.slice(end_col - 1)}
      </pre>
      {suggestion}
    </Notice>
  );
}
