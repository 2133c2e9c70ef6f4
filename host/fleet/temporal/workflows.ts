// The Temporal workflows. They run in Temporal's sandbox and are replayed from their histories, so a change to the
// order of their commands strands the batches that are running. e2e/fleet/replay.test.ts notices one.
import {
  ActivityFailure,
  condition,
  defineSignal,
  getExternalWorkflowHandle,
  ParentClosePolicy,
  scheduleActivity,
  setHandler,
  sleep,
  startChild,
  upsertMemo,
  workflowInfo,
} from '@temporalio/workflow';
import {
  addTally,
  attemptId,
  KEPT_MS,
  LOST_AFTER_MS,
  names,
  noTally,
  type BatchInput,
  type Note,
  type PartInput,
  type RowResult,
  type RowTask,
  type Tally,
} from './protocol.ts';

const OPEN_PARTS = 8;
/** Rows are then taken part by part, and one task of a part's workflow serves several of them. */
const BETWEEN_PARTS_MS = 500;
const TALLY_EVERY_MS = 2000;
const FAILURES_KEPT = 10;
const WORKER_GONE_AFTER_MS = 20_000;
/** The server ends a workflow at 51,200 events. */
const MAX_EVENTS_FOR_RETRIES = 30_000;
/** Temporal's own retry would run a row again whether or not it had sent input. */
const ONCE = { maximumAttempts: 1 };

const note = defineSignal<[Note]>('note');
const partOver = defineSignal<[number, Tally]>('partOver');
const resumed = defineSignal('resumed');
const fetched = defineSignal('fetched');

/** Opens a batch's parts a few at a time. It and they stay open until the results are fetched, and so in the server. */
export async function deskhandBatch({ parts }: BatchInput): Promise<void> {
  const open = new Set<number>();
  let [tally, resumes, isFetched] = [noTally(), 0, false];
  setHandler(partOver, (part, own) => {
    open.delete(part);
    tally = addTally(tally, own);
  });
  setHandler(resumed, () => upsertMemo({ resumed: ++resumes }));
  setHandler(fetched, () => void (isFetched = true));
  for (const [part, rows] of parts.entries()) {
    if (part) await sleep(BETWEEN_PARTS_MS);
    await condition(() => open.size < OPEN_PARTS);
    upsertMemo({ tally, open: [...open.add(part)] });
    await startChild(deskhandPart, {
      workflowId: names.part(workflowInfo().workflowId, part),
      args: [{ part, rows }],
      parentClosePolicy: ParentClosePolicy.TERMINATE,
    });
  }
  await condition(() => !open.size);
  upsertMemo({ tally, open: [], isOver: true });
  await condition(() => isFetched, KEPT_MS);
}

/** Queues each of its rows until an attempt has ended it, or has been lost after its claim. */
export async function deskhandPart({ part, rows }: PartInput): Promise<void> {
  const batch = workflowInfo().parent?.workflowId ?? '';
  const claimed = new Set<string>();
  const tally = noTally();
  let hasNews = false;
  setHandler(note, ({ attempt }) => void claimed.add(attempt));

  async function queue(row: number): Promise<void> {
    const task: RowTask = { part, row, failedOn: [] };
    for (let count = 1; workflowInfo().historyLength < MAX_EVENTS_FOR_RETRIES; count++) {
      const activityId = attemptId(row, count);
      const options = { activityId, taskQueue: batch, heartbeatTimeout: LOST_AFTER_MS, retry: ONCE };
      const result = await unlessLost(
        scheduleActivity<RowResult>('row', [task], { ...options, startToCloseTimeout: KEPT_MS }),
      );
      const status = result?.status ?? (claimed.has(activityId) ? 'needs_review' : 'back');
      if (status !== 'back') {
        tally[status]++;
        hasNews = true;
        return;
      }
      if (result?.status === 'back' && result.failedOn)
        task.failedOn = [...task.failedOn, result.failedOn].slice(-FAILURES_KEPT);
    }
  }

  let isOver = false;
  const queued = Array.from({ length: rows }, (_, row) => queue(row));
  const over = Promise.all(queued).then(() => (isOver = true));
  while (!isOver) {
    await Promise.race([over, condition(() => hasNews)]);
    hasNews = false;
    upsertMemo({ tally });
    if (!isOver) await Promise.race([over, sleep(TALLY_EVERY_MS)]);
  }
  upsertMemo({ tally });
  await getExternalWorkflowHandle(batch).signal(partOver, part, tally);
  await condition(() => false);
}

/** Lasts as long as a worker reports, in the heartbeats of its one activity. */
export async function deskhandWorker(): Promise<void> {
  const options = {
    taskQueue: workflowInfo().workflowId,
    scheduleToStartTimeout: WORKER_GONE_AFTER_MS,
    heartbeatTimeout: WORKER_GONE_AFTER_MS,
    startToCloseTimeout: KEPT_MS,
    retry: ONCE,
  };
  await unlessLost(scheduleActivity('report', [], options));
}

function unlessLost<Result>(activity: Promise<Result>): Promise<Result | undefined> {
  return activity.catch((error: unknown) => {
    if (error instanceof ActivityFailure) return undefined;
    throw error;
  });
}
