import { describePlace, type ItemRecord, type RunFailure, type RunSummary } from '../contract/index.ts';
import { quote } from '../base/text.ts';

export function describeCounts({ counts }: Pick<RunSummary, 'counts'>): string {
  const { done, failed, needs_review: review, skipped, pending, running } = counts;
  const parts = {
    done,
    'failed (safe to rerun)': failed,
    'for review': review,
    skipped,
    'not run': pending + running,
  };
  return Object.entries(parts)
    .flatMap(([what, count]) => (count || what === 'done' ? `${count} ${what}` : []))
    .join(', ');
}

function rerunAdvice({ status, spent }: Pick<ItemRecord, 'status' | 'spent'>): string {
  if (status !== 'needs_review') return 'safe to rerun: no input had gone out';
  return `needs review: input had gone out${spent ? ', a step marked "once" among it' : ''}`;
}

/** How far a record came that is not done. */
export function describeProgress({ status, progress }: ItemRecord): string | undefined {
  if (!progress || status === 'done' || status === 'failed') return undefined;
  const { at, checkpoint, onceHere } = progress;
  const stopped = at
    ? `stopped at ${describePlace(at)}${at.lines ? ` of ${at.lines}` : ''}`
    : 'passed all its phases';
  return [
    `${stopped}${onceHere ? ', where a step marked "once" may have gone out' : ''}`,
    ...(checkpoint ? [`last checkpoint ${describePlace(checkpoint)}`] : []),
  ].join('; ');
}

/** Which step, what was expected, what was there, the nearest matches, and whether it can simply be run again. */
export function describeFailure(failure: RunFailure, item?: ItemRecord): string {
  const { code, message, phase, expected, found, nearest = [], hint, frame } = failure;
  const lines = {
    phase: phase && quote(phase),
    expect: expected,
    found,
    nearest: nearest.join('\n           '),
    frame,
    progress: item && describeProgress(item),
    rerun: item && rerunAdvice(item),
    next: hint,
  };
  return [
    `${code}: ${message}`,
    ...Object.entries(lines).flatMap(([name, text]) => (text ? `  ${name}: ${text}` : [])),
  ].join('\n');
}

/** How a run that did not complete ended. */
export function describeEnding(run: RunSummary & { items: ItemRecord[] }): string {
  if (run.status === 'detached' && (run.failure?.code ?? 'cancelled') === 'cancelled')
    return `The fleet goes on with it. Follow it with "deskhand fleet attach ${run.id}", or halt it with "deskhand fleet stop ${run.id}".`;
  if (!run.rows && run.failure) return describeFailure(run.failure, run.items[0]);
  const counts = `rows: ${describeCounts(run)}`;
  return run.failure
    ? `${describeFailure(run.failure)}\n${counts}`
    : `input_failed: Not every row is done.\n${counts}`;
}
