import { LogOut, OctagonX, Play } from 'lucide-react';
import { useEffect } from 'react';
import type { FleetPlace, FleetView } from '../../../host/contract/index.ts';
import { run } from '../../host/store.ts';
import { useHostQuery } from '../../host/use-host-query.ts';
import { Badge, Button, CodeBlock, count, Notice, Section } from '../../ui/index.ts';
import { Batches } from './batches.tsx';
import { ChooseFleet } from './choose-fleet.tsx';
import { Desktops } from './desktops.tsx';
import { RowsToReview } from './rows-to-review.tsx';
import './fleet.css';

const RENEW_MS = 1000;

export function FleetPage() {
  const { value: view, loading, reload } = useHostQuery('readFleet', {});
  // From each answer on, since a server that is away takes long to fail.
  useEffect(() => {
    const timer = loading ? undefined : setInterval(() => document.hidden || reload(), RENEW_MS);
    return () => clearInterval(timer);
  }, [loading, reload]);
  if (!view) return null;
  return view.place && !view.busy ? (
    <OpenFleet view={view} place={view.place} reload={reload} />
  ) : (
    <ChooseFleet view={view} reload={reload} />
  );
}

function OpenFleet({
  view: { status, problem, keyFile },
  place,
  reload,
}: {
  view: FleetView;
  place: FleetPlace;
  reload(): void;
}) {
  const control = (action: 'stop' | 'resume', batch?: string) =>
    run('controlFleet', { action, batch }).then(reload);
  const desktops = status?.workers.flatMap((worker) => (worker.isSilent ? [] : worker.desktops)) ?? [];
  const key = keyFile ? `DESKHAND_FLEET_KEY="$(cat '${keyFile}')" ` : '';
  return (
    <>
      <div className="card padded row wrap">
        <div className="grow">
          <h2>Pool {place.pool}</h2>
          <p className="muted">
            {place.address}
            {status &&
              ` · ${count(desktops.length, 'desktop')}, ${desktops.filter(({ row }) => row).length} at work`}
          </p>
        </div>
        {status?.isStopped && <Badge tone="danger">Stopped</Badge>}
        {status?.isStopped ? (
          <Button variant="primary" icon={Play} onClick={() => control('resume')}>
            Resume the pool
          </Button>
        ) : (
          <Button variant="danger" icon={OctagonX} onClick={() => control('stop')}>
            Stop the pool
          </Button>
        )}
        <Button icon={LogOut} onClick={() => run('leaveFleet', {}).then(reload)}>
          {keyFile ? 'End this fleet' : 'Leave'}
        </Button>
      </div>
      {problem && (
        <Notice tone="danger" title={problem.message}>
          {problem.hint} Workers that cannot reach it halt by themselves.
        </Notice>
      )}
      {status && <Batches batches={status.batches} isPoolStopped={status.isStopped} control={control} />}
      <RowsToReview place={place} batches={status?.batches ?? []} />
      {status && (
        <Section title="Desktops">
          <Desktops status={status} />
          {!status.workers.length && (
            <CodeBlock copyLabel="Copy the command">{`${key}deskhand worker --fleet ${place.address} --pool ${place.pool}`}</CodeBlock>
          )}
          {keyFile && (
            <p className="small muted">
              Commands reach this fleet with the key in <code>{keyFile}</code>, as{' '}
              <code>DESKHAND_FLEET_KEY</code>.
            </p>
          )}
        </Section>
      )}
    </>
  );
}
