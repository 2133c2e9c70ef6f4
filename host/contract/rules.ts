import { z } from 'zod';
import { StandingRule, type GrantView } from './access.ts';
import { command, returning } from './command.ts';

/** Why a rule can never match. */
export interface RuleProblem {
  field: 'app' | 'client' | 'folders';
  message: string;
}

export const ruleCommands = {
  /** A new or changed rule that can never match is refused. */
  saveRules: command(z.strictObject({ revision: z.int(), rules: z.array(StandingRule) })),
  /** The problems of each rule. */
  checkRules: returning<RuleProblem[][]>()(z.strictObject({ rules: z.array(StandingRule) })),
  /** The live grants in the reach of the rule at `index`, and what deleting it would do to each. */
  previewRuleDeletion: returning<
    { client: string; grant: GrantView; fate: 'ends' | 'narrows' | 'stays' }[]
  >()(z.strictObject({ index: z.int().min(0) })),
};
