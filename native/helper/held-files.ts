// On Windows, virus scanners and the indexer hold a new file for a moment, and nothing can replace or move it meanwhile.
import { retryifyAsync, retryifySync } from 'stubborn-utils';

const timeout = 2000;
const isRetriable = (error: unknown) =>
  process.platform === 'win32' && /^(EPERM|EACCES|EBUSY)$/.test((error as NodeJS.ErrnoException).code ?? '');

export function onceLetGo<T>(work: () => T): T {
  return retryifySync(work, { isRetriable })({ timeout })();
}

export function onceLetGoAsync<T>(work: () => Promise<T>): Promise<T> {
  return retryifyAsync(work, { isRetriable })({ timeout, interval: 100 })();
}
