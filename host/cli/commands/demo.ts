import { runDemoAgent } from '../../demo/demo-agent.ts';
import { resolveHome } from '../../base/home.ts';
import { attachToHost } from '../../client/attach.ts';
import { reachHost } from '../start-console.ts';

export async function demo(): Promise<void> {
  const home = resolveHome();
  await (await reachHost(() => attachToHost(home), [])).close();
  console.log(await runDemoAgent(home, console.log));
}
