import { z } from 'zod';
import type { Rect } from '../../native/port/index.ts';
import { Ability, MAX_GRANT_MINUTES, MAX_GRANT_STEPS } from './access.ts';
import type { Folders } from './folders.ts';
import type { Origins } from './origins.ts';

/** Who is asking. `client` is the operator's name for it; `claimedName` is only what it calls itself. */
export interface Requester {
  sessionId: string;
  client: string;
  claimedName?: string;
  colour: string;
}

export interface PromptTarget {
  app: string;
  /** Absent for an application that is not running yet. */
  process?: { pid: number; executable: string };
  window?: { handle: number; title: string };
  /** Only this window, not the whole application. */
  exact: boolean;
}

interface PromptBase {
  /** Stands for exactly this request: an answer cannot land on another. */
  id: string;
  from: Requester;
  askedAt: number;
  targets: PromptTarget[];
}

export interface AccessPrompt extends PromptBase {
  kind: 'access';
  /** The agent's own words. */
  task: string;
  can: Ability[];
  /** Set when it is only for web pages of these origins. */
  origins?: Origins;
  /** With their links followed. */
  folders?: Folders;
  minutes: number;
  maxSteps: number;
  /** Further facts from the host, such as the files that a workflow will touch. */
  details: string[];
  /** It is for one run of a workflow, and "always" allows only that exact workflow. */
  forWorkflow?: boolean;
}

/** One risky action, allowed once. */
export interface StepPrompt extends PromptBase {
  kind: 'step';
  /** Set when the agent did not ask for this as a step: a page began a download, or a title fitted no window. */
  occasion?: 'download' | 'absent title';
  /** In the host's words: `Click button "Delete"`. */
  action: string;
  /** Why it needs approval: `deleting or overwriting`. */
  risk: string;
  /** The exact text that would be entered. */
  text?: string;
  /** Where on the screen the control is. */
  mark?: Rect;
}

/** Something only the person may do. Allowing it starts a take-over. */
export interface HandoffPrompt extends PromptBase {
  kind: 'handoff';
  /** `signing in`, `paying`. */
  need: string;
}

export type Prompt = AccessPrompt | StepPrompt | HandoffPrompt;

/** The limits can only cut an access request down. `always` also writes a standing rule. */
export const Answer = z.strictObject({
  id: z.string(),
  decision: z.enum(['deny', 'allow', 'always']),
  note: z.string().max(500).optional(),
  can: z.array(Ability).min(1).optional(),
  minutes: z.number().positive().max(MAX_GRANT_MINUTES).optional(),
  maxSteps: z.int().positive().max(MAX_GRANT_STEPS).optional(),
  record: z.boolean().optional(),
  /** With `record`: also video. */
  video: z.boolean().optional(),
});
export type Answer = z.infer<typeof Answer>;
