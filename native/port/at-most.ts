import { untilAborted } from './index.ts';

/** Runs `wait` for at most `ms`; running out of time is no failure. */
export async function atMost(
  ms: number,
  signal: AbortSignal,
  wait: (signal: AbortSignal) => Promise<unknown>,
): Promise<void> {
  const limit = new AbortController();
  const timer = setTimeout(() => limit.abort(), ms);
  try {
    await untilAborted(untilAborted(wait(limit.signal), limit.signal), signal);
  } catch (error) {
    if (!limit.signal.aborted) throw error;
  } finally {
    clearTimeout(timer);
    limit.abort();
  }
}
