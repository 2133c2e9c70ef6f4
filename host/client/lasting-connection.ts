import type { Socket } from 'node:net';
import type { Readable, Writable } from 'node:stream';
import { setTimeout as pause } from 'node:timers/promises';
import { DeskhandError } from '../../native/port/index.ts';
import { readLines } from '../base/read-lines.ts';
import { MAX_REQUEST_BYTES } from '../base/limits.ts';
import { parseJson } from '../base/text.ts';
import { drained, writeLine } from './lines.ts';
import { RequestBatches, REVISION_WITH_BATCHES } from './request-batches.ts';
import { parseRequestLine } from './request-lines.ts';

interface Message {
  id?: unknown;
  method?: unknown;
  params?: { requestId?: unknown; protocolVersion?: unknown };
  result?: { content?: unknown };
}

interface Request {
  id: unknown;
  method: unknown;
  /** The revision without a handshake wants each result to say what kind it is. */
  stateless: boolean;
}

const REPLAYED_ID = 'deskhand-reconnect';
const LAST_ANSWERS_MS = 2000;
const CONNECTION_CLOSED = -32000;
const NEW_SESSION =
  'note: This is a new session: the Deskhand host was restarted, or had ended an idle one. Earlier refs, observations and grants are gone, and nothing was repeated.';

/** Passes MCP between a client and the host, and connects again when the client next asks after the host has gone. */
export class LastingConnection {
  readonly #output: Writable;
  readonly #reconnect: () => Promise<Socket>;
  /** What the host has yet to answer. */
  readonly #pending = new Map<unknown, Request>();
  readonly #batches = new RequestBatches((answer) => writeLine(this.#output, answer));
  #socket?: Socket;
  #hostGone: Promise<void> = Promise.resolve();
  #initialize?: Message;
  #owesNote = false;

  constructor(socket: Socket, output: Writable, reconnect: () => Promise<Socket>) {
    this.#output = output;
    this.#reconnect = reconnect;
    this.#use(socket);
  }

  /** Resolves when the client has left, and the host has said all that it will. */
  async serve(input: Readable): Promise<void> {
    for await (const line of readLines(input, MAX_REQUEST_BYTES)) {
      await drained(this.#output);
      const { json, refusal } = parseRequestLine(line);
      if (refusal) writeLine(this.#output, refusal);
      if (Array.isArray(json) && this.#initialize?.params?.protocolVersion === REVISION_WITH_BATCHES) {
        for (const message of this.#batches.split(json))
          await this.#forward(message, `${JSON.stringify(message)}\n`);
      } else if (json !== undefined) await this.#forward(Object(json) as Message, line.text);
    }
    // A script may send its questions and close at once. A tool call is not waited for: it ends with its client.
    const asksMore = () => [...this.#pending.values()].some(({ method }) => method !== 'tools/call');
    for (const until = performance.now() + LAST_ANSWERS_MS; asksMore() && performance.now() < until;)
      await pause(5);
    this.#socket?.end();
    await this.#hostGone;
  }

  async #forward(message: Message, text: string): Promise<void> {
    const { id, method, params } = message;
    const stateless = text.includes('"io.modelcontextprotocol/protocolVersion"');
    const request = id !== undefined && method !== undefined ? { id, method, stateless } : undefined;
    if (!this.#socket?.writable) {
      await this.#hostGone;
      // A notification or a response was meant for the host that has gone.
      if (!request) return;
      if (method === 'ping') return this.#answer({ id, result: {} });
      try {
        this.#resume(await this.#reconnect(), method === 'initialize');
      } catch (error) {
        return this.#fail(request, DeskhandError.from(error));
      }
    }
    if (method === 'initialize') this.#initialize = message;
    if (method === 'notifications/cancelled') {
      this.#pending.delete(params?.requestId);
      this.#batches.settle(params?.requestId);
    }
    if (request) this.#pending.set(id, request);
    const socket = this.#socket;
    if (socket?.write(text) === false) await drained(socket);
  }

  #resume(socket: Socket, startsAfresh: boolean): void {
    this.#use(socket);
    this.#owesNote = !startsAfresh;
    if (!this.#initialize || startsAfresh) return;
    writeLine(socket, { ...this.#initialize, id: REPLAYED_ID });
    writeLine(socket, { jsonrpc: '2.0', method: 'notifications/initialized' });
  }

  #use(socket: Socket): void {
    this.#socket = socket;
    this.#hostGone = this.#relay(socket);
  }

  async #relay(socket: Socket): Promise<void> {
    for await (const { text } of readLines(socket)) {
      const message = Object(parseJson(text)) as Message;
      if (message.id === REPLAYED_ID) continue;
      const request = message.method === undefined ? this.#pending.get(message.id) : undefined;
      if (request) this.#pending.delete(message.id);
      const content = message.result?.content;
      if (this.#owesNote && request?.method === 'tools/call' && Array.isArray(content)) {
        this.#owesNote = false;
        content.push({ type: 'text', text: NEW_SESSION });
        this.#answer(message);
      } else if (!request || !this.#batches.settle(message.id, message)) this.#output.write(text);
      await drained(this.#output);
    }
    socket.destroy();
    const cut = new DeskhandError(
      'completion_unknown',
      'The Deskhand host went away before it answered. The call was not repeated.',
      {
        hint: 'Look at the window before you do it again.',
        inputSent: 'unknown',
      },
    );
    for (const request of this.#pending.values()) this.#fail(request, cut);
    this.#pending.clear();
  }

  #fail({ id, method, stateless }: Request, { code, message, hint, inputSent }: DeskhandError): void {
    const text = `${code}: ${message}${hint ? `\nnext: ${hint}` : ''}\ninput_sent: ${inputSent}`;
    const result = {
      content: [{ type: 'text', text }],
      isError: true,
      ...(stateless && { resultType: 'complete' }),
    };
    const outcome =
      method === 'tools/call' ? { result } : { error: { code: CONNECTION_CLOSED, message: text } };
    this.#answer({ id, ...outcome });
  }

  #answer(outcome: Message): void {
    const answer = { jsonrpc: '2.0', ...outcome };
    if (!this.#batches.settle(answer.id, answer)) writeLine(this.#output, answer);
  }
}
