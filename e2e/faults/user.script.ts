// `npm run test:user`. Everything runs as the account "daemon", from a copy of the checkout, on a display of its own.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { expect, test } from '@playwright/test';
import { ensureElectron } from '../../build/setup/electron.mjs';
import { attachToHost } from '../../host/client/attach.ts';
import { findHostProcess } from '../../host/client/host-process.ts';
import { packageRoot } from '../../native/helper/package-root.ts';
import { childrenOf } from '../rig/processes.ts';

/** Not "nobody": inside a user namespace, every other account looks like that one. */
const ACCOUNT = 1;
const withoutNamespaces = ['bwrap', '--unshare-user', '--disable-userns', '--dev-bind', '/', '/'];
const root = fs.mkdtempSync(path.join(tmpdir(), 'deskhand-user-'));
const [checkout, opened] = [path.join(root, 'checkout'), path.join(root, 'opened')];
const deskhand = [process.execPath, path.join(checkout, 'dist', 'cli.js')];
const running = [];
let env;

const descendants = (pid) => childrenOf(pid).flatMap((child) => [child, ...descendants(child)]);
const proc = (pid, name) =>
  fs.existsSync(`/proc/${pid}`) ? fs.readFileSync(`/proc/${pid}/${name}`, 'utf8') : '';

function asUser([program, ...args], more = {}) {
  const child = spawn(program, args, {
    uid: ACCOUNT,
    gid: ACCOUNT,
    cwd: checkout,
    env: { ...env, ...more },
    detached: true,
  });
  let output = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk) => (output += chunk));
  const ended = once(child, 'exit').then(([code]) => code);
  const end = () => (child.exitCode ?? child.signalCode ?? process.kill(-child.pid), ended);
  running.push(end);
  return { child, ended, end, output: () => output };
}

async function calculates(home, through) {
  const { operator, close } = await attachToHost(home);
  operator.subscribe(({ prompts }) => {
    for (const { id } of prompts)
      operator.call('answerPrompt', { id, decision: 'allow' }).catch(() => undefined);
  });
  const demo = asUser([...through, ...deskhand, 'demo'], { DESKHAND_HOME: home });
  const calculator = async () =>
    (await operator.call('listWindows', {})).find((window) => window.process.app === 'galculator');
  const shown = async () => {
    const window = (await calculator())?.handle;
    return window ? JSON.stringify(await operator.call('windowTree', { window })) : '';
  };
  // The demo closes the calculator a few seconds after its answer.
  await expect.poll(shown, { timeout: 120_000, intervals: [100] }).toContain('69104');
  expect([await demo.ended, demo.output()]).toEqual([0, expect.stringContaining('Done')]);
  await expect.poll(calculator).toBeUndefined();
  await close();
}

test.beforeAll(async () => {
  const tracked = execFileSync('git', ['ls-files', '-z', '-co', '--exclude-standard'], {
    cwd: packageRoot,
  }).toString();
  for (const file of tracked
    .split('\0')
    .filter((name) => name && fs.existsSync(path.join(packageRoot, name))))
    fs.cpSync(path.join(packageRoot, file), path.join(checkout, file));
  execFileSync('cp', ['-a', path.join(packageRoot, 'node_modules'), checkout]);
  execFileSync('cp', ['-a', path.dirname(ensureElectron()), path.join(root, 'electron')]);
  // In place of a browser: it follows the address that it is given, and notes where that leads.
  const browser = `fetch(process.argv[2], { redirect: 'manual' }).then(({ headers }) =>
    require('fs').writeFileSync(${JSON.stringify(opened)}, process.argv[2] + ' ' + headers.get('location')))`;
  fs.mkdirSync(path.join(root, 'bin'));
  fs.writeFileSync(path.join(root, 'bin', 'xdg-open'), `#!${process.execPath}\n${browser}`, { mode: 0o755 });
  execFileSync('chown', ['-R', `${ACCOUNT}:${ACCOUNT}`, root]);
  env = {
    HOME: root,
    PATH: `${root}/bin:${path.dirname(process.execPath)}:/usr/bin:/bin`,
    ELECTRON_OVERRIDE_DIST_PATH: path.join(root, 'electron'),
    npm_config_update_notifier: 'false',
  };
  // With no display, `npm start` makes one, which then stands for the person's.
  const headless = asUser(['npm', 'start', '--', '--port', '0', '--console-port', '0']);
  await expect.poll(headless.output, { timeout: 180_000 }).toContain('Desktop ');
  expect(headless.output().split('\n').length).toBeLessThan(20);
  const manager = descendants(headless.child.pid).find((pid) => proc(pid, 'comm') === 'openbox\n');
  env = Object.fromEntries(
    proc(manager, 'environ')
      .split('\0')
      .filter(Boolean)
      .map((line) => line.split(/=(.*)/s, 2)),
  );
});

