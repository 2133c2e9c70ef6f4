import { useEffect, useRef, useState, type ReactNode, type RefObject } from 'react';
import type { Answer, Prompt, PromptTarget, Rect } from '../../host/contract/index.ts';
import { run } from '../host/store.ts';
import { WindowPicture } from '../host/window-picture.tsx';
import { Button, Dot } from '../ui/index.ts';

/** A click that was meant for whatever was here a moment ago must not answer anything. */
const ARMING_MS = 600;

interface Choice {
  label: string;
  title?: string;
  answer: Omit<Answer, 'id' | 'note'>;
}

interface RequestFrameProps {
  prompt: Prompt;
  /** Follows the client's name in the heading. */
  asks: ReactNode;
  /** The ways to say yes. */
  choices: Choice[];
  /** Why none of them can be chosen now. */
  obstacle?: string;
  mark?: Rect;
  /** The terms. Nothing can be allowed until all of them have been in view. */
  children: ReactNode;
  /** Ways to cut the terms down. */
  options?: ReactNode;
  /** What saying yes gives, in short. It stays beside the buttons. */
  summary?: ReactNode;
}

/** Whether the end of the terms has been in view. */
function useSeen(end: RefObject<HTMLElement | null>): boolean {
  const [seen, setSeen] = useState(false);
  useEffect(() => {
    const observer = new IntersectionObserver(
      (entries) => entries.some((one) => one.isIntersecting) && setSeen(true),
    );
    if (end.current) observer.observe(end.current);
    return () => observer.disconnect();
  }, [end]);
  return seen;
}

/** What all requests share. It is no form and its buttons look alike, so that none is the default. */
export function RequestFrame(props: RequestFrameProps) {
  const { prompt, asks, choices, mark, children, options, summary } = props;
  const [armed, setArmed] = useState(false);
  const [note, setNote] = useState('');
  const endOfTerms = useRef<HTMLDivElement>(null);
  const seen = useSeen(endOfTerms);
  useEffect(() => {
    const timer = setTimeout(() => setArmed(true), ARMING_MS);
    return () => clearTimeout(timer);
  }, []);
  const answer = (answer: Omit<Answer, 'id'>) => run('answerPrompt', { id: prompt.id, ...answer });
  const { client, claimedName, colour, sessionId } = prompt.from;
  const obstacle =
    props.obstacle ?? (armed && !seen ? 'Scroll down to see all that you would allow.' : undefined);

  return (
    <>
      <div className="prompt-body stack" tabIndex={0} role="group" aria-label="What is asked">
        <div>
          <h2>
            <Dot colour={colour} /> <bdi>{client}</bdi> {asks}
          </h2>
          {claimedName && claimedName !== client && (
            <p className="small muted truncate">
              It calls itself “<bdi>{claimedName}</bdi>”, which nothing confirms.
            </p>
          )}
          {prompt.targets.map((target, index) => (
            <Target key={index} target={target} all={prompt.targets} />
          ))}
        </div>
        {children}
        <div ref={endOfTerms} className="end-of-terms" />
        {options}
        {prompt.targets.map(
          ({ window }, index) =>
            window && (
              <WindowPicture
                key={index}
                window={window.handle}
                title={window.title}
                sessionId={sessionId}
                maxWidth={720}
                mark={mark}
              />
            ),
        )}
      </div>
      <div className="prompt-answers stack">
        {!props.obstacle && summary}
        {obstacle && (
          <p className="small obstacle" role="status">
            {obstacle}
          </p>
        )}
        <input
          aria-label="Note to the agent if you deny"
          placeholder="Note to the agent if you deny (optional)"
          maxLength={500}
          value={note}
          onChange={(event) => setNote(event.target.value)}
        />
        <div className="row">
          <Button
            disabled={!armed}
            onClick={() => answer({ decision: 'deny', note: note.trim() || undefined })}
          >
            Deny
          </Button>
          {choices.map((choice) => (
            <Button
              key={choice.label}
              title={choice.title}
              disabled={!armed || Boolean(obstacle)}
              onClick={() => answer(choice.answer)}
            >
              {choice.label}
            </Button>
          ))}
        </div>
      </div>
    </>
  );
}

function Target({
  target: { app, window, process, exact },
  all,
}: {
  target: PromptTarget;
  all: PromptTarget[];
}) {
  if (!process) {
    const runs = all.some((other) => other.app === app && other.process);
    return (
      <p className="small muted">
        {runs ? 'And each' : 'Each'} <bdi>{app}</bdi> that it starts{!runs && '; none is running yet'}
      </p>
    );
  }
  return (
    <div className="small">
      {window && (
        <p className="truncate" title={window.title}>
          <bdi>{window.title}</bdi>
        </p>
      )}
      <p className="muted">
        {exact ? 'Only this window of' : 'All windows of'} <bdi>{process.executable || app}</bdi>, process{' '}
        {process.pid}
      </p>
    </div>
  );
}
