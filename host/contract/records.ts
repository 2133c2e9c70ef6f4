import { z } from 'zod';

/** A phase, and one of its lines, from 1, if it has `for_each`. */
export const Place = z.strictObject({ phase: z.string(), line: z.int().min(1).optional() });
export type Place = z.infer<typeof Place>;

export interface PhaseOutline {
  name: string;
  forEach?: string;
  checkpoint?: boolean;
}

/** How far a record has come. */
export interface RecordProgress {
  /** The first place that it has not passed, and how many `lines` that phase has. Absent once it has passed them all. */
  at?: Place & { lines?: number };
  /** The last one that it has passed. */
  checkpoint?: Place;
  /** The place after that, or else the first. Absent if there is none. */
  restart?: Place;
  /** A step marked `once` has gone out since that checkpoint, and whether that was at the place where it stopped. */
  onceSince?: boolean;
  onceHere?: boolean;
  /** Work since that checkpoint is complete, so only the operator can say where it goes on. */
  needsChoice?: boolean;
}

export const describePlace = ({ phase, line }: Place): string =>
  `${JSON.stringify(phase)}${line === undefined ? '' : `, line ${line}`}`;
