import type { ReactNode } from 'react';
import type { Moment, RecordedStep } from '../../host/contract/index.ts';
import { DifferencePicture, FramePicture } from './frames.tsx';
import type { Source } from './source.ts';

export type Look = 'before' | 'action' | 'after' | 'difference' | 'video';

/** The moment that a look is about. A step that only reads has just the one. */
export function momentFor(step: RecordedStep, look: Look): Moment | undefined {
  if (look === 'before' && step.route) return step.before;
  return look === 'before' || look === 'action' ? (step.before ?? step.after) : step.after;
}

function Nothing({ children }: { children: ReactNode }) {
  return <p className="muted">{children}</p>;
}

export function Stage({ source, step, look }: { source: Source; step: RecordedStep; look: Look }) {
  if (step.by === 'operator') {
    return (
      <div className="stack tight">
        <span className="label">Decision</span>
        <h2 className="decision">{step.verb.replaceAll('_', ' ')}</h2>
        <bdi className="muted">{step.target}</bdi>
      </div>
    );
  }
  const moment = momentFor(step, look);
  if (!moment?.frame) {
    return (
      <Nothing>
        {moment?.missing
          ? `The picture is missing. ${moment.missing}`
          : step.after?.frame
            ? 'There was no window before this step.'
            : 'This step has no picture.'}
      </Nothing>
    );
  }
  if (look === 'difference') {
    if (!step.before?.frame)
      return <Nothing>This step has no picture from before it to compare with.</Nothing>;
    return <DifferencePicture source={source} before={step.before.frame} after={moment.frame} />;
  }
  const marks = look === 'action' ? { mark: step.control?.bounds, point: step.point } : {};
  const when = moment === step.before ? 'before' : 'after';
  return (
    <FramePicture
      source={source}
      frame={moment.frame}
      label={`The window ${when} step ${step.n}`}
      {...marks}
    />
  );
}
