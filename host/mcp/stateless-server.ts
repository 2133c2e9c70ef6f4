import type { IncomingMessage, ServerResponse } from 'node:http';
import { toNodeHandler } from '@modelcontextprotocol/node';
import {
  CLIENT_INFO_META_KEY,
  createMcpHandler,
  INVALID_PARAMS,
  Server,
  type Transport,
} from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import type { Agent } from './agent.ts';
import { describeServer, methodsOf, noteClaimedName } from './methods.ts';

/** MCP revision 2026-07-28. It has no sessions, so a server lasts one request or connection, and the agent outlives it. */
function serverFor(agent: Agent): Server {
  const { toolSet } = agent;
  const server = new Server(...describeServer(toolSet));
  const methods = methodsOf(agent, INVALID_PARAMS);
  server.setRequestHandler('tools/list', methods.listTools);
  server.setRequestHandler('tools/call', ({ params }, { mcpReq }) => {
    const envelope = mcpReq.envelope as { [CLIENT_INFO_META_KEY]?: { name: string } } | undefined;
    noteClaimedName(agent, (envelope?.[CLIENT_INFO_META_KEY] ?? server.getClientVersion())?.name);
    return methods.callTool(params, { signal: mcpReq.signal, notify: mcpReq.notify });
  });
  if (toolSet.resources) {
    server.setRequestHandler('resources/list', methods.listResources);
    server.setRequestHandler('resources/templates/list', methods.listResourceTemplates);
    server.setRequestHandler('resources/read', methods.readResource);
  }
  if (toolSet.prompts) {
    server.setRequestHandler('prompts/list', methods.listPrompts);
    server.setRequestHandler('prompts/get', methods.getPrompt);
  }
  return server;
}

export function serveStatelessStream(agent: Agent, transport: Transport): void {
  serveStdio(() => serverFor(agent), { transport });
}

export async function serveStatelessRequest(
  agent: Agent,
  request: IncomingMessage,
  response: ServerResponse,
  message: unknown,
): Promise<void> {
  const handler = createMcpHandler(() => serverFor(agent), { legacy: 'reject' });
  response.once('close', () => void handler.close());
  await toNodeHandler(handler)(request, response, message);
}
