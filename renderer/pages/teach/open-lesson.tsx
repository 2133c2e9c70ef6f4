import { Check, Eye, ScanText, Trash2, Undo2, Workflow } from 'lucide-react';
import { useState } from 'react';
import type { LessonEnding, LessonView, Pointing } from '../../../host/contract/teaching.ts';
import { operator, run, showFailure } from '../../host/store.ts';
import { Badge, Button, Notice, Section } from '../../ui/index.ts';
import { addressOf } from '../../ui/route.ts';
import { workflowAddress } from '../workflows/parts.tsx';

const pointingTitles: Record<Pointing, string> = {
  expect: 'Click what must show',
  read: 'Click what is to be read out',
};

const endingTitles: Record<LessonEnding, string> = {
  finished: 'The lesson has ended',
  stopped: 'Stop ended the lesson',
  abandoned: 'The lesson was left unfinished',
  host: 'The host ended during the lesson',
};

const doubts = {
  fragile: { word: 'Fragile', why: 'It goes by text or place, so another layout can break it.' },
  missed: { word: 'Missed', why: 'It is in no workflow.' },
};

const keepInView = (element: HTMLElement | null) => void element?.scrollIntoView({ block: 'nearest' });

export function OpenLesson({ lesson, onClose }: { lesson: LessonView; onClose(): void }) {
  const { id, name, apps, status, ending, steps, editing, pointing, notices } = lesson;
  const [discarding, setDiscarding] = useState(false);
  const listens = status === 'listening';
  const isEmpty = !steps.length && !editing;

  async function makeWorkflow() {
    try {
      if (listens) await operator.call('finishLesson', {});
      const { file } = await operator.call('promoteRecording', { id });
      location.hash = workflowAddress(file);
      onClose();
    } catch (error) {
      showFailure(error);
    }
  }
  const point = (purpose: Pointing) => () => run('pointInLesson', { purpose });

  return (
    <div className="lesson">
      <Section
        title={name || 'A lesson'}
        about={
          ending ? undefined : `Do the task in ${apps.join(' and ')} now. Its steps show here as you go.`
        }
        actions={listens && <Badge tone="danger">Listening</Badge>}
      >
        {ending && status === 'ended' && (
          <Notice
            tone="neutral"
            title={endingTitles[ending]}
            actions={<Button onClick={onClose}>New lesson</Button>}
          >
            Its steps are kept in <a href={addressOf('recordings', id)}>its recording</a>.
          </Notice>
        )}
        {notices.map((notice) => (
          <Notice key={notice} tone="warning">
            {notice}
          </Notice>
        ))}
        {listens && (
          <div className="row wrap">
            <Button icon={Undo2} disabled={isEmpty} onClick={() => run('dropLessonStep', {})}>
              Drop the last step
            </Button>
            <Button icon={Eye} onClick={point('expect')}>
              This must show…
            </Button>
            <Button icon={ScanText} onClick={point('read')}>
              Read this out…
            </Button>
          </div>
        )}
        {discarding ? (
          <Notice
            tone="warning"
            title="Delete this lesson and its recording?"
            actions={
              <>
                <Button variant="danger" onClick={() => run('discardLesson', {})}>
                  Delete it
                </Button>
                <Button onClick={() => setDiscarding(false)}>Keep it</Button>
              </>
            }
          >
            What you did in the application stays done.
          </Notice>
        ) : (
          <div className="row wrap">
            <Button
              variant="primary"
              icon={listens ? Check : Workflow}
              disabled={isEmpty || !(listens || status === 'ended')}
              onClick={makeWorkflow}
            >
              {listens ? 'Finish, and make the workflow' : 'Make the workflow'}
            </Button>
            <Button
              variant="quiet"
              icon={Trash2}
              onClick={() => (isEmpty ? run('discardLesson', {}) : setDiscarding(true))}
            >
              Discard
            </Button>
          </div>
        )}
        {pointing && (
          <Notice tone="accent" title={pointingTitles[pointing]}>
            That click does not reach the application. Escape calls it off.
          </Notice>
        )}
        <ol className="card lesson-steps" aria-label="Steps" aria-live="polite" tabIndex={0}>
          {steps.map(({ n, text, doubt }, index) => (
            <li key={n} className="row" ref={index === steps.length - 1 ? keepInView : undefined}>
              <bdi className="grow">{text}</bdi>
              {doubt && (
                <Badge tone="warning" title={doubts[doubt].why}>
                  {doubts[doubt].word}
                </Badge>
              )}
            </li>
          ))}
          {editing && (
            <li className="row muted" ref={keepInView}>
              <bdi className="grow">In {editing}…</bdi>
            </li>
          )}
          {isEmpty && <li className="muted lesson-empty">No step yet.</li>}
        </ol>
      </Section>
    </div>
  );
}
