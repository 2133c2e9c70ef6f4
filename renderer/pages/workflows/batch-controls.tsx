import { FileSpreadsheet, Network, Pause, Play, X } from 'lucide-react';
import { rowProgress, type RunSummary } from '../../../host/contract/index.ts';
import { operator, run as command } from '../../host/store.ts';
import { Button, formatDuration } from '../../ui/index.ts';
import { addressOf } from '../../ui/route.ts';
import { DownloadMenu } from './download-menu.tsx';
import { mendAddress } from './parts.tsx';

function describeActivity({ status, position, pausesAfterRow, counts, fleet }: RunSummary): string {
  if (fleet) return `In the pool ${fleet.pool} at ${fleet.address}`;
  if (status === 'waiting') return `Answer the request to ${position ? 'let it go on' : 'start it'}.`;
  if (status === 'paused' && !counts.running)
    return 'Paused between rows. Look at the application, and continue when it is right.';
  if (!position) return 'Starting…';
  const line = position.line ? ` · line ${position.line} of ${position.lines}` : '';
  return `${position.key}${line} · ${position.intent}${pausesAfterRow ? ' · pauses after this row' : ''}`;
}

/** How far a batch has come, and what can be done with it as a whole. */
export function BatchControls({ run, isLive }: { run: RunSummary; isLive: boolean }) {
  const { id: runId, status, pausesAfterRow, counts } = run;
  const { over, total, leftMs } = rowProgress(run);
  const control = (action: 'pause_after_row' | 'continue' | 'cancel') => () =>
    command('controlRun', { runId, action });
  const isHeld = status === 'paused' || pausesAfterRow;
  const mayMend = run.file && !run.dryRun && (!isLive || (status === 'paused' && !counts.running));
  return (
    <div className="card padded stack">
      <div className="row">
        <strong className="figures">{`${over.toLocaleString('en')} of ${total.toLocaleString('en')} rows`}</strong>
        <bdi className="grow muted truncate">{isLive && describeActivity(run)}</bdi>
        {isLive && !!leftMs && (
          <span className="muted figures">About {formatDuration(Math.max(1000, leftMs))} left</span>
        )}
      </div>
      <progress className="workflow-progress" aria-label="Rows that are over" value={over} max={total || 1} />
      <div className="row wrap">
        {run.fleet && (
          <a className="button plain" href={addressOf('fleet')}>
            <Network aria-hidden />
            See the fleet
          </a>
        )}
        {isLive && !run.fleet && (
          <Button
            variant={status === 'paused' ? 'primary' : 'plain'}
            icon={isHeld ? Play : Pause}
            onClick={control(isHeld ? 'continue' : 'pause_after_row')}
          >
            {isHeld ? 'Continue' : 'Pause after this row'}
          </Button>
        )}
        {mayMend && (
          <a className="button plain" href={mendAddress(runId)}>
            <FileSpreadsheet aria-hidden />
            Mend the sheet
          </a>
        )}
        {!run.dryRun && (
          <DownloadMenu prepare={(format) => operator.call('downloadResults', { runId, format })}>
            Download the results
          </DownloadMenu>
        )}
        <span className="grow" />
        {isLive && (
          <Button icon={X} variant="danger" onClick={control('cancel')}>
            Cancel run
          </Button>
        )}
      </div>
    </div>
  );
}
