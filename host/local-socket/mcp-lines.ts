import type { Socket } from 'node:net';
import { Transform, type Readable } from 'node:stream';
import { ErrorCode, JSONRPCMessageSchema, RequestIdSchema } from '@modelcontextprotocol/sdk/types.js';
import { MAX_REQUEST_BYTES, TOO_LARGE } from '../limits.ts';
import { parseJson } from '../text.ts';
import { writeLine } from './lines.ts';

const NEWLINE = 0x0a;
/** Clients write a request's id first or last, so this much of each end holds it. */
const END_BYTES = 200;

/**
 * The socket's MCP messages, one a chunk, once the first has come. The SDKs drop a line that is too large or no
 * message without a word, which leaves its client waiting, so those are answered here.
 */
export function mcpLines(socket: Socket): Promise<{ first: unknown; lines: Readable }> {
  let parts: Buffer[] = [];
  let size = 0;

  function keep(part: Buffer): void {
    parts.push(part);
    if ((size += part.length) <= MAX_REQUEST_BYTES) return;
    const all = Buffer.concat(parts);
    parts = [Buffer.from(all.subarray(0, END_BYTES)), Buffer.from(all.subarray(-END_BYTES))];
  }

  function refuse(id: unknown, code: ErrorCode, message: string): void {
    writeLine(socket, { jsonrpc: '2.0', id: RequestIdSchema.safeParse(id).data, error: { code, message } });
  }

  function messageIn(line: string): unknown {
    if (size > MAX_REQUEST_BYTES) {
      const [, first, last] =
        /^\{[^{]*?"id":\s*(\d+|"[^"]*")|"id":\s*(\d+|"[^"]*")[^}]*\}\s*$/.exec(line) ?? [];
      return refuse(parseJson(first ?? last ?? ''), ErrorCode.InvalidRequest, TOO_LARGE);
    }
    if (!line.trim()) return undefined;
    const message = parseJson(line);
    if (message === undefined) return refuse(undefined, ErrorCode.ParseError, 'That line is not JSON.');
    if (JSONRPCMessageSchema.safeParse(message).success) return message;
    const { id, method, result, error } = Object(message) as Record<string, unknown>;
    const wantsNoAnswer = (id === undefined && method) || result || error;
    if (wantsNoAnswer) return undefined;
    return refuse(id, ErrorCode.InvalidRequest, 'That line is not one JSON-RPC 2.0 request.');
  }

  return new Promise((resolve) => {
    const lines = new Transform({
      transform(chunk: Buffer, _encoding, done) {
        let start = 0;
        for (let end; (end = chunk.indexOf(NEWLINE, start)) >= 0; start = end + 1) {
          keep(chunk.subarray(start, end + 1));
          const line = Buffer.concat(parts);
          const message = messageIn(line.toString());
          [parts, size] = [[], 0];
          if (!message) continue;
          this.push(line);
          resolve({ first: message, lines });
        }
        if (start < chunk.length) keep(chunk.subarray(start));
        done();
      },
    });
    socket.pipe(lines);
  });
}
