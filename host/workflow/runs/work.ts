import type { Listeners, ItemRecord, RunFailure } from '../../contract/index.ts';
import type { Call } from '../../session/pipeline/session.ts';
import type { Ledger } from '../ledger/ledger.ts';
import type { StoredRun } from '../ledger/run-store.ts';
import type { LogLevel, LogTopic, Position } from '../targets/step-context.ts';
import type { RowOutcome } from './row-runner.ts';
import type { RunLog } from './run-log.ts';
import type { RunEvent } from './run.ts';

/** Gets a run's rows done, here or in a fleet. Gives the failure that ended it early, if any. */
export type Work = (run: RunAtWork) => Promise<RunFailure | undefined>;

/** A run, as whatever does its rows sees it. */
export interface RunAtWork {
  stored: Readonly<StoredRun>;
  ledger: Ledger;
  log: RunLog;
  events: Listeners<RunEvent>;
  /** Where its pictures go. */
  folder: string;
  cancelled: AbortSignal;
  /** It is to end at once, with no tidying up. */
  aborted: AbortSignal;
  rows(): readonly ItemRecord[];
  /** Tells the ledger of this sitting, unless that has been done. */
  begin(): Promise<void>;
  say(level: LogLevel, message: string, topic?: LogTopic): void;
  update(changes: Partial<StoredRun>): void;
  /** These two wait while the run is paused. */
  beforeRow(call: Call): Promise<void>;
  beforeStep(position: Position, call: Call): Promise<void>;
  rowBegins(key: string): void;
  /** `rowMs` is what a row has lately taken. */
  rowEnded(row: ItemRecord, outcome: RowOutcome, rowMs: number): void;
}

/** How much the latest row counts in the time that a row takes. */
const LATEST_ROW_WEIGHT = 0.1;

export function paceAfter(tookMs: number, before = tookMs): number {
  return Math.round((before + (tookMs - before) * LATEST_ROW_WEIGHT) * 100) / 100;
}
