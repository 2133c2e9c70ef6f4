// Starts a browser and holds its debugging pipe, which the browser cannot outlive. Hosts come and go.
import { spawn } from 'node:child_process';
import { randomBytes, randomUUID, timingSafeEqual } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { createServer, type Socket } from 'node:net';
import path from 'node:path';
import type { Readable, Writable } from 'node:stream';
import writeFileAtomic from 'write-file-atomic';
import { onceLetGo } from '../../helper/held-files.ts';
import {
  linkFile,
  SECRET_BYTES,
  type KeeperLink,
  type KeeperOrder,
  type KeeperReport,
} from './keeper-link.ts';
import { PipeRelay } from './pipe-relay.ts';

/** A Unix socket's path has room for little more than this. */
const MAX_SOCKET_PATH = 100;
const PROFILE = '--user-data-dir=';
const GREETING_TIMEOUT_MS = 5000;

function removeAtExit(place: string): string {
  process.once('exit', () => rmSync(place, { recursive: true, force: true }));
  return place;
}

/** On Linux, in a folder that only this account can enter. */
function freshAddress(folder: string): string {
  if (process.platform === 'win32') return `\\\\.\\pipe\\deskhand-browser-${randomUUID()}`;
  const inHome = path.join(folder, `${randomUUID().slice(0, 8)}.sock`);
  if (Buffer.byteLength(inHome) <= MAX_SOCKET_PATH) return removeAtExit(inHome);
  return path.join(removeAtExit(mkdtempSync('/tmp/deskhand-browser-')), 'keeper.sock');
}

/** Says nothing to a client until it has shown the secret. */
function greet(socket: Socket, link: KeeperLink, relay: PipeRelay): void {
  const timer = setTimeout(() => socket.destroy(), GREETING_TIMEOUT_MS);
  const expected = Buffer.from(link.hostSecret, 'hex');
  const listen = () => {
    const given: Buffer | null = socket.read(SECRET_BYTES);
    if (!given) return;
    socket.off('readable', listen);
    clearTimeout(timer);
    if (given.length !== SECRET_BYTES || !timingSafeEqual(given, expected)) return void socket.destroy();
    socket.write(Buffer.from(link.keeperSecret, 'hex'));
    void relay.admit(socket);
  };
  socket.on('readable', listen).on('error', () => socket.destroy());
}

async function publish(folder: string, relay: PipeRelay, profile?: string): Promise<void> {
  const secret = () => randomBytes(SECRET_BYTES).toString('hex');
  const link: KeeperLink = {
    version: 1,
    address: freshAddress(folder),
    hostSecret: secret(),
    keeperSecret: secret(),
    profile,
  };
  await once(createServer((socket) => greet(socket, link, relay)).listen(link.address), 'listening');
  const file = removeAtExit(linkFile(folder, process.pid));
  onceLetGo(() => writeFileAtomic.sync(file, JSON.stringify(link), { mode: 0o600 }));
}

function report(message: KeeperReport): Promise<unknown> {
  return new Promise((resolve) => process.send?.(message, resolve));
}

async function keep({ command: { program, args, env, cwd }, folder }: KeeperOrder): Promise<void> {
  // The browser reads commands from its descriptor 3, and answers on 4.
  const browser = spawn(program, args, {
    env,
    cwd,
    detached: true,
    stdio: ['ignore', 'ignore', 'ignore', 'pipe', 'pipe'],
  });
  await once(browser, 'spawn');
  const [commands, replies] = [browser.stdio[3] as Writable, browser.stdio[4] as Readable];
  for (const end of [commands, replies]) end.on('error', () => undefined);
  const relay = new PipeRelay(commands, replies);
  const reported = report({ pid: browser.pid });
  replies.once('close', () => void reported.then(() => process.exit()));
  await relay.ready();
  const profile = args.findLast((argument) => argument.startsWith(PROFILE))?.slice(PROFILE.length);
  await publish(folder, relay, profile && path.resolve(cwd ?? '', profile));
  if (process.connected) process.disconnect();
}

process.once('SIGTERM', () => process.exit());
process.once('message', (order: KeeperOrder) => {
  keep(order).catch(async ({ message, code }: NodeJS.ErrnoException) => {
    await report({ failure: { message, code } });
    process.exit(1);
  });
});
