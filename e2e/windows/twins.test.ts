// This shows that the routes which the table gives Windows do the job under Wine. It adds no cell to the table.
import { spawn } from 'node:child_process';
import { wine as installed } from '../../build/setup/wine.mjs';
import { fixtureOver } from '../../native/conformance/twins/fixture-process.ts';
import { widgetCases } from '../../native/conformance/twins/widget-cases.ts';
import { asReply, describeTwins, handsOf } from '../twins/bench.ts';
import { serveUnderWine } from './rig/host.ts';
import { programs } from './rig/programs.ts';
import { startWine } from './rig/wine.ts';

const clients = { 'act and input': ['see', 'act', 'input'], 'act alone': ['see', 'act'] };
const nameOf = (abilities) => abilities.replaceAll(' ', '-');

async function start() {
  const wine = await startWine({ uia: 'double' });
  const child = spawn(installed.loader, [programs.twin], { env: wine.env });
  let host, agent;
  return {
    fixture: fixtureOver(child),
    hands: handsOf(wine.display),
    async caller(abilities) {
      const allow = Object.entries(clients).map(([client, can]) => ({
        client: nameOf(client),
        app: 'twin',
        can,
        actions_per_minute: 10_000,
      }));
      host ??= await serveUnderWine(wine, allow);
      await agent?.close();
      const own = (agent = await host.agent(nameOf(abilities)));
      const window = Number(/^- (\d+) twin /m.exec((await own.ok('list_windows')).text)[1]);
      return async (tool, args) => asReply(await own.call(tool, { window, ...args }));
    },
    async close() {
      await host?.kill();
      child.kill();
      await wine.close();
    },
  };
}

describeTwins('windows', { 'Win32 under Wine': { jobs: widgetCases('win32'), start } }, { whole: false });
