import { randomUUID } from 'node:crypto';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import { CancelledNotificationSchema } from '@modelcontextprotocol/sdk/types.js';
import { RUN_CLIENT } from '../../authority/client-tokens.ts';
import { DeskhandError } from '../../contract/index.ts';
import { isTooIntricate, TOO_INTRICATE, TOO_LARGE } from '../../base/limits.ts';
import { CONNECTED_GIVES_WAY_AFTER_MS, openAgent } from '../../mcp/agent.ts';
import { isStateless } from '../../mcp/revisions.ts';
import { serveMcp } from '../../mcp/server.ts';
import type { Session } from '../../session/pipeline/session.ts';
import { parseJson } from '../../base/text.ts';
import { bodyOf, closeServer, isFromLoopback, listenOnLoopback, pathOf, refuse } from './loopback.ts';
import { answerHealth, REST_PREFIX, restRoutes } from './rest-routes.ts';
import { IDLE_SESSION_MS, StandingAgents } from '../standing-agents.ts';
import { newToken, sameToken } from '../../base/tokens.ts';
import type { TransportServices } from '../services.ts';
import { MAX_CALLS_AT_ONCE } from '../../session/pipeline/running-calls.ts';

export interface AgentServer {
  url: string;
  /** Good for this run of the host. Its client is called "http". */
  token: string;
  close(): Promise<void>;
}

interface Connection {
  session: Session;
  transport: StreamableHTTPServerTransport;
  /** Responses and event streams that are still open. */
  open: number;
  idle?: NodeJS.Timeout;
}

/** MCP over Streamable HTTP, at /mcp and /mcp/SET. */
export async function startAgentServer(services: TransportServices, port: number): Promise<AgentServer> {
  const token = newToken();
  const standing = new StandingAgents(services);
  const serveRest = restRoutes(services, standing);
  const connections = new Map<string, Connection>();

  services.tokens.ended.subscribe((client) => {
    standing.end(client);
    for (const { session } of connections.values()) if (session.options.client === client) session.close();
  });

  async function connect(client: string, toolSet: string): Promise<Connection> {
    const http = await import('@modelcontextprotocol/sdk/server/streamableHttp.js');
    const agent = await openAgent(services, { client, toolSet, env: {} });
    const id = randomUUID();
    const transport = new http.StreamableHTTPServerTransport({ sessionIdGenerator: () => id });
    const connection: Connection = { session: agent.session, transport, open: 0 };
    connections.set(id, connection);
    agent.session.closed.subscribe(() => {
      clearTimeout(connection.idle);
      connections.delete(id);
    });
    await serveMcp(agent, transport);
    return connection;
  }

  async function handle(request: IncomingMessage, response: ServerResponse): Promise<void> {
    if (!isFromLoopback(request))
      return refuse(response, 403, 'Only a loopback Host and Origin are accepted.');
    const address = pathOf(request);
    if (address === `${REST_PREFIX}health`) return answerHealth(response);
    const route = /^\/mcp(?:\/([\w-]+))?\/?$/.exec(address);
    if (!route && !address.startsWith(REST_PREFIX)) return refuse(response, 404, 'MCP is at /mcp.');
    const given = /^Bearer +(\S+)$/i.exec(request.headers.authorization ?? '')?.[1] ?? '';
    const client = sameToken(given, token) ? RUN_CLIENT : services.tokens.clientOf(given);
    if (!client) {
      response.setHeader('www-authenticate', 'Bearer');
      return refuse(response, 401, 'Send the agent token as "Authorization: Bearer <token>".');
    }
    if (!route) return serveRest(client, address.slice(REST_PREFIX.length), request, response);
    const toolSet = route[1] ?? 'deskhand';
    const body = await bodyOf(request);
    if (body === undefined) return refuse(response, 413, TOO_LARGE);
    if (isTooIntricate(body)) return refuse(response, 413, TOO_INTRICATE);
    const message = parseJson(body) ?? null;
    if (Array.isArray(message) && message.length > MAX_CALLS_AT_ONCE)
      return refuse(response, 413, `A batch may have at most ${MAX_CALLS_AT_ONCE} messages.`);
    if (isStateless(message, request.headers['mcp-protocol-version']?.toString())) {
      const { serveStatelessRequest } = await import('../../mcp/stateless-server.ts');
      return serveStatelessRequest(await standing.of(client, toolSet), request, response, message);
    }
    const id = request.headers['mcp-session-id'];
    const connection = id === undefined ? await connect(client, toolSet) : connections.get(String(id));
    if (connection?.session.options.client !== client)
      return refuse(response, 404, 'That session has ended.');
    follow(connection, response);
    await connection.transport.handleRequest(request, response, message);
    // A cancelled call is never answered, so nothing else would end its stream.
    const cancelled = CancelledNotificationSchema.safeParse(message).data?.params.requestId;
    if (cancelled !== undefined) connection.transport.closeSSEStream(cancelled);
    // The first request was not an initialize.
    if (!connection.transport.sessionId) connection.session.close();
  }

  const server = createServer((request, response) => {
    handle(request, response).catch((thrown) => {
      const { code, message } = DeskhandError.from(thrown);
      refuse(
        response,
        code === 'invalid_request' ? 404 : code === 'session_limit_reached' ? 429 : 500,
        `${code}: ${message}`,
      );
    });
  });
  const origin = await listenOnLoopback(server, port, '--port');
  return { url: `${origin}/mcp`, token, close: () => closeServer(server) };
}

/** HTTP does not say when a client dies. Every one of its connections breaking is the nearest sign. */
function follow(connection: Connection, response: ServerResponse): void {
  connection.open++;
  connection.session.givesWayAfterMs = CONNECTED_GIVES_WAY_AFTER_MS;
  clearTimeout(connection.idle);
  response.once('close', () => {
    if (--connection.open > 0) return;
    connection.session.givesWayAfterMs = 0;
    if (!response.writableFinished) connection.session.abandon();
    connection.idle = setTimeout(() => connection.session.close(), IDLE_SESSION_MS).unref();
  });
}
