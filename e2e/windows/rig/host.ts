import { spawn } from 'node:child_process';
import { once } from 'node:events';
import path from 'node:path';
import { createInterface } from 'node:readline';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { agentOn, cli, writePolicy } from '../../rig/agent.ts';
import { windowsPath, type Wine } from './wine.ts';

export const SERVE = ['serve', '--port', '0', '--console-port', '0'];

/** `deskhand serve` on node.exe, with these standing rules. */
export async function serveUnderWine(wine: Wine, allow: object[]) {
  const home = path.join(wine.display.home, 'deskhand');
  const variables = { DESKHAND_HOME: windowsPath(home) };
  writePolicy(home, allow);
  const { command, args, env } = wine.node(cli, SERVE, variables);
  const child = spawn(command, args, { env, stdio: ['pipe', 'pipe', 'inherit'] });
  const exited = once(child, 'exit');
  const [line] = await Promise.race([once(createInterface(child.stdout), 'line'), exited]);
  if (!String(line).startsWith('ready')) throw new Error(`The host did not start: ${line}`);
  const clients: Client[] = [];
  return {
    home,
    /** Runs another `deskhand` command with the same home. */
    deskhand: (...words: string[]) => wine.runNode(cli, words, variables),
    /** A real MCP client on `deskhand mcp`, which reaches the host through its named pipe. */
    async agent(name?: string) {
      const client = new Client({ name: 'Test Agent', version: '1.0.0' });
      clients.push(client);
      await client.connect(
        new StdioClientTransport(wine.node(cli, ['mcp', ...(name ? ['--client', name] : [])], variables)),
      );
      return agentOn(client);
    },
    /** Ends it with no warning, as Task Manager would. */
    async kill() {
      await Promise.all(clients.splice(0).map((client) => client.close()));
      child.kill('SIGKILL');
      await exited;
    },
  };
}
