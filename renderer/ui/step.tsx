import {
  Check,
  CircleAlert,
  CircleDashed,
  CircleSmall,
  SkipForward,
  UserRound,
  VideoOff,
} from 'lucide-react';
import type { ReactNode } from 'react';
import type { Effect, Route, StepRow, StepView } from '../../host/contract/index.ts';
import { adviceOn } from './advice.ts';
import { formatDuration, formatTime } from './format.ts';
import { Badge, CopyButton, Facts, Notice } from './surfaces.tsx';

type Step = Omit<StepView, 'id' | 'log'>;
type Brief = Pick<Step, 'verb' | 'target' | 'durationMs' | 'effect'> &
  Partial<Pick<StepRow, 'by' | 'error' | 'unfilmed'>>;

const routeWords: Record<Route, string> = {
  semantic: 'Through accessibility',
  foreground: 'By the real pointer and keyboard',
  background: 'By input posted to the window',
  browser: 'Through the browser',
};

const effectWords: Record<Effect, string> = {
  confirmed: 'Confirmed: read back from the application',
  unverified: 'Unverified: sent, but not read back',
  skipped: 'Skipped: a dry run',
};

function outcomeOf({ by, error, durationMs, effect }: Brief) {
  if (by === 'operator') return { Icon: UserRound, tone: 'warning', word: 'Decision' };
  if (error) return { Icon: CircleAlert, tone: 'danger', word: 'Failed' };
  if (durationMs === undefined) return { Icon: CircleDashed, tone: 'accent', word: 'Running' };
  if (effect === 'confirmed') return { Icon: Check, tone: 'good', word: 'Confirmed' };
  if (effect === 'skipped') return { Icon: SkipForward, tone: 'warning', word: 'Skipped' };
  return { Icon: CircleSmall, tone: 'neutral', word: effect ? 'Unverified' : 'Done' };
}

/** A step in one line: outcome, verb, target and duration. */
export function StepSummary({ step }: { step: Brief }) {
  const { Icon, tone, word } = outcomeOf(step);
  return (
    <span className={`step-line row tone-${tone}`}>
      <Icon role="img" aria-label={word} aria-hidden={false} />
      <strong>{step.verb}</strong>
      <bdi className="muted grow truncate">{step.target}</bdi>
      {step.unfilmed && (
        <VideoOff className="unfilmed" role="img" aria-label="Not on film" aria-hidden={false} />
      )}
      {step.error && <Badge tone="danger">{step.error.code}</Badge>}
      {step.durationMs !== undefined && step.by !== 'operator' && (
        <span className="small muted figures">{formatDuration(step.durationMs)}</span>
      )}
    </span>
  );
}

export function StepFacts({ step, more }: { step: Step; more?: Record<string, ReactNode> }) {
  const { error } = step;
  return (
    <>
      {error && (
        <Notice
          tone="warning"
          title={error.message}
          actions={<CopyButton label="Copy the error" text={JSON.stringify(step, null, 2)} />}
        >
          {adviceOn(error)}
        </Notice>
      )}
      <Facts
        facts={{
          Target: step.target,
          Route: step.route && routeWords[step.route],
          Effect: step.effect && effectWords[step.effect],
          'Input sent': error?.inputSent,
          ...more,
          Application: step.app,
          Started: formatTime(step.startedAt),
        }}
      />
    </>
  );
}
