import path from 'node:path';
import { z } from 'zod';
import { withoutDraftSuffix } from '../base/atomic-file.ts';
import { readPlainFile } from '../base/plain-file.ts';
import { parseJson, plural } from '../base/text.ts';
import { DeskhandError, LOG_FILE, messageOf, Verdict } from '../contract/index.ts';
import { checkInside, MARKS, namesIn, VERDICT_FILE } from './files.ts';
import { Trajectory } from './trajectory.ts';

const MAX_NAMED = 100;
const CHANGED = 'The recording was changed.';

/** A check, as the console keeps it and as an export carries it. */
export const CheckRecord = z.object({
  version: z.literal(1),
  /** The recording's id where it was made. */
  id: z.string().max(300),
  at: z.number().min(0).max(8.64e15),
  /** The hash that its log must end in. */
  last_hash: z.string().optional(),
  verdict: Verdict,
  /** The size and change time of the log that was checked. */
  stamp: z.string().optional(),
});
export type CheckRecord = z.infer<typeof CheckRecord>;

export function readCheckRecord(file: string): CheckRecord | undefined {
  try {
    return CheckRecord.safeParse(parseJson(readPlainFile(file, 1) ?? '')).data;
  } catch {
    return undefined;
  }
}

/**
 * Checks the chain and every file that it names. `expectedHead` is a last hash that was kept elsewhere. Damage that
 * an `earlier` check found, or the export that the folder came from, stays.
 */
export async function verifyRecording(
  folder: string,
  expectedHead?: string,
  earlier?: CheckRecord,
): Promise<Verdict> {
  const records = [earlier, readCheckRecord(path.join(folder, VERDICT_FILE))].flatMap((one) => one ?? []);
  const heads = [expectedHead, ...records.map(({ last_hash }) => last_hash)].flatMap((one) => one ?? []);
  const now = await examine(await Trajectory.read(folder), heads);
  const damaged = records.filter(({ verdict }) => verdict.status === 'changed');
  if (!damaged.length) return now;
  const found = [now, ...damaged.map(({ verdict }) => verdict)].flatMap(({ problems }) => problems);
  const summary =
    now.status === 'changed' ? CHANGED : 'An earlier check found that the recording was changed.';
  return { ...now, status: 'changed', summary, problems: firstOf([...new Set(found)]) };
}

async function examine(trajectory: Trajectory, expectedHeads: string[]): Promise<Verdict> {
  const { folder, unreadable, head, steps, segments } = trajectory;
  if (unreadable) return { status: 'unreadable', summary: unreadable, problems: [] };

  const problems = [...trajectory.changes];
  if (expectedHeads.some((expected) => expected.toLowerCase() !== head)) {
    problems.push('The last hash is not the expected one: the log was shortened or rewritten.');
  }
  const evidence = trajectory.evidenceFiles();
  const hashed = segments.filter(({ sha256 }) => sha256);
  const unread: string[] = [];
  for (const { file, sha256 } of [...[...evidence].map((file) => ({ file, sha256: undefined })), ...hashed]) {
    // A file that the system will not read just now is not known to be changed.
    await checkInside(folder, file, sha256).catch((error) =>
      (error instanceof DeskhandError ? problems : unread).push(messageOf(error)),
    );
  }
  const named = new Set([LOG_FILE, ...MARKS, ...evidence, ...segments.map(({ file }) => file)]);
  const others = (await namesIn(folder)).filter((file) => !named.has(withoutDraftSuffix(file))).sort();
  const verdict = (status: Verdict['status'], summary: string, found: string[]): Verdict => ({
    status,
    summary,
    problems: firstOf(found),
    strays: others.length ? others.slice(0, MAX_NAMED) : undefined,
    head,
  });

  if (problems.length) return verdict('changed', CHANGED, problems);
  if (unread.length) return verdict('unreadable', 'Some of its files cannot be read.', unread);
  const count = plural(steps.length, 'step');
  const unhashed = segments
    .filter(({ sha256 }) => !sha256)
    .map(({ file }) => `${file} has no hash in the log.`);
  if (trajectory.ended) return verdict('intact', `The recording is intact: ${count}.`, unhashed);

  const lost = steps.filter(({ evidence, before, after }) => evidence && !before && !after).length;
  const summary = expectedHeads.length
    ? `The recording was cut short after ${count}, and has the expected last hash.`
    : `The log stops after ${count}, and no last hash is known, so the check cannot tell whether it was cut short by a crash, is still running, or had its last lines removed.`;
  const missing = lost ? [`The frames and trees of ${plural(lost, 'step')} are missing.`] : [];
  return verdict('cut_short', summary, [...missing, ...unhashed]);
}

function firstOf(problems: string[]): string[] {
  return problems.length > MAX_NAMED ? [...problems.slice(0, MAX_NAMED - 1), 'There is more.'] : problems;
}
