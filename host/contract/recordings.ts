import { z } from 'zod';
import { command, returning } from './command.ts';
import {
  RecordingFile,
  type HeaderLine,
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

export const outcomes = ['recording', 'completed', 'failed', 'stopped', 'cut_short', 'damaged'] as const;
export type Outcome = (typeof outcomes)[number];

export interface RecordingSummary extends Tally {
  id: string;
  /** Absent when the log's first line cannot be read. */
  header?: HeaderLine;
  startedAt: number;
  outcome: Outcome;
}

export interface ListedRecording extends RecordingSummary {
  bytes: number;
  pinned: boolean;
  imported: boolean;
}

/** As much of a step as its row and its place in the filmstrip need. */
export interface StepRow extends Pick<
  RecordedStep,
  'n' | 'by' | 'verb' | 'target' | 'startedAt' | 'durationMs' | 'effect'
> {
  error?: { code: string };
  frame?: string;
}

export interface RecordingView extends RecordingSummary {
  rows: StepRow[];
  segments: VideoSegment[];
  /** What is wrong with the log, and what went wrong while it was written, as sentences. */
  problems: string[];
}

export interface Verdict {
  /** `unreadable` is a folder that is no recording, or one of a newer version. */
  status: 'intact' | 'cut_short' | 'changed' | 'unreadable';
  /** The verdict as a sentence. */
  summary: string;
  problems: string[];
  /** The last line's hash, which stands for the whole recording. */
  head?: string;
}

/** With a limit left out, nothing is deleted by it. */
export const Retention = z.strictObject({
  max_age_days: z.int().min(1).max(36_500).optional(),
  max_size_mb: z.int().min(1).max(10_000_000).optional(),
  audit_days: z.int().min(1).max(36_500).optional(),
});
export type Retention = z.infer<typeof Retention>;

/** One line of the audit log. Its field names are public. */
export const AuditEntry = z.object({
  v: z.literal(1),
  time: z.iso.datetime(),
  kind: z.enum(['call', 'decision']),
  event: z.string(),
  /** `ok`, or an error code. Decisions have none. */
  outcome: z.string().optional(),
  session: z.string().optional(),
  client: z.string().optional(),
  grant: z.string().optional(),
  app: z.string().optional(),
  window: z.number().optional(),
  detail: z.string().optional(),
  route: z.string().optional(),
  effect: z.string().optional(),
  input_sent: z.string().optional(),
  duration_ms: z.number().optional(),
  /** The arguments that were left out. */
  redacted: z.array(z.string()).optional(),
});
export type AuditEntry = z.infer<typeof AuditEntry>;

export const AuditFilter = z.strictObject({
  text: z.string().max(200).optional(),
  show: z.enum(['all', 'calls', 'failures', 'decisions']).optional(),
  from: z.number().optional(),
  to: z.number().optional(),
});
export type AuditFilter = z.infer<typeof AuditFilter>;

export const MAX_AUDIT_PAGE = 5000;

export interface AuditPage {
  /** The latest first. */
  entries: AuditEntry[];
  more: boolean;
  /** Why lines are missing. */
  problem?: string;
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
  listRecordings: returning<ListedRecording[]>()(z.strictObject({})),
  openRecording: returning<RecordingView>()(recording),
  recordedStep: returning<RecordedStep>()(recording.extend({ n: z.int() })),
  /** As base64. A frame or tree that does not match its hash is refused. */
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
  importRecording: returning<{ id: string; verdict: Verdict }>()(z.strictObject({ upload: z.string() })),
  readSpace: returning<{ auditBytes: number; freeBytes: number }>()(z.strictObject({})),
  /** While `problem` is set, nothing is deleted. */
  readRetention: returning<Retention & { problem?: string }>()(z.strictObject({})),
  saveRetention: command(Retention),
  readAudit: returning<AuditPage>()(AuditFilter.extend({ limit: z.int().min(1).max(MAX_AUDIT_PAGE) })),
  exportAudit: returning<Download>()(AuditFilter.extend({ format: z.enum(['jsonl', 'csv']) })),
};

/** What an exported page holds under this element id. Each file is an element too, with its name as its id. */
export const EXPORT_DATA_ID = 'recording';

export interface ExportedRecording {
  view: RecordingView;
  steps: RecordedStep[];
  /** As it was when exported. */
  verdict: Verdict;
}
