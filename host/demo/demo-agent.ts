import { setTimeout as pause } from 'node:timers/promises';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import { CallToolResultSchema } from '@modelcontextprotocol/sdk/types.js';
import { DeskhandError } from '../../native/port/index.ts';
import { connectToHost } from '../client/connect.ts';
import { quoteValue } from '../selector/index.ts';
import { version } from '../base/version.ts';

interface Script {
  app: string;
  task: string;
  /** Each step is followed by a wait for `shows`, so the application's own display is the judge. */
  steps: { tool: string; arguments: Record<string, unknown> }[];
  shows: string;
  /** The menu command that ends it, where that asks no question. */
  quit?: string[];
}

const greeting = 'Hello from Deskhand. You approved this, and Escape would have stopped it.';

const scripts: Record<'win32' | 'other', Script> = {
  win32: {
    app: 'notepad',
    task: 'Open Notepad and write one line',
    steps: [{ tool: 'type', arguments: { text: greeting } }],
    shows: greeting,
  },
  other: {
    app: 'galculator',
    task: 'Open the calculator and work out 1234 × 56',
    steps: [...'1234*56='].map((key) => ({
      tool: 'click',
      arguments: { selector: `button[name=${quoteValue(key)}]` },
    })),
    shows: String(1234 * 56),
    quit: ['File', 'Quit'],
  },
};

/** Slow enough for a person to follow. */
const STEP_PAUSE_MS = 350;
const ANSWER_PAUSE_MS = 4000;

/** An ordinary MCP client, with no more rights than any other, that asks for an application and works it. */
export async function runDemoAgent(home: string, say: (message: string) => void): Promise<string> {
  const socket = await connectToHost(home, {
    role: 'agent',
    client: 'demo',
    toolSet: 'deskhand',
    env: {},
    operatorsOwn: true,
  });
  if (!socket) throw new DeskhandError('desktop_unavailable', 'No Deskhand host is running.');
  const client = new Client({ name: 'Deskhand demo', version });
  socket.once('close', () => void client.close());
  // The framing is the same in both directions, so the server's stream transport serves a client too.
  await client.connect(new StdioServerTransport(socket.resume(), socket));

  async function call(name: string, args: Record<string, unknown>): Promise<string> {
    const { content, isError } = CallToolResultSchema.parse(await client.callTool({ name, arguments: args }));
    const text = content.flatMap((block) => (block.type === 'text' ? block.text : [])).join('\n');
    if (text.startsWith('approval_pending:')) return call(name, args);
    if (isError) throw new Error(text.split('\n')[0]?.replace(/^\w+: /, ''));
    return text;
  }

  const { app, task, steps, shows, quit } = scripts[process.platform === 'win32' ? 'win32' : 'other'];
  try {
    say(`The demo agent is asking for ${app}. Answer its prompt in the console.`);
    await call('request_access', {
      task,
      apps: [app],
      can: ['see', 'act', 'launch'],
      minutes: 5,
      max_actions: 40,
    });
    say(`Starting ${app}.`);
    const window = Number(/^window: (\d+)/m.exec(await call('launch', { app }))?.[1]);
    say(`${task}. Press Escape to stop it.`);
    for (const step of steps) {
      await call(step.tool, { window, ...step.arguments });
      await pause(STEP_PAUSE_MS);
    }
    await call('wait_for', { window, text: shows });
    say(`${app} shows ${shows}.`);
    await pause(ANSWER_PAUSE_MS);
    // The person may have closed it meanwhile.
    if (quit) await call('menu', { window, path: quit }).catch(() => undefined);
    await call('release', {});
    return `Done: ${app} showed ${shows}`;
  } finally {
    await client.close();
    socket.destroy();
  }
}
