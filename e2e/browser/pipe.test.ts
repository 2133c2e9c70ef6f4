import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync, readlinkSync, statSync } from 'node:fs';
import { connect } from 'node:net';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { processStatus } from '../../native/linux/process-identity.ts';
import { linuxProcesses } from '../../native/linux/processes.ts';
import { serveHost } from '../rig/agent.ts';
import { startTestDesktop, windowsTitled } from '../rig/desktop.ts';
import { installChromium, named, testFlags } from './bench.ts';
import { startSite } from './site.ts';
import { typeAddress } from './person.ts';

const allow = [{ app: 'chromium', can: ['see', 'act', 'input', 'launch'] }];
const { signal } = new AbortController();
const cookies = [];
let site, desktop, home, host, account, window, pid;

const keepers = () => path.join(home, 'browsers/keepers');
const link = () =>
  JSON.parse(readFileSync(path.join(keepers(), `${processStatus(pid).parent}.json`), 'utf8'));

beforeAll(async () => {
  [site, desktop] = await Promise.all([startSite(), startTestDesktop()]);
  installChromium(desktop, []);
  home = path.join(desktop.home, 'deskhand');
  const signIn = site.add((_request, response) =>
    response
      .writeHead(200, { 'set-cookie': 'user=ann; Max-Age=86400; HttpOnly', 'content-type': 'text/html' })
      .end('<title>Signed in</title>'),
  );
  account =
    site.origin +
    site.add((request, response) => {
      cookies.push(request.headers.cookie);
      response
        .writeHead(200, { 'content-type': 'text/html' })
        .end('<title>Account</title><a href=/report>Report</a>');
    });
  // The profile as version 0.1.0 made it: in this folder, by a browser with a port.
  const profile = [
    `--user-data-dir=${home}/browsers/chromium`,
    '--remote-debugging-port=0',
    '--no-first-run',
  ];
  const earlier = await desktop.launch('chromium', [...testFlags, ...profile, site.origin + signIn]);
  await vi.waitUntil(async () => (await windowsTitled(desktop, 'Signed in')).length, 20_000);
  await desktop.run('xdotool', 'windowactivate', '--sync', `${earlier.window}`, 'key', 'ctrl+shift+w');
  await vi.waitUntil(() => !readdirSync(`${home}/browsers/chromium`).includes('SingletonLock'), 20_000);

  host = await serveHost({ env: desktop.env, allow });
  const launched = await (await host.agent()).ok('launch', { app: 'chromium', args: [account] });
  window = parseInt(launched.field('window'));
  pid = Number(readlinkSync(`${home}/browsers/chromium/SingletonLock`).split('-').at(-1));
});

afterAll(async () => {
  if (processStatus(pid)) process.kill(-pid, 'SIGKILL');
  await host.close();
  await desktop.close();
  site.close();
});

test('a profile from before the pipe is still signed in', () => {
  expect(cookies).toEqual(['user=ann']);
});

test('neither the browser nor its keeper listens on a port', async () => {
  const { listening } = linuxProcesses(desktop.env);
  expect([await listening(pid, signal), await listening(processStatus(pid).parent, signal)]).toEqual([
    [],
    [],
  ]);
});

test("only this account can reach the keeper, and it answers only to the home's secret", async () => {
  const { address } = link();
  expect([keepers(), path.dirname(address)].map((folder) => statSync(folder).mode & 0o77)).toEqual([0, 0]);
  const socket = connect(address);
  await once(socket, 'connect');
  socket.write(`${JSON.stringify({ id: 1, method: 'Storage.getCookies', params: {} })}\0`);
  expect(await text(socket).catch(() => '')).toBe('');
});

test('the browser outlives a host that is killed, is free meanwhile, and a later host takes it up', async () => {
  await host.close('SIGKILL');
  await typeAddress(desktop, window, `${site.origin}/report`);
  await expect.poll(() => readdirSync(path.join(desktop.home, 'Downloads'))).toEqual(['report.txt']);

  host = await serveHost({ env: desktop.env, allow });
  const agent = await host.agent();
  const reloaded = await agent.ok('browser', { window, action: 'reload' });
  expect(reloaded.field('route')).toBe('browser');
  expect(cookies).toEqual(['user=ann', 'user=ann']);
  await agent.ok('wait_for', { window, ...named('Report', 'hyperlink') });
});

test('the keeper ends with the browser, and leaves nothing', async () => {
  const keeper = processStatus(pid).parent;
  process.kill(pid, 'SIGTERM');
  await expect.poll(() => readdirSync(keepers())).toEqual([]);
  await expect
    .poll(() => execFileSync('sh', ['-c', `cat /proc/${keeper}/cmdline 2>/dev/null; true`]).length)
    .toBe(0);
});
