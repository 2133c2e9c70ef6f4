import { z } from 'zod';
import { Folders } from './folders.ts';
import { Origin, type Origins } from './origins.ts';
import { PixelsOnly } from './pixels-only.ts';

export const abilities = ['see', 'act', 'input', 'window', 'clipboard', 'launch', 'record', 'exec'] as const;
export const Ability = z.enum(abilities);
export type Ability = z.infer<typeof Ability>;

export const abilityInPlainWords: Record<Ability, string> = {
  see: 'See the window and read its contents',
  act: 'Press its buttons, fill its fields and use its menus',
  input: 'Use your pointer and keyboard in it',
  window: 'Move, resize, minimise and close it',
  clipboard: 'Read and change the clipboard, and paste',
  launch: 'Start the application',
  record: 'Record the work',
  exec: 'Run programs and scripts, and name any file',
};

export const DEFAULT_ACTIONS_PER_MINUTE = 120;
export const MAX_GRANT_MINUTES = 24 * 60;
export const MAX_GRANT_STEPS = 100_000;

/** One entry of `allow` in policy.yaml. */
export const StandingRule = z.strictObject({
  app: z.string().trim().min(1),
  can: z.array(Ability).min(1),
  client: z.string().trim().min(1).optional(),
  actions_per_minute: z.int().positive().optional(),
  record: z.boolean().optional(),
  /** Holds the rule to web pages of these origins. */
  origins: z.array(Origin).min(1).optional(),
  folders: Folders.optional(),
  pixels_only: PixelsOnly.optional(),
  /** Holds the rule to runs of one exact workflow, whose risky steps it also allows. */
  workflow: z
    .string()
    .regex(/^sha256:[\da-f]{64}$/, 'must be the hash that "deskhand check --rule" prints')
    .optional(),
  /** Only a label, for people. */
  name: z.string().optional(),
});
export type StandingRule = z.infer<typeof StandingRule>;

export interface PolicyView {
  file: string;
  /** The rules in force. */
  rules: readonly StandingRule[];
  /** Changes whenever `rules` does; an edit names the revision that it was made on. */
  revision: number;
  /** The file is broken: it allows nothing, and the console does not overwrite it. */
  problem?: { line: number; column: number; message: string };
  /** The file was edited to allow more. These rules wait for the operator. */
  waiting?: { digest: string; rules: readonly StandingRule[] };
  /** Rules for want of which a workflow's step has been refused since the host started. They allow nothing. */
  offered?: readonly StandingRule[];
}

export interface GrantView {
  id: string;
  /** The agent's own words. */
  task: string;
  origin: 'prompt' | 'rule';
  /** It came with “Always allow”, and ends with the rule that was then written. */
  underRule?: boolean;
  apps: string[];
  /** Set when it covers only these windows. */
  windows?: number[];
  can: Ability[];
  pixelsOnly?: boolean;
  /** Set when abilities hold only on web pages of these origins. */
  origins?: Origins;
  folders?: Folders;
  /** Milliseconds since the epoch, as every time here. Absent for a standing rule. */
  expiresAt?: number;
  grantedAt: number;
  /** Absent when there is no budget. */
  maxSteps?: number;
  stepsUsed: number;
  actionsPerMinute: number;
}
