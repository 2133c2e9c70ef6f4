import { Hand, Pause, Play } from 'lucide-react';
import { useState } from 'react';
import type { SessionView } from '../../../host/contract/index.ts';
import { run, useHost } from '../../host/store.ts';
import { WindowPicture } from '../../host/window-picture.tsx';
import { Badge, Button, Dot } from '../../ui/index.ts';
import { GrantSummary } from '../access/grant-summary.tsx';
import { DesktopView, OwnDesktopButton } from './own-desktop.tsx';
import { RecordButton, RecordingLine } from './record-controls.tsx';
import { StepFeed } from './step-feed.tsx';

export function SessionCard({ session }: { session: SessionView }) {
  const { client, claimedName, colour, grants } = session;
  return (
    <article className="card rows session" aria-label={`Session of ${client}`}>
      <div className="row wrap">
        <Dot colour={colour} />
        <h2 className="truncate">
          <bdi>{client}</bdi>
        </h2>
        <Status session={session} />
        {session.dryRun && <Badge tone="warning">Dry run</Badge>}
        <span className="small muted grow truncate" title={claimedName}>
          {claimedName && claimedName !== client && (
            <>
              calls itself “<bdi>{claimedName}</bdi>”
            </>
          )}
        </span>
        <OwnDesktopButton client={client} />
        <RecordButton session={session} />
        <Controls session={session} />
      </div>
      {session.recordings.map((recording) => (
        <RecordingLine key={recording.id} recording={recording} />
      ))}
      {grants.map((grant) => (
        <GrantSummary key={grant.id} grant={grant} />
      ))}
      <div className="session-work">
        {session.virtual ? <DesktopView session={session} /> : <SessionPicture session={session} />}
        <StepFeed steps={session.steps} />
      </div>
    </article>
  );
}

function Status({ session }: { session: SessionView }) {
  const stopped = useHost((state) => Boolean(state.stop));
  const asking = useHost(({ prompts }) => prompts.some(({ from }) => from.sessionId === session.sessionId));
  if (stopped) return <Badge tone="danger">Stopped</Badge>;
  if (session.status === 'paused') return <Badge tone="warning">Paused</Badge>;
  if (session.status === 'taken_over') return <Badge tone="warning">You have control</Badge>;
  if (asking) return <Badge tone="accent">Waiting for you</Badge>;
  if (session.steps.some((step) => step.waitingForPerson))
    return <Badge tone="accent">Waiting until you pause</Badge>;
  if (
    session.grants.length &&
    session.grants.every(({ maxSteps = Infinity, stepsUsed }) => stepsUsed >= maxSteps)
  )
    return <Badge tone="warning">No steps left</Badge>;
  return session.grants.length ? <Badge tone="good">Active</Badge> : <Badge>No access</Badge>;
}

/** Each button turns into its own undoing, so the keyboard's focus stays where it is. */
function Controls({ session: { sessionId, status } }: { session: SessionView }) {
  const paused = status === 'paused';
  const takenOver = status === 'taken_over';
  return (
    <>
      <Button
        icon={paused ? Play : Pause}
        variant={paused ? 'primary' : 'plain'}
        disabled={takenOver}
        onClick={() => run(paused ? 'continueSession' : 'pauseSession', { sessionId })}
      >
        {paused ? 'Continue' : 'Pause'}
      </Button>
      <Button
        icon={Hand}
        variant={takenOver ? 'primary' : 'plain'}
        onClick={() => run(takenOver ? 'continueSession' : 'takeOver', { sessionId })}
      >
        {takenOver ? 'Hand back' : 'Take over'}
      </Button>
    </>
  );
}

function SessionPicture({ session }: { session: SessionView }) {
  const [chosen, choose] = useState('');
  const window = session.windows.find(({ handle }) => String(handle) === chosen) ?? session.windows[0];
  if (!window || session.status === 'taken_over') {
    return (
      <div className="picture">
        <p className="muted">
          {session.status === 'taken_over'
            ? 'No pictures are taken while you have control.'
            : 'The window shows here once the agent has access and uses it.'}
        </p>
      </div>
    );
  }
  const last = session.steps.at(-1);
  return (
    <div className="stack">
      {session.windows.length > 1 ? (
        <select aria-label="Window" value={chosen} onChange={(event) => choose(event.target.value)}>
          <option value="">Follow the agent: {session.windows[0]?.title}</option>
          {session.windows.map(({ handle, title }) => (
            <option key={handle} value={handle}>
              {title}
            </option>
          ))}
        </select>
      ) : (
        <h3 className="label truncate">
          <bdi>{window.title}</bdi>
        </h3>
      )}
      <WindowPicture
        key={window.handle}
        window={window.handle}
        title={window.title}
        maxWidth={1024}
        activity={`${last?.id} ${last?.durationMs} ${window.title} ${window.onScreen}`}
        point={session.pointer}
        withProvenance
      />
    </div>
  );
}
