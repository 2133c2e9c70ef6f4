import { DeskhandError, untilAborted, type Check } from '../port/index.ts';

/** Resolves with what was seen. Nothing follows an `essential` one that fails; the driver can do without an `optional` one. */
export type Trial = [
  name: string,
  run: (signal: AbortSignal) => Promise<string | Omit<Check, 'name'>>,
  need?: 'essential' | 'optional',
  timeoutMs?: number,
];

/** This machine lacks what a trial needs. */
export class Absent extends Error {}

const TRIAL_MS = 60_000;

/** Runs them in order, until `stop`. It never rejects. */
export async function runTrials(trials: readonly Trial[], stop: AbortSignal): Promise<Check[]> {
  const checks: Check[] = [];
  for (const [name, run, need, timeoutMs = TRIAL_MS] of trials) {
    if (stop.aborted) break;
    const started = performance.now();
    const signal = AbortSignal.any([stop, AbortSignal.timeout(timeoutMs)]);
    try {
      const seen = await untilAborted(run(signal), signal);
      const took = `(${Math.round(performance.now() - started)} ms)`;
      checks.push(
        typeof seen === 'string' ? { name, status: 'ok', detail: `${seen} ${took}` } : { name, ...seen },
      );
    } catch (error) {
      const { code, message, hint } = DeskhandError.from(error);
      const isAbsent = error instanceof Absent || (need === 'optional' && !signal.aborted);
      const detail = error instanceof DeskhandError ? `${code}: ${message}` : message;
      checks.push({ name, status: isAbsent ? 'absent' : 'failed', detail, fix: hint });
      if (need === 'essential') break;
    }
  }
  return checks;
}
