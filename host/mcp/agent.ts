import { DeskhandError, hasCode } from '../../native/port/index.ts';
import { ClientName } from '../contract/index.ts';
import type { ProgressOptions } from '../base/progress.ts';
import { refuseCall } from '../session/pipeline/pipeline.ts';
import { restrictionsFrom, tightest } from '../session/pipeline/restrictions.ts';
import type { Session } from '../session/pipeline/session.ts';
import { quote } from '../base/text.ts';
import { LostReplies } from './lost-replies.ts';
import { shortFailure } from './short-failures.ts';
import { loadToolSet } from './tool-sets.ts';
import type { Reply, Sampler, Tool, ToolCall, ToolSet } from './tool.ts';
import type { ToolServices } from './services.ts';

/** A session and the tools that it speaks, whatever the transport and protocol revision. */
export interface Agent {
  services: ToolServices;
  session: Session;
  toolSet: ToolSet;
  lostReplies: LostReplies;
}

type CallOptions = Pick<ProgressOptions, 'signal' | 'onLog'> & { sample?: Sampler };

interface AgentRequest {
  client: string;
  toolSet: string;
  /** The documented variables of the client's own environment. */
  env: Record<string, string>;
  /** It is the demo, which the operator has started. */
  operatorsOwn?: boolean;
}

/** A client that is still connected may be thinking about what it was just shown. */
export const CONNECTED_GIVES_WAY_AFTER_MS = 60_000;

/** Every call answers within 45 s; some clients give up at 60. */
const CALL_TIMEOUT_MS = 44_000;

export async function openAgent(
  services: ToolServices,
  { client, toolSet: name, env, operatorsOwn }: AgentRequest,
): Promise<Agent> {
  const [misnamed] = ClientName.safeParse(client).error?.issues ?? [];
  if (misnamed) {
    throw new DeskhandError('invalid_request', `${quote(client, 80)} cannot be a client's name.`, {
      hint: misnamed.message,
    });
  }
  const toolSet = await loadToolSet(name);
  const options = await toolSet.sessionOptions?.(env, services);
  const restrictions = tightest(restrictionsFrom(env), options?.restrictions ?? {});
  await services.ownDesktops.desktopFor(client);
  const session = services.sessions.open({
    ...options,
    client,
    toolSet: name,
    restrictions,
    env,
    operatorsOwn,
  });
  return { services, toolSet, session, lostReplies: new LostReplies(session) };
}

/** Never rejects: a failure is a reply. */
export async function callTool(
  agent: Agent,
  name: string,
  args: unknown,
  options: CallOptions = {},
): Promise<Reply> {
  const { session, toolSet, lostReplies } = agent;
  const tool = toolSet.tools.find((one) => one.name === name);
  const attempt = () =>
    runTool(agent, name, tool, args, options).then(
      (reply) => ({ reply, finished: true }),
      (error) => ({
        reply: toolSet.failure(DeskhandError.from(error), name),
        finished: !hasCode(error, 'cancelled'),
      }),
    );
  const outcome =
    tool?.readOnly || session.obstacle()
      ? (await attempt()).reply
      : await lostReplies.once(JSON.stringify([name, args]), options.signal, attempt);
  const reply = outcome instanceof DeskhandError ? toolSet.failure(outcome, name) : outcome;
  const finished = toolSet.finish?.(reply, session) ?? reply;
  return reply.isError || toolSet.isFailure?.(reply) ? shortFailure(finished) : finished;
}

function runTool(
  { services, session, toolSet }: Agent,
  name: string,
  tool: Tool | undefined,
  args: unknown,
  { sample, ...options }: CallOptions,
) {
  const timeoutMs = toolSet.callTimeoutMs ?? CALL_TIMEOUT_MS;
  return session.call(tool ? name : 'unknown tool', { ...options, timeoutMs }, (call) => {
    let run: (call: ToolCall) => Promise<Reply>;
    try {
      if (!tool) {
        throw new DeskhandError('invalid_request', `Unknown tool: ${quote(name, 80)}.`, {
          facts: { unknownTool: name },
        });
      }
      run = tool.prepare(args);
    } catch (error) {
      return refuseCall(call, DeskhandError.from(error));
    }
    return run(Object.assign(call, { services, sample }));
  });
}
