// What travels sealed between a submitter and the workers.
import type { FleetBatch, Outputs } from '../contract/index.ts';
import type { Restrictions } from '../session/pipeline/restrictions.ts';
import type { Item } from '../workflow/batch/rows.ts';
import type { WorkflowText } from '../workflow/format/load.ts';
import type { Away } from '../workflow/ledger/away.ts';
import type { Fact } from '../workflow/ledger/facts.ts';
import type { RunEvent } from '../workflow/runs/run.ts';
import { names } from './temporal/protocol.ts';

/** Goes with a batch wherever it is listed. */
export type About = NonNullable<FleetBatch['about']> & {
  version: string;
  /** Where its job and rows lie. */
  shelf: string;
};

/** All that a worker needs for any row of a batch. None of it grants anything. */
export interface Job {
  texts: WorkflowText[];
  templates: [name: string, dataUrl: string][];
  /** The values of `{env.…}`. */
  env: NodeJS.ProcessEnv;
  cwd: string;
  restrictions: Restrictions;
  maxFailures: number;
  isBatch: boolean;
  sitting: Fact;
  /** The files that earlier rows have written. */
  writers: [file: string, key: string][];
  /** By this row a worker tells whether it may run the others. */
  sample: Item;
}

export interface JobRow {
  /** With its secrets. */
  item: Item;
  /** How it stands, if it has been worked on. */
  known?: Fact;
  /** Otherwise it is only looked up. */
  isDue: boolean;
}

/** What an attempt did. */
export interface RowReport {
  key: string;
  worker: string;
  facts: Fact[];
  events?: RunEvent[];
  /** As PNG in base64, by the names that its failures have for them. */
  frames?: Record<string, string>;
  /** Of a single run, with no secret hidden. */
  outputs?: Outputs;
}

export const shelves = {
  /** Rows that are given again may get the same id, once the server has forgotten the first. */
  of: ({ pool, id, at }: Omit<Away, 'isOwn'>) => `${names.batch(pool, id)}/shelf/${at}`,
  job: (shelf: string) => `${shelf}/job`,
  handover: (shelf: string) => `${shelf}/handover`,
  rows: (shelf: string, part: number) => `${shelf}/${part}`,
  /** These two are also the places for which a note and a report are sealed. */
  note: (rows: string, attempt: string, index: number) => `${rows}/${attempt}/note/${index}`,
  report: (rows: string, attempt: string) => `${rows}/${attempt}/report`,
};

/** The server allows a workflow 10,000 signals, 51,200 events, 50 MB, and 2,000 activities at a time. */
const NOTES_A_PART = 2000;
export const MAX_NOTE_LENGTH = 4000;
export const MAX_REPORT_LENGTH = 32_000;

/** How many of a row's notes its part's history has room for. Any more go on the shelf. */
export const notesAllowed = ({ lines = [] }: Item): number => Math.min(NOTES_A_PART, 8 + 2 * lines.length);

export function inParts(rows: readonly JobRow[]): JobRow[][] {
  const parts: JobRow[][] = [];
  let room = 0;
  for (const row of rows) {
    const notes = notesAllowed(row.item);
    if (notes > room) {
      parts.push([]);
      room = NOTES_A_PART;
    }
    parts.at(-1)?.push(row);
    room -= notes;
  }
  return parts;
}
