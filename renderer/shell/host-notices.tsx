import { Play } from 'lucide-react';
import { run, useHost } from '../host/store.ts';
import { Button, formatBytes, formatTime, Notice } from '../ui/index.ts';
import { addressOf } from '../ui/route.ts';

/** What the operator must know on every page. */
export function HostNotices() {
  const stop = useHost((state) => state.stop);
  const killSwitch = useHost((state) => state.killSwitch);
  const guards = useHost((state) => state.guards);
  const problem = useHost((state) => state.desktop.problem);
  const needsExtension = useHost((state) => state.desktop.platform === 'gnome');
  const auditProblem = useHost((state) => state.audit.problem);
  const recordingProblem = useHost(
    ({ sessions }) =>
      sessions
        .flatMap(({ recordings }) => recordings)
        .find(({ state }) => state === 'degraded' || state === 'failed')?.reason,
  );
  const spaceLeft = useHost((state) => state.storage.spaceLeft);
  const clockDoubt = useHost((state) => state.storage.clockDoubt);
  const diskProblem = recordingProblem ?? auditProblem;
  return (
    <>
      {stop && (
        <Notice
          tone="danger"
          title={`All agents stopped at ${formatTime(stop.at)}`}
          actions={
            <Button icon={Play} onClick={() => run('resume', {})}>
              Resume
            </Button>
          }
        >
          {stop.description} Nothing acts until you resume.
        </Notice>
      )}
      {guards.map(({ file, problem, digest }) => (
        <Notice
          key={file + problem}
          tone="warning"
          title={file}
          actions={digest && <Button onClick={() => run('acceptEdit', { digest })}>Accept the edit</Button>}
        >
          {problem}
        </Notice>
      ))}
      {killSwitch && (
        <Notice tone="warning" title="The kill switch is on">
          No agent can act until the host is started without it.
        </Notice>
      )}
      {problem && (
        <Notice tone="warning" title="The desktop is not available">
          {problem} {needsExtension && <a href={addressOf('connect')}>Open the Connect page</a>}
        </Notice>
      )}
      {spaceLeft !== undefined && !diskProblem && (
        <Notice tone="warning" title={`The disk is nearly full: ${formatBytes(spaceLeft)} left`}>
          Once it is full, recordings and the audit log have gaps. Make room, or set limits on the{' '}
          <a href={addressOf('recordings')}>Recordings page</a>.
        </Notice>
      )}
      {clockDoubt && (
        <Notice tone="warning" title="Is this machine’s date right?">
          {clockDoubt}
        </Notice>
      )}
      {diskProblem && (
        <Notice tone="warning" title="Not all of the work is being kept">
          {diskProblem}
        </Notice>
      )}
    </>
  );
}
