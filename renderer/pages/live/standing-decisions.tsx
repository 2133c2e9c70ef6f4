import { Hand, Play, Undo2 } from 'lucide-react';
import { UNNAMED_CLIENT, type DenialView, type HoldView } from '../../../host/contract/index.ts';
import { run, useHost } from '../../host/store.ts';
import { Badge, Button, formatTime, Section, useNow } from '../../ui/index.ts';

/** Each pause, take-over and denial with its way out. They are here also when their client has gone. */
export function StandingDecisions() {
  const holds = useHost((state) => state.holds);
  const denials = useHost((state) => state.denials);
  const sessions = useHost((state) => state.sessions);
  const now = useNow(1000);
  const isHere = ({ client }: HoldView) => sessions.some((session) => session.client === client);
  const denied = denials.filter(({ until }) => until > now);
  if (!holds.length && !denied.length) return null;
  return (
    <Section title="Your decisions in force">
      <ul className="card rows">
        {holds.map((hold) => (
          <Hold key={`${hold.kind} ${hold.client}`} hold={hold} connected={isHere(hold)} />
        ))}
        {denied.map((denial) => (
          <Denial key={denial.id} denial={denial} />
        ))}
      </ul>
    </Section>
  );
}

/** A client that is connected has the button on its card. */
function Hold({ hold, connected }: { hold: HoldView; connected: boolean }) {
  const { kind, client, since, need, apps = [], problem } = hold;
  const paused = kind === 'pause';
  const remarks = [
    problem && `${problem} Every agent waits, since any of them may have been held.`,
    need && `The agent handed over to you for ${need}.`,
    apps.length > 0 && `No agent can see or work ${apps.join(', ')}.`,
    client === UNNAMED_CLIENT && 'This covers every client that was connected without a name.',
    client && !connected && 'It is not connected now, and this will hold when it comes back.',
  ];
  return (
    <li className="row">
      <div className="grow">
        <strong>
          <bdi>{client ?? 'Every agent'}</bdi>
        </strong>{' '}
        {paused ? 'has been on pause' : 'has been waiting for you to hand back'} since {formatTime(since)}.
        <p className="small muted">{remarks.filter(Boolean).join(' ')}</p>
      </div>
      {!connected && (
        <Button
          icon={paused ? Play : Hand}
          variant="primary"
          onClick={() => run('endHold', { client, kind })}
        >
          {paused ? 'Continue' : 'Hand back'}
        </Button>
      )}
    </li>
  );
}

function Denial({ denial: { id, client, what, note, until } }: { denial: DenialView }) {
  return (
    <li className="row">
      <div className="grow">
        <strong>
          <bdi>{client}</bdi>
        </strong>{' '}
        cannot ask again for: <bdi>{what}</bdi>
        {note && (
          <p className="small muted">
            Your note: <bdi>{note}</bdi>
          </p>
        )}
      </div>
      <Badge>Until {formatTime(until)}</Badge>
      <Button icon={Undo2} onClick={() => run('liftDenial', { id })}>
        Lift
      </Button>
    </li>
  );
}
