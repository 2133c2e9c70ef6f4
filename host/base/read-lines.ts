import type { Readable } from 'node:stream';
import { setImmediate as nextTurn } from 'node:timers/promises';

/** Of a line that is `tooLarge`, `text` has only the two ends. */
export interface Line {
  text: string;
  tooLarge: boolean;
}

const NEWLINE = 0x0a;
const END_BYTES = 200;

/**
 * The lines of a stream, which is read no faster than they are taken. Each after the first of a chunk waits for the
 * next turn of the event loop, so that a flood of them delays nothing else. A stream that breaks just ends.
 */
export async function* readLines(stream: Readable, maxBytes = Infinity): AsyncGenerator<Line> {
  let parts: Buffer[] = [];
  let size = 0;
  const keep = (part: Buffer) => {
    parts.push(part);
    if ((size += part.length) <= maxBytes) return;
    const all = Buffer.concat(parts);
    parts = [Buffer.from(all.subarray(0, END_BYTES)), Buffer.from(all.subarray(-END_BYTES))];
  };
  try {
    for await (const chunk of stream.iterator({ destroyOnReturn: false }) as AsyncIterable<Buffer>) {
      let start = 0;
      for (let end; (end = chunk.indexOf(NEWLINE, start)) >= 0; start = end + 1) {
        if (start) await nextTurn();
        keep(chunk.subarray(start, end + 1));
        const line = { text: Buffer.concat(parts).toString(), tooLarge: size > maxBytes };
        [parts, size] = [[], 0];
        yield line;
      }
      if (start < chunk.length) keep(chunk.subarray(start));
    }
  } catch {
    // Its owner hears of that by 'close'.
  }
}
