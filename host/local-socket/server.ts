import { once } from 'node:events';
import { chmodSync, lstatSync, rmSync } from 'node:fs';
import { createServer, type Server, type Socket } from 'node:net';
import path from 'node:path';
import { createInterface } from 'node:readline';
import { z } from 'zod';
import { DeskhandError, serveOperator, type OperatorApi } from '../contract/index.ts';
import type { Engine } from '../engine.ts';
import { makePrivateFolder } from '../home.ts';
import { openAgent } from '../mcp/agent.ts';
import { isStateless } from '../mcp/revisions.ts';
import { serveMcp } from '../mcp/server.ts';
import { describeIssue, parseJson } from '../text.ts';
import { socketAddress } from './address.ts';
import { openSocket, SOCKET_PROTOCOL, type Hello, type Welcome } from './connect.ts';
import { readGreeting, writeLine } from './lines.ts';
import { McpTransport } from './mcp-transport.ts';
import { serveRun } from './serve-run.ts';
import { claimPipe } from './windows-pipe.ts';

const protocol = z.literal(SOCKET_PROTOCOL, 'this host is another version of Deskhand; restart it');
const Greeting = z.discriminatedUnion('role', [
  z.object({
    protocol,
    role: z.literal('agent'),
    client: z.string(),
    toolSet: z.string(),
    env: z.record(z.string(), z.string()),
    bridge: z.boolean().optional(),
  }),
  z.object({ protocol, role: z.literal('run') }),
  z.object({ protocol, role: z.literal('operator'), consolePid: z.int().optional() }),
]) satisfies z.ZodType<Hello>;

interface LocalSocket {
  /** Connections wait until this is called. */
  serve(engine: Engine, operator: OperatorApi): void;
  close(): Promise<void>;
}

/** Takes the home's socket, which is also what keeps a second host out of that home. */
export async function claimSocket(home: string): Promise<LocalSocket> {
  const sockets = new Set<Socket>();
  let start: (parts: [Engine, OperatorApi]) => void;
  const started = new Promise<[Engine, OperatorApi]>((resolve) => (start = resolve));
  const server = createServer((socket) => {
    sockets.add(socket);
    socket.on('error', () => socket.destroy()).once('close', () => sockets.delete(socket));
    Promise.all([readGreeting(socket), started])
      .then(([greeting, parts]) => welcome(socket, greeting, ...parts))
      .catch((error) => {
        writeLine(socket, { ok: false, failure: DeskhandError.from(error).toJSON() } satisfies Welcome);
        socket.end();
      });
  });
  await listen(server, home);
  return {
    serve: (...parts) => start(parts),
    close() {
      for (const socket of sockets) socket.destroy();
      return new Promise((resolve) => server.close(() => resolve()));
    },
  };
}

async function listen(server: Server, home: string): Promise<void> {
  const taken = () =>
    new DeskhandError('backend_unavailable', `A Deskhand host is already running for ${home}.`, {
      hint: 'Use that one, or set DESKHAND_HOME to another folder.',
    });
  if (process.platform === 'win32') {
    const pipe = claimPipe(makePrivateFolder(home));
    if (!pipe) throw taken();
    await once(server.once('close', pipe.release).listen(pipe.address), 'listening');
    return pipe.publish();
  }
  const address = socketAddress(home);
  const folder = makePrivateFolder(path.dirname(address));
  if (folder !== home && lstatSync(folder).uid !== process.getuid?.()) {
    throw new DeskhandError('backend_unavailable', `${folder} belongs to another account.`);
  }
  const other = await openSocket(address);
  other?.destroy();
  if (other) throw taken();
  // Left by a host that was killed.
  rmSync(address, { force: true });
  await once(server.listen(address), 'listening').catch((error: NodeJS.ErrnoException) => {
    throw error.code === 'EADDRINUSE' ? taken() : error;
  });
  chmodSync(address, 0o600);
}

async function welcome(
  socket: Socket,
  greeting: unknown,
  engine: Engine,
  operator: OperatorApi,
): Promise<void> {
  const parsed = Greeting.safeParse(greeting);
  if (!parsed.success)
    throw new DeskhandError('protocol_mismatch', parsed.error.issues.map(describeIssue).join('; '));
  const hello = parsed.data;
  const whenClosed = (cleanUp: () => unknown) =>
    socket.destroyed ? cleanUp() : socket.once('close', cleanUp);
  if (hello.role === 'agent') {
    const agent = await openAgent(engine, hello);
    whenClosed(() => agent.session.close());
    agent.session.closed.subscribe(() => socket.destroy());
    writeLine(socket, { ok: true } satisfies Welcome);
    if (hello.bridge) return (await import('./serve-bridge.ts')).serveBridge(socket, agent);
    const transport = new McpTransport(socket, () => agent.session.earlyList.begin(agent.session.desk));
    if (isStateless(await transport.first))
      (await import('../mcp/stateless-server.ts')).serveStatelessStream(agent, transport);
    else await serveMcp(agent, transport);
    return;
  }
  if (hello.role === 'run') {
    writeLine(socket, { ok: true } satisfies Welcome);
    return serveRun(socket, engine);
  }
  if (hello.consolePid) whenClosed(engine.authority.protection.addConsole([hello.consolePid]));
  writeLine(socket, { ok: true } satisfies Welcome);
  const channel = serveOperator(operator, (message) => writeLine(socket, message));
  whenClosed(() => channel.close());
  createInterface({ input: socket })
    .on('line', (line) => channel.receive(parseJson(line)))
    .on('error', () => socket.destroy());
}
