import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { WebSocketServer, type WebSocket } from 'ws';
import { z } from 'zod';
import { CLOSE_UNAUTHORIZED, OPERATOR_PATH, serveOperator, type OperatorApi } from '../../contract/index.ts';
import { parseJson } from '../../base/text.ts';
import { closeServer, isFromLoopback, listenOnLoopback, pathOf, refuse } from './loopback.ts';
import { readPage } from './pages.ts';
import { Tickets } from './tickets.ts';
import { newToken, sameToken } from '../../base/tokens.ts';
import type { TransportServices } from '../services.ts';

export interface ConsoleServer {
  /** Holds the operator's token, which exists nowhere else. */
  url: string;
  /** An address that leads to `url` once. */
  ticket(): string;
  close(): Promise<void>;
}

const TOKEN_TIMEOUT_MS = 5000;

/** The console's pages and the operator API, for a browser. */
export async function startConsoleServer(
  services: TransportServices,
  operator: OperatorApi,
  port: number,
): Promise<ConsoleServer> {
  const token = newToken();
  const sockets = new WebSocketServer({ noServer: true });
  const tickets = new Tickets();
  let consoles = 0;
  const server = createServer((request, response) => {
    if (!isFromLoopback(request) || !tickets.redeem(pathOf(request), request.socket))
      return void servePage(request, response);
    response.writeHead(303, { location: `/#token=${token}`, 'cache-control': 'no-store' }).end();
  });

  async function admit(socket: WebSocket, request: IncomingMessage, first: string): Promise<void> {
    const given = z.object({ token: z.string() }).safeParse(parseJson(first)).data?.token ?? '';
    if (!sameToken(given, token)) return socket.close(CLOSE_UNAUTHORIZED, 'Wrong token');
    const early: string[] = [];
    const keep = (data: unknown) => early.push(String(data));
    socket.on('message', keep);
    // Before the page is shown anything, so that no agent can work it even for a moment.
    const unprotect = services.authority.protection.addConsole(await browserBehind(services, request));
    if (socket.readyState !== socket.OPEN) return unprotect();
    const channel = serveOperator(
      operator,
      (message) => new Promise((resolve) => socket.send(JSON.stringify(message), () => resolve())),
      `browser console ${++consoles}`,
    );
    socket.off('message', keep).on('message', (data) => channel.receive(parseJson(String(data))));
    for (const message of early) channel.receive(parseJson(message));
    socket.once('close', () => {
      channel.close();
      unprotect();
    });
  }

  server.on('upgrade', (request, stream, head) => {
    const { origin, host } = request.headers;
    const ownPage = origin === undefined || origin === `http://${host}`;
    if (!isFromLoopback(request) || !ownPage || pathOf(request) !== OPERATOR_PATH) {
      return void stream
        .on('error', () => undefined)
        .end('HTTP/1.1 403 Forbidden\r\nConnection: close\r\n\r\n');
    }
    sockets.handleUpgrade(request, stream, head, (socket) => {
      const timer = setTimeout(() => socket.close(CLOSE_UNAUTHORIZED, 'No token'), TOKEN_TIMEOUT_MS).unref();
      socket.on('error', () => socket.terminate());
      socket.once('message', (first) => {
        clearTimeout(timer);
        void admit(socket, request, String(first));
      });
    });
  });

  const origin = await listenOnLoopback(server, port, '--console-port');
  services.authority.protection.consolePort = new URL(origin).port || undefined;
  return {
    url: `${origin}/#token=${token}`,
    ticket: () => origin + tickets.issue(),
    close() {
      for (const socket of sockets.clients) socket.terminate();
      return closeServer(server);
    },
  };
}

/** A browser connects from a child process, so its windows belong to one of that process's ancestors. */
async function browserBehind(
  { desktops }: TransportServices,
  { socket }: IncomingMessage,
): Promise<number[]> {
  const { processes } = desktops.main.native;
  const signal = AbortSignal.timeout(TOKEN_TIMEOUT_MS);
  try {
    const pids = await processes.connectedFrom(socket.remotePort ?? 0, socket.localPort ?? 0, signal);
    return [...pids, ...(await Promise.all(pids.map((pid) => processes.ancestors(pid, signal)))).flat()];
  } catch {
    // The page's title still marks its window.
    return [];
  }
}

async function servePage(request: IncomingMessage, response: ServerResponse): Promise<void> {
  if (!isFromLoopback(request)) return refuse(response, 403, 'Only a loopback Host and Origin are accepted.');
  const page = await readPage(pathOf(request));
  if (!page) return refuse(response, 404, 'There is no such page.');
  response.writeHead(200, page.headers).end(page.content);
}
