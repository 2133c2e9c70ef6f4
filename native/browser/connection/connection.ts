import { once } from 'node:events';
import type { Socket } from 'node:net';
import type { ProtocolMapping } from 'devtools-protocol/types/protocol-mapping.js';
import { WebSocket } from 'ws';
import { DeskhandError, Listeners, untilAborted, type LoopbackPort } from '../../port/index.ts';
import { readMessages, writeMessage } from './pipe-messages.ts';

type Commands = ProtocolMapping.Commands;
type Events = ProtocolMapping.Events;

export type Send = <Method extends keyof Commands>(
  method: Method,
  ...params: Commands[Method]['paramsType']
) => Promise<Commands[Method]['returnType']>;

export type CdpEvent = {
  [Method in keyof Events]: { method: Method; params: Events[Method][0]; sessionId?: string };
}[keyof Events];

/** The browser refused a command: most often, what it names has gone. */
export class CdpError extends Error {}

interface Pending {
  sessionId?: string;
  resolve(result: never): void;
  reject(error: Error): void;
}

interface Wire {
  send(text: string): void;
  close(): void;
}

const CONNECT_TIMEOUT_MS = 5000;
const MAX_MESSAGE_BYTES = 256 * 1024 * 1024;

/** One DevTools protocol connection to a browser: to its port, or to the keeper of its pipe. */
export class Connection {
  readonly events = new Listeners<CdpEvent>();
  readonly closes = new Listeners();
  /** Commands to the browser itself. */
  readonly send = this.session(undefined);
  readonly #wire: Wire;
  readonly #pending = new Map<number, Pending>();
  #count = 0;
  #closed = false;

  private constructor(wire: Wire) {
    this.#wire = wire;
  }

  static over(socket: Socket): Connection {
    const connection = new Connection({
      send: (text) => writeMessage(socket, text),
      close: () => socket.destroy(),
    });
    readMessages(socket, (text) => connection.#receive(text));
    socket.once('close', () => connection.#end());
    return connection;
  }

  /** `undefined` if what listens there is not a browser. Only the path of its answer is used, never the host. */
  static async open({ host, port }: LoopbackPort): Promise<Connection | undefined> {
    const signal = AbortSignal.timeout(CONNECT_TIMEOUT_MS);
    let socket: WebSocket | undefined;
    try {
      const response = await fetch(`http://${host}:${port}/json/version`, { signal, redirect: 'error' });
      const { pathname } = new URL((await response.json()).webSocketDebuggerUrl);
      if (!pathname.startsWith('/devtools/browser')) return undefined;
      const options = { perMessageDeflate: false, maxPayload: MAX_MESSAGE_BYTES };
      const opening = (socket = new WebSocket(`ws://${host}:${port}${pathname}`, options));
      opening.on('error', () => opening.terminate());
      await once(opening, 'open', { signal });
      const connection = new Connection({
        send: (text) => opening.send(text),
        close: () => opening.terminate(),
      });
      opening
        .on('message', (data) => connection.#receive(String(data)))
        .once('close', () => connection.#end());
      return connection;
    } catch {
      socket?.terminate();
      return undefined;
    }
  }

  session(sessionId: string | undefined): Send {
    return (method, ...[params]) =>
      new Promise((resolve, reject) => {
        if (this.#closed) return reject(browserGone());
        const id = ++this.#count;
        this.#pending.set(id, { sessionId, resolve, reject });
        this.#wire.send(JSON.stringify({ id, method, params, sessionId }));
      });
  }

  /** The first thing that `pick` finds in an event. */
  next<T>(pick: (event: CdpEvent) => T | undefined, signal: AbortSignal): Promise<T> {
    const stops: (() => void)[] = [];
    const found = new Promise<T>((resolve, reject) => {
      const look = (event: CdpEvent) => {
        const picked = pick(event);
        if (picked !== undefined) resolve(picked);
      };
      stops.push(
        this.events.subscribe(look),
        this.closes.subscribe(() => reject(browserGone())),
      );
    });
    const result = untilAborted(found, signal).finally(() => stops.forEach((stop) => stop()));
    // The caller may fail before it comes to wait for this.
    result.catch(ignore);
    return result;
  }

  close(): void {
    this.#wire.close();
  }

  #end(): void {
    this.#closed = true;
    this.#fail(() => true, browserGone());
    this.closes.emit();
  }

  #receive(text: string): void {
    let message;
    try {
      message = JSON.parse(text);
    } catch {
      return this.close();
    }
    const pending = this.#pending.get(message?.id);
    if (pending) {
      this.#pending.delete(message.id);
      if (message.error) pending.reject(new CdpError(message.error.message));
      else pending.resolve(message.result as never);
    } else if (message?.method) {
      if (message.method === 'Target.detachedFromTarget')
        this.#fail(
          ({ sessionId }) => sessionId === message.params.sessionId,
          new CdpError('The page has gone.'),
        );
      this.events.emit(message);
    }
  }

  #fail(affected: (pending: Pending) => boolean, error: Error): void {
    for (const [id, pending] of this.#pending) {
      if (affected(pending) && this.#pending.delete(id)) pending.reject(error);
    }
  }
}

function browserGone(): DeskhandError {
  return new DeskhandError('backend_error', 'The browser closed its debugging connection.', {
    hint: 'Call list_windows.',
    facts: { nextTool: 'list_windows' },
  });
}

export function ignore(): undefined {
  return undefined;
}

/** For `catch`: a refusal gives nothing, and any other failure stands. */
export function ifRefused(error: unknown): undefined {
  if (error instanceof CdpError) return undefined;
  throw error;
}

/** For `catch`: the browser's refusal becomes the error that `explain` makes of its words. */
export function refusedAs(explain: (cause: string) => Error): (error: unknown) => never {
  return (error) => {
    throw error instanceof CdpError ? explain(error.message) : error;
  };
}
