import { existsSync } from 'node:fs';
import { open, rm } from 'node:fs/promises';
import path from 'node:path';
import { pipeline } from 'node:stream/promises';
import { DeskhandError, LOG_FILE } from '../../contract/index.ts';
import { errnoOf } from '../../base/errno.ts';
import { resolveHome } from '../../base/home.ts';
import { zipRecording } from '../../recording/library/archive.ts';
import { recordingAsHtml } from '../../recording/library/export-html.ts';
import { Library } from '../../recording/library/library.ts';
import { printableJson, quote } from '../../base/text.ts';
import { verifyRecording, type CheckRecord } from '../../recording/verify.ts';
import { describeDiskError } from '../../base/errno.ts';

/** A recording's folder, its log file, or the id of one in the home. */
export function findRecording(name: string): string {
  if (existsSync(name)) return path.resolve(path.basename(name) === LOG_FILE ? path.dirname(name) : name);
  try {
    return new Library(resolveHome()).folderOf(name);
  } catch {
    throw new DeskhandError('invalid_request', `There is no recording at ${name}.`);
  }
}

/** Against all that the home knows of it. */
function check(name: string): Promise<CheckRecord> {
  const library = new Library(resolveHome());
  const folder = findRecording(name);
  return existsSync(name) ? library.checkFolder(folder) : library.check(name);
}

export async function verify(name: string, { head, json }: { head?: string; json?: boolean }): Promise<void> {
  const known = await check(name);
  // A hash that was mistyped must not mark the recording, so this verdict is not kept.
  const verdict =
    head === undefined ? known.verdict : await verifyRecording(findRecording(name), head, known);
  const lines = [
    verdict.summary,
    ...verdict.problems.map((problem) => `  ${printableJson(problem).slice(1, -1)}`),
  ];
  for (const file of verdict.strays ?? [])
    lines.push(`  ${quote(file)} is not named in the log, and is no part of the recording.`);
  if (verdict.head) lines.push(`Last hash: ${verdict.head}`);
  console.log(json ? printableJson(verdict) : lines.join('\n'));
  process.exitCode = verdict.status === 'intact' || verdict.status === 'cut_short' ? 0 : 1;
}

export async function exportRecording(
  name: string,
  options: { output?: string; format?: string },
): Promise<void> {
  const folder = findRecording(name);
  const format = options.format ?? (options.output?.toLowerCase().endsWith('.zip') ? 'zip' : 'html');
  const output = path.resolve(options.output ?? `deskhand-${path.basename(folder)}.${format}`);
  const record = await check(name);
  const { verdict } = record;
  if (verdict.status === 'unreadable') throw new DeskhandError('unsupported', verdict.summary);
  if (verdict.status !== 'intact') console.error(verdict.summary);

  const file = await open(output, 'wx', 0o600).catch((error) => {
    const cause = errnoOf(error) === 'EEXIST' ? 'It already exists.' : describeDiskError(error);
    throw new DeskhandError('invalid_request', `${output} cannot be written. ${cause}`, {
      hint: 'Name another file with --output.',
    });
  });
  try {
    await pipeline(
      format === 'zip' ? await zipRecording(folder, record) : recordingAsHtml(folder, record),
      file.createWriteStream(),
    );
  } catch (error) {
    await rm(output, { force: true });
    throw new DeskhandError('backend_error', `The export failed. ${describeDiskError(error)}`);
  }
  console.log(output);
}
