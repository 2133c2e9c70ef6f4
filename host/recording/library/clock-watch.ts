import { readdirSync, statSync } from 'node:fs';
import { uptime } from 'node:os';
import path from 'node:path';
import { z } from 'zod';
import { readPlainFile } from '../../base/plain-file.ts';
import { writePrivateFile } from '../../base/atomic-file.ts';
import { parseJson } from '../../base/text.ts';
import { DAY_MS } from '../../base/limits.ts';

/** While the host runs, the system's uptime, which counts sleep too, says how much time has really passed. */
const JUMP_MS = DAY_MS;
/** Between two runs nothing does, so only a gap this long is doubted. */
const GAP_MS = 90 * DAY_MS;

const ClockFile = z.object({ version: z.literal(1), seen: z.number(), doubtedFrom: z.number().optional() });

/** A clock that has leapt ahead makes everything look old, so nothing is deleted by age until it is believed again. */
export class ClockWatch {
  readonly #file: string;
  #seen: number;
  /** At `seen`, if that was in this run. */
  #uptimeMs?: number;
  /** What the clock should have shown when it leapt. */
  #doubtedFrom?: number;

  /** Make it before this run writes anything in the home. */
  constructor(home: string) {
    this.#file = path.join(home, 'clock.json');
    const stored = ClockFile.safeParse(parseJson(attempt(() => readPlainFile(this.#file, 1)) ?? '')).data;
    this.#seen = stored?.seen ?? lastWritten(home) ?? Date.now();
    this.#doubtedFrom = stored?.doubtedFrom;
    this.now();
  }

  get doubt(): string | undefined {
    if (this.#doubtedFrom === undefined) return undefined;
    const day = (time: number) => new Date(time).toISOString().slice(0, 10);
    return `The clock has gone from ${day(this.#doubtedFrom)} to ${day(this.#seen)}. If that is right, save the limits on the Recordings page again. Until then, nothing is deleted for its age.`;
  }

  /** The time, if it can be believed. */
  now(): number | undefined {
    const [now, uptimeMs] = [Date.now(), 1000 * uptime()];
    const expected = this.#seen + uptimeMs - (this.#uptimeMs ?? uptimeMs);
    const leap = now - expected;
    if (leap > (this.#uptimeMs === undefined ? GAP_MS : JUMP_MS)) this.#doubtedFrom ??= expected;
    else if (leap < -JUMP_MS && Math.abs(now - (this.#doubtedFrom ?? now)) < GAP_MS)
      this.#doubtedFrom = undefined;
    [this.#seen, this.#uptimeMs] = [now, uptimeMs];
    return this.#doubtedFrom === undefined ? now : undefined;
  }

  believe(): void {
    this.now();
    this.#doubtedFrom = undefined;
  }

  save(): void {
    const content = { version: 1, seen: this.#seen, doubtedFrom: this.#doubtedFrom };
    // On a full disk, deleting matters more than remembering.
    attempt(() => writePrivateFile(this.#file, JSON.stringify(content)));
  }
}

function lastWritten(home: string): number | undefined {
  const audit = path.join(home, 'audit');
  const latest = attempt(() => readdirSync(audit).sort().slice(-5)) ?? [];
  const files = [path.join(home, 'retention.json'), ...latest.map((name) => path.join(audit, name))];
  const times = files.flatMap((file) => attempt(() => statSync(file).mtimeMs) ?? []);
  return times.length ? Math.max(...times) : undefined;
}

function attempt<Result>(work: () => Result): Result | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}
