import { z } from 'zod';
import { command, returning } from './command.ts';
import {
  RecordingFile,
  type HeaderLine,
  type Period,
  type RecordedStep,
  type RecordingState,
  type Tally,
  type VideoSegment,
} from './trajectory.ts';

/** A session's recording, as it is now. */
export interface RecordingStatus {
  id: string;
  state: RecordingState;
  /** Why it is paused, degraded or failed. */
  reason?: string;
  steps: number;
  video: boolean;
  /** Changes with each line written. */
  revision: number;
}

export const outcomes = [
  'recording',
  'completed',
  'failed',
  'stopped',
  'disconnected',
  'unfinished',
  'cut_short',
  'damaged',
] as const;
export type Outcome = (typeof outcomes)[number];

export interface RecordingSummary extends Tally {
  id: string;
  /** Absent when the log's first line cannot be read. */
  header?: HeaderLine;
  startedAt: number;
  outcome: Outcome;
  /** Its last check, if that still says something about it. */
  check?: { at: number; verdict: Verdict };
}

export interface ListedRecording extends RecordingSummary {
  /** Absent if the list was made in a hurry. */
  bytes?: number;
  pinned: boolean;
  importedAt?: number;
}

/** As much of a step as its row and its place in the filmstrip need. */
export interface StepRow extends Pick<
  RecordedStep,
  'n' | 'by' | 'verb' | 'target' | 'startedAt' | 'durationMs' | 'effect'
> {
  error?: { code: string };
  frame?: string;
  /** It acted while video was wanted, and the film does not show that. */
  unfilmed?: boolean;
}

export interface RecordingView extends RecordingSummary {
  rows: StepRow[];
  segments: VideoSegment[];
  /** When there is no film, in a recording that has or should have one. */
  filmGaps: Period[];
  /** What is wrong with the log, and what went wrong while it was written, as sentences. */
  problems: string[];
}

export const Verdict = z.object({
  /** `unreadable` is a folder that is no recording, one of a newer version, or one that the system would not read. */
  status: z.enum(['intact', 'cut_short', 'changed', 'unreadable']),
  /** The verdict as a sentence. */
  summary: z.string(),
  problems: z.array(z.string()),
  /** Files in its folder that the log does not name. They are no damage. */
  strays: z.array(z.string()).optional(),
  /** The last line's hash, which stands for the whole recording. */
  head: z.string().optional(),
});
export type Verdict = z.infer<typeof Verdict>;

/** With a limit left out, nothing is deleted by it. */
export const Retention = z.strictObject({
  max_age_days: z.int().min(1).max(36_500).optional(),
  max_size_mb: z.int().min(1).max(10_000_000).optional(),
  audit_days: z.int().min(1).max(36_500).optional(),
});
export type Retention = z.infer<typeof Retention>;

/** What saving these limits would delete. */
export interface RetentionLosses {
  recordings: ListedRecording[];
  /** The names of the audit log's files, the oldest first. */
  auditFiles: string[];
}

/** A file on its way to the console, which fetches it with `readDownload`. */
export interface Download {
  id: string;
  name: string;
}

/** Files cross the operator channel in pieces of at most this many bytes, as base64. */
export const CHUNK_BYTES = 384 * 1024;

const RecordingId = z.string().regex(/^\w[\w-]{0,99}$/);
const recording = z.strictObject({ id: RecordingId });
const session = z.strictObject({ sessionId: z.string() });

export const recordingCommands = {
  startRecording: command(session.extend({ video: z.boolean() })),
  stopRecording: command(session),
  /** Unless it is `thorough`, a long list leaves out what would take time: sizes, and reading short logs whole. */
  listRecordings: returning<ListedRecording[]>()(z.strictObject({ thorough: z.boolean().optional() })),
  openRecording: returning<RecordingView>()(recording),
  recordedStep: returning<RecordedStep>()(recording.extend({ n: z.int() })),
  /** As base64. A file that does not match its hash is refused. */
  recordingFile: returning<string>()(recording.extend({ file: RecordingFile })),
  verifyRecording: returning<Verdict>()(recording),
  pinRecording: command(recording.extend({ pinned: z.boolean() })),
  deleteRecording: command(recording),
  exportRecording: returning<Download>()(recording.extend({ format: z.enum(['html', 'zip']) })),
  /** The next piece; an empty one is the end. */
  readDownload: returning<string>()(z.strictObject({ id: z.string() })),
  /** Adds a piece to an upload, or begins one. Gives the upload's id. */
  upload: returning<string>()(
    z.strictObject({ id: z.string().optional(), data: z.base64().max(2 * CHUNK_BYTES) }),
  ),
  /** `known` says that the same was imported before, and `id` is that one. */
  importRecording: returning<{ id: string; verdict: Verdict; known?: boolean }>()(
    z.strictObject({ upload: z.string() }),
  ),
  readSpace: returning<{ auditBytes: number; freeBytes: number }>()(z.strictObject({})),
  /** While `problem` is set, nothing is deleted. */
  readRetention: returning<Retention & { problem?: string }>()(z.strictObject({})),
  previewRetention: returning<RetentionLosses>()(Retention),
  saveRetention: command(Retention),
};

/** What an exported page holds under this element id. Each file is an element too, with its name as its id. */
export const EXPORT_DATA_ID = 'recording';

export interface ExportedRecording {
  view: RecordingView;
  steps: RecordedStep[];
  /** As it was when exported. */
  verdict: Verdict;
}
