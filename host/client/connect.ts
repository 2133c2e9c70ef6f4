import { once } from 'node:events';
import { connect, type Socket } from 'node:net';
import { setTimeout as pause } from 'node:timers/promises';
import { DeskhandError, untilAborted, type Failure } from '../../native/port/index.ts';
import { isHomeLocked } from '../base/home-lock.ts';
import { socketAddresses } from './address.ts';
import { findHostProcess } from './host-process.ts';
import { readGreeting, writeLine } from './lines.ts';
import { publishedPipe } from './windows-pipe.ts';

export const SOCKET_PROTOCOL = 1;

/** The first line on the socket. It fixes the connection's role for good. */
export type Hello =
  /** With `bridge`, it speaks the lines of `host-jsonl` in place of MCP. */
  | {
      role: 'agent';
      client: string;
      toolSet: string;
      env: Record<string, string>;
      bridge?: boolean;
      operatorsOwn?: boolean;
    }
  /** Its next line is one call of a tool. The session outlasts the connection. */
  | { role: 'call'; client: string; toolSet: string; env: Record<string, string> }
  /** Its next line is a workflow to run. `key` is known only to the command that started this host for its run. */
  | { role: 'run'; key?: string }
  /** A worker, which fills one desktop with a fleet's rows. `key` is as for a run. */
  | { role: 'desk'; key?: string; client: string; isVirtual: boolean }
  /** `consolePid` is a process that shows the console, whose windows are then protected. */
  | { role: 'operator'; consolePid?: number };

/** `forOneRun` is a host that ends with the run that it was started for. */
export type Welcome = { ok: true; forOneRun?: boolean } | { ok: false; failure: Failure };

/** The one answer to a `call`. Pictures are in base64. */
export interface CallAnswer {
  text: string;
  isError: boolean;
  images: { data: string; mimeType: string }[];
}

const ANSWER_TIMEOUT_MS = 20_000;
const CHECK_EVERY_MS = 500;
const RETRY_MS = 50;

/** A paused socket to the running host, or `undefined` when there is none. */
export async function connectToHost(
  home: string,
  hello: Hello,
  { waitsOutSuspension = false } = {},
): Promise<(Socket & { forOneRun?: boolean }) | undefined> {
  const patience = new AbortController();
  const began = performance.now();
  const timer = setInterval(() => {
    const host = findHostProcess(home);
    const givesUpAtOnce = host?.suspended && !waitsOutSuspension;
    if (givesUpAtOnce || performance.now() - began > ANSWER_TIMEOUT_MS) patience.abort(silentHost(host));
  }, CHECK_EVERY_MS);
  try {
    // A host that is starting, is ending or has lost its socket has the lock alone for a moment.
    for (; ; await untilAborted(pause(RETRY_MS), patience.signal)) {
      const socket = await openHostSocket(home);
      const welcomed = socket && (await greet(socket, hello, patience.signal));
      if (welcomed) return welcomed;
      if (!(await isHomeLocked(home))) return undefined;
    }
  } finally {
    clearInterval(timer);
  }
}

/** `undefined` if the host went away without an answer. */
async function greet(socket: Socket, hello: Hello, signal: AbortSignal) {
  writeLine(socket, { protocol: SOCKET_PROTOCOL, ...hello });
  const answer = readGreeting(socket).then(
    (line) => (line ?? {}) as Partial<Welcome>,
    () => undefined,
  );
  const welcome = await untilAborted(answer, signal).catch((error: unknown) => {
    socket.destroy();
    throw error;
  });
  if (welcome?.ok) return Object.assign(socket, { forOneRun: welcome.forOneRun });
  socket.destroy();
  if (!welcome) return undefined;
  throw welcome.ok === false && welcome.failure
    ? DeskhandError.revive(welcome.failure)
    : new DeskhandError('protocol_mismatch', 'That is not a Deskhand host.');
}

export function silentHost(host: ReturnType<typeof findHostProcess>): DeskhandError {
  const name = `The Deskhand host${host ? ` (process ${host.pid})` : ''}`;
  return host?.suspended
    ? new DeskhandError('transport_error', `${name} is suspended, as by Ctrl+Z.`, {
        hint: `Let it go on, with "fg" in its terminal or "kill -CONT ${host.pid}".`,
      })
    : new DeskhandError('transport_error', `${name} does not answer.`, {
        hint: 'End it, and start it again.',
      });
}

export async function openHostSocket(home: string): Promise<Socket | undefined> {
  for (const address of process.platform === 'win32' ? [publishedPipe(home)] : socketAddresses(home)) {
    const socket = address && (await openSocket(address));
    if (socket) return socket;
  }
  return undefined;
}

async function openSocket(address: string): Promise<Socket | undefined> {
  const socket = connect(address);
  try {
    await once(socket, 'connect');
    // A broken connection shows as 'close'.
    return socket.on('error', () => undefined);
  } catch (error) {
    const { code = '', message } = error as NodeJS.ErrnoException;
    if (['ENOENT', 'ECONNREFUSED', 'ELOOP', 'ENOTSOCK', 'EAGAIN'].includes(code)) return undefined;
    throw new DeskhandError('transport_error', `The Deskhand host cannot be reached: ${message}`);
  }
}
