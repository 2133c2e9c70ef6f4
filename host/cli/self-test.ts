import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { loadSelfTest, type Check, type Desktop } from '../../native/index.ts';
import { writePrivateFile } from '../base/atomic-file.ts';
import { onQuitSignal } from '../base/quit-signals.ts';
import { version } from '../base/version.ts';
import { checkLines } from '../contract/index.ts';
import { startHost } from '../host.ts';
import { callTool, openAgent } from '../mcp/agent.ts';
import { missingVariables } from './account-variables.ts';

/** Gives what it found. The report is written as it goes, so that even a crash leaves one. */
export async function runSelfTest({ only, report }: { only?: string[]; report?: string }): Promise<Check[]> {
  const selfTest = await loadSelfTest();
  const own: Check = {
    name: 'Deskhand',
    status: 'ok',
    detail: `${version} on Node ${process.versions.node}.`,
  };
  const write = (checks: readonly Check[]) =>
    report && writeFileSync(report, `${checkLines([own, ...checks])}\n`);
  const quit = new AbortController();
  const end = () => quit.abort(new Error('It was stopped.'));
  onQuitSignal(end);
  // The console that started it lets go of it at Stop.
  process.once('disconnect', end).channel?.unref();
  console.error(
    'This takes about ten minutes. Close Notepad, and leave the mouse and keyboard alone. Escape ends it.',
  );
  const checks = await selfTest({
    only,
    missingVariables,
    openAgent: openScratchAgent,
    signal: quit.signal,
    onPart(name, soFar) {
      console.error(`Trying ${name}…`);
      if (process.connected) process.send?.(name);
      write([...soFar, { name, status: 'failed', detail: 'The self-test went no further.' }]);
    },
  });
  write(checks);
  if (report) console.error(`The report is in ${path.resolve(report)}`);
  return [own, ...checks];
}

async function openScratchAgent(
  desktop: Desktop,
  home: string,
  { apps, can }: { apps: string[]; can: string[] },
) {
  const allow = apps.map((app) => ({ app, can, actions_per_minute: 1000 }));
  writePrivateFile(path.join(home, 'policy.yaml'), JSON.stringify({ version: 1, allow }));
  const host = await startHost({ home, desktop, port: false, env: {} });
  const agent = await openAgent(host.engine, { client: 'self-test', toolSet: 'deskhand', env: {} });
  return { call: (tool: string, args: unknown) => callTool(agent, tool, args), close: host.close };
}
