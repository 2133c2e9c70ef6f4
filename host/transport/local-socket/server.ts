import type { Socket } from 'node:net';
import { createInterface } from 'node:readline';
import { z } from 'zod';
import type { Policy } from '../../authority/policy/policy.ts';
import { DeskhandError, serveOperator, type Listeners, type OperatorApi } from '../../contract/index.ts';
import { CONNECTED_GIVES_WAY_AFTER_MS, openAgent } from '../../mcp/agent.ts';
import { isStateless } from '../../mcp/revisions.ts';
import { serveMcp } from '../../mcp/server.ts';
import { describeIssue, parseJson } from '../../base/text.ts';
import { SOCKET_PROTOCOL, type Hello, type Welcome } from '../../client/connect.ts';
import { drained, readGreeting, writeLine } from '../../client/lines.ts';
import { HomeListener } from './listener.ts';
import { McpTransport } from './mcp-transport.ts';
import { serveCall } from './serve-call.ts';
import { serveRun } from './serve-run.ts';
import { WaitingAgents } from './waiting-agents.ts';
import type { TransportServices } from '../services.ts';
import { StandingAgents } from '../standing-agents.ts';

const protocol = z.literal(SOCKET_PROTOCOL, 'this host is another version of Deskhand; restart it');
const caller = { protocol, client: z.string(), toolSet: z.string(), env: z.record(z.string(), z.string()) };
const Greeting = z.discriminatedUnion('role', [
  z.object({ ...caller, role: z.literal('call') }),
  z.object({
    ...caller,
    role: z.literal('agent'),
    bridge: z.boolean().optional(),
    operatorsOwn: z.boolean().optional(),
  }),
  z.object({ protocol, role: z.literal('run'), key: z.string().optional() }),
  z.object({
    protocol,
    role: z.literal('desk'),
    key: z.string().optional(),
    client: z.string(),
    isVirtual: z.boolean(),
  }),
  z.object({ protocol, role: z.literal('operator'), consolePid: z.int().optional() }),
]) satisfies z.ZodType<Hello>;

/** An operator of another version may still stop. A console could show nothing true, and is refused. */
const OtherVersion = z.strictObject({ protocol: z.unknown(), role: z.literal('operator') });

interface Served {
  services: TransportServices;
  operator: OperatorApi;
  /** The host was started for one run. The connection that knows `key` is that run, and has `policy`. */
  run?: { key: string; policy?: Policy };
}

interface LocalSocket {
  ousted: Listeners;
  /** Connections wait until this is called. */
  serve(served: Served): void;
  stopListening(): Promise<void>;
  close(): Promise<void>;
}

/** Takes the home's lock and its socket. */
export async function claimSocket(home: string): Promise<LocalSocket> {
  const sockets = new Set<Socket>();
  let serve!: (served: Served) => void;
  const started = new Promise<Served>((resolve) => (serve = resolve));
  const waiting = new WaitingAgents();
  const standing = started.then(({ services }) => new StandingAgents(services));
  let ending = false;
  const listener = await HomeListener.claim(home, (socket) => {
    sockets.add(socket);
    socket.on('error', () => socket.destroy()).once('close', () => sockets.delete(socket));
    Promise.all([readGreeting(socket), started, standing])
      .then(([greeting, served, callers]) => welcome(socket, greeting, served, waiting, callers))
      .catch((error) => {
        // With no answer, a client waits for the next host.
        if (!ending)
          writeLine(socket, { ok: false, failure: DeskhandError.from(error).toJSON() } satisfies Welcome);
        socket.end();
      });
  });
  return {
    serve,
    ousted: listener.ousted,
    stopListening: () => ((ending = true), listener.stopListening()),
    close() {
      for (const socket of sockets) socket.destroy();
      return listener.close();
    },
  };
}

function onlyToStop(operator: OperatorApi, mismatch: DeskhandError): OperatorApi {
  return {
    call: (name, input) => (name === 'stop' ? operator.call(name, input) : Promise.reject(mismatch)),
    subscribe: () => () => undefined,
  };
}

function serveOperatorOn(socket: Socket, operator: OperatorApi, from = 'command line'): void {
  writeLine(socket, { ok: true } satisfies Welcome);
  const channel = serveOperator(
    operator,
    (message) => {
      writeLine(socket, message);
      return drained(socket);
    },
    from,
  );
  if (socket.destroyed) return channel.close();
  socket.once('close', () => channel.close());
  createInterface({ input: socket })
    .on('line', (line) => channel.receive(parseJson(line)))
    .on('error', () => socket.destroy());
}

async function welcome(
  socket: Socket,
  greeting: unknown,
  { services, operator, run }: Served,
  waiting: WaitingAgents,
  callers: StandingAgents,
): Promise<void> {
  const parsed = Greeting.safeParse(greeting);
  if (!parsed.success) {
    const mismatch = new DeskhandError(
      'protocol_mismatch',
      parsed.error.issues.map(describeIssue).join('; '),
    );
    if (OtherVersion.safeParse(greeting).success)
      return serveOperatorOn(socket, onlyToStop(operator, mismatch));
    throw mismatch;
  }
  const hello = parsed.data;
  const whenClosed = (cleanUp: () => unknown) =>
    socket.destroyed ? cleanUp() : socket.once('close', cleanUp);
  if (hello.role === 'agent') {
    const introduction = JSON.stringify(hello);
    const agent = waiting.take(introduction) ?? (await openAgent(services, hello));
    const mayWait = hello.bridge || agent.toolSet.promptsOutliveConnection;
    whenClosed(() => (mayWait ? waiting.leave(introduction, agent) : agent.session.close()));
    agent.session.closed.subscribe(() => socket.destroy());
    writeLine(socket, { ok: true, forOneRun: !!run } satisfies Welcome);
    if (hello.bridge) return (await import('./serve-bridge.ts')).serveBridge(socket, agent);
    agent.session.givesWayAfterMs = CONNECTED_GIVES_WAY_AFTER_MS;
    const transport = new McpTransport(socket);
    if (isStateless(await transport.first))
      (await import('../../mcp/stateless-server.ts')).serveStatelessStream(agent, transport);
    else await serveMcp(agent, transport, mayWait ? () => socket.end() : undefined);
    return;
  }
  if (hello.role === 'call') {
    const agent = await callers.of(hello.client, hello.toolSet, hello.env);
    writeLine(socket, { ok: true } satisfies Welcome);
    return serveCall(socket, agent);
  }
  if (hello.role !== 'operator') {
    writeLine(socket, { ok: true } satisfies Welcome);
    const policy = hello.key === run?.key ? run?.policy : undefined;
    return hello.role === 'run'
      ? serveRun(socket, services, policy)
      : services.desks.serve(socket, { ...hello, policy });
  }
  if (hello.consolePid) whenClosed(services.authority.protection.addConsole([hello.consolePid]));
  serveOperatorOn(socket, operator, hello.consolePid ? 'console window' : undefined);
}