test.afterAll(async () => {
  for (const end of running.reverse()) await end();
  fs.rmSync(root, { recursive: true, force: true, maxRetries: 10 });
});

test('with user namespaces, the console has its sandbox, and the demo calculates', async () => {
  const home = path.join(root, 'ordinary');
  const start = asUser(['npm', 'start'], { DESKHAND_HOME: home, DESKHAND_PORT: '0' });
  await expect.poll(() => fs.existsSync(path.join(home, 'host.sock')), { timeout: 120_000 }).toBe(true);
  await calculates(home, []);
  const processes = descendants(start.child.pid);
  // Only the sandbox has process ids of its own.
  expect(processes.some((pid) => /^NSpid:\s+\d+\s+\d+/m.test(proc(pid, 'status')))).toBe(true);
  expect(processes.filter((pid) => proc(pid, 'cmdline').includes('--no-sandbox'))).toEqual([]);
  expect(start.output().split('\n').length, start.output()).toBeLessThan(20);
  await start.end();
});

test('without them, npm start serves the console to the browser, says why, and the demo calculates', async () => {
  const home = path.join(root, 'restricted');
  const more = { DESKHAND_HOME: home, DESKHAND_PORT: '0', ELECTRON_DISABLE_SANDBOX: '1' };
  const start = asUser([...withoutNamespaces, 'npm', 'start'], more);
  await expect.poll(() => fs.existsSync(opened), { timeout: 120_000 }).toBe(true);
  const [address, location] = fs.readFileSync(opened, 'utf8').split(' ');
  expect(start.output()).toContain(new URL(location, address).href);
  expect(start.output()).toMatch(/may not make user namespaces[^]*To have its own window/);
  expect(start.output().split('\n').length, start.output()).toBeLessThan(20);
  expect((await fetch(address, { redirect: 'manual' })).status).toBe(404);
  await calculates(home, withoutNamespaces);
  expect(descendants(start.child.pid).filter((pid) => proc(pid, 'comm').startsWith('electron'))).toEqual([]);
  const doctor = asUser([...withoutNamespaces, ...deskhand, 'doctor'], more);
  await doctor.ended;
  expect(doctor.output()).toMatch(/warning Console window: .*user namespaces.*\n +Fix: /);
  await start.end();
});

test('without them, deskhand mcp starts a host, and prints an address that only this account can use', async () => {
  const home = path.join(root, 'by-client');
  fs.rmSync(opened, { force: true });
  const mcp = asUser([...withoutNamespaces, ...deskhand, 'mcp'], { DESKHAND_HOME: home, DESKHAND_PORT: '0' });
  mcp.child.stdin.write('{"jsonrpc":"2.0","id":1,"method":"tools/list"}\n');
  await expect.poll(mcp.output, { timeout: 60_000 }).toContain('request_access');
  try {
    expect(mcp.output()).toContain('may not make user namespaces');
    expect(mcp.output()).not.toContain('#token=');
    expect((await fetch(/http:\S+/.exec(mcp.output())[0], { redirect: 'manual' })).status).toBe(404);
    await expect.poll(() => fs.existsSync(opened) && fs.readFileSync(opened, 'utf8')).toContain('#token=');
  } finally {
    process.kill(
      findHostProcess(home)?.pid ??
        descendants(mcp.child.pid).find((pid) => proc(pid, 'cmdline').includes('--background')),
    );
  }
});

test('without the system packages, npm start names the one command that installs them', async () => {
  const bare = path.join(root, 'bare');
  fs.mkdirSync(bare);
  fs.symlinkSync('/usr/bin/apt-get', path.join(bare, 'apt-get'));
  const start = asUser([process.execPath, 'build/start.mjs'], { PATH: bare });
  expect(await start.ended).toBe(1);
  expect(start.output()).toMatch(
    /^Deskhand needs .*\n {2}sudo apt-get update && sudo apt-get install .*xvfb.*galculator.*\n$/,
  );
});
