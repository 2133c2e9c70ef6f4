import './editor.css';
import { ChevronsDown, Crosshair, Play, Redo2, Save, Trash2, Undo2 } from 'lucide-react';
import { useEffect, useEffectEvent, useRef, useState } from 'react';
import {
  DeskhandError,
  type OutlinedStep,
  type PointedControl,
  type StepKind,
  type WorkflowFile,
} from '../../../../host/contract/index.ts';
import { operator } from '../../../host/store.ts';
import { useHostQuery } from '../../../host/use-host-query.ts';
import { Badge, Button, hintFor, IconButton, Notice, Problem } from '../../../ui/index.ts';
import { addressOf, useParam } from '../../../ui/route.ts';
import { ParamFields, type Values } from '../param-fields.tsx';
import { Heading, Loading, workflowAddress } from '../parts.tsx';
import { StepList } from '../step-list.tsx';
import { DraftNotices } from './draft-notices.tsx';
import { Picker } from './picker.tsx';
import { Problems } from './problems.tsx';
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
        <Steps opened={opened} draft={draft} current={current} onTrial={setTrial} />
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

interface StepsProps {
  opened: WorkflowFile;
  draft: Draft;
  current?: OutlinedStep;
  onTrial(trial: { runId: string; title: string }): void;
}

/** The list beside the text, from which a step is tried. */
function Steps({ opened: { file, readOnly }, draft, current, onTrial }: StepsProps) {
  const { outline, text, isOutlined, isBroken, findings } = draft;
  const [params, setParams] = useState<Values>({});
  const [line, setLine] = useState<Values>({});
  const [refusal, setRefusal] = useState<{ of: string; message: string }>();
  const values = useRef<HTMLDetailsElement>(null);
  const mayTry = isOutlined && !findings?.some(({ severity }) => severity === 'error');
  const asked = JSON.stringify([current?.place, params, line]);

  const attempt = ({ place, intent }: OutlinedStep, extent: 'step' | 'before') =>
    operator.call('tryDraft', { file, text, place, extent, params, line }).then(
      ({ runId }) =>
        onTrial({ runId, title: `${extent === 'step' ? 'Trying' : 'Running up to'} “${intent}”` }),
      (error) => {
        setRefusal({ of: asked, message: DeskhandError.from(error).message });
        if (values.current) values.current.open = true;
      },
    );

  if (!outline)
    return (
      <div className="editor-steps">
        <Loading>
          {isBroken ? 'The steps show here once the text can be read.' : 'Reading the steps…'}
        </Loading>
      </div>
    );
  return (
    <section className="stack editor-steps" aria-label="Steps" tabIndex={0}>
      {outline.params.length + outline.lines.length > 0 && (
        <details ref={values} className="card editor-values">
          <summary className="label">Values to try it with</summary>
          <div className="stack loose">
            <ParamFields params={outline.params} values={params} onChange={setParams} />
            <ParamFields params={outline.lines} values={line} onChange={setLine} />
          </div>
        </details>
      )}
      <StepList
        phases={outline.phases}
        current={current}
        onChoose={({ lines: [first] }) => draft.code?.goTo(first)}
        onDismiss={
          readOnly ? undefined : ({ place }, doubt) => draft.apply({ type: 'dismissDoubt', place, doubt })
        }
        tools={
          current && (
            <div className="stack tight plain-step-tools">
              <div className="row wrap tight">
                <Button
                  icon={Play}
                  disabled={!mayTry}
                  title="Does this one step, in the application as it is now"
                  onClick={() => attempt(current, 'step')}
                >
                  Try it
                </Button>
                <Button
                  icon={ChevronsDown}
                  disabled={!mayTry}
                  title="Runs from the start, and stops just before this step"
                  onClick={() => attempt(current, 'before')}
                >
                  Run to here
                </Button>
                {!readOnly && (
                  <IconButton
                    icon={Trash2}
                    label="Remove this step"
                    disabled={!isOutlined}
                    onClick={() =>
                      draft.apply({ type: 'removeStep', place: current.place, intent: current.intent })
                    }
                  />
                )}
              </div>
              <Problem>{refusal?.of === asked ? refusal.message : undefined}</Problem>
            </div>
          )
        }
      />
      {isBroken && (
        <p className="card small muted editor-behind">
          These are the steps from before the error in the text.
        </p>
      )}
      {!readOnly && outline.phases.every(({ steps, leadsTo }) => !steps.length && !leadsTo) && (
        <p className="muted">
          Open the application, and choose <strong>Pick a control</strong> to add the first step. Or{' '}
          <a href={addressOf('teach')}>teach the task</a> by doing it once.
        </p>
      )}
    </section>
  );
}
