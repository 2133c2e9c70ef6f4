import { DeskhandError } from '../port/index.ts';
import { expect } from './expect.ts';

const SETTLE_MS = 10_000;

/** What `look` finds, once it does. */
export async function until<T>(
  what: string,
  signal: AbortSignal,
  look: () => Promise<T | undefined | false>,
): Promise<T> {
  let found: T | undefined | false;
  const isOver = async () => signal.aborted || Boolean((found = await look()));
  await expect
    .poll(isOver, { timeout: SETTLE_MS, interval: 15 })
    .toBe(true)
    .catch((error: unknown) => {
      throw error instanceof DeskhandError
        ? error
        : new DeskhandError('timeout', `Waited in vain for ${what}.`);
    });
  signal.throwIfAborted();
  return found as T;
}
