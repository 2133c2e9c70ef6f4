import type { Place } from '../../contract/index.ts';
import type { Change } from '../language/store.ts';

/** Where a pass begins that goes on from the middle. */
export interface Middle {
  /** Absent if no phase is left. */
  at?: Place;
  /** What the phases and lines before it did to the variables. */
  changes: readonly Change[];
  /** The keys that earlier lines of that phase set. */
  setByLines: readonly string[];
}

/** Hears of each phase and line of the workflow that is run. Those of its subflows are part of one place. */
export interface Course {
  entered(place: Place & { lines?: number }): Promise<void>;
  /** It may still fail the place. One that was skipped is no `checkpoint`. */
  passed(checkpoint: boolean): Promise<void>;
}
