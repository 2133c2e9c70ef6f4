import type { Socket } from 'node:net';
import type { Writable } from 'node:stream';
import { DeskhandError } from '../../native/port/index.ts';
import { MAX_REQUEST_BYTES } from '../base/limits.ts';
import { parseJson } from '../base/text.ts';

export function writeLine(socket: Writable, message: unknown): void {
  if (socket.writable) socket.write(`${JSON.stringify(message)}\n`);
}

/** Resolves when the reader has caught up, or has gone. */
export async function drained(stream: Writable): Promise<void> {
  if (!stream.writableNeedDrain) return;
  await new Promise<void>((resolve) => {
    const done = () => {
      stream.off('drain', done).off('close', done);
      resolve();
    };
    stream.on('drain', done).on('close', done);
  });
}

/** Reads one JSON line, and leaves the socket paused with all that follows it unread. */
export function readGreeting(socket: Socket): Promise<unknown> {
  return new Promise<string>((resolve, reject) => {
    let received = Buffer.alloc(0);
    const closed = () =>
      reject(new DeskhandError('transport_error', 'The connection closed before it was set up.'));
    const take = (chunk: Buffer) => {
      received = Buffer.concat([received, chunk]);
      const end = received.indexOf('\n');
      if (end < 0) return void (received.length > MAX_REQUEST_BYTES && socket.destroy());
      socket.pause().off('data', take).off('close', closed);
      const unread = received.subarray(end + 1);
      if (unread.length) socket.unshift(unread);
      resolve(received.subarray(0, end).toString());
    };
    socket.on('data', take).once('close', closed).resume();
  }).then(parseJson);
}
