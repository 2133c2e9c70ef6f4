import { z } from 'zod';
import type { DeskhandError } from '../../contract/index.ts';
import { defineTool, type Reply, type Tool, type ToolCall, type ToolDescription } from '../tool.ts';
import { appendAudit } from './audit-file.ts';
import { Bindings, learnTitle, sessionName, type Binding } from './bindings.ts';
import {
  policyOf,
  RequestedPolicy,
  requireAllowedWindow,
  requireGates,
  type Gate,
  type Policy,
} from './policy.ts';
import { sentShape } from './shapes.ts';
import { backendName, type Scope } from './variables.ts';
import { sayUnused } from '../compat/say-unused.ts';
import { recorded } from '../compat/refusals.ts';

export const sessionArguments = { session_id: z.string().optional(), policy: RequestedPolicy.optional() };

export const commonArguments = {
  ...sessionArguments,
  process_id: z.int().positive().optional(),
  window_handle: z.int().positive().optional(),
  window_title: z.string().optional(),
  process_name: z.string().optional(),
};

type Common = Scope & z.infer<z.ZodObject<typeof sessionArguments>>;

/** One call of one logical session. */
export interface ControlCall {
  call: ToolCall;
  id: string;
  bindings: Bindings;
  backend: string;
  policy: Policy;
  /** The reply's fields. They go out with a failure too. */
  context: Record<string, unknown>;
  images: NonNullable<Reply['images']>;
  /** What the audit file gets beyond the outcome. */
  logged: Record<string, unknown>;
  /** Checks the policy, then the scope, and gives the session's window. */
  bind(...gates: Gate[]): Promise<Binding>;
}

interface Definition<Input extends z.ZodObject> extends ToolDescription<Input> {
  /** What the agent may do after a success. */
  next?: string;
  /** Gives the reply's message. */
  run(controlCall: ControlCall, args: z.output<Input>): Promise<string>;
  /** Adds to the context of a failure, and may give it another code. */
  failed?(controlCall: ControlCall, error: DeskhandError, args: z.output<Input>): string | undefined;
}

const recovery = {
  recovery_actions: ['get_window_state', 'restore_window', 'activate_window'],
  recovery_scope: 'bound_window',
  possible_solutions: [
    'Leave out the scope arguments, or give those of the bound window.',
    'Stop the session before you bind its name to another window.',
  ],
};

/** The engine's hints name Deskhand's own tools. */
function promptOf({ hint, facts }: DeskhandError): string | undefined {
  return facts.nextTool ? 'Stop the session, then take a new snapshot; the operator decides.' : hint;
}

function envelope(message: string, context: object, error?: string, prompt?: string): Reply {
  const body = { success: !error, message, error: error ?? null, prompt: prompt ?? null, context };
  return { text: JSON.stringify(body), isError: !!error };
}

export function failure(error: DeskhandError, context: object = {}, code: string = error.code): Reply {
  const more = { input_sent: sentShape(error.inputSent), ...(code === 'invalid_target' && recovery) };
  return envelope(error.message, { ...context, ...more }, code, promptOf(error));
}

export function defineControlTool<Input extends z.ZodObject>(definition: Definition<Input>): Tool {
  const { name, description, readOnly, input, next } = definition;
  const isKnown = (key: string) => Object.hasOwn(input.shape, key);
  return defineTool({
    description,
    readOnly,
    // An unknown argument could have been meant to change what an action does.
    input: (readOnly ? input.loose() : input.extend({ app_name: z.string().optional() })) as Input,
    name: `ui_control__${name}`,
    async run(call, given) {
      const args = Object.fromEntries(Object.entries(given).filter(([key]) => isKnown(key))) as typeof given;
      const ignored = Object.keys(given).filter((key) => !isKnown(key));
      const controlCall = beginControlCall(call, args);
      const { id, context, images } = controlCall;
      let reply: Reply;
      let code: string | undefined;
      try {
        const message = await controlCall.bindings.inTurn(call, id, () => definition.run(controlCall, args));
        const unused = ignored.length > 0 && sayUnused(ignored);
        const prompt = [next, unused, ...call.session.takeNotices()].filter(Boolean).join(' ');
        reply = { ...envelope(message, context, undefined, prompt || undefined), images };
      } catch (thrown) {
        const error = await recorded(call, thrown);
        code = definition.failed?.(controlCall, error, args) ?? error.code;
        reply = failure(error, context, code);
      }
      // A message can quote what was typed or read, so the log gets only the outcome.
      const outcome = {
        success: !code,
        error: code ?? null,
        message: `${name} ${code ? 'failed' : 'succeeded'}`,
        detail: code ?? 'ok',
      };
      const entry = {
        tool: `ui_control__${name}`,
        session_id: id,
        backend: controlCall.backend,
        action: name,
        ...controlCall.logged,
        ...outcome,
      };
      appendAudit(call.session.options.env, entry);
      return reply;
    },
  });
}

function beginControlCall(call: ToolCall, args: Common): ControlCall {
  const bindings = Bindings.of(call);
  const id = sessionName(args.session_id);
  const policy = policyOf(bindings.variables, args.policy);
  return {
    call,
    id,
    bindings,
    policy,
    context: { session_id: id },
    images: [],
    logged: {},
    backend: backendName(bindings.variables),
    async bind(...gates) {
      requireGates(policy, gates);
      const binding = await bindings.bind(call, id, args);
      if (policy.allowed_window_titles.length) await learnTitle(call, binding);
      requireAllowedWindow(policy, binding.window);
      return binding;
    },
  };
}
