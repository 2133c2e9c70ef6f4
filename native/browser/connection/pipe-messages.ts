import type { Readable, Writable } from 'node:stream';

const END = 0;

/** On a debugging pipe, each message ends with a NUL. */
export function readMessages(stream: Readable, receive: (text: string) => void): void {
  let parts: Buffer[] = [];
  stream.on('data', (chunk: Buffer) => {
    let start = 0;
    for (let end = chunk.indexOf(END); end >= 0; end = chunk.indexOf(END, start)) {
      const text = Buffer.concat([...parts, chunk.subarray(start, end)]).toString();
      [parts, start] = [[], end + 1];
      receive(text);
    }
    if (start < chunk.length) parts.push(chunk.subarray(start));
  });
}

export function writeMessage(stream: Writable, text: string): void {
  // Messages of one turn go out together, and wake the reader once.
  stream.cork();
  process.nextTick(() => stream.uncork());
  stream.write(`${text}\0`);
}
