import { z } from 'zod';
import { intents } from '../../authority/intents.ts';
import { Action } from '../actions/index.ts';
import { Anchor, Param } from '../language/declarations.ts';
import { Condition } from './conditions.ts';
import { Duration, Flag, integer, Name, Text } from '../language/fields.ts';

export const FORMAT_VERSION = 1;

const count = integer(0, 1_000_000);
const Names = z.array(Name).default([]);

const Retry = z
  .union([
    z.enum(['none', 'with_recovery']),
    z.strictObject({ fixed: z.strictObject({ count, delay: Duration }) }),
  ])
  .meta({
    id: 'Retry',
    description: 'fixed: extra attempts. with_recovery: handlers only. none: one attempt.',
  });

export const Step = z
  .strictObject({
    intent: Text.describe('What the step is for, as logs and errors will call it.'),
    precondition: Condition.optional(),
    action: Action,
    expect: Condition,
    timeout: Duration.optional(),
    retry: Retry.optional(),
    fallback: Action.optional(),
    on_failure: z.enum(['abort', 'continue']).default('abort'),
    on_success: z.enum(['continue', 'return_phase']).default('continue'),
    once: Flag.default(false).describe(
      'Once its input has gone out, no retry, handler or resume repeats it.',
    ),
    risk: z.enum(intents).optional().describe('Declares a risky step, which needs its own approval.'),
    pixels: Flag.default(false).describe('It aims at a place, not a control, so a new layout can break it.'),
    doubt: Text.optional().describe(
      'What to look at before relying on it. The checker warns with this text.',
    ),
  })
  .meta({ id: 'Step' });
export type Step = z.output<typeof Step>;

export const Handler = z
  .strictObject({
    trigger: Condition,
    actions: z.array(Action),
    resume: z.enum(['retry_step', 'skip_step', 'fail', 'retry_phase']),
  })
  .meta({ id: 'Handler' });
export type Handler = z.output<typeof Handler>;

const Phase = z.strictObject({
  name: Name,
  description: Text.optional(),
  flow_control: z.strictObject({ condition: Condition, go_to: Name }).optional(),
  subflow: Name.optional(),
  params: z.record(z.string(), Text).optional(),
  steps: z.array(Step).optional(),
  for_each: Name.optional().describe(
    'Runs the phase for each of the record’s "lines", or each row of the table with this key, as {line.x}.',
  ),
  checkpoint: Flag.default(false).describe(
    'Its work is stored, and what follows can start from the application’s ordinary state. A record that is run again starts after it.',
  ),
  precondition: Condition.optional(),
  mount: Names,
  unmount: Names,
  recovery: z.strictObject({ handlers: Names, limit: count.optional() }).optional(),
  finally: Flag.default(false).describe('It also runs after a failure or a cancellation.'),
});
export type Phase = z.output<typeof Phase>;

export const Workflow = z.strictObject({
  version: Text.refine(
    (version) => !/^\d+$/.test(version) || Number(version) <= FORMAT_VERSION,
    `It is from a newer Deskhand; this one reads version ${FORMAT_VERSION}. Write a version of your own as in 2.0.`,
  )
    .optional()
    .describe('A whole number is the version of the format. Any other text, such as 1.2.0, is your own.'),
  name: Name,
  description: Text.optional(),
  params: z.array(Param).default([]),
  lines: z
    .array(Param)
    .default([])
    .describe('The columns that vary within a record. A sheet’s rows with one key are then one record.'),
  outputs: z.array(z.strictObject({ name: Name, description: Text.optional() })).optional(),
  defaults: z
    .strictObject({
      timeout: Duration.optional(),
      retry: Retry.optional(),
      recovery: z.strictObject({ limit: count.optional() }).optional(),
      action_snapshot: Flag.optional(),
      max_phases: integer(1, 1_000_000).optional(),
    })
    .default({}),
  launch: z
    .strictObject({
      exe: Name.optional(),
      app: Name.optional(),
      args: z.array(Text).default([]),
      wait: z.enum(['match_any', 'new_pid', 'new_window']).default('match_any'),
      wait_for: Name.optional(),
      timeout: Duration.optional(),
    })
    .optional(),
  anchors: z.record(z.string(), Anchor).default({}),
  recovery_handlers: z.record(z.string(), Handler).default({}),
  global_recovery_handlers: z.record(z.string(), z.union([z.string(), Handler])).default({}),
  phases: z.array(Phase).default([]),
  verify: z
    .array(Phase)
    .default([])
    .describe('Phases that look a row up afterwards, and change nothing. It is done only if they pass.'),
});
export type Workflow = z.output<typeof Workflow>;

/** For editors. It comes from the definitions that the parser uses. */
export function workflowJsonSchema(): object {
  return { title: 'Deskhand workflow', ...z.toJSONSchema(Workflow, { io: 'input', target: 'draft-7' }) };
}
