import { quote } from '../../base/text.ts';
import { DeskhandError, type FleetStatus } from '../../contract/index.ts';
import type { FleetLine } from '../lines.ts';

const QUIET_MS = 4000;

/** Says why a batch's rows have ceased to come, once for each reason. */
export class DelayWatch {
  readonly #timer: NodeJS.Timeout;
  #told: string[] = [];
  #isClosed = false;

  constructor(line: FleetLine, batch: string, warn: (message: string) => void) {
    const look = async () => {
      const reasons = await line('status', undefined).then(
        (status) => reasonsIn(status, batch),
        (error: unknown) => [`${DeskhandError.from(error).message} Waiting for it.`],
      );
      if (this.#isClosed) return;
      for (const reason of reasons) if (!this.#told.includes(reason)) warn(reason);
      this.#told = reasons;
      this.#timer.refresh();
    };
    this.#timer = setTimeout(() => void look(), QUIET_MS);
  }

  rowEnded(): void {
    this.#timer.refresh();
  }

  close(): void {
    this.#isClosed = true;
    clearTimeout(this.#timer);
  }
}

function reasonsIn({ pool, isStopped, batches, workers }: FleetStatus, id: string): string[] {
  if (isStopped) return ['The pool is stopped. It goes on after "deskhand fleet resume".'];
  const stopped = batches.find((batch) => batch.id === id && batch.status === 'stopped');
  if (stopped)
    return [`The batch is stopped. It goes on after "deskhand fleet resume ${stopped.about?.run ?? id}".`];
  const present = workers.filter(({ isSilent }) => !isSilent);
  if (!present.length) return [`The pool ${quote(pool)} has no worker. The rows wait for one.`];
  return present.flatMap(({ name, desktops }) =>
    name
      ? desktops.flatMap((desktop) =>
          desktop.problems.flatMap(({ batch = id, message }) =>
            batch === id ? `${desktop.name} takes no rows: ${message}` : [],
          ),
        )
      : 'A worker has another DESKHAND_FLEET_KEY, and takes no rows.',
  );
}
