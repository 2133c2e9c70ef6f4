import { z } from 'zod';
import { errorCodes, roles } from '../../native/port/index.ts';

export const TRAJECTORY_FORMAT = 'deskhand-trajectory';
/** The newest that can be read. Only a lesson needs it: an agent's recording is version 1, which every release opens. */
export const TRAJECTORY_VERSION = 2;
export const LOG_FILE = 'trajectory.jsonl';

/** Every file that a recording may hold beside its log. No other name is read, exported or imported. */
export const RecordingFile = z
  .string()
  .regex(/^(frames\/[0-9a-f]{64}\.png|trees\/[0-9a-f]{64}\.json|video\/\d{5}\.webm)$/);

export const frameFile = (sha256: string): string => `frames/${sha256}.png`;
export const treeFile = (sha256: string): string => `trees/${sha256}.json`;

const Hash = z.string().regex(/^[0-9a-f]{64}$/);
/** Milliseconds since the epoch, within what a date can hold. */
const Time = z.number().min(0).max(8.64e15);
const Period = z.object({ from: Time, to: Time });
export type Period = z.infer<typeof Period>;
const Point = z.object({ x: z.number(), y: z.number() });
const Rect = Point.extend({ width: z.number(), height: z.number() });

const Provenance = z.object({
  method: z.string(),
  process: z.object({ pid: z.number(), app: z.string() }),
  window: z.number(),
  source_rect: Rect,
  scale: z.number(),
  time: z.iso.datetime(),
  sha256: Hash,
  redactions: z.array(z.object({ rect: Rect, reason: z.string() })),
  may_be_covered: z.boolean(),
});

/** A window at one moment. The frame's file is named by `provenance.sha256`, the tree's by `tree`. */
const Moment = z.object({
  frame: z
    .object({ width: z.int().positive(), height: z.int().positive(), provenance: Provenance })
    .optional(),
  tree: Hash.optional(),
  /** Why a part is absent. */
  missing: z.string().optional(),
});
export type Moment = z.infer<typeof Moment>;

export const HeaderLine = z.object({
  kind: z.literal('header'),
  format: z.literal(TRAJECTORY_FORMAT),
  version: z.literal([1, TRAJECTORY_VERSION]),
  at: Time,
  deskhand: z.string(),
  platform: z.string(),
  agent: z.object({
    sessionId: z.string(),
    client: z.string(),
    claimedName: z.string().optional(),
    toolSet: z.string(),
  }),
  /** The agent's own words. */
  task: z.string(),
  startedBy: z.enum(['agent', 'operator', 'rule']),
  /** Set where a person showed the task by hand, in these applications. */
  lesson: z.object({ apps: z.array(z.string()) }).optional(),
});
export type HeaderLine = z.infer<typeof HeaderLine>;

export const StepLine = z.object({
  kind: z.literal('step'),
  /** Counts from 1, in the order in which steps ended. */
  n: z.int().positive(),
  /**
   * `operator` marks a decision: an approval, a refusal, a stop. `person` marks a lesson's step, which has a tool's
   * verb and action, or one of these verbs: `expect` (`control` must show `action.text`), `secret` (they changed this
   * password field) and `drop` (they took step `action.n` back).
   */
  by: z.enum(['agent', 'operator', 'person']),
  verb: z.string(),
  target: z.string(),
  startedAt: Time,
  durationMs: z.number().min(0),
  grant: z.string().optional(),
  app: z.string().optional(),
  window: z.object({ handle: z.number(), title: z.string(), pid: z.number(), bounds: Rect }).optional(),
  control: z
    .object({
      id: z.string(),
      role: z.enum(roles),
      name: z.string(),
      automationId: z.string().optional(),
      bounds: Rect.optional(),
    })
    .optional(),
  /** Fits `control` alone in the tree before the step. */
  selector: z.string().optional(),
  point: Point.optional(),
  /** What was asked, the same from every tool set. Text, keys and values are kept only if the step worked. */
  action: z.looseObject({ type: z.string() }).optional(),
  route: z.enum(['semantic', 'foreground', 'background', 'browser']).optional(),
  effect: z.enum(['confirmed', 'unverified', 'skipped']).optional(),
  error: z
    .object({
      code: z.enum(errorCodes),
      message: z.string(),
      hint: z.string().optional(),
      inputSent: z.enum(['no', 'yes', 'unknown']),
    })
    .optional(),
  log: z.array(z.string()),
  /** An `evidence` line is to follow. If none does, it was lost. */
  evidence: z.boolean().optional(),
  /** Video had been asked for by then. */
  video: z.boolean().optional(),
});
export type StepLine = z.infer<typeof StepLine>;

const EvidenceLine = z.object({
  kind: z.literal('evidence'),
  n: z.int().positive(),
  before: Moment.optional(),
  after: Moment.optional(),
});

export const RecordingState = z.enum(['active', 'paused', 'degraded', 'failed', 'stopped']);
export type RecordingState = z.infer<typeof RecordingState>;

const StateLine = z.object({
  kind: z.literal('state'),
  at: Time,
  state: RecordingState,
  reason: z.string().optional(),
});

const VideoStartedLine = z.object({
  kind: z.literal('video_started'),
  file: RecordingFile,
  at: Time,
  window: z.number(),
  width: z.int().positive(),
  height: z.int().positive(),
});

const VideoSealedLine = z.object({
  kind: z.literal('video_sealed'),
  file: RecordingFile,
  durationMs: z.number().min(0),
  /** Where no picture came, and the one before stands still. */
  stalls: z.array(Period).optional(),
  sha256: Hash,
});

/** Who or what ended a recording: the agent its task, its connection, the operator, an unfinished run, or the host. */
export const Ending = z.enum(['task', 'disconnected', 'operator', 'run', 'host']);
export type Ending = z.infer<typeof Ending>;

/** The last line repeats these, so that a list of recordings need not read whole logs. */
export const Tally = z.object({
  steps: z.int(),
  failures: z.int(),
  apps: z.array(z.string()),
  /** The operator stopped the work, or revoked its grant. */
  halted: z.boolean(),
  video: z.boolean(),
  lastAt: Time,
  ending: Ending.optional(),
});
export type Tally = z.infer<typeof Tally>;

export const EndLine = z.object({ kind: z.literal('end'), at: Time, tally: Tally });

export const TrajectoryLine = z.discriminatedUnion('kind', [
  HeaderLine,
  StepLine,
  EvidenceLine,
  StateLine,
  VideoStartedLine,
  VideoSealedLine,
  EndLine,
]);
export type TrajectoryLine = z.infer<typeof TrajectoryLine>;

/** A step with the evidence that followed it. */
export interface RecordedStep extends StepLine {
  before?: Moment;
  after?: Moment;
}

/** Without `sha256`, it was being written when the recording was cut short. */
export type VideoSegment = Omit<z.infer<typeof VideoStartedLine>, 'kind'> & {
  durationMs?: number;
  stalls?: Period[];
  sha256?: string;
};
