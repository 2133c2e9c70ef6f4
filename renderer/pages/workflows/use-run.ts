import { useHost } from '../../host/store.ts';
import { useHostQuery } from '../../host/use-host-query.ts';
import { useNow, useSettled } from '../../ui/index.ts';

const READ_AT_MOST_EVERY_MS = 400;
/** Its log grows during a long step too. */
const READ_LIVE_EVERY_MS = 1000;

/** A run's record, read again as it goes on. `live` is set, and is the newer, until it has ended. */
export function useRun(runId: string) {
  const state = useHost((host) => host.workflows);
  const live = state?.active.find(({ id }) => id === runId);
  const now = useNow(READ_LIVE_EVERY_MS);
  const revision = useSettled(
    JSON.stringify([state?.revision, live?.status, live?.position]),
    READ_AT_MOST_EVERY_MS,
  );
  const { value: detail, error } = useHostQuery(
    'readRun',
    { runId },
    `${revision} ${live?.status === 'running' && now}`,
  );
  return { live, detail, error, revision };
}
