import { RotateCcw } from 'lucide-react';
import type { FleetDesktop, FleetStatus } from '../../../host/contract/index.ts';
import { run } from '../../host/store.ts';
import { Badge, Button, count, type Tone } from '../../ui/index.ts';

export function Desktops({ status }: { status: FleetStatus }) {
  return (
    <div className="card rows">
      {!status.workers.length && (
        <p className="muted">No worker has joined. Give this command on each machine:</p>
      )}
      {status.workers.flatMap(({ name, isSilent, desktops }, index) =>
        name ? (
          desktops.map((desktop, at) => (
            <Desktop
              key={desktop.name}
              above={desktops[at - 1]}
              desktop={desktop}
              isSilent={isSilent}
              status={status}
            />
          ))
        ) : (
          <p key={index} className="muted">
            A worker that has another key, and so takes no rows.
          </p>
        ),
      )}
    </div>
  );
}

function standingOf({ row, problems }: FleetDesktop, isSilent: boolean): [string, Tone] {
  if (isSilent) return ['Does not answer', 'danger'];
  if (row) return ['At work', 'accent'];
  return problems.length ? ['Takes no rows', 'warning'] : ['Idle', 'neutral'];
}

function Desktop(props: {
  desktop: FleetDesktop;
  above?: FleetDesktop;
  isSilent: boolean;
  status: FleetStatus;
}) {
  const { desktop, above, isSilent, status } = props;
  const { name, display, row, rowsDone, problems } = desktop;
  const batchOf = (id?: string) => status.batches.find((batch) => batch.id === id);
  const [word, tone] = standingOf(desktop, isSilent);
  return (
    <div className="stack tight" role="group" aria-label={name}>
      <div className="row">
        <strong className="truncate">
          <bdi>{name}</bdi>
        </strong>
        {display && <code className="muted">{display}</code>}
        <bdi className="grow muted truncate">
          {row &&
            [batchOf(row.batch)?.about?.workflow, row.key && `row ${row.key}`].filter(Boolean).join(' · ')}
        </bdi>
        <span className="small muted figures">{count(rowsDone, 'row')} done</span>
        <Badge tone={tone}>{word}</Badge>
      </div>
      {problems
        .filter(({ message }) => !above?.problems.some((one) => one.message === message))
        .map(({ batch, message, hasGivenUp }) => (
          <div key={batch ?? ''} className="row">
            <bdi className="grow small fleet-problem">
              {batch ? `${batchOf(batch)?.about?.workflow ?? batch}: ${message}` : message}
            </bdi>
            {hasGivenUp && batchOf(batch)?.status === 'running' && (
              <Button icon={RotateCcw} onClick={() => run('controlFleet', { action: 'resume', batch })}>
                Try again
              </Button>
            )}
          </div>
        ))}
    </div>
  );
}
