import { z } from 'zod';
import type { Failure } from '../../native/port/index.ts';
import { returning } from './command.ts';
import type { Download } from './recordings.ts';
import type { LibraryEntry } from './workflows.ts';

const texts = z.record(z.string(), z.string());

const ResultsFormat = z.enum(['csv', 'xlsx']);
export type ResultsFormat = z.infer<typeof ResultsFormat>;

/** What the operator must choose before a sheet can be run. `start` is between going on and starting again. */
export type SheetChoice = 'encoding' | 'sheet' | 'key' | 'columns' | 'start';
export type SheetProblem = Failure & { choice?: SheetChoice };

const SheetRequest = z.strictObject({
  workflow: z.string(),
  /** A browser tells no page where a file lies, so there it is uploaded. */
  source: z.union([
    z.strictObject({ file: z.string() }),
    z.strictObject({ upload: z.string(), name: z.string().max(255) }),
  ]),
  sheet: z.string().optional(),
  encoding: z.string().optional(),
  key: z.string().optional(),
  /** By a column's name, the param that it fills, or nothing. */
  columns: texts.optional(),
});
export type SheetRequest = z.infer<typeof SheetRequest>;
export type SheetReading = Omit<SheetRequest, 'workflow' | 'source'> & { file: string };

/** How a sheet would be read. It goes as far as its `problem` allows. */
export interface BatchPreview {
  name: string;
  params: LibraryEntry['params'];
  lines: LibraryEntry['lines'];
  /** Only for a workbook. */
  sheets?: string[];
  sheet?: string;
  key?: string;
  columns: { name: string; param?: string; sample: string[] }[];
  /** An `incomplete` row has an empty cell that it needs, and will fail unsent. `keys` has the first few. Where there are `lines`, `count` is of the records. */
  rows?: { count: number; lines?: number; incomplete: { count: number; keys: string[] } };
  resultsFile?: string;
  problem?: SheetProblem;
}

export const batchCommands = {
  /** Sends nothing, and begins no batch. Without `key`, the first column is the key. */
  previewBatch: returning<BatchPreview>()(SheetRequest),
  /** With `run`, it goes on with that run's batch, and ends the run first if it is paused between rows. */
  startBatch: returning<{ runId?: string; problem?: SheetProblem }>()(
    SheetRequest.extend({
      key: z.string(),
      params: texts.default({}),
      start: z.enum(['fresh', 'continue', 'restart']).default('fresh'),
      run: z.string().optional(),
      firstRowAlone: z.boolean().default(false),
      /** In the one that the Fleet page shows. */
      inFleet: z.boolean().default(false),
    }),
  ),
  /** The table that the row `key` gave as its output `name`. */
  downloadTable: returning<Download>()(
    z.strictObject({ runId: z.string(), key: z.string(), name: z.string(), format: ResultsFormat }),
  ),
  downloadResults: returning<Download>()(z.strictObject({ runId: z.string(), format: ResultsFormat })),
};
