import { once } from 'node:events';
import type { IncomingMessage, Server, ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { DeskhandError } from '../../../native/port/index.ts';
import { MAX_REQUEST_BYTES } from '../../base/limits.ts';

const loopbackHost = /^(127\.0\.0\.1|localhost|\[::1\])(:\d+)?$/i;

/** A web page can make a browser send requests here, under another Host by DNS rebinding or with its own Origin. */
export function isFromLoopback({ headers: { host = '', origin } }: IncomingMessage): boolean {
  return (
    loopbackHost.test(host) && (origin === undefined || loopbackHost.test(origin.replace(/^https?:\/\//, '')))
  );
}

export function pathOf(request: IncomingMessage): string {
  return (request.url ?? '/').split('?')[0] ?? '/';
}

/** `undefined` when it is too large. */
export async function bodyOf(request: IncomingMessage): Promise<string | undefined> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of request as AsyncIterable<Buffer>)
    if ((size += chunk.length) <= MAX_REQUEST_BYTES) chunks.push(chunk);
  return size > MAX_REQUEST_BYTES ? undefined : Buffer.concat(chunks).toString();
}

export function refuse(response: ServerResponse, status: number, message: string): void {
  if (response.headersSent) return void response.end();
  response.writeHead(status, { 'content-type': 'application/json' });
  response.end(JSON.stringify({ jsonrpc: '2.0', error: { code: -32000, message } }));
}

/** Gives the origin that it listens at. */
export async function listenOnLoopback(server: Server, port: number, flag: string): Promise<string> {
  await once(server.listen(port, '127.0.0.1'), 'listening').catch((error: NodeJS.ErrnoException) => {
    const cause = error.code === 'EADDRINUSE' ? 'another program is using it' : error.message;
    throw new DeskhandError('backend_unavailable', `Port ${port} cannot be used: ${cause}.`, {
      hint: `Choose another with ${flag}; 0 picks a free one.`,
    });
  });
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

export function closeServer(server: Server): Promise<void> {
  server.closeAllConnections();
  return new Promise((resolve) => server.close(() => resolve()));
}
