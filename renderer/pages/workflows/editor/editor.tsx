import './editor.css';
import { Crosshair, Redo2, Save, Undo2 } from 'lucide-react';
import { useEffect, useEffectEvent, useRef, useState } from 'react';
import type { PointedControl, StepKind, WorkflowFile } from '../../../../host/contract/index.ts';
import { useHostQuery } from '../../../host/use-host-query.ts';
import { Badge, Button, hintFor, IconButton, Notice } from '../../../ui/index.ts';
import { useParam } from '../../../ui/route.ts';
import { Heading, Loading, workflowAddress } from '../parts.tsx';
import { DraftNotices } from './draft-notices.tsx';
import { Picker } from './picker.tsx';
import { Problems } from './problems.tsx';
import { StepsPane } from './steps-pane.tsx';
import { Trial } from './trial.tsx';
import { useDraft, type Draft } from './use-draft.ts';

export default function OpenEditor({ file }: { file: string }) {
  const { value, error } = useHostQuery('openWorkflow', { file });
  if (value) return <Editor opened={value} />;
  return (
    <>
      <Heading title="Workflow" about={<code>{file}</code>} />
      {error ? (
        <Notice tone="danger" title={error.message}>
          {hintFor(error)}
        </Notice>
      ) : (
        <Loading>Opening the editor…</Loading>
      )}
    </>
  );
}

/** Goes once to the line, or the phase and step, that the address names. */
function useFirstPlace({ code, outline }: Draft): void {
  const [[line], [name], [step]] = [useParam('line'), useParam('phase'), useParam('step')];
  const hasGone = useRef(false);
  useEffect(() => {
    const phase = outline?.phases.find((one) => one.name === name);
    const target = Number(line) || (phase?.steps[Number(step) - 1]?.lines[0] ?? phase?.line);
    if (!code || !target || hasGone.current) return;
    hasGone.current = true;
    code.goTo(target);
  }, [code, outline, line, name, step]);
}

function useSaveKey(save: () => unknown): void {
  const onKey = useEffectEvent((event: KeyboardEvent) => {
    if (!(event.ctrlKey || event.metaKey) || event.altKey || event.key.toLowerCase() !== 's') return;
    event.preventDefault();
    if (!event.repeat) save();
  });
  useEffect(() => {
    const listen = (event: KeyboardEvent) => onKey(event);
    addEventListener('keydown', listen);
    return () => removeEventListener('keydown', listen);
  }, []);
}

function Editor({ opened }: { opened: WorkflowFile }) {
  const { file, id, readOnly } = opened;
  const { holder, ...draft } = useDraft(opened);
  const { code, outline, isChanged } = draft;
  const [isPicking, setPicking] = useState(false);
  const [trial, setTrial] = useState<{ runId: string; title: string }>();
  const current = outline?.phases
    .flatMap(({ steps }) => steps)
    .find(({ lines: [first, last] }) => first <= draft.line && draft.line <= last);
  useFirstPlace(draft);
  useSaveKey(draft.save);

  const use = async (control: PointedControl, kind?: StepKind) => {
    const offset = code?.cursor ?? 0;
    if (
      await draft.apply(kind ? { type: 'addStep', offset, control, kind } : { type: 'aim', offset, control })
    )
      setPicking(false);
  };

  return (
    <div className="stack editor">
      <Heading
        title={id}
        about={<code>{file}</code>}
        back={{ address: workflowAddress(file), label: 'Back to the workflow' }}
      >
        {isChanged && <Badge tone="warning">Not saved</Badge>}
        {!readOnly && (
          <>
            <IconButton icon={Undo2} label="Undo" repeats onClick={() => code?.undo()} />
            <IconButton icon={Redo2} label="Redo" repeats onClick={() => code?.redo()} />
            <Button icon={Crosshair} aria-pressed={isPicking} onClick={() => setPicking(!isPicking)}>
              Pick a control
            </Button>
            <Button disabled={!isChanged} onClick={draft.discard}>
              Discard
            </Button>
            <Button variant="primary" icon={Save} disabled={!isChanged} title="Ctrl+S" onClick={draft.save}>
              Save
            </Button>
          </>
        )}
      </Heading>
      <DraftNotices opened={opened} draft={draft} />
      <div className="editor-panes">
        <StepsPane opened={opened} draft={draft} current={current} onTrial={setTrial} />
        <div className="card editor-text">
          {isPicking && <Picker intent={current?.intent} onUse={use} onClose={() => setPicking(false)} />}
          <div className="editor-code" ref={holder} hidden={isPicking} />
          {!isPicking && (
            <Problems
              file={file}
              findings={draft.findings}
              onShow={({ line, col }) => {
                code?.goTo(line, col);
                code?.focus();
              }}
              onFix={readOnly ? undefined : (finding) => code?.fix(finding)}
            />
          )}
          {trial && !isPicking && (
            <Trial
              key={trial.runId}
              {...trial}
              onMend={readOnly ? undefined : ({ mend }) => draft.apply({ type: 'mend', mend })}
              onClose={() => setTrial(undefined)}
            />
          )}
        </div>
      </div>
    </div>
  );
}
