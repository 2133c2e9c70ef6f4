import type { CaptureProvenance, Check, Failure, Point, Rect } from '../../native/port/index.ts';
import type { GrantView, PolicyView } from './access.ts';
import type { Prompt, Requester } from './prompts.ts';
import type { Settings } from './setup.ts';
import type { LessonView } from './teaching.ts';
import type { WorkflowsState } from './workflows.ts';
import type { RecordingStatus } from './recordings.ts';

export type Route = 'semantic' | 'foreground' | 'background' | 'browser';

/** `confirmed` only when read back from the application. `skipped` is a dry run. */
export type Effect = 'confirmed' | 'unverified' | 'skipped';

export interface StepView {
  id: number;
  /** `click`, `type`, `snapshot`, `request_access`… */
  verb: string;
  /** `button "Save"`; empty when the step has none. */
  target: string;
  app?: string;
  startedAt: number;
  /** Absent while it runs. */
  durationMs?: number;
  route?: Route;
  effect?: Effect;
  error?: Failure;
  /** It needs the keyboard or pointer, which the person is using. */
  waitingForPerson?: boolean;
  log: string[];
}

export interface ControlledWindow {
  handle: number;
  app: string;
  title: string;
  /** Physical pixels, with the window manager's frame. */
  frame: Rect;
  /** The parts of `frame`'s surroundings that other applications' windows cover. */
  coveredBy: Rect[];
  onScreen: boolean;
}

export interface SessionView extends Requester {
  toolSet: string;
  startedAt: number;
  /** Its client's. While paused, its calls wait; while taken over, they are refused and it sees nothing. */
  status: 'active' | 'paused' | 'taken_over';
  dryRun: boolean;
  /** Its desktop is a virtual one: the host's, or its own. */
  virtual: boolean;
  /** The X display of its own desktop. */
  display?: string;
  grants: GrantView[];
  /** The windows that it has touched under a live grant, the latest first. */
  windows: ControlledWindow[];
  /** The latest steps, oldest first. */
  steps: StepView[];
  /** Those that have not been stopped. */
  recordings: RecordingStatus[];
  /** Where it last pointed, in physical pixels. */
  pointer?: Point & { at: number };
}

/** A pause or a take-over. It lasts until the operator ends it, whether or not the client is still there. */
export interface HoldView {
  kind: 'pause' | 'take_over';
  /** Absent on the pause of every client, which holds when the saved decisions could not be read. */
  client?: string;
  problem?: string;
  since: number;
  /** What the person is doing, where the agent handed over to them. */
  need?: string;
  /** The running applications that are kept from every agent. */
  apps?: string[];
}

export interface DenialView {
  id: string;
  client: string;
  what: string;
  note?: string;
  until: number;
}

/** The name of every client on stdio that was given none. */
export const UNNAMED_CLIENT = 'stdio';

export interface StopState {
  cause: 'escape' | 'chord' | 'corner' | 'button' | 'tray' | 'command' | 'unreadable';
  /** What set it off, as a sentence. */
  description: string;
  at: number;
}

/** A file that guards something is not as it should be. */
export interface GuardNotice {
  file: string;
  /** What is wrong, and what holds meanwhile. */
  problem: string;
  /** Set for an edit that allows more and waits for the operator, who accepts it by this. */
  digest?: string;
}

/** All that the console shows live. The host pushes it whole after each change. */
export interface ConsoleState {
  version: string;
  settings: Settings;
  stop?: StopState;
  /** Labels for the ways to stop: `Escape`, `Ctrl+Alt+Shift+S`, `top-left`. */
  stopKeys: { key: string; chord: string; corner?: string };
  /** The host was started with its kill switch on: nothing may act. */
  killSwitch: boolean;
  desktop: { platform: string; virtual: boolean; problem?: string; drawsOverlays?: boolean };
  /** Where agents connect over HTTP. */
  mcpUrl?: string;
  sessions: SessionView[];
  holds: HoldView[];
  denials: DenialView[];
  prompts: Prompt[];
  policy: PolicyView;
  guards: GuardNotice[];
  workflows?: WorkflowsState;
  /** The one that runs, or else the last. */
  lesson?: LessonView;
  /** The person's next click will name a control, and reach no application. */
  picking?: boolean;
  /** `lines` counts those of this run. */
  audit: { lines: number; problem?: string };
  /** `spaceLeft` is set while the home's disk is nearly full, and `clockDoubt` while nothing is deleted by age. */
  storage: { spaceLeft?: number; clockDoubt?: string };
  /** `trying` is the part in hand while it runs, and `report` its file once it has ended. */
  selfTest?: { trying?: string; checks: Check[]; report?: string };
  demo?: { status: 'running' | 'done' | 'failed'; message: string };
}

export interface Picture {
  /** A `data:` URL. */
  url: string;
  width: number;
  height: number;
  provenance: CaptureProvenance;
}
