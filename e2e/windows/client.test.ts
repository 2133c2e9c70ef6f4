// A client as the real ones are: it passes on 16 variables (anthropics/claude-code#90074), and when it closes it ends its
// whole job (openai/codex#34614) or process tree (openai/codex#36258).
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { afterEach, beforeEach, expect, test } from 'vitest';
import { root } from '../../build/setup/paths.mjs';
import { wine as installed } from '../../build/setup/wine.mjs';
import { agentOn, cli, writePolicy } from '../rig/agent.ts';
import { SERVE } from './rig/host.ts';
import { programs } from './rig/programs.ts';
import { PROBE, startWine, windowsPath, type Wine } from './rig/wine.ts';

let wine: Wine;
beforeEach(async () => {
  wine = await startWine({ uia: 'wine' });
  // Wine ends its shell with the last window.
  await wine.openOrderForm();
  const folder = path.join(wine.display.home, 'runtime');
  mkdirSync(folder);
  cpSync(programs.standIns, path.join(folder, 'electron.exe'));
  const [withPipes, ...rest] = wine.node(cli, SERVE).args;
  await wine.setAccountVariables({
    ELECTRON_OVERRIDE_DIST_PATH: windowsPath(folder),
    STAND_IN_CONSOLE: [windowsPath(withPipes), ...rest].join(' '),
  });
});
afterEach(() => wine?.close());

async function connect() {
  const client = new Client({ name: 'Test Agent', version: '1.0.0' });
  await client.connect(new StdioClientTransport(wine.node(cli, ['mcp'], { AS_REAL_CLIENT: '1' })));
  return agentOn(client);
}

test("a client that strips the environment and ends its job finds the account's home and programs, and leaves the host and Notepad alive", async () => {
  const home = path.join(wine.display.home, 'chosen');
  writePolicy(
    home,
    ['notepad', 'twin'].map((app) => ({ app, can: ['see', 'launch'] })),
  );
  await wine.setAccountVariables({ DESKHAND_HOME: windowsPath(home) });
  await wine.run(programs.standIns, windowsPath(programs.twin));

  const agent = await connect();
  await agent.ok('launch', { app: 'notepad' });
  const pipe = readFileSync(path.join(home, 'host.pipe'), 'utf8');
  const fromShell = await wine.probe('installedForClient');
  expect(fromShell).toEqual({ hasProgramData: true, apps: expect.arrayContaining(['twin']) });
  const forClient = JSON.parse(
    (await wine.runNode(PROBE, ['installedForClient'], { AS_REAL_CLIENT: '1' })).stdout,
  );
  expect(forClient).toEqual({ ...fromShell, hasProgramData: false });
  await agent.close();
  await expect.poll(() => wine.processIds('cli.js\0mcp')).toEqual([]);

  expect((await (await connect()).ok('list_windows')).text).toMatch(/^- \d+ notepad/m);
  expect(readFileSync(path.join(home, 'host.pipe'), 'utf8')).toBe(pipe);
});

test('a home that version 0.1 left in AppData opens whole, for a client and from a shell', async () => {
  const profile = path.join(
    wine.env.WINEPREFIX,
    'drive_c/users',
    readdirSync(path.join(wine.env.WINEPREFIX, 'drive_c/users')).find((name) => name !== 'Public'),
  );
  const home = path.join(profile, 'AppData/Local/Deskhand');
  cpSync(path.join(root, 'e2e/released/stored/home'), home, { recursive: true });
  const agent = await connect();
  expect((await agent.call('list_windows')).code).toBe('user_interrupted');
  const deskhand = async (...words) => (await wine.runNode(cli, words)).stdout;
  const { checks } = JSON.parse(await deskhand('doctor', '--json'));
  const details = Object.fromEntries(checks.map(({ name, detail }) => [name, detail]));
  expect(details).toMatchObject({
    Host: expect.stringMatching(/^Running.*AppData.Local.Deskhand/),
    'Standing rules': expect.stringMatching(/^2 rules/),
  });
  const [recording] = readdirSync(path.join(home, 'recordings')).filter((name) => /^\d/.test(name));
  expect(JSON.parse(await deskhand('trajectory', 'verify', recording, '--json'))).toMatchObject({
    status: 'intact',
  });
  expect(await deskhand('review')).toContain('102');
  expect(existsSync(path.join(profile, '.deskhand'))).toBe(false);
});

test('a native module that Windows refuses is named as the cause, and Stop works without it (electron/electron#52481)', async () => {
  const packages = path.join(wine.display.home, 'packages');
  cpSync(installed.nativePackages, packages, { recursive: true });
  const spoil = (ending) => {
    for (const file of readdirSync(packages, { recursive: true }).filter((name) => ending.test(name)))
      writeFileSync(path.join(packages, file), 'not signed');
  };
  const home = path.join(wine.display.home, 'deskhand');
  const blocked = { NODE_PATH: windowsPath(packages), DESKHAND_HOME: windowsPath(home) };
  spoil(/image.*\.node$/);
  expect((await wine.runNode(cli, ['windows'], blocked)).stderr).toMatch(
    /would not load a native module.*\.node\n.*Smart App Control/s,
  );
  spoil(/\.node$/);
  expect((await wine.runNode(cli, ['stop'], { ...blocked, NODE_OPTIONS: '' })).stdout).toMatch(/^Stopped/);
});
