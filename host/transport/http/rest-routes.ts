import type { IncomingMessage, ServerResponse } from 'node:http';
import { z } from 'zod';
import { isTooIntricate, MAX_REQUEST_BYTES, TOO_INTRICATE } from '../../base/limits.ts';
import { callTool } from '../../mcp/agent.ts';
import { listing } from '../../mcp/methods.ts';
import { parseJson } from '../../base/text.ts';
import { version } from '../../base/version.ts';
import { bodyOf, refuse } from './loopback.ts';
import type { StandingAgents } from '../standing-agents.ts';
import type { TransportServices } from '../services.ts';

export const REST_PREFIX = '/api/v1/';

const ToolRequest = z.strictObject({ name: z.string(), arguments: z.unknown().optional() });

function answer(response: ServerResponse, body: unknown): void {
  response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(body));
}

/** The one route that needs no token: it tells nothing but that a host is here. */
export function answerHealth(response: ServerResponse): void {
  answer(response, { status: 'ok', version });
}

/** The portmanteau set over plain HTTP. Each client has one session for all its requests. */
export function restRoutes(services: TransportServices, agents: StandingAgents) {
  const agentOf = (client: string) => agents.of(client, 'portmanteau');
  return async (
    client: string,
    route: string,
    request: IncomingMessage,
    response: ServerResponse,
  ): Promise<void> => {
    const gone = new AbortController();
    response.once('close', () => gone.abort());
    const call = async (name: string, args: unknown) =>
      (await callTool(await agentOf(client), name, args, { signal: gone.signal })).structuredContent ?? {};
    switch (`${request.method} ${route.replace(/\/$/, '')}`) {
      case 'GET status':
        return answer(response, {
          status: services.authority.stop.state ? 'stopped' : 'running',
          version,
          sessions: services.sessions.size,
        });
      case 'GET system/info':
        return answer(response, await call('automation_system', { operation: 'info' }));
      case 'GET safety/status':
        return answer(response, await call('automation_safety', {}));
      case 'GET tools':
        return answer(response, { tools: (await agentOf(client)).toolSet.tools.map(listing) });
      case 'POST tools/call': {
        const body = (await bodyOf(request)) ?? '';
        if (isTooIntricate(body)) return refuse(response, 413, TOO_INTRICATE);
        const asked = ToolRequest.safeParse(parseJson(body)).data;
        if (!asked)
          return refuse(
            response,
            400,
            `Send {"name": …, "arguments": {…}} as JSON of at most ${MAX_REQUEST_BYTES} bytes.`,
          );
        const result = await call(asked.name, asked.arguments);
        return answer(response, { status: result.status, result, message: result.message ?? null });
      }
      default:
        return refuse(response, 404, 'There is no such route.');
    }
  };
}
