import { ChevronsDown, Play, Trash2 } from 'lucide-react';
import { useRef, useState } from 'react';
import { messageOf, type OutlinedStep, type WorkflowFile } from '../../../../host/contract/index.ts';
import { operator } from '../../../host/store.ts';
import { Button, IconButton, Problem } from '../../../ui/index.ts';
import { addressOf } from '../../../ui/route.ts';
import { ParamFields, type Values } from '../param-fields.tsx';
import { Loading } from '../parts.tsx';
import { StepList } from '../step-list.tsx';
import type { Draft } from './use-draft.ts';

interface Props {
  opened: WorkflowFile;
  draft: Draft;
  current?: OutlinedStep;
  onTrial(trial: { runId: string; title: string }): void;
}

/** The list beside the text, from which a step is tried. */
export function StepsPane({ opened: { file, readOnly }, draft, current, onTrial }: Props) {
  const { outline, text, isOutlined, isBroken, findings } = draft;
  const [params, setParams] = useState<Values>({});
  const [line, setLine] = useState<Values>({});
  const [refusal, setRefusal] = useState<{ of: string; message: string }>();
  const values = useRef<HTMLDetailsElement>(null);
  const mayTry = isOutlined && !findings?.some(({ severity }) => severity === 'error');
  const asked = JSON.stringify([current?.place, params, line]);

  const attempt = ({ place, title }: OutlinedStep, extent: 'step' | 'before') =>
    operator.call('tryDraft', { file, text, place, extent, params, line }).then(
      ({ runId }) =>
        onTrial({ runId, title: `${extent === 'step' ? 'Trying' : 'Running up to'} “${title}”` }),
      (error) => {
        setRefusal({ of: asked, message: messageOf(error) });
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
