import { setTimeout as pause } from 'node:timers/promises';
import { DeskhandError } from '../../../native/port/index.ts';
import { resolveHome } from '../../base/home.ts';
import { connectToHost } from '../../client/connect.ts';
import { LastingConnection } from '../../client/lasting-connection.ts';
import { reachHost } from '../start-console.ts';

/** The variables that tool sets read. They narrow this session alone. */
const passedOn = /^(DESKHAND_|WINDOWS_COMPUTER_USE_MCP_|WCU_|DCC_MCP_|DCC_CUA_|DRY_RUN$)/i;

export function clientVariables(): Record<string, string> {
  const variables = Object.entries(process.env).filter(([name]) => passedOn.test(name));
  return Object.fromEntries(variables.map(([name, value]) => [name.toUpperCase(), value ?? '']));
}

/** Long enough for a host that is being restarted. */
const RETURN_WAIT_MS = 4000;
const RETRY_MS = 100;

/** Joins the client's stdio to the host, and to the next one if that ends. */
export async function mcp({ tools, client }: { tools: string; client: string }): Promise<void> {
  const env = clientVariables();
  const connect = () => connectToHost(resolveHome(), { role: 'agent', client, toolSet: tools, env });
  let socket = await reachHost(connect);
  // A host that the person has quit is not started again behind their back. One that ended with its run was never theirs.
  const reconnect = async () =>
    (socket = await (socket.forOneRun ? reachHost(connect) : awaitReturn(connect)));
  await new LastingConnection(socket, process.stdout, reconnect).serve(process.stdin);
  process.stdout.write('', () => process.exit(0));
}

async function awaitReturn<T>(connect: () => Promise<T | undefined>): Promise<T> {
  for (const until = performance.now() + RETURN_WAIT_MS; performance.now() < until; await pause(RETRY_MS)) {
    const socket = await connect();
    if (socket) return socket;
  }
  throw new DeskhandError('transport_error', 'The Deskhand host has ended, and none is running now.', {
    hint: 'Ask the user to start Deskhand again, then repeat the call.',
  });
}
