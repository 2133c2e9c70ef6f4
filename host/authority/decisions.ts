import type { DenialView, GrantView, Prompt, StopState } from '../contract/index.ts';

/** Something that the operator, or a rule of theirs, decided. */
export type Decision = { sessionId?: string; client?: string } & (
  | { type: 'asked'; prompt: Prompt }
  | { type: 'allowed' | 'denied'; prompt: Prompt; note?: string }
  | { type: 'granted'; grant: GrantView; record: boolean; video?: boolean }
  | { type: 'extended' | 'revoked' | 'expired' | 'released'; grant: GrantView }
  | { type: 'paused' | 'continued' | 'taken_over' | 'handed_back' | 'resumed' | 'policy_changed' }
  | { type: 'denial_lifted'; denial: DenialView }
  | { type: 'stopped'; stop: StopState }
);
