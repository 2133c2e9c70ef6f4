import { execFile } from 'node:child_process';
import { mkdirSync, mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { expect, test } from '@playwright/test';
import { packageRoot } from '../../native/helper/package-root.ts';
import { serveHost } from '../rig/agent.ts';
import { launchChromium } from '../rig/console.ts';
import { startTestDesktop } from '../rig/desktop.ts';
import { runInFleet } from './fleet.ts';
import { agentFrom, doMainJob } from './main-job.ts';

const run = async (cwd, program, ...args) =>
  (await promisify(execFile)(program, args, { cwd })).stdout.trim();

const sources = {
  async 'npm pack'(scratch) {
    await run(packageRoot, 'npm', 'pack', '--pack-destination', scratch);
    return path.join(scratch, readdirSync(scratch)[0]);
  },
  'a git URL': async () =>
    `git+${pathToFileURL(packageRoot).href}#${await run(packageRoot, 'git', 'rev-parse', 'HEAD')}`,
};

for (const [name, source] of Object.entries(sources)) {
  test(`installed from ${name} into an empty folder, it does the main job`, async () => {
    const scratch = mkdtempSync(path.join(tmpdir(), 'deskhand-npm-'));
    const opened = [{ close: () => rmSync(scratch, { recursive: true, force: true }) }];
    const keep = (part) => (opened.push(part), part);
    try {
      const address = await source(scratch);
      const folder = path.join(scratch, 'empty');
      mkdirSync(folder);
      await run(folder, 'npm', 'install', '--prefix', '.', '--no-audit', '--prefer-offline', address);
      const command = path.join(folder, 'node_modules', '.bin', 'deskhand');

      const desktop = keep(await startTestDesktop());
      const host = keep(await serveHost({ env: desktop.env, command }));
      const deskhand = (...args) => desktop.run('env', `DESKHAND_HOME=${host.home}`, command, ...args);
      const page = await keep(await launchChromium()).newPage();
      await page.goto(host.consoleUrl);
      const entry = JSON.parse(await deskhand('connect', 'vscode')).mcpServers.deskhand;
      expect(entry.args[0]).toContain(folder);
      await doMainJob(page, keep(await agentFrom(entry)), path.join(desktop.home, 'note.txt'));

      const { window } = keep(await desktop.launch(command, [], { DESKHAND_HOME: host.home }));
      await expect
        .poll(() => desktop.run('xdotool', 'getwindowname', String(window)))
        .toContain('Console · Live');
      await runInFleet([command], folder, process.env);
    } finally {
      for (const part of opened.reverse()) await part.close();
    }
  });
}
