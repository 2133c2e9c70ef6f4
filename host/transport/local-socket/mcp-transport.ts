import type { Socket } from 'node:net';
import { JSONRPCMessageSchema, type JSONRPCMessage } from '@modelcontextprotocol/sdk/types.js';
import { readLines, type Line } from '../../base/read-lines.ts';
import { MAX_REQUEST_BYTES } from '../../base/limits.ts';
import { drained, writeLine } from '../../client/lines.ts';
import { parseRequestLine, refusalOf } from '../../client/request-lines.ts';

/**
 * MCP on the local socket, for either SDK. Their own transports drop a line that is too large or no message without
 * a word, which leaves its client waiting; this one answers it. A client that does not read is not read either.
 */
export class McpTransport {
  onmessage?: (message: JSONRPCMessage) => void;
  onclose?: () => void;
  onerror?: (error: Error) => void;
  /** It tells which revision the client speaks. Nothing more is read until `start`. */
  readonly first: Promise<JSONRPCMessage>;
  readonly #socket: Socket;
  #start?: () => void;
  readonly #started = new Promise<void>((resolve) => (this.#start = resolve));

  constructor(socket: Socket) {
    this.#socket = socket.once('close', () => this.onclose?.());
    this.first = new Promise((resolve) => void this.#read(resolve));
  }

  start(): Promise<void> {
    // The caller puts its handlers in place first.
    setImmediate(() => this.#start?.());
    return Promise.resolve();
  }

  send(message: object): Promise<void> {
    writeLine(this.#socket, message);
    return Promise.resolve();
  }

  close(): Promise<void> {
    this.#socket.destroySoon();
    return Promise.resolve();
  }

  async #read(announce: (message: JSONRPCMessage) => void): Promise<void> {
    for await (const line of readLines(this.#socket, MAX_REQUEST_BYTES)) {
      await drained(this.#socket);
      if (this.#socket.destroyed) return;
      const message = this.#messageIn(line);
      if (!message) continue;
      announce(message);
      await this.#started;
      try {
        this.onmessage?.(message);
      } catch (error) {
        this.onerror?.(error as Error);
      }
    }
  }

  #messageIn(line: Line): JSONRPCMessage | undefined {
    const { json, refusal } = parseRequestLine(line);
    if (refusal) void this.send(refusal);
    if (json === undefined) return undefined;
    const message = JSONRPCMessageSchema.safeParse(json).data;
    if (message) return message;
    const { id, method, result, error } = Object(json) as Record<string, unknown>;
    const wantsNoAnswer = (id === undefined && method) || result || error;
    if (!wantsNoAnswer) void this.send(refusalOf(id, 'That line is not one JSON-RPC 2.0 request.'));
    return undefined;
  }
}
