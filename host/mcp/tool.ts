import { z } from 'zod';
import { DeskhandError } from '../../native/port/index.ts';
import type { Call, Session, SessionOptions } from '../session/pipeline/session.ts';
import { describeIssue } from '../base/text.ts';
import { requireModestArguments } from './argument-sizes.ts';
import { coerce } from './coerce.ts';
import type { ToolServices } from './services.ts';

export interface Reply {
  text: string;
  images?: { bytes: Buffer; mimeType: string }[];
  isError?: boolean;
  structuredContent?: Record<string, unknown>;
  /** All after its first line is an application's own text, as it is. */
  verbatim?: boolean;
}

/** A call, with what a tool may need beyond its session. */
export interface ToolCall extends Call {
  services: ToolServices;
  sample?: Sampler;
}

/** Asks the client's own model. Only clients that offer sampling have one. */
export type Sampler = (prompt: string, maxTokens: number, signal: AbortSignal) => Promise<string>;

export interface Resource {
  uri: string;
  name: string;
  mimeType: string;
  read(session: Session): Promise<string> | string;
}

export interface PromptTemplate {
  name: string;
  description: string;
  arguments?: { name: string; description: string }[];
  text(args: Record<string, string>): string;
}

export interface Tool {
  name: string;
  description: string;
  /** It changes nothing on the desktop. */
  readOnly: boolean;
  /** What it does change can lose nothing, and reaches nothing outside this machine. */
  harmless: boolean;
  inputSchema: z.core.JSONSchema.BaseSchema;
  /** Checks the arguments, and gives the function that runs the tool with them. */
  prepare(args: unknown): (call: ToolCall) => Promise<Reply>;
}

/** One vocabulary of tools. It translates names and shapes, and holds no policy. */
export interface ToolSet {
  name: string;
  serverName: string;
  /** For a set whose clients check it against that of the system which it replaces. */
  serverVersion?: string;
  instructions?: string;
  /** For a set whose clients hang up when they are told to wait for the operator, and connect anew to try again. */
  promptsOutliveConnection?: boolean;
  /** For a set whose tools may be asked to wait longer than the usual limit. */
  callTimeoutMs?: number;
  tools: readonly Tool[];
  resources?: readonly Resource[];
  prompts?: readonly PromptTemplate[];
  /** What the client's own environment variables mean for its session. They can only narrow. */
  sessionOptions?(
    env: Record<string, string>,
    services: ToolServices,
  ): Partial<SessionOptions> | Promise<Partial<SessionOptions>>;
  /** How this set reports a failure. */
  failure(error: DeskhandError, tool: string): Reply;
  /** For a set whose failures do not all set `isError`. */
  isFailure?(reply: Reply): boolean;
  /** Adds anything that goes with every reply, such as warnings. */
  finish?(reply: Reply, session: Session): Reply;
}

/** What every set's definition of a tool has. */
export interface ToolDescription<Input extends z.ZodObject> {
  name: string;
  description: string;
  readOnly?: boolean;
  input: Input;
}

interface ToolDefinition<Input extends z.ZodObject> extends ToolDescription<Input> {
  harmless?: boolean;
  /** Throws for arguments that are wrong together, before anything of a batch runs. */
  check?(args: z.output<Input>): unknown;
  run(call: ToolCall, args: z.output<Input>): Promise<Reply>;
}

/** Validation and the listing both come from `input`. */
export function defineTool<Input extends z.ZodObject>(definition: ToolDefinition<Input>): Tool {
  const { name, description, readOnly = false, harmless = false, input, check, run } = definition;
  const { $schema: _dialect, ...inputSchema } = z.toJSONSchema(input, { io: 'input', override: dropNoise });
  return {
    name,
    description,
    readOnly,
    harmless,
    inputSchema,
    prepare(raw) {
      const given = coerce(raw ?? {}, inputSchema);
      requireModestArguments(name, given, readOnly);
      const parsed = input.safeParse(given, { error: sayWhatIsMissing, reportInput: true });
      if (!parsed.success) throw invalidArguments(name, input, parsed.error.issues.slice(0, 5));
      check?.(parsed.data);
      return (call) => run(call, parsed.data);
    },
  };
}

function invalidArguments(tool: string, input: z.ZodObject, issues: z.core.$ZodIssue[]): DeskhandError {
  const missing = issues.find((issue) => issue.input === undefined);
  const problems = issues.map(describeIssue).join('; ').slice(0, 1000);
  return new DeskhandError('invalid_request', `${tool}: ${problems}`, {
    hint: `It takes: ${Object.keys(input.shape).join(', ') || 'no arguments'}.`,
    facts: { missingArgument: missing?.path.at(-1)?.toString() },
  });
}

function sayWhatIsMissing(issue: z.core.$ZodRawIssue): string | undefined {
  return issue.input === undefined ? 'is required' : undefined;
}

/** Every byte of the listing is paid for in each conversation. */
function dropNoise({ jsonSchema }: { jsonSchema: z.core.JSONSchema.BaseSchema }): void {
  if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
  if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER) delete jsonSchema.minimum;
}
