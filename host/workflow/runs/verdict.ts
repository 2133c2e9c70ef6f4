import { plural } from '../../base/text.ts';
import type { ItemRecord, RunFailure, RunSummary } from '../../contract/index.ts';
import { mistake } from '../language/mistake.ts';
import { countsOf } from '../ledger/batch-state.ts';
import { listKeys } from '../ledger/choose-batch.ts';
import { failureOf } from '../targets/errors.ts';

/** How a run stands that is over. It is `completed` only if each row is done as the sheet has it, or was skipped. */
export function verdictOf(
  rows: readonly ItemRecord[],
  earlier?: RunFailure,
): Pick<RunSummary, 'status' | 'counts' | 'failure'> {
  const counts = countsOf(rows);
  const changed = rows.filter((row) => row.changed && row.status === 'done').map(({ key }) => key);
  const message = `The sheet has other values for ${plural(changed.length, 'row')} than were entered: ${listKeys(changed)}. No row was sent again.`;
  const hint =
    'Correct those records in the application. Then mark the rows done, in the console or with "deskhand review". If they are other records with the same keys, run them from a sheet of their own with --restart.';
  const failure = earlier ?? (changed.length ? failureOf(mistake(message, hint)) : undefined);
  const isComplete = !failure && counts.done + counts.skipped === rows.length;
  return {
    counts,
    failure,
    status: isComplete ? 'completed' : failure?.code === 'cancelled' ? 'cancelled' : 'failed',
  };
}
