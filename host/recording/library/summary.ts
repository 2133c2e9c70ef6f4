import { closeSync, constants, lstatSync, openSync, readSync } from 'node:fs';
import path from 'node:path';
import { parseJson } from '../../base/text.ts';
import { EndLine, HeaderLine, LOG_FILE, StepLine, type RecordingSummary } from '../../contract/index.ts';
import { endingOf, outcomeOf } from '../tally.ts';
import { Trajectory } from '../trajectory.ts';

const PEEK_BYTES = 8 * 1024;
const scratch = Buffer.alloc(PEEK_BYTES);

export interface LogFile {
  /** Differs once the log has been written to. */
  stamp: string;
  size: number;
  writtenAt?: number;
}

export function logOf(folder: string): LogFile {
  try {
    const stats = lstatSync(path.join(folder, LOG_FILE));
    const size = stats.isFile() ? stats.size : 0;
    return { stamp: `${size} ${stats.ctimeMs}`, size, writtenAt: stats.mtimeMs };
  } catch {
    return { stamp: '', size: 0 };
  }
}

/** From the whole log, and so with any damage in that. */
export async function readSummary(folder: string, id: string, live: boolean): Promise<RecordingSummary> {
  const { rows, segments, filmGaps, problems, ...summary } = (await Trajectory.read(folder)).view(id, live);
  return summary;
}

/** A finished recording's summary, from the first and last lines alone. Waiting for each small read would cost more than it. */
export function peekSummary(folder: string, id: string, { size }: LogFile): RecordingSummary | undefined {
  if (!size) return undefined;
  const file = openSync(path.join(folder, LOG_FILE), constants.O_RDONLY | constants.O_NOFOLLOW);
  try {
    const textAt = (position: number) =>
      scratch.toString('utf8', 0, readSync(file, scratch, 0, PEEK_BYTES, position));
    const header = HeaderLine.safeParse(parseJson(textAt(0).split('\n', 1)[0] ?? '')).data;
    const tail = textAt(Math.max(0, size - PEEK_BYTES)).split('\n');
    const tally = EndLine.safeParse(parseJson(tail.at(-2) ?? '')).data?.tally;
    if (!header || !tally) return undefined;
    const lastStep = tally.ending ? undefined : tail.findLast((line) => line.startsWith('{"kind":"step"'));
    tally.ending = endingOf(
      tally,
      header,
      lastStep ? StepLine.safeParse(parseJson(lastStep)).data : undefined,
    );
    return { ...tally, id, header, startedAt: header.at, outcome: outcomeOf(tally) };
  } finally {
    closeSync(file);
  }
}
