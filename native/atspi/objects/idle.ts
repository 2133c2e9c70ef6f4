import { setTimeout as pause } from 'node:timers/promises';
import { isRunning } from '../../linux/process-identity.ts';
import type { Accessible } from './accessible.ts';

/** An application that is never idle is not waited for any longer. */
const IDLE_WITHIN_MS = 100;
/** More questions could themselves keep it from resting. */
const QUESTIONS = 6;

/**
 * Waits until the application has done all that a change set off. Toolkits answer questions ahead of their idle
 * handlers, and one of those may yet take a text out again; a main thread that sleeps has none left.
 */
export function untilIdle({ app, signal }: Accessible): Promise<void> {
  return untilProcessIdle(app.pid, () => app.answers(), signal);
}

export async function untilProcessIdle(
  pid: number,
  answers: () => Promise<unknown>,
  signal: AbortSignal,
): Promise<void> {
  const deadline = performance.now() + IDLE_WITHIN_MS;
  for (let looks = 0; isRunning(pid) && performance.now() < deadline; looks++)
    await (looks < QUESTIONS ? answers() : pause(1, null, { signal }));
}
