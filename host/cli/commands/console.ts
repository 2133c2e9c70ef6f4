import { once } from 'node:events';
import { sandboxProblem, type SandboxProblem } from '../../client/console-sandbox.ts';
import { resolveHome } from '../../base/home.ts';
import { explainBrowserConsole, openInBrowser } from '../browser-console.ts';
import { endOfConsoleLog } from '../console-log.ts';
import { desktopEnvironment, spawnConsole } from '../start-console.ts';

export async function openConsole({ background }: { background?: boolean }): Promise<void> {
  const env = desktopEnvironment();
  const problem = await sandboxProblem();
  if (problem) return serveInstead(problem, Object.assign(process.env, env), background);
  const child = await spawnConsole(background ? ['--background'] : [], env, false);
  for (const signal of ['SIGINT', 'SIGTERM'] as const) process.on(signal, () => child.kill(signal));
  const [code] = (await once(child, 'exit')) as [number | null];
  if (code !== 0) console.error(`The console ended with an error.\n${endOfConsoleLog()}`);
  process.exit(code ?? 1);
}

async function serveInstead(
  problem: SandboxProblem,
  env: NodeJS.ProcessEnv,
  background = false,
): Promise<void> {
  explainBrowserConsole(problem);
  const running = await (await import('../../client/attach.ts')).attachToHost(resolveHome());
  try {
    const { operator } = running ?? (await (await import('./serve.ts')).serve({ anyPort: true }));
    if (running) console.log(`  Console   ${(await operator.call('browserConsole', {})).url}`);
    if (!background) await openInBrowser(operator, env);
  } finally {
    await running?.close();
  }
}
