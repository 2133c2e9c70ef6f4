// What submitters, workers and the Temporal workflows agree on. The server can read all of it that is not `Sealed`.

/** Raise it for any change that a batch of the previous one could not follow. */
export const PROTOCOL = 1;

/** Encrypted JSON. The Temporal workflows pass it on, and cannot open it. */
export type Sealed = string;

/** A permit is counted from the moment at which it was asked for. */
export const PERMIT_MS = 9000;
/** An attempt that has been silent for this long is lost. Its permit has lapsed well before. */
export const LOST_AFTER_MS = 15_000;
/** For how long the server keeps a batch's rows, and results that nobody has fetched. */
export const KEPT_MS = 60 * 24 * 3_600_000;

export const names = {
  /** The task queue of the Temporal workflows. */
  pool: (pool: string) => `deskhand/${pool}/v${PROTOCOL}`,
  /** Also the task queue of its rows, so that a desktop asks only for what it may run. */
  batch: (pool: string, id: string) => `deskhand/${pool}/batch/${id}`,
  part: (batch: string, part: number) => `${batch}/${part}`,
  /** Also the task queue of its one activity. */
  worker: (pool: string, id: string) => `deskhand/${pool}/worker/${id}`,
  stop: (pool: string, batch?: string) => `deskhand/${pool}/stop${batch ? `/${batch}` : ''}`,
  news: (pool: string) => `deskhand/${pool}/news`,
};

/** The rows that a fleet has ended, by their status. */
export interface Tally {
  done: number;
  failed: number;
  needs_review: number;
}

export const noTally = (): Tally => ({ done: 0, failed: 0, needs_review: 0 });

export const addTally = (a: Tally, b: Tally): Tally => ({
  done: a.done + b.done,
  failed: a.failed + b.failed,
  needs_review: a.needs_review + b.needs_review,
});

export interface BatchInput {
  /** How many rows each part has. */
  parts: number[];
}

export interface BatchMemo {
  protocol: number;
  about: Sealed;
  rows: number;
  /** Of the parts that are over. */
  tally?: Tally;
  open?: number[];
  isOver?: boolean;
  /** How often the operator has resumed it. */
  resumed?: number;
}

export interface PartInput {
  part: number;
  rows: number;
}

/** The input of one attempt at a row. */
export interface RowTask {
  part: number;
  row: number;
  /** The desktop of each try in which it has lately failed before sending anything. */
  failedOn: string[];
}

/** A row that is `back` has sent nothing, and is queued again. */
export type RowResult =
  { status: keyof Tally; report: Sealed | null } | { status: 'back'; failedOn?: string };

/** Facts that must be kept before the attempt goes on. Its first note is its claim. */
export interface Note {
  attempt: string;
  index: number;
  /** `null` if they are on the shelf. */
  facts: Sealed | null;
}

export const attemptId = (row: number, count: number): string => `${row}.${count}`;
