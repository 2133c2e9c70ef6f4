import { z } from 'zod';
import type { Control, Point } from '../../native/port/index.ts';
import { command, returning } from './command.ts';
import type { RunFailure } from './failures.ts';
import type { FleetPlace } from './fleet.ts';
import { Place, type PhaseOutline, type RecordProgress } from './records.ts';

/** What the linter found at one place. Its field names are public. */
export interface Finding {
  severity: 'error' | 'warning';
  file: string;
  line: number;
  col: number;
  end_col: number;
  /** `phases[0].steps[1].action.scope` */
  path: string;
  message: string;
  suggestion?: string;
  /** The text that would put it right, in place of what is marked. */
  fix?: string;
  /** The text of that line. */
  source: string;
}

export interface LibraryEntry {
  /** Its path in the library, with no extension: `linux/mousepad-write`. */
  id: string;
  file: string;
  builtIn: boolean;
  /** As a standing rule names it. Absent if it has errors. */
  hash?: string;
  name: string;
  description?: string;
  params: {
    name: string;
    description?: string;
    default?: string;
    example?: string;
    secret: boolean;
    tick?: boolean;
  }[];
  /** The values that each line of a record has. Empty if its records have no lines. */
  lines: LibraryEntry['params'];
  findings: Finding[];
}

/** Its headers differ from each other and none is empty. Every row has one cell for each. */
export interface ExtractedTable {
  headers: string[];
  rows: string[][];
  /** How many it has, where only its first rows are given, as they are to the console. */
  rowCount?: number;
}

/** One value is a string; several are an array. */
export type Outputs = Record<string, string | string[] | ExtractedTable>;

export const isTable = (output: Outputs[string] | undefined): output is ExtractedTable =>
  typeof output === 'object' && !Array.isArray(output);

/** An output in one cell or line. A table is too large for that, so it gives its size. */
export function outputText(output: Outputs[string]): string {
  if (!isTable(output)) return [output].flat().join('\n');
  const { rows, rowCount = rows.length } = output;
  return `a table of ${rowCount} ${rowCount === 1 ? 'row' : 'rows'}`;
}

/** `failed` is safe to rerun: no input had gone out. `needs_review` failed, or was cut off, after some had. */
export type ItemStatus = 'pending' | 'running' | 'done' | 'failed' | 'needs_review' | 'skipped';
export type RowCounts = Record<ItemStatus, number>;

const Decision = z.enum(['done', 'skip', 'rerun']);

/** What the operator made of one row. After `rerun` it is pending, whatever has gone out. */
export interface RowDecision {
  decision: z.infer<typeof Decision>;
  /** With `rerun`, where it goes on. Without it, that is after its last checkpoint. */
  from?: Place;
  by: string;
  at: number;
}

/** One pass through a workflow: a row of a batch, or the whole of a single run. */
export interface ItemRecord {
  /** Empty for a single run. */
  key: string;
  status: ItemStatus;
  /** Without those marked secret. */
  params: Record<string, string>;
  /** Only if the workflow has `lines`. */
  lines?: Record<string, string>[];
  outputs: Outputs;
  /** How far it has come, where it has more than one phase or line. */
  progress?: RecordProgress;
  durationMs?: number;
  /** The desktop of a fleet that had it last. */
  worker?: string;
  failure?: RunFailure;
  /** In some try, input may have gone out. */
  sent?: boolean;
  /** A step marked `once` was among it, so only the operator's decision on this one row runs it again. */
  spent?: boolean;
  /** The first step whose input went out, or the first of those that is marked `once`. */
  lastInput?: string;
  /** Whether the workflow's `verify` found it, and if not, why. */
  verified?: boolean;
  lookUp?: string;
  decided?: RowDecision;
  /** The sheet now has other values for this row than the `params` that it was entered with. */
  changed?: boolean;
  inSheet?: Record<string, string>;
  linesInSheet?: Record<string, string>[];
}

/** Whether running it again, with no place named, could do a second time what must be done once. */
export function mayDouble({ spent, progress }: Pick<ItemRecord, 'spent' | 'progress'>): boolean {
  return !!progress?.needsChoice || !!(progress?.checkpoint ? progress.onceSince : spent);
}

