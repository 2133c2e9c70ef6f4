import { X } from 'lucide-react';
import { useState } from 'react';
import { outputText, type Offer } from '../../../../host/contract/index.ts';
import { run as command } from '../../../host/store.ts';
import { Button, Facts, IconButton, Notice } from '../../../ui/index.ts';
import { FailureReport, textLines } from '../failure.tsx';
import { runAddress, RunBadge } from '../parts.tsx';
import { PicturedFailure } from '../row-failure.tsx';
import { useRun } from '../use-run.ts';

interface Props {
  runId: string;
  title: string;
  /** Tells whether the text was mended. */
  onMend?(offer: Offer): Promise<boolean>;
  onClose(): void;
}

/** How the trial of a part of the draft is going, or went. */
export function Trial({ runId, title, onMend, onClose }: Props) {
  const { live, detail } = useRun(runId);
  const [mendedWith, setMendedWith] = useState<Offer>();
  const run = live ?? detail;
  const [item] = detail?.items ?? [];
  const failure = live ? undefined : (item?.failure ?? detail?.failure);
  const report = failure && {
    failure,
    // A subflow's selector is not in this text.
    onMend:
      onMend && !failure.file
        ? async (offer: Offer) => (await onMend(offer)) && setMendedWith(offer)
        : undefined,
    mended: mendedWith && (
      <Notice tone="good">
        The text now uses <bdi>{mendedWith.label}</bdi>. Try it again, and save.
      </Notice>
    ),
  };
  return (
    <section className="stack padded editor-trial" aria-label="Trial">
      <div className="row">
        <strong className="truncate">
          <bdi>{title}</bdi>
        </strong>
        <span role="status">{run && <RunBadge run={run} />}</span>
        <bdi className="grow muted truncate">{live?.position?.intent}</bdi>
        <a className="small" href={runAddress(runId)}>
          Log
        </a>
        {live ? (
          <Button variant="danger" onClick={() => command('controlRun', { runId, action: 'cancel' })}>
            Cancel
          </Button>
        ) : (
          <IconButton icon={X} label="Close the trial" onClick={onClose} />
        )}
      </div>
      {report &&
        (item ? <PicturedFailure runId={runId} item={item} {...report} /> : <FailureReport {...report} />)}
      {item && !live && Object.keys(item.outputs).length > 0 && (
        <Facts
          facts={Object.fromEntries(
            Object.entries(item.outputs).map(([name, value]) => [
              name,
              textLines(outputText(value)) ?? 'empty',
            ]),
          )}
        />
      )}
    </section>
  );
}
