import { Server } from '@modelcontextprotocol/sdk/server/index.js';
import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js';
import {
  CallToolRequestSchema,
  GetPromptRequestSchema,
  ListPromptsRequestSchema,
  ListResourcesRequestSchema,
  ListResourceTemplatesRequestSchema,
  ListToolsRequestSchema,
  ReadResourceRequestSchema,
  type RequestId,
} from '@modelcontextprotocol/sdk/types.js';
import { z } from 'zod';
import { describeIssue } from '../base/text.ts';
import type { Agent } from './agent.ts';
import { describeServer, methodsOf, noteClaimedName, RequestError } from './methods.ts';
import type { Sampler } from './tool.ts';

const RESOURCE_NOT_FOUND = -32002;

/** Speaks MCP up to revision 2025-11-25 for one agent on one transport. By default, the session and the connection end together. */
export async function serveMcp(
  agent: Agent,
  transport: Transport,
  hangUp = () => agent.session.close(),
): Promise<void> {
  const { session, toolSet } = agent;
  // The low-level server, because the high-level one words validation errors itself.
  const server = new Server(...describeServer(toolSet));
  server.oninitialized = () => noteClaimedName(agent, server.getClientVersion()?.name);
  server.onclose = hangUp;
  session.closed.subscribe(() => void server.close());

  const methods = methodsOf(agent, RESOURCE_NOT_FOUND);
  server.setRequestHandler(checked(ListToolsRequestSchema), methods.listTools);
  server.setRequestHandler(
    checked(CallToolRequestSchema),
    ({ params }, { signal, requestId, sendNotification }) =>
      methods.callTool(params, { signal, notify: sendNotification, sample: samplerOn(server, requestId) }),
  );
  if (toolSet.resources) {
    server.setRequestHandler(checked(ListResourcesRequestSchema), methods.listResources);
    server.setRequestHandler(checked(ListResourceTemplatesRequestSchema), methods.listResourceTemplates);
    server.setRequestHandler(checked(ReadResourceRequestSchema), methods.readResource);
  }
  if (toolSet.prompts) {
    server.setRequestHandler(checked(ListPromptsRequestSchema), methods.listPrompts);
    server.setRequestHandler(checked(GetPromptRequestSchema), methods.getPrompt);
  }
  await server.connect(transport);
}

/** The SDK reports params that do not fit as an internal error, where JSON-RPC has a code for them. */
function checked<Method extends z.ZodType, Params extends z.ZodType>({
  shape,
}: z.ZodObject<{ method: Method; params: Params }>) {
  const params = shape.params.catch(({ error }) => {
    throw new RequestError(`Invalid params: ${error.issues.map(describeIssue).join('; ')}`);
  });
  return z.object({ method: shape.method, params });
}

/** It asks on the stream of the call that it serves: over HTTP, a client need have no other open. */
function samplerOn(server: Server, relatedRequestId: RequestId): Sampler | undefined {
  if (!server.getClientCapabilities()?.sampling) return undefined;
  return async (text, maxTokens, signal) => {
    const messages = [{ role: 'user' as const, content: { type: 'text' as const, text } }];
    const { content } = await server.createMessage({ messages, maxTokens }, { signal, relatedRequestId });
    return content.type === 'text' ? content.text : '';
  };
}
