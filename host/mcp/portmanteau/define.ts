import type { z } from 'zod';
import { DeskhandError, type ErrorCode } from '../../contract/index.ts';
import type { Outcome } from '../../session/actions/run-action.ts';
import type { Call } from '../../session/pipeline/session.ts';
import { coerce } from '../coerce.ts';
import { defineTool, type Reply, type Tool, type ToolCall, type ToolDescription } from '../tool.ts';
import { refuse } from '../compat/refusals.ts';
import { sayUnused } from '../compat/say-unused.ts';
import { withoutExtras, type ArgumentRules, type Request } from './unused-arguments.ts';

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

/** Time to word the reply. */
const REPLY_MARGIN_MS = 4000;

/** How long to wait for something: as asked, but no longer than the call has left. */
export function waitMs({ progress }: Call, seconds: number): number {
  return Math.min(
    seconds * 1000,
    Math.max(0, Math.round((progress.remainingMs - REPLY_MARGIN_MS) / 1000) * 1000),
  );
}

export async function resultOf(call: ToolCall, tool: Tool, request: object): Promise<Result> {
  return (await tool.prepare(request)(call)).structuredContent as unknown as Result;
}

interface Definition<Input extends z.ZodObject> extends ToolDescription<Input>, ArgumentRules {
  run(call: ToolCall, args: z.output<Input>): Promise<Result>;
}

/** A tool that lists its arguments flat. They may also come inside `request`. */
export function flatTool<Input extends z.ZodObject>(definition: Definition<Input>): Tool {
  const { run, inert, onlyLooks = () => definition.readOnly ?? false, ...rest } = definition;
  const strict = defineTool({
    ...rest,
    run: async (call, args) =>
      replyOf(await run(call, args).catch((error) => failed(DeskhandError.from(error)))),
  });
  return {
    ...strict,
    prepare(raw) {
      const request = requestIn(raw);
      if (!request) return strict.prepare(raw);
      const { kept, unused } = withoutExtras(request, rest.input.shape, { onlyLooks, inert });
      const prepared = strict.prepare(kept);
      if (!unused.length) return prepared;
      return async (call) => {
        const result = (await prepared(call)).structuredContent as unknown as Result;
        return replyOf({ ...result, message: `${result.message} ${sayUnused(unused)}` });
      };
    },
  };
}

/** A tool that lists its arguments inside `request`. They may also come flat. */
export function requestTool<Input extends z.ZodObject>(definition: Definition<Input>): Tool {
  const flat = flatTool(definition);
  return { ...flat, inputSchema: { type: 'object', properties: { request: flat.inputSchema } } };
}

const isRecord = (value: unknown): value is Request =>
  typeof value === 'object' && !!value && !Array.isArray(value);

/** A call's arguments, nested or flat; nothing if they are not an object. */
export function requestIn(raw: unknown): Request | undefined {
  const given = coerce(raw ?? {}, { type: 'object', properties: { request: { type: 'object' } } });
  if (!isRecord(given)) return undefined;
  const { request = {}, ...flat } = given;
  return isRecord(request) ? { ...flat, ...request } : undefined;
}
