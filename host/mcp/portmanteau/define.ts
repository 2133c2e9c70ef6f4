import type { z } from 'zod';
import { DeskhandError, type ErrorCode } from '../../contract/index.ts';
import type { Outcome } from '../../session/actions/run-action.ts';
import type { Call } from '../../session/pipeline/session.ts';
import { coerce } from '../coerce.ts';
import { defineTool, type Reply, type Tool, type ToolCall, type ToolDescription } from '../tool.ts';
import { refuse } from '../compat/refusals.ts';

export interface Result {
  status: 'success' | 'error' | 'blocked' | 'clarification_needed';
  message: string;
  data: unknown;
  recovery_tip: string | null;
}

export function success(message: string, data: unknown = null): Result {
  return { status: 'success', message, data, recovery_tip: null };
}

export function replyOf(result: object): Reply {
  return { text: JSON.stringify(result), structuredContent: { ...result } };
}

/** The result of an operation that changes something. */
export function done(
  operation: string,
  outcome: Pick<Outcome, 'effect' | 'notes'>,
  data: unknown = null,
): Result {
  if (outcome.effect === 'skipped') return success(`[DRY RUN] Would execute ${operation}`);
  return success([`Executed ${operation} (effect: ${outcome.effect}).`, ...outcome.notes].join(' '), data);
}

const unapproved = new Set<ErrorCode>([
  'approval_pending',
  'permission_denied',
  'denied',
  'confirmation_cancelled',
]);
const blocked = new Set<ErrorCode>([
  'policy_disabled',
  'rate_limited',
  'user_interrupted',
  'user_active',
  'hard_denied',
  'handoff_required',
]);

/** After one of these, nothing more of a mission may run. */
export function isRefusal(code: unknown): boolean {
  return unapproved.has(code as ErrorCode) || blocked.has(code as ErrorCode);
}

function leadOf({ code, facts }: DeskhandError): string {
  if (unapproved.has(code)) return 'Blocked by HITL safety setting: ';
  if (code === 'user_interrupted') return 'Failsafe: ';
  const cap = facts.actionsPerMinute;
  return cap ? `Exceeded ${cap} mutating actions in a minute. ` : '';
}

export function failed(error: DeskhandError, data: object = {}): Result {
  const { code, message, hint = null, inputSent } = error;
  const named = code === 'policy_disabled' ? ' (WINDOWS_COMPUTER_USE_MCP_KILL_SWITCH)' : '';
  const hitl = unapproved.has(code) && {
    hitl_prompt: 'The operator decides, in the Deskhand console.',
    technical_details: { code },
  };
  return {
    status: blocked.has(code) ? 'blocked' : 'error',
    message: `${leadOf(error)}${message}${named}`,
    data: { code, input_sent: inputSent, ...hitl, ...data },
    recovery_tip: hint,
  };
}

/** The named fields, each of which the operation must have been given. */
export async function needed<Args extends { operation: string }, Key extends keyof Args & string>(
  call: Call,
  args: Args,
  ...keys: Key[]
): Promise<{ [Name in Key]-?: NonNullable<Args[Name]> }> {
  const missing = keys.filter((key) => args[key] === undefined);
  if (missing.length) await refuse(call, `${args.operation} needs ${missing.join(', ')}.`);
  return args as never;
}

export const epochSeconds = (): number => Date.now() / 1000;

interface Definition<Input extends z.ZodObject> extends ToolDescription<Input> {
  run(call: ToolCall, args: z.output<Input>): Promise<Result>;
}

/** A tool whose arguments come inside `request`, or flat. */
export function requestTool<Input extends z.ZodObject>({ run, ...rest }: Definition<Input>): Tool {
  const flat = defineTool({
    ...rest,
    run: async (call, args) =>
      replyOf(await run(call, args).catch((error) => failed(DeskhandError.from(error)))),
  });
  const inputSchema = { type: 'object', properties: { request: flat.inputSchema } } as const;
  return { ...flat, inputSchema, prepare: (raw) => flat.prepare(unnest(raw)) };
}

function unnest(raw: unknown): unknown {
  const { request, ...flat } = (coerce(raw ?? {}, {
    type: 'object',
    properties: { request: { type: 'object' } },
  }) ?? {}) as Record<string, unknown>;
  return typeof request === 'object' ? { ...flat, ...request } : raw;
}
