import { lstat, open, readdir } from 'node:fs/promises';
import path from 'node:path';

export const FILE_NAME = /^(\d{4}-\d\d-\d\d)-(\d{4})\.jsonl$/;

/** Small enough that going through one never holds up Stop. */
const PIECE_BYTES = 128 * 1024;
const LINE_FEED = 0x0a;

export interface AuditFile {
  name: string;
  size: number;
  /** The start of its day, in UTC. */
  day: number;
}

/** The latest first. */
export async function listAuditFiles(folder: string): Promise<AuditFile[]> {
  const names = (await readdir(folder).catch(() => [])).filter((name) => FILE_NAME.test(name));
  const files = names
    .sort()
    .reverse()
    .map(async (name) => {
      const stats = await lstat(path.join(folder, name)).catch(() => undefined);
      return stats?.isFile() ? [{ name, size: stats.size, day: Date.parse(name.slice(0, 10)) }] : [];
    });
  return (await Promise.all(files)).flat();
}

/** The bytes from `end` back to `start`, in pieces of whole lines. A line that is longer than a piece comes in parts. */
export async function* piecesBackwards(
  file: string,
  start: number,
  end: number,
): AsyncGenerator<{ bytes: Buffer; offset: number }> {
  const handle = await open(file);
  try {
    while (end > start) {
      const from = Math.max(start, end - PIECE_BYTES);
      const { buffer, bytesRead } = await handle.read(Buffer.allocUnsafe(end - from), 0, end - from, from);
      const skipped = from > start ? buffer.subarray(0, bytesRead - 1).indexOf(LINE_FEED) + 1 : 0;
      end = from + skipped;
      yield { bytes: buffer.subarray(skipped, bytesRead), offset: end };
    }
  } finally {
    await handle.close();
  }
}

/** A piece's lines, the last first, each with where it starts. */
export function* linesBackwards(bytes: Buffer): Generator<{ text: string; start: number }> {
  for (let end = bytes.length; end > 0;) {
    const start = end > 1 ? bytes.lastIndexOf(LINE_FEED, end - 2) + 1 : 0;
    const text = bytes.toString('utf8', start, end).trim();
    if (text) yield { text, start };
    end = start;
  }
}
