// Core ends a bridge's process when it is told to wait for the operator, and starts another to try again.
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { expect, onTestFinished, test } from 'vitest';
import { agentOn, cli } from '../rig/agent.ts';
import { listeningHost } from '../rig/mock-host.ts';
import { spawnBridge, startTask, taskTerms } from '../rig/ui-control.ts';

/** Each asks for the window through a new process, ends that, and gives the code of any refusal. */
const bridges = {
  async 'host-jsonl'(home, { window }) {
    const bridge = spawnBridge(home);
    const { opened } = await bridge.open({ window_handle: window });
    await bridge.close();
    return opened.code;
  },
  async 'mcp-server'(home, target) {
    const client = new Client({ name: 'Core', version: '1' });
    onTestFinished(() => client.close());
    const env = { DESKHAND_HOME: home };
    await client.connect(
      new StdioClientTransport({ command: process.execPath, args: [cli, 'mcp-server'], env }),
    );
    expect(client.getServerVersion()).toEqual({ name: 'dcc-cua-task-automation', version: '1.3.3' });
    const { started } = await startTask(agentOn(client), taskTerms(target));
    await client.close();
    return started.code;
  },
};

test.each(Object.keys(bridges))(
  '%s: the prompt outlives the process, and its answer serves the next one only',
  async (name) => {
    const { home, desktop, engine } = await listeningHost({ promptWaitMs: 1 });
    const form = desktop.openOrderForm({ app: 'unruled' });
    const ask = () => bridges[name](home, { form, window: form.handle });
    const { prompts } = engine.authority;
    const answer = (decision) => prompts.answer({ id: prompts.list()[0].id, decision });

    expect(await ask()).toBe('approval_pending');
    await expect.poll(() => engine.sessions.all()[0]?.givesWayAfterMs).toBe(0);
    answer('allow');
    expect(await ask()).toBeUndefined();
    await expect.poll(() => engine.sessions.size).toBe(0);

    expect(await ask()).toBe('approval_pending');
    answer('deny');
    await expect.poll(() => engine.sessions.size).toBe(0);
  },
);