export interface RunSummary {
  id: string;
  name: string;
  /** Absent for YAML text. */
  file?: string;
  hash: string;
  client: string;
  /** `interrupted`: the host ended while it ran. `detached`: a fleet has its rows, and nothing here follows them. */
  status:
    'waiting' | 'running' | 'paused' | 'completed' | 'failed' | 'cancelled' | 'interrupted' | 'detached';
  startedAt: number;
  endedAt?: number;
  /** Without the time between its sittings. */
  activeMs?: number;
  /** What a row has lately taken. */
  rowMs?: number;
  /** It will pause once the row in hand is over, or has. */
  pausesAfterRow?: boolean;
  dryRun?: boolean;
  /** Where its rows are done, if not here. */
  fleet?: FleetPlace;
  /** Where the rows of a batch came from. */
  rows?: {
    file: string;
    key: string;
    sheet?: string;
    encoding?: string;
    columns?: Record<string, string>;
    /** Its name in the browser that sent it. Such a file is deleted once it has been read. */
    uploadedAs?: string;
    /** When the file had last been saved as it was read. */
    savedAt?: number;
  };
  resultsFile?: string;
  /** Those that a record of it can go on from. */
  phases?: PhaseOutline[];
  counts: RowCounts;
  /** Where it is, while it runs. */
  position?: {
    key: string;
    phase: string;
    line?: number;
    lines?: number;
    step: number;
    steps: number;
    intent: string;
  };
  /** Why the run as a whole ended early or failed. */
  failure?: RunFailure;
}

/** How many rows are over, for good or ill, and how long the others will take. */
export function rowProgress({ counts, rowMs }: Pick<RunSummary, 'counts' | 'rowMs'>) {
  const total = Object.values(counts).reduce((sum, count) => sum + count, 0);
  const left = counts.pending + counts.running;
  return { total, over: total - left, leftMs: rowMs && left * rowMs };
}

export interface RunDetail extends RunSummary {
  /** The params that have one value for all rows, but for secret ones. */
  given?: Record<string, string>;
  /** `readRun` gives only the first page of them. */
  items: ItemRecord[];
  /** The params that a rerun must be given again. */
  secretParams: string[];
  /** The latest lines. */
  log: string[];
  logFile: string;
}

export interface WorkflowsState {
  active: RunSummary[];
  /** Grows whenever an item or a run ends. */
  revision: number;
}

export interface InspectedControl {
  control: Control;
  selector: string;
  /** The same as a line of a workflow, quotes and all. */
  inWorkflow?: string;
  /** From the window down to the parent. */
  ancestors: Pick<Control, 'id' | 'role' | 'name'>[];
}

export interface Inspection {
  /** The control that was pointed at or named. */
  picked?: InspectedControl;
  /** The first of the selector's matches. */
  matches: Control[];
  matchCount: number;
  /** A line of a workflow that finds those matches. */
  inWorkflow?: string;
  nearest: Control[];
  problem?: string;
}

export const MAX_ROWS_A_PAGE = 100;

const params = z.record(z.string(), z.string()).default({});
const run = { runId: z.string() };
const window = z.int().positive();

export const InspectRequest = z.strictObject({
  window,
  point: z.strictObject({ x: z.int(), y: z.int() }).optional(),
  controlId: z.string().optional(),
  selector: z.string().max(4000).optional(),
});
export type InspectRequest = z.infer<typeof InspectRequest>;

export const workflowCommands = {
  listWorkflows: returning<{ folder: string; entries: LibraryEntry[] }>()(z.strictObject({})),
  runWorkflow: returning<{ runId: string }>()(
    z.strictObject({
      file: z.string(),
      params,
      lines: z.array(params).optional(),
      stepByStep: z.boolean().default(false),
    }),
  ),
  /** `step` runs one step of a paused run. `pause_after_row` lets the row in hand finish. */
  controlRun: command(
    z.strictObject({ ...run, action: z.enum(['pause', 'pause_after_row', 'step', 'continue', 'cancel']) }),
  ),
  /** Reads the sheet again, and runs the rows that are due, or `only` that one. `params` gives the secret ones again. */
  rerunFailed: returning<{ runId: string }>()(
    z.strictObject({ ...run, params, reviewed: z.boolean().default(false), only: z.string().optional() }),
  ),
  decideRow: command(z.strictObject({ ...run, key: z.string(), decision: Decision, from: Place.optional() })),
  /** `total` counts the rows that fit. `changed` is those whose values in the sheet are not the ones that went out. */
  readRows: returning<{ items: ItemRecord[]; total: number }>()(
    z.strictObject({
      ...run,
      status: z
        .enum(['pending', 'running', 'done', 'failed', 'needs_review', 'skipped', 'changed'])
        .optional(),
      key: z.string().optional(),
      offset: z.int().min(0).default(0),
      limit: z.int().min(1).max(MAX_ROWS_A_PAGE).default(MAX_ROWS_A_PAGE),
    }),
  ),
  listRuns: returning<RunSummary[]>()(z.strictObject({})),
  readRun: returning<RunDetail>()(z.strictObject(run)),
  /** A `data:` URL. */
  readRunFrame: returning<string>()(z.strictObject({ ...run, key: z.string() })),
  /** Writes it into the library. */
  promoteRecording: returning<{ file: string }>()(z.strictObject({ id: z.string() })),
  /** `window` is the main window under the pointer, unless that is protected. */
  pointerPlace: returning<{ point: Point; window?: number }>()(z.strictObject({})),
  inspect: returning<Inspection>()(InspectRequest),
};
