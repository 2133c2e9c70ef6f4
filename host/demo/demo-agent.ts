import { randomInt } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import { CallToolResultSchema } from '@modelcontextprotocol/sdk/types.js';
import { DeskhandError } from '../../native/port/index.ts';
import { connectToHost } from '../client/connect.ts';
import { quoteValue } from '../selector/index.ts';
import { version } from '../base/version.ts';

type Step = { tool: string; arguments: Record<string, unknown> };

interface Script {
  app: string;
  task: string;
  can: string[];
  /** It is opened on a new file of this name in the session's folder. */
  scratch?: string;
  /** The steps are followed by a wait for `shows`, so the application's own display is the judge. */
  steps: Step[];
  shows: string;
  /** What leaves the desktop as it was, and asks no question. */
  ending: Step[];
}

const greeting = 'Hello from Deskhand. You approved this, and Escape would have stopped it.';

/** Notepad brings back the tabs that it had last time, so nothing is sent unless its title names the scratch file. */
function notepadScript(): Script {
  const scratch = `Deskhand demo ${randomInt(1e6)}`;
  const selector = `window[name~=${quoteValue(scratch)}] >> [role=document|edit]:first`;
  const showsScratch = { tool: 'wait_for', arguments: { selector, timeout_ms: 10_000 } };
  const press = (keys: string) => [showsScratch, { tool: 'press', arguments: { keys } }];
  return {
    app: 'notepad',
    task: 'Open a scratch file in Notepad and write one line',
    can: ['see', 'act', 'input', 'launch'],
    scratch,
    steps: [showsScratch, { tool: 'type', arguments: { selector, text: greeting } }, ...press('ctrl+s')],
    shows: greeting,
    ending: press('ctrl+w'),
  };
}

const calculatorScript: Script = {
  app: 'galculator',
  task: 'Open the calculator and work out 1234 × 56',
  can: ['see', 'act', 'launch'],
  steps: [...'1234*56='].map((key) => ({
    tool: 'click',
    arguments: { selector: `button[name=${quoteValue(key)}]` },
  })),
  shows: String(1234 * 56),
  ending: [{ tool: 'menu', arguments: { path: ['File', 'Quit'] } }],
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

  const { app, task, can, scratch, steps, shows, ending } =
    process.platform === 'win32' ? notepadScript() : calculatorScript;
  try {
    say(`The demo agent is asking for ${app}. Answer its prompt in the console.`);
    const granted = await call('request_access', { task, apps: [app], can, minutes: 5, max_actions: 40 });
    const args = scratch ? [path.join(/^folder: (.*)$/m.exec(granted)?.[1] ?? '', `${scratch}.txt`)] : [];
    for (const file of args) writeFileSync(file, '', { flag: 'wx' });
    say(`Starting ${app}.`);
    const window = Number(/^window: (\d+)/m.exec(await call('launch', { app, args }))?.[1]);
    say(`${task}. Press Escape to stop it.`);
    const perform = async (some: Step[]) => {
      for (const step of some) {
        await call(step.tool, { window, ...step.arguments });
        await pause(STEP_PAUSE_MS);
      }
    };
    await perform(steps);
    await call('wait_for', { window, text: shows });
    say(`${app} shows ${shows}.`);
    await pause(ANSWER_PAUSE_MS);
    // The person may have closed it meanwhile.
    await perform(ending).catch(() => undefined);
    await call('release', {});
    return `Done: ${app} showed ${shows}`;
  } finally {
    await client.close();
    socket.destroy();
  }
}
