import { readFile } from 'node:fs/promises';
import { connect, type Socket } from 'node:net';
import path from 'node:path';
import { DeskhandError, hasCode, Listeners, untilAborted } from '../port/index.ts';
import { extensionFolder } from './extension-folder.ts';
import { MessageReader } from './message-reader.ts';
import {
  KEY_FILE,
  MAX_REQUEST_BYTES,
  PROTOCOL,
  SOCKET,
  type Message,
  type ShellApi,
  type ShellEvent,
} from './protocol.ts';

const RECONNECT_MS = 1000;
const TEST_AGAIN_MS = 60_000;
const GREETING_MS = 20_000;
const SILENT = 'The screen is locked, or GNOME Shell is not running Deskhand’s extension.';
const ASK_DOCTOR = 'Ask the user to look at the Connect page of the console, or to run "deskhand doctor".';

type Argument<Method extends keyof ShellApi> = Parameters<ShellApi[Method]>[0];

interface Answer<Value> {
  value: Value;
  bytes: Buffer;
}

const unavailable = (why: string, inputSent?: 'unknown') =>
  new DeskhandError('desktop_unavailable', why, { hint: ASK_DOCTOR, inputSent });

/** The host's connection to the Shell extension. It comes back by itself, as after the lock screen. */
export class ShellLink {
  readonly events = new Listeners<ShellEvent | { type: 'connection' }>();
  hearsPerson = false;
  shellPid = 0;
  /** Why not, although the extension answers. */
  deafness?: string;
  readonly #env: NodeJS.ProcessEnv;
  readonly #pending = new Map<
    number,
    { resolve(answer: Answer<unknown>): void; reject(error: Error): void }
  >();
  #ready?: Promise<Socket>;
  #socket?: Socket;
  #retry?: NodeJS.Timeout;
  #nextId = 0;
  #isClosed = false;

  constructor(env: NodeJS.ProcessEnv) {
    this.#env = env;
  }

  async call<Method extends keyof ShellApi>(method: Method, argument: Argument<Method>, signal: AbortSignal) {
    return (await this.callForBytes(method, argument, signal)).value;
  }

  async callForBytes<Method extends keyof ShellApi>(
    method: Method,
    argument: Argument<Method>,
    signal: AbortSignal,
  ) {
    const socket = await untilAborted(this.connected(), signal);
    signal.throwIfAborted();
    return untilAborted(this.#ask(socket, method, argument), signal);
  }

  connected(): Promise<Socket> {
    if (this.#isClosed)
      return Promise.reject(new DeskhandError('backend_unavailable', 'Deskhand is shutting down.'));
    return (this.#ready ??= this.#connect().catch((error: unknown) => {
      this.#drop();
      throw error;
    }));
  }

  /** The extension then lets go of all that it holds for us. */
  close(): void {
    this.#isClosed = true;
    this.#drop();
  }

  async #connect(): Promise<Socket> {
    const key = await readFile(path.join(extensionFolder(this.#env), KEY_FILE), 'utf8').catch(() => {
      throw unavailable('On GNOME with Wayland, Deskhand needs its Shell extension, which is not installed.');
    });
    const socket = (this.#socket = connect(path.join(this.#env.XDG_RUNTIME_DIR ?? '', SOCKET)));
    const reader = new MessageReader((message, bytes) => this.#receive(message, bytes));
    socket.on('data', (chunk) => reader.push(chunk)).on('error', () => undefined);
    socket.on('close', () => this.#socket === socket && this.#drop());
    const slow = setTimeout(() => socket.destroy(), GREETING_MS);
    try {
      this.shellPid = (await this.#ask(socket, 'hello', { key, protocol: PROTOCOL })).value;
      this.deafness = (await this.#ask(socket, 'selfTest', null)).value ?? undefined;
    } catch (error) {
      if (hasCode(error, 'desktop_unavailable')) throw unavailable(error.message);
      throw unavailable(`The Shell extension has failed its own test: ${DeskhandError.from(error).message}`);
    } finally {
      clearTimeout(slow);
    }
    this.hearsPerson = !this.deafness;
    // A Shell that was merely too busy passes its test the next time.
    if (this.deafness) this.#retry = setTimeout(() => this.#drop(), TEST_AGAIN_MS).unref();
    this.events.emit({ type: 'connection' });
    return socket;
  }

  #ask<Method extends keyof ShellApi>(socket: Socket, method: Method, argument: Argument<Method>) {
    const id = this.#nextId++;
    const escape = (unit: string) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;
    const line = `${JSON.stringify({ id, method, argument }).replace(/[\u0080-\uffff]/g, escape)}\n`;
    return new Promise<Answer<unknown>>((resolve, reject) => {
      if (line.length > MAX_REQUEST_BYTES)
        throw new DeskhandError('invalid_request', 'That is more than GNOME Shell is given at once (8 MB).');
      if (socket !== this.#socket || this.#isClosed) throw unavailable(SILENT);
      this.#pending.set(id, { resolve, reject });
      socket.write(line);
    }) as Promise<Answer<ReturnType<ShellApi[Method]>>>;
  }

  #receive(message: Message, bytes: Buffer): void {
    if ('event' in message) return this.events.emit(message.event);
    const call = this.#pending.get(message.id);
    this.#pending.delete(message.id);
    if ('failure' in message) call?.reject(new DeskhandError(message.failure.code, message.failure.message));
    else call?.resolve({ value: message.value, bytes });
  }

  #drop(): void {
    const wasUp = this.hearsPerson || this.deafness;
    this.#socket?.destroy();
    this.#socket = this.#ready = this.deafness = undefined;
    this.hearsPerson = false;
    for (const call of this.#pending.values()) call.reject(unavailable(SILENT, 'unknown'));
    this.#pending.clear();
    clearTimeout(this.#retry);
    if (this.#isClosed) return;
    this.#retry = setTimeout(() => void this.connected().catch(() => undefined), RECONNECT_MS).unref();
    if (wasUp) this.events.emit({ type: 'connection' });
  }
}
