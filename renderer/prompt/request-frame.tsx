import { useEffect, useState, type ReactNode } from 'react';
import type { Answer, Prompt, PromptTarget, Rect } from '../../host/contract/index.ts';
import { run } from '../host/store.ts';
import { WindowPicture } from '../host/window-picture.tsx';
import { Button, Dot } from '../ui/index.ts';

/** A click that was meant for whatever was here a moment ago must not allow anything. */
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
  children: ReactNode;
}

/** What all requests share. It is no form and its buttons look alike, so that none is the default. */
export function RequestFrame({ prompt, asks, choices, obstacle, mark, children }: RequestFrameProps) {
  const [armed, setArmed] = useState(false);
  const [note, setNote] = useState('');
  useEffect(() => {
    const timer = setTimeout(() => setArmed(true), ARMING_MS);
    return () => clearTimeout(timer);
  }, []);
  const answer = (answer: Omit<Answer, 'id'>) => run('answerPrompt', { id: prompt.id, ...answer });
  const { client, claimedName, colour } = prompt.from;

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
        </div>
        {prompt.targets.map((target, index) => (
          <Target key={index} target={target} sessionId={prompt.from.sessionId} mark={mark} />
        ))}
        {children}
      </div>
      <div className="prompt-answers stack">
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
          <Button onClick={() => answer({ decision: 'deny', note: note.trim() || undefined })}>Deny</Button>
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

function Target(props: { target: PromptTarget; sessionId: string; mark?: Rect }) {
  const { app, window, process, exact } = props.target;
  return (
    <div className="stack tight">
      {window && (
        <WindowPicture
          window={window.handle}
          title={window.title}
          sessionId={props.sessionId}
          maxWidth={720}
          mark={props.mark}
        />
      )}
      <div className="small">
        <p className="truncate" title={window?.title}>
          <bdi>{window?.title ?? app}</bdi>
        </p>
        <p className="muted">
          {process ? (
            <>
              {exact ? 'Only this window of' : 'All windows of'} <bdi>{process.executable || app}</bdi>,
              process {process.pid}
            </>
          ) : (
            'Not running yet'
          )}
        </p>
      </div>
    </div>
  );
}
