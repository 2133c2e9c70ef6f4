import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import {
  DeskhandError,
  Listeners,
  untilAborted,
  type Desktop,
  type DesktopEvent,
} from '../../../native/port/index.ts';
import { HandRelay } from '../../../native/helper/hand-relay.ts';
import type { Wine } from './wine.ts';
import { decode, encode } from './wire.ts';

/** The Windows driver's `Desktop`, running on node.exe, as an object of this process. */
export async function openRemoteDesktop(wine: Wine): Promise<Desktop> {
  const { command, args, env } = wine.node('test-results/inside-wine/desktop-server.js');
  const child = spawn(command, args, { env, stdio: ['pipe', 'pipe', 'inherit'] });
  const exited = once(child, 'exit');
  const events = new Listeners<DesktopEvent>();
  const pending = new Map();
  const hand = new HandRelay((orders) => call('orders', 'give', orders));
  let hearing = false;
  createInterface({ input: child.stdout }).on('line', (line) => {
    const message = decode(line);
    hearing = message.hearing;
    if (message.event) events.emit(message.event);
    else if (message.report) hand.hear(message.report);
    else if (message.failure) pending.get(message.id).reject(DeskhandError.revive(message.failure));
    else pending.get(message.id).resolve(message.value);
  });
  const ended = exited.then(([code]) => Promise.reject(new Error(`node.exe ended with ${code}.`)));
  ended.catch(() => undefined);

  async function call(part: string, method: string, ...given: unknown[]) {
    const signalAt = given.findIndex((arg) => arg instanceof AbortSignal);
    const [signal] = signalAt < 0 ? [new AbortController().signal] : given.splice(signalAt, 1);
    signal.throwIfAborted();
    const id = pending.size;
    const answer = new Promise((resolve, reject) => pending.set(id, { resolve, reject }));
    child.stdin.write(encode({ id, part, method, args: given, signalAt }));
    try {
      return await untilAborted(Promise.race([answer, ended]), signal);
    } finally {
      if (signal.aborted) child.stdin.write(encode({ id, abort: true }));
    }
  }
  const remote = (part: string, local = {}) =>
    new Proxy(local, {
      get: (_, method: string) =>
        local[method] ?? (method === 'then' ? undefined : (...given) => call(part, method, ...given)),
    });

  const desktop = remote('desktop', {
    platform: 'win32',
    capabilities: { focusRaises: true },
    windows: remote('windows'),
    ocr: remote('ocr'),
    processes: remote('processes'),
    input: remote('input', { hearsPerson: () => hearing }),
    hand,
    clipboard: remote('clipboard', {
      async lend(...given) {
        const loan = await call('loans', 'lend', ...given);
        return {
          fetched: (signal) => call('loans', 'fetched', loan, signal),
          giveBack: (options = {}) => call('loans', 'giveBack', loan, options),
        };
      },
    }),
    driverFor: async () => remote('driver', { route: 'semantic' }),
    subscribe: events.subscribe,
    async close() {
      child.stdin.end();
      await exited;
    },
  });
  await desktop.windows.list(new AbortController().signal);
  return desktop;
}
