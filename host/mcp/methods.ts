import { ErrorCode, type CallToolResult } from '@modelcontextprotocol/sdk/types.js';
import { version } from '../base/version.ts';
import { callTool, type Agent } from './agent.ts';
import type { Reply, Sampler, Tool, ToolSet } from './tool.ts';

/** Both SDKs answer with the `code` of what a handler throws. */
export class RequestError extends Error {
  readonly code: number;

  constructor(message: string, code: number = ErrorCode.InvalidParams) {
    super(message);
    this.code = code;
  }
}

interface CallParams {
  name: string;
  arguments?: unknown;
  _meta?: { progressToken?: string | number };
}

type Notify = (notification: {
  method: 'notifications/progress';
  params: { progressToken: string | number; progress: number; message: string };
}) => Promise<void>;

/** The way back to the client that made a call. */
interface Caller {
  signal: AbortSignal;
  notify: Notify;
  sample?: Sampler;
}

/** Each list is one page, so no cursor is ever given out. */
function wholeList<Result>(result: () => Result) {
  return ({ params }: { params?: { cursor?: string } }): Result => {
    if (params?.cursor) throw new RequestError('Unknown cursor: the list has one page.');
    return result();
  };
}

export function describeServer({
  serverName: name,
  serverVersion,
  instructions,
  resources,
  prompts,
}: ToolSet) {
  const capabilities = { tools: {}, ...(resources && { resources: {} }), ...(prompts && { prompts: {} }) };
  return [
    { name, version: serverVersion ?? version },
    { capabilities, instructions },
  ] as const;
}

/** A tool with no annotations is taken to be destructive and to reach outside, which is true of all that act. */
export function listing({ name, description, inputSchema, readOnly, harmless }: Tool) {
  const annotations = harmless
    ? { annotations: { destructiveHint: false, openWorldHint: false } }
    : readOnly && { annotations: { readOnlyHint: true } };
  return { name, description, inputSchema: inputSchema as { type: 'object' }, ...annotations };
}

function toolResult({ text, images = [], isError, structuredContent }: Reply) {
  const pictures = images.map(({ bytes, mimeType }) => ({
    type: 'image' as const,
    data: bytes.toString('base64'),
    mimeType,
  }));
  const content = [{ type: 'text' as const, text }, ...pictures];
  return {
    content,
    ...(isError && { isError }),
    ...(structuredContent && { structuredContent }),
  } satisfies CallToolResult;
}

/** What MCP's methods answer. Revisions differ in the error code for an unknown resource. */
export function methodsOf(agent: Agent, unknownResource: number) {
  const { tools, resources = [], prompts = [] } = agent.toolSet;
  return {
    listTools: wholeList(() => ({ tools: tools.map(listing) })),

    async callTool({ name, arguments: args, _meta }: CallParams, { signal, notify, sample }: Caller) {
      const progressToken = _meta?.progressToken;
      let progress = 0;
      let answered = false;
      const onLog = (message: string) => {
        if (progressToken === undefined || answered) return;
        const params = { progressToken, progress: ++progress, message };
        // A client that has gone cancels the call by other means.
        notify({ method: 'notifications/progress', params }).catch(() => undefined);
      };
      const reply = await callTool(agent, name, args, { signal, onLog, sample });
      answered = true;
      return toolResult(reply);
    },

    listResources: wholeList(() => ({
      resources: resources.map(({ uri, name, mimeType }) => ({ uri, name, mimeType })),
    })),

    listResourceTemplates: wholeList(() => ({ resourceTemplates: [] })),

    async readResource({ params: { uri } }: { params: { uri: string } }) {
      const resource = resources.find((one) => one.uri === uri);
      if (!resource) throw new RequestError(`Unknown resource: ${uri}`, unknownResource);
      return { contents: [{ uri, mimeType: resource.mimeType, text: await resource.read(agent.session) }] };
    },

    listPrompts: wholeList(() => ({ prompts: prompts.map(({ text: _text, ...listed }) => listed) })),

    getPrompt({ params }: { params: { name: string; arguments?: Record<string, string> } }) {
      const prompt = prompts.find((one) => one.name === params.name);
      if (!prompt) throw new RequestError(`Unknown prompt: ${params.name}`);
      const content = { type: 'text' as const, text: prompt.text(params.arguments ?? {}) };
      return { description: prompt.description, messages: [{ role: 'user' as const, content }] };
    },
  };
}

/** What a client calls itself. It is shown as a claim, and decides nothing. */
export function noteClaimedName({ session }: Agent, name: string | undefined): void {
  session.access.requester.claimedName = name?.slice(0, 80);
  session.changes.emit();
}
