import type {
  ExtractedTable,
  ResultsFormat,
  RunSummary,
  WindowHandle,
  WindowInfo,
} from '../../contract/index.ts';
import type { Call } from '../../session/pipeline/session.ts';
import type { Variables } from '../language/variables.ts';
import type { Anchors } from './anchors.ts';
import type { OpenedDialogs } from './dialogs.ts';

export type PhaseEvent =
  | { type: 'PhaseStarted' | 'PhaseCompleted' | 'PhaseSkipped'; phase: string; line?: number }
  | { type: 'PhaseFailed'; phase: string; line?: number; error: string };

export type LogLevel = 'DEBUG' | 'INFO' | 'WARN' | 'ERROR';
/** Marks the lines that a terminal shows or leaves out, whatever their level. */
export type LogTopic = 'waiting for approval' | 'step ok';
export type Position = Omit<NonNullable<RunSummary['position']>, 'key'>;

/** What the engine needs from whoever runs it. */
export interface Surroundings {
  /** The values of `{env.…}`. */
  env: NodeJS.ProcessEnv;
  /** Where relative paths start. */
  cwd: string;
  /** The folder whose files need no `exec`. */
  ownFolder?: string;
  /** Pictures that came with the workflow, as `data:` URLs, by the names that its steps have for them. */
  templates?: ReadonlyMap<string, string>;
  /** The application under whose grant programs are run and files are touched. */
  execApp: string;
  /** Anchors that are locked to a window from the start. */
  locked: Record<string, WindowHandle>;
  /** The windows that the run has started, in this pass or an earlier one. */
  started: Set<WindowHandle>;
  /** Whether `adopt` would bring this window under the run's grant. */
  mayAdopt(window: WindowInfo): boolean;
  /** An anchor is about to use this window. */
  adopt(window: WindowInfo): void;
  /** A step was refused for want of `input` there. Tells the operator, and gives the way on. */
  lacksInputIn(app: string): string;
  log(level: LogLevel, message: string, topic?: LogTopic): void;
  event(event: PhaseEvent): void;
  /** May hold the run, for going step by step. */
  beforeStep(position: Position, call: Call): Promise<void>;
  /** Input that cannot be taken back goes out once this resolves. A crash after it leaves the item for review. */
  beforeInput(once: boolean, step: string): Promise<void>;
  /** Fails if another row has written this file. */
  claimFile(file: string): Promise<void>;
  /** Away from the host's main thread, since a table may be large. */
  formatTable(format: ResultsFormat, table: ExtractedTable, signal: AbortSignal): Promise<Uint8Array>;
  addSecret(value: string): void;
  holdsSecret(text: string): boolean;
  /** For a text that is about to lose its start. Any other is seen to where it is kept. */
  hideSecrets(text: string): string;
}

/** What one pass through a workflow has done so far, in all its subflows. */
export interface Tally {
  phasesLeft: number;
  phaseLimit: number;
  inputSent: boolean;
  onceSent: boolean;
  dialogs: OpenedDialogs;
  /** The intent of the step in hand. */
  step?: string;
  /** The last window that it worked or looked at. */
  window?: WindowHandle;
}

/** What an action or a condition may touch. */
export interface StepContext {
  call: Call;
  variables: Variables;
  anchors: Anchors;
  around: Surroundings;
  tally: Tally;
}
