import { MAX_REQUEST_BYTES, type Message } from '../protocol.ts';
import { noteGarbage } from './garbage.ts';
import { bytesOf, finished, writeAll } from './shell.ts';
import type { Socket } from './shell-types.ts';

const READ_BYTES = 8 * 1024;
/** About what one message leaves behind. */
const GARBAGE_BYTES = 32 * 1024;
const MAX_GREETING_BYTES = 1024;
/** A host with this many messages unread has stopped, and is let go. */
const MAX_UNSENT = 1000;
const NEWLINE = 10;
/** Below input and drawing, so that no stream of requests holds those up. */
const READ_PRIORITY = 100;

/** One connection. It never waits, and holds only so much for the other side. */
export class Peer {
  isTrusted = false;
  readonly #socket: Socket;
  #sent: Promise<void> = Promise.resolve();
  #unsent = 0;
  #hasHungUp = false;

  constructor(socket: Socket) {
    this.#socket = socket;
  }

  /** Resolves when the connection has ended, and rejects if it broke. */
  async read(onLine: (line: string) => void): Promise<void> {
    const input = this.#socket.get_input_stream();
    let [line, size] = ['', 0];
    for (;;) {
      const read = await finished(
        (ready) => input.read_bytes_async(READ_BYTES, READ_PRIORITY, null, ready),
        (result) => input.read_bytes_finish(result).toArray(),
      );
      if (!read.length || this.#hasHungUp) return;
      // The host writes ASCII alone, so no character is ever cut in two.
      for (let rest = read; rest.length;) {
        const end = rest.indexOf(NEWLINE) + 1 || rest.length;
        if ((size += end) > (this.isTrusted ? MAX_REQUEST_BYTES : MAX_GREETING_BYTES)) return;
        line += new TextDecoder().decode(rest.slice(0, end));
        rest = rest.subarray(end);
        if (!line.endsWith('\n')) continue;
        onLine(line);
        [line, size] = ['', 0];
      }
    }
  }

  send(message: Message, bytes?: Uint8Array): void {
    if (this.#hasHungUp || this.#unsent >= MAX_UNSENT) return this.hangUp();
    this.#unsent++;
    noteGarbage(GARBAGE_BYTES);
    const output = this.#socket.get_output_stream();
    this.#sent = this.#sent
      .then(() => writeAll(output, bytesOf(`${JSON.stringify({ ...message, bytes: bytes?.length })}\n`)))
      .then(() => bytes && writeAll(output, bytes))
      .catch(() => this.hangUp())
      .finally(() => this.#unsent--);
  }

  /** Ends `read`. */
  hangUp(): void {
    this.#hasHungUp = true;
    try {
      this.#socket.get_socket().shutdown(true, true);
    } catch {
      // It is closed already.
    }
  }

  /** Once what has been sent is out. */
  async close(): Promise<void> {
    const giveUp = setTimeout(() => this.hangUp(), 1000);
    await this.#sent;
    clearTimeout(giveUp);
    this.#socket.close(null);
  }
}
