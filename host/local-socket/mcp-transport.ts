import type { Socket } from 'node:net';
import {
  ErrorCode,
  JSONRPCMessageSchema,
  RequestIdSchema,
  type JSONRPCMessage,
} from '@modelcontextprotocol/sdk/types.js';
import { MAX_REQUEST_BYTES, TOO_LARGE } from '../limits.ts';
import { parseJson } from '../text.ts';
import { writeLine } from './lines.ts';

const NEWLINE = 0x0a;
/** Clients write a request's id first or last, so this much of each end holds it. */
const END_BYTES = 200;

/**
 * MCP on the local socket, for either SDK. Their own transports drop a line that is too large or no message without
 * a word, which leaves its client waiting; this one answers it.
 */
export class McpTransport {
  onmessage?: (message: JSONRPCMessage) => void;
  onclose?: () => void;
  onerror?: (error: Error) => void;
  /** It tells which revision the client speaks. Nothing more is read until `start`. */
  readonly first: Promise<JSONRPCMessage>;
  readonly #socket: Socket;
  /** What came before `start`. */
  #early?: JSONRPCMessage[] = [];
  #parts: Buffer[] = [];
  #size = 0;

  /** `expectCall` is told of what looks like a tool call, before any of it is parsed. */
  constructor(socket: Socket, expectCall: () => void) {
    this.#socket = socket.once('close', () => this.onclose?.());
    this.first = new Promise((resolve) => {
      socket.resume().on('data', (chunk: Buffer) => {
        if (chunk.includes('tools/call')) expectCall();
        this.#read(chunk);
        const first = this.#early?.[0];
        if (!first) return;
        socket.pause();
        resolve(first);
      });
    });
  }

  start(): Promise<void> {
    const early = this.#early ?? [];
    this.#early = undefined;
    for (const message of early) this.#deliver(message);
    this.#socket.resume();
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

  #read(chunk: Buffer): void {
    let start = 0;
    for (let end; (end = chunk.indexOf(NEWLINE, start)) >= 0; start = end + 1) {
      this.#keep(chunk.subarray(start, end + 1));
      const message = this.#messageIn(Buffer.concat(this.#parts).toString());
      this.#parts = [];
      this.#size = 0;
      if (!message) continue;
      if (this.#early) this.#early.push(message);
      else this.#deliver(message);
    }
    if (start < chunk.length) this.#keep(chunk.subarray(start));
  }

  #deliver(message: JSONRPCMessage): void {
    try {
      this.onmessage?.(message);
    } catch (error) {
      this.onerror?.(error as Error);
    }
  }

  #keep(part: Buffer): void {
    this.#parts.push(part);
    if ((this.#size += part.length) <= MAX_REQUEST_BYTES) return;
    const all = Buffer.concat(this.#parts);
    this.#parts = [Buffer.from(all.subarray(0, END_BYTES)), Buffer.from(all.subarray(-END_BYTES))];
  }

  #messageIn(line: string): JSONRPCMessage | undefined {
    if (this.#size > MAX_REQUEST_BYTES) {
      const [, first, last] =
        /^\{[^{]*?"id":\s*(\d+|"[^"]*")|"id":\s*(\d+|"[^"]*")[^}]*\}\s*$/.exec(line) ?? [];
      return this.#refuse(parseJson(first ?? last ?? ''), ErrorCode.InvalidRequest, TOO_LARGE);
    }
    if (!line.trim()) return undefined;
    const json = parseJson(line);
    if (json === undefined) return this.#refuse(undefined, ErrorCode.ParseError, 'That line is not JSON.');
    const message = JSONRPCMessageSchema.safeParse(json).data;
    if (message) return message;
    const { id, method, result, error } = Object(json) as Record<string, unknown>;
    const wantsNoAnswer = (id === undefined && method) || result || error;
    if (wantsNoAnswer) return undefined;
    return this.#refuse(id, ErrorCode.InvalidRequest, 'That line is not one JSON-RPC 2.0 request.');
  }

  #refuse(id: unknown, code: ErrorCode, message: string): undefined {
    void this.send({ jsonrpc: '2.0', id: RequestIdSchema.safeParse(id).data, error: { code, message } });
    return undefined;
  }
}
