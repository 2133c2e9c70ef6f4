import './step-list.css';
import { Check, CircleAlert, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import type { OutlinedPhase, OutlinedStep } from '../../../host/contract/index.ts';
import { Badge, bringIntoView, Button } from '../../ui/index.ts';

const roleWords = { finally: 'Runs even after a failure', verify: 'Looks the record up' };

interface Props {
  phases: OutlinedPhase[];
  current?: OutlinedStep;
  /** Without it, the steps are only to be read. */
  onChoose?(step: OutlinedStep): void;
  onDismiss?(step: OutlinedStep, doubt: string): unknown;
  /** What can be done with the current step. */
  tools?: ReactNode;
}

/** A workflow in plain words, with each warning at its step. */
export function StepList({ phases, ...rest }: Props) {
  return (
    <div className="card rows phase-list">
      {phases.map(({ name, steps, leadsTo, forEach, checkpoint, role }, index) => (
        <div key={index} className="stack tight">
          <div className="row wrap">
            <h3>
              <bdi>{name}</bdi>
            </h3>
            {forEach && <Badge>{forEach === 'lines' ? 'For each line' : `For each row of ${forEach}`}</Badge>}
            {checkpoint && <Badge>Checkpoint</Badge>}
            {role && <Badge>{roleWords[role]}</Badge>}
          </div>
          {steps.length === 0 && <bdi className="muted">{leadsTo ?? 'No steps'}</bdi>}
          <ol>
            {steps.map((step, at) => (
              <StepItem key={at} step={step} {...rest} />
            ))}
          </ol>
        </div>
      ))}
    </div>
  );
}

function StepItem({
  step,
  current,
  onChoose,
  onDismiss,
  tools,
}: Omit<Props, 'phases'> & { step: OutlinedStep }) {
  const { title, does, waitsFor, onlyIf, doubt, findings } = step;
  const isCurrent = step === current;
  const waits = waitsFor && `${does ? ', and wait' : 'Wait'} until ${waitsFor}`;
  const words = `${does ?? ''}${waits ?? ''}${onlyIf ? `, but only if ${onlyIf}` : ''}`;
  const face = (
    <>
      <span className="plain-step-number figures">{step.place.step + 1}</span>
      <span className="grow">
        <span className="row wrap tight">
          <bdi className="plain-step-title">{title}</bdi>
          {step.once && <Badge title="Once it has gone out, it is never repeated unasked.">Once</Badge>}
          {step.fragile && (
            <Badge tone="warning" title="It aims at a place, not a control, so a new layout can break it.">
              Fragile
            </Badge>
          )}
        </span>
        {words && words.toLowerCase() !== title.toLowerCase() && <bdi className="small muted">{words}.</bdi>}
      </span>
    </>
  );
  return (
    <li
      className="plain-step"
      aria-current={isCurrent ? 'step' : undefined}
      ref={isCurrent ? bringIntoView : undefined}
    >
      {onChoose ? (
        <button type="button" className="plain-step-face" onClick={() => onChoose(step)}>
          {face}
        </button>
      ) : (
        <div className="plain-step-face">{face}</div>
      )}
      {findings.map(({ severity, message }, index) => (
        <div
          key={index}
          className={`plain-step-note small tone-${severity === 'error' ? 'danger' : 'warning'}`}
        >
          {severity === 'error' ? <CircleAlert aria-label="Error" /> : <TriangleAlert aria-label="Warning" />}
          <bdi className="grow">{message}</bdi>
        </div>
      ))}
      {doubt && (
        <div className="plain-step-note small tone-warning">
          <TriangleAlert aria-label="Doubt" />
          <bdi className="grow">{doubt}</bdi>
          {onDismiss && (
            <Button
              icon={Check}
              aria-label={`Dismiss the doubt at “${title}”`}
              onClick={() => onDismiss(step, doubt)}
            >
              Dismiss
            </Button>
          )}
        </div>
      )}
      {isCurrent && tools}
    </li>
  );
}
