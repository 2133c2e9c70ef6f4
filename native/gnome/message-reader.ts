import type { Message } from './protocol.ts';

const NEWLINE = 10;
const NOTHING = Buffer.alloc(0);

/** Cuts what the extension sends into its messages, each with any bytes that follow it. */
export class MessageReader {
  readonly #deliver: (message: Message, bytes: Buffer) => void;
  #line: Buffer[] = [];
  #awaited?: { message: Message; bytes: Buffer; filled: number };

  constructor(deliver: (message: Message, bytes: Buffer) => void) {
    this.#deliver = deliver;
  }

  push(chunk: Buffer): void {
    for (let rest = chunk; rest.length;) {
      rest = rest.subarray(this.#awaited ? this.#fill(this.#awaited, rest) : this.#readLine(rest));
      const awaited = this.#awaited;
      if (!awaited || awaited.filled < awaited.bytes.length) continue;
      this.#awaited = undefined;
      this.#deliver(awaited.message, awaited.bytes);
    }
  }

  /** This and the next give how many bytes they have taken. */
  #readLine(chunk: Buffer): number {
    const end = chunk.indexOf(NEWLINE) + 1;
    this.#line.push(end ? chunk.subarray(0, end) : chunk);
    if (!end) return chunk.length;
    const message = JSON.parse(Buffer.concat(this.#line.splice(0)).toString()) as Message;
    const bytes = 'bytes' in message && message.bytes ? Buffer.allocUnsafeSlow(message.bytes) : NOTHING;
    this.#awaited = { message, bytes, filled: 0 };
    return end;
  }

  #fill(awaited: { bytes: Buffer; filled: number }, chunk: Buffer): number {
    const taken = chunk.copy(awaited.bytes, awaited.filled);
    awaited.filled += taken;
    return taken;
  }
}
