import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import * as fs from 'node:fs';
import { connect } from 'node:net';
import path from 'node:path';
import { createInterface } from 'node:readline';
import { expect, onTestFinished, test } from 'vitest';
import { attachToHost } from '../../host/index.ts';
import { cli, serveHost, writePolicy } from '../rig/agent.ts';
import { everyday, temporaryHome } from '../rig/mock-host.ts';
import { deskhand } from '../workflows/rig.ts';
import { mishaps } from './damage.ts';
import { hostIn, put } from './mock-scene.ts';

const allow = [{ app: 'order-form', can: everyday }];
const mock = { DESKHAND_DRIVER: 'mock' };
const command = (home, ...args) => deskhand({ ...mock, DESKHAND_HOME: home }, ...args);

function newHome() {
  const home = temporaryHome();
  writePolicy(home, allow);
  return home;
}

/** This process, and so a host in it, does nothing while the command runs. */
const stopWhileBusy = (home, ...through) => {
  const [program, ...args] = [...through, process.execPath, cli, 'stop'];
  return spawnSync(program, args, { env: { DESKHAND_HOME: home, PATH: process.env.PATH }, encoding: 'utf8' });
};

test.each([
  ['is busy', () => undefined],
  ['has lost its socket', (home) => fs.rmSync(path.join(home, 'host.sock'))],
  [
    'has lost its whole home',
    (home) => (fs.renameSync(home, path.join(temporaryHome(), 'old')), writePolicy(home, allow)),
  ],
])('in the middle of a text, stop holds a host that %s', async (_, mishap) => {
  const host = await hostIn(newHome());
  const agent = await host.agent();
  let stopped;
  host.desktop.afterChunk = () => {
    host.desktop.afterChunk = undefined;
    mishap(host.home);
    stopped = stopWhileBusy(host.home);
  };
  const reply = await agent.call('type', { window: host.window, text: 'abcdef', route: 'foreground' });
  expect(stopped).toMatchObject({ status: 0, stdout: expect.stringMatching(/^Stopped/) });
  expect([reply.code, host.form.state.customer]).toEqual(['user_interrupted', 'a']);
});

test('a suspended host is named by doctor and mcp, and is stopped when it wakes', async () => {
  const host = await serveHost({ home: newHome(), env: mock });
  onTestFinished(() => host.close('SIGKILL'));
  const agent = await host.agent();
  const { operator, close } = await attachToHost(host.home);
  onTestFinished(close);
  const [{ handle: window }] = await operator.call('listWindows', {});
  process.kill(host.pid, 'SIGSTOP');
  const typing = agent.call('type', { window, text: 'too late' });
  const [stop, doctor, mcp] = await Promise.all(
    ['stop', 'doctor', 'mcp'].map((name) => command(host.home, name)),
  );
  expect(stop).toMatchObject({ code: 0, stdout: expect.stringMatching(/^Stopped/) });
  for (const told of [doctor.stdout, mcp.stderr])
    expect(told).toMatch(new RegExp(`suspended[^]*-CONT ${host.pid}`));
  process.kill(host.pid, 'SIGCONT');
  expect((await typing).code).toBe('user_interrupted');
  expect(JSON.stringify(await operator.call('windowTree', { window }))).not.toContain('too late');
});

test('a Stop holds where no byte can be written', async () => {
  const home = newHome();
  expect(stopWhileBusy(home, 'prlimit', '--fsize=0').status).toBe(0);
  const host = await hostIn(home);
  expect([(await (await host.agent()).click('Submit')).code, host.form.log]).toEqual([
    'user_interrupted',
    [],
  ]);
});

test('where not even an empty file can be made, stop says what does not hold', async () => {
  const { code, stdout, stderr } = await command(
    path.join(put(path.join(temporaryHome(), 'file'), ''), 'home'),
    'stop',
  );
  expect([code, stdout]).toEqual([1, '']);
  expect(stderr).toMatch(/one that starts later will let agents work[^]*could not be saved/);
});

test.each(Object.entries(mishaps))(
  'with its file %s, a Stop holds, and across a restart',
  async (_, mishap) => {
    const first = await hostIn(newHome());
    await first.operator.call('stop', { cause: 'button' });
    mishap(path.join(first.home, 'stop.json'), put(path.join(temporaryHome(), 'other'), '{}'));
    expect((await (await first.agent()).click('Submit')).code).toBe('user_interrupted');
    await first.close();
    const host = await hostIn(first.home);
    const agent = await host.agent();
    expect((await agent.click('Submit')).code).toBe('user_interrupted');
    await host.operator.call('resume', {});
    await agent.click('Submit');
    expect(host.form.state.commands).toEqual(['Submit']);
  },
);

test('a command of another protocol can stop, and do nothing else', async () => {
  const { home, operator } = await hostIn(newHome());
  const socket = connect(path.join(home, 'host.sock'));
  onTestFinished(() => void socket.destroy());
  const lines = createInterface(socket)[Symbol.asyncIterator]();
  const ask = async (message) => (
    socket.write(`${JSON.stringify(message)}\n`),
    JSON.parse((await lines.next()).value)
  );
  expect(await ask({ protocol: 7, role: 'operator' })).toEqual({ ok: true });
  await ask({ id: 0, name: 'stop', input: { cause: 'command' } });
  expect(await ask({ id: 1, name: 'resume', input: {} })).toMatchObject({
    failure: { code: 'protocol_mismatch' },
  });
  expect(operator.state.stop?.cause).toBe('command');
});

test('a host that takes no lock, and has lost its socket, is not called stopped, and keeps others out', async () => {
  const home = newHome();
  const socket = path.join(home, 'host.sock');
  const listens = 'require("net").createServer().listen(process.argv[1], () => console.log())';
  const earlier = spawn(process.execPath, ['-e', listens, socket]);
  onTestFinished(() => void earlier.kill());
  await once(earlier.stdout, 'data');
  fs.rmSync(socket);
  expect(await command(home, 'stop')).toMatchObject({
    code: 1,
    stdout: '',
    stderr: expect.stringContaining(`kill ${earlier.pid}`),
  });
  await expect(hostIn(home)).rejects.toThrow(/already running/);
});

test('one home has one host, by any path and with any of its files gone, and the socket comes back', async () => {
  const home = path.join(temporaryHome(), 'deep'.repeat(30));
  const link = path.join(temporaryHome(), 'short');
  fs.mkdirSync(home);
  fs.symlinkSync(home, link);
  for (const [first, second] of [[home, link], [link, home], Array(2).fill(newHome())]) {
    const host = await hostIn(first);
    for (const name of fs.readdirSync(first)) fs.rmSync(path.join(first, name), { recursive: true });
    await expect(hostIn(second)).rejects.toThrow(/already running/);
    const attached = await attachToHost(second);
    await attached.operator.call('stop', { cause: 'tray' });
    expect(host.operator.state.stop?.cause).toBe('tray');
    await host.operator.call('resume', {});
    await host.close();
  }
});

test('of several hosts that start at once where one was killed, one runs', async () => {
  const home = newHome();
  await (await serveHost({ home, env: mock })).close('SIGKILL');
  const tries = await Promise.allSettled(Array.from({ length: 4 }, () => hostIn(home)));
  expect(tries.map(({ reason }) => reason?.message.replace(/ for .*/, '') ?? 'runs').sort()).toEqual([
    ...Array(3).fill('A Deskhand host is already running'),
    'runs',
  ]);
});
