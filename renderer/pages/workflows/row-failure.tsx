import { Undo2 } from 'lucide-react';
import { useState, type ComponentProps } from 'react';
import type { ItemRecord, Offer, RunFailure, Saved } from '../../../host/contract/index.ts';
import { operator, showFailure } from '../../host/store.ts';
import { useHostQuery } from '../../host/use-host-query.ts';
import { Button, Notice, toast } from '../../ui/index.ts';
import { FailureReport } from './failure.tsx';
import { editAddress, OutdatedRules } from './parts.tsx';

type ReportProps = ComponentProps<typeof FailureReport>;
interface RowOfRun {
  runId: string;
  item: ItemRecord;
}

/** With the picture that was kept of it, if any. */
export function PicturedFailure({ runId, item, ...report }: RowOfRun & ReportProps) {
  return report.failure.frame ? (
    <WithPicture runId={runId} item={item} {...report} />
  ) : (
    <FailureReport {...report} />
  );
}

function WithPicture({ runId, item: { key, durationMs }, ...report }: RowOfRun & ReportProps) {
  const { value } = useHostQuery('readRunFrame', { runId, key }, durationMs);
  return <FailureReport picture={value} {...report} />;
}

/** Why a row is not done, and the mending of the file that it failed in. */
export function RowFailure({
  runId,
  item,
  failure,
  file,
}: RowOfRun & { failure: RunFailure; file?: string }) {
  const [done, setDone] = useState<{ offer: Offer; saved: Saved }>();
  const isSafe = item.status === 'failed';

  const mend = (into: string) => (offer: Offer) =>
    operator
      .call('editWorkflow', { file: into, edit: { type: 'mend', mend: offer.mend } })
      .then((saved) => setDone({ offer, saved }), showFailure);
  const undo = (into: string, { text: base, before: text }: Saved) =>
    operator.call('saveWorkflow', { file: into, text, base }).then((result) => {
      if ('saved' in result) setDone(undefined);
      else toast('Those lines have been edited since, so they were left as they are.', 'danger');
    }, showFailure);

  return (
    <PicturedFailure
      runId={runId}
      item={item}
      failure={failure}
      tone={isSafe ? 'danger' : 'warning'}
      editAddress={file && editAddress(file, failure)}
      onMend={file ? mend(file) : undefined}
      mended={
        done &&
        file && (
          <Notice
            tone="good"
            title="The workflow is mended."
            actions={
              <Button icon={Undo2} onClick={() => undo(file, done.saved)}>
                Undo
              </Button>
            }
          >
            It now uses <bdi>{done.offer.label}</bdi>. <OutdatedRules names={done.saved.outdated} />
          </Notice>
        )
      }
    >
      {isSafe
        ? 'Safe to rerun: no input had gone out.'
        : 'Needs review: input had gone out. Check the application first.'}{' '}
      {item.spent && 'A step marked “once” was among it.'}
    </PicturedFailure>
  );
}
