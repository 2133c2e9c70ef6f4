import { setTimeout as pause } from 'node:timers/promises';

const POLL_MS = 15;

/** The first answer that is not undefined, or undefined when time runs out. */
export async function waitFor<T>(
  timeoutMs: number,
  signal: AbortSignal,
  look: () => T | undefined | Promise<T | undefined>,
): Promise<T | undefined> {
  for (const deadline = performance.now() + timeoutMs; ; await pause(POLL_MS)) {
    signal.throwIfAborted();
    const found = await look();
    if (found !== undefined || performance.now() >= deadline) return found;
  }
}
