import './live.css';
import { useHost } from '../../host/store.ts';
import { Dot, formatTime, Section } from '../../ui/index.ts';
import { DemoNotice, GettingStarted } from './getting-started.tsx';
import { OwnDesktopButton } from './own-desktop.tsx';
import { SessionCard } from './session-card.tsx';
import { StandingDecisions } from './standing-decisions.tsx';

export function LivePage() {
  const sessions = useHost((state) => state.sessions);
  const busy = sessions.filter(
    ({ grants, steps, status, display }) => display || grants.length || steps.length || status !== 'active',
  );
  const quiet = sessions.filter((session) => !busy.includes(session));
  return (
    <>
      <DemoNotice />
      <StandingDecisions />
      {busy.length === 0 && <GettingStarted />}
      {busy.map((session) => (
        <SessionCard key={session.sessionId} session={session} />
      ))}
      {quiet.length > 0 && (
        <Section title="Connected" about="These agents have done nothing yet.">
          <ul className="card rows">
            {quiet.map(({ sessionId, client, colour, startedAt }) => (
              <li key={sessionId} className="row">
                <Dot colour={colour} />
                <bdi className="grow truncate">{client}</bdi>
                <span className="small muted">since {formatTime(startedAt)}</span>
                <OwnDesktopButton client={client} />
              </li>
            ))}
          </ul>
        </Section>
      )}
    </>
  );
}
