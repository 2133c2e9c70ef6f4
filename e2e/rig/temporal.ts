// A real Temporal server on loopback, and the commands that use it.
import { spawn } from 'node:child_process';
import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { ensureTemporal } from '../../build/setup/fleet.mjs';
import { cli } from './agent.ts';

export const FLEET_KEY = 'a key for these tests alone';

export async function until(holds, what, timeoutMs = 90_000) {
  for (const deadline = Date.now() + timeoutMs; Date.now() < deadline; await pause(20)) {
    const value = await holds();
    if (value) return value;
  }
  throw new Error(`Gave up waiting for ${typeof what === 'function' ? what() : what}`);
}

/** Below the range from which the system hands out ports, so that no other test gets it meanwhile. */
export async function freePort() {
  const port = randomInt(20_000, 30_000);
  const server = createServer().listen(port, '127.0.0.1');
  if (!(await once(server, 'listening').catch(() => undefined))) return freePort();
  await new Promise((resolve) => server.close(resolve));
  return port;
}

/** A process whose output is kept. */
function started(program, args, options) {
  const child = spawn(program, args, { ...options, stdio: ['ignore', 'pipe', 'pipe'] });
  const one = {
    pid: child.pid,
    stdout: '',
    stderr: '',
    code: undefined,
    signal: (name) => child.kill(name),
    ended: once(child, 'exit').then(async ([code, signal]) => {
      // What it started may keep its pipes open.
      await Promise.race([once(child, 'close'), pause(500)]);
      return Object.assign(one, { code: code ?? signal });
    }),
    async says(pattern) {
      const found = () => pattern.exec(one.stdout + one.stderr);
      await until(
        () => found() || one.code !== undefined,
        () => `${pattern} in:\n${one.stdout}${one.stderr}`,
      );
      if (!found()) throw new Error(`It ended without ${pattern}:\n${one.stdout}${one.stderr}`);
      return found();
    },
    kill: () => (child.kill('SIGKILL'), one.ended),
  };
  child.stdout.on('data', (chunk) => (one.stdout += chunk));
  child.stderr.on('data', (chunk) => (one.stderr += chunk));
  return one;
}

export function startCommand(args, env = {}, cwd = tmpdir()) {
  const inherited = Object.entries(process.env).filter(
    ([name]) => !/^(TEMPORAL_|DESKHAND_|DISPLAY$)/.test(name),
  );
  return started(process.execPath, [cli, ...args], {
    cwd,
    env: { ...Object.fromEntries(inherited), DESKHAND_FLEET_KEY: FLEET_KEY, ...env },
  });
}

export async function startTemporal() {
  const folder = mkdtempSync(path.join(tmpdir(), 'deskhand-temporal-'));
  const port = await freePort();
  let running;
  const server = {
    port,
    address: `127.0.0.1:${port}`,
    pid: () => running.pid,
    async start() {
      const args = [
        'server',
        'start-dev',
        '--headless',
        '--ip',
        '127.0.0.1',
        '--port',
        String(port),
        '--log-level',
        'error',
      ];
      running = started(
        ensureTemporal(),
        [
          ...args,
          '--dynamic-config-value',
          'frontend.enableServerVersionCheck=false',
          '--db-filename',
          path.join(folder, 'temporal.db'),
        ],
        { env: { HOME: folder, TEMPORAL_VERSION_CHECK_DISABLED: '1' } },
      );
      await running.says(/Server: /);
    },
    kill: () => running.kill(),
    /** All that it has stored. */
    bytes: () =>
      Buffer.concat(
        readdirSync(folder).flatMap((name) =>
          name.startsWith('temporal.db') ? readFileSync(path.join(folder, name)) : [],
        ),
      ),
    /** It comes back knowing nothing. */
    async wipe() {
      await running.kill();
      for (const name of readdirSync(folder)) rmSync(path.join(folder, name), { recursive: true });
      await server.start();
    },
    async close() {
      await running.kill();
      rmSync(folder, { recursive: true, force: true });
    },
  };
  await server.start();
  return server;
}

/** A way to the server that can be cut as a cable is: nothing passes, and neither end is told. */
export async function startCable({ port }) {
  const sockets = new Set();
  let isCut = false;
  const relay = createServer((near) => {
    const far = connect(port, '127.0.0.1');
    for (const [from, to] of [
      [near, far],
      [far, near],
    ]) {
      sockets.add(from.setNoDelay());
      from.on('data', (chunk) => to.write(chunk)).on('error', () => undefined);
      from.on('close', () => (sockets.delete(from), to.destroy()));
      if (isCut) from.pause();
    }
  }).listen(0, '127.0.0.1');
  await once(relay, 'listening');
  return {
    address: `127.0.0.1:${relay.address().port}`,
    cut: () => ((isCut = true), sockets.forEach((socket) => socket.pause())),
    /** What was held up arrives late. */
    mend: () => ((isCut = false), sockets.forEach((socket) => socket.resume())),
    close: () => (relay.close(), sockets.forEach((socket) => socket.destroy())),
  };
}
