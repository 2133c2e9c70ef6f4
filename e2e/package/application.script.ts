import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import {
  chmodSync,
  chownSync,
  cpSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  rmSync,
  symlinkSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { promisify } from 'node:util';
import { chromium, expect, test } from '@playwright/test';
import { packageRoot } from '../../native/helper/package-root.ts';
import { button, goTo } from '../console/fixtures.ts';
import { runInFleet } from './fleet.ts';
import { agentFrom, doMainJob } from './main-job.ts';

const NOBODY = 65_534;
const isRoot = process.getuid() === 0;
const asUser = isRoot ? ['setpriv', `--reuid=${NOBODY}`, `--regid=${NOBODY}`, '--clear-groups'] : ['env'];

const started = [];
let folder;

test.afterEach(async () => {
  for (const { child, exited } of started.splice(0).reverse()) {
    child.kill();
    await exited;
  }
  rmSync(folder, { recursive: true, force: true, maxRetries: 10 });
});

/** Lays the application out as the deb does, and gives the environment of a user who has it. */
function install() {
  folder = mkdtempSync(path.join(tmpdir(), 'deskhand-package-'));
  chmodSync(folder, 0o755);
  const [app, bin, home] = ['Desk hand', 'bin', 'home'].map((name) => path.join(folder, name));
  cpSync(path.join(packageRoot, 'release', 'linux-unpacked'), app, { recursive: true });
  for (const made of [bin, home]) mkdirSync(made);
  symlinkSync(path.join(app, 'deskhand'), path.join(bin, 'deskhand'));
  // Any use of the machine's Node fails.
  symlinkSync('/bin/false', path.join(bin, 'node'));
  if (isRoot) chownSync(home, NOBODY, NOBODY);
  const env = { HOME: home, PATH: `${bin}:/usr/bin:/bin`, LC_ALL: 'C.UTF-8', DESKHAND_PORT: '0' };
  return { app, home, env };
}

/** Starts a program, and waits until it has printed `ready`. */
async function start(env, command, ready) {
  const child = spawn(asUser[0], [...asUser.slice(1), ...command], { env, cwd: env.HOME });
  const running = { child, exited: once(child, 'exit') };
  started.push(running);
  let output = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk) => (output += chunk));
  await expect.poll(() => output, { timeout: 90_000 }).toMatch(ready);
  return { ...running, output, found: ready.exec(output).slice(1) };
}

test('a user who is not root approves, watches, stops and reviews in the packaged application', async () => {
  const { app, home, env } = install();
  const run = async (...command) =>
    (await promisify(execFile)(asUser[0], [...asUser.slice(1), ...command], { env, cwd: home })).stdout;

  // A second home's virtual desktop stands in for the one that this user would be sitting at.
  const serve = ['deskhand', 'serve', '--virtual', '--console-port', '0'];
  const seat = await start(
    { ...env, DESKHAND_HOME: path.join(home, 'seat') },
    serve,
    /DISPLAY=(\S+) DBUS_SESSION_BUS_ADDRESS='(.*)'/,
  );
  [env.DISPLAY, env.DBUS_SESSION_BUS_ADDRESS] = seat.found;

  const executable = path.join(app, 'deskhand-console');
  const opened = await start(
    env,
    [executable, '--inspect=0', '--remote-debugging-port=0'],
    /DevTools listening on (\S+)/,
  );
  expect(readFileSync(`/proc/${opened.child.pid}/status`, 'utf8')).toMatch(/^Uid:\s+[1-9]/m);
  expect(opened.output, 'a fuse keeps debuggers out of the host').not.toContain('Debugger listening');
  const browser = await chromium.connectOverCDP(opened.found[0]);
  const mainPage = () =>
    browser
      .contexts()[0]
      .pages()
      .find((page) => page.url().includes('/index.html'));
  await expect.poll(mainPage, { timeout: 90_000 }).toBeDefined();
  const page = mainPage();

  await run('deskhand', 'connect', 'cursor', '--write');
  const { command, args } = JSON.parse(readFileSync(path.join(home, '.cursor/mcp.json'), 'utf8')).mcpServers
    .deskhand;
  const connect = () => agentFrom({ command: asUser[0], args: [...asUser.slice(1), command, ...args], env });
  const agent = await connect();
  const window = await doMainJob(page, agent, path.join(home, 'note.txt'), (request) =>
    request.getByLabel('Record').selectOption({ index: 1 }),
  );

  await run('xdotool', 'key', 'Escape');
  await expect(page.getByText('Escape was pressed.').first()).toBeVisible();
  expect((await agent.call('type', { window, text: 'more' })).code).toBe('user_interrupted');
  await button(page, 'Resume').click();
  await agent.ok('release');
  await agent.close();

  await goTo(page, 'Recordings');
  await page.getByRole('link', { name: /A test/ }).click();
  await page.getByText('button "Save"').first().click();
  await expect(page.locator('.picture-sheet').first()).toBeVisible();

  await test.step('with no host, the command starts the console in the tray', async () => {
    opened.child.kill();
    await opened.exited;
    const next = await connect();
    expect((await next.ok('list_windows')).text).toContain('mousepad');
    await next.close();
    const opening = run('deskhand');
    const shown = await run(
      'xdotool',
      'search',
      '--sync',
      '--onlyvisible',
      '--name',
      'Deskhand Console',
      'getwindowpid',
    );
    await opening;
    process.kill(Number(shown));
    await expect.poll(() => run('deskhand', 'doctor').catch(({ stdout }) => stdout)).toContain('Not running');
  });
});

test('the packaged application installs Temporal’s SDK in the account’s cache, and works in a fleet', async () => {
  const { app, home } = install();
  await runInFleet([path.join(app, 'deskhand')], home, {
    ...process.env,
    XDG_CACHE_HOME: path.join(home, 'cache'),
  });
});
