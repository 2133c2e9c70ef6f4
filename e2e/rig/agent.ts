import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { createInterface } from 'node:readline';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { stringify } from 'yaml';
import { packageRoot } from '../../native/helper/package-root.ts';

export const cli = path.join(packageRoot, 'dist', 'cli.js');

/** A tool's result, taken apart. */
export function readReply(result) {
  const text = result.content.flatMap((block) => (block.type === 'text' ? block.text : [])).join('\n');
  const field = (name) => new RegExp(`^${name}: (.*)$`, 'm').exec(text)?.[1];
  return {
    text,
    field,
    code: result.isError ? /^(\w+): /.exec(text)?.[1] : undefined,
    isError: !!result.isError,
    images: result.content
      .filter((block) => block.type === 'image')
      .map(({ data }) => Buffer.from(data, 'base64')),
    /** The ref on the first line that holds `label`, such as `button "Save"`. */
    ref(label) {
      const line = text.split('\n').find((one) => one.includes(label)) ?? '';
      const refIn = (part) => /\[ref=(e\d+)\]/.exec(part)?.[1];
      // A row has several controls on its line.
      const ref = refIn(line.split(' | ').find((part) => part.includes(label)) ?? '') ?? refIn(line);
      if (!ref) throw new Error(`No ref for ${label} in:\n${text}`);
      return ref;
    },
  };
}

/** Drives a connected MCP client. `call` gives any reply; `ok` throws on a failure. */
export function agentOn(client) {
  const call = async (name, args = {}, options?) =>
    readReply(await client.callTool({ name, arguments: args }, undefined, options));
  async function ok(name, args = {}) {
    const reply = await call(name, args);
    if (reply.isError) throw new Error(`${name} failed: ${reply.text}`);
    return reply;
  }
  return { client, call, ok, close: () => client.close() };
}

/** A real MCP client on `deskhand mcp`, which like real clients gets no DISPLAY. */
export async function connectAgent(home, { client = 'test-agent', tools = 'deskhand', env = {} } = {}) {
  const transport = new StdioClientTransport({
    command: process.execPath,
    args: [cli, 'mcp', '--client', client, '--tools', tools],
    env: { DESKHAND_HOME: home, ...env },
  });
  const mcp = new Client({ name: 'Test Agent', version: '1.0.0' });
  await mcp.connect(transport);
  return { ...agentOn(mcp), pid: transport.pid };
}

export function writePolicy(home, allow) {
  mkdirSync(home, { recursive: true });
  writeFileSync(
    path.join(home, 'policy.yaml'),
    stringify({ version: 1, allow }, { aliasDuplicateObjects: false }),
  );
}

/** `deskhand serve` on free ports. `allow` is written as its standing rules first. */
export async function serveHost({
  env,
  home = path.join(env.HOME, 'deskhand'),
  allow = undefined,
  args = [],
  command = cli,
}) {
  if (allow) writePolicy(home, allow);
  const child = spawn(process.execPath, [command, 'serve', '--port', '0', '--console-port', '0', ...args], {
    env: { ...env, DESKHAND_HOME: home },
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  let stderr = '';
  child.stderr.on('data', (chunk) => (stderr += chunk));
  const exited = once(child, 'exit');
  const [line] = await Promise.race([once(createInterface(child.stdout), 'line'), exited]);
  if (!String(line).startsWith('ready')) throw new Error(`The host did not start: ${stderr}`);
  const field = (name) => new RegExp(` ${name}=(\\S+)`).exec(line)?.[1];
  const agents = [];
  return {
    home,
    pid: child.pid,
    mcpUrl: field('mcp'),
    agentToken: field('agent_token'),
    consoleUrl: field('console'),
    display: field('display'),
    stderr: () => stderr,
    /** Closed with the host. */
    async agent(options?) {
      agents.push(await connectAgent(home, options));
      return agents.at(-1);
    },
    async close(signal = 'SIGTERM') {
      const leave = () => Promise.all(agents.splice(0).map((agent) => agent.close()));
      // A kill is meant to come while the agents are at work.
      if (signal !== 'SIGKILL') await leave();
      child.kill(signal);
      await exited;
      await leave();
    },
  };
}
