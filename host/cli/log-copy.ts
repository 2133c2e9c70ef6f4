import { appendFileSync, mkdirSync } from 'node:fs';
import path from 'node:path';
import { messageOf } from '../contract/index.ts';
import { fileIdentity } from '../workflow/batch/written-files.ts';
import { mistake } from '../workflow/language/mistake.ts';
import { RunLog } from '../workflow/runs/run-log.ts';

export interface LogOptions {
  logPath?: string;
  projectDir?: string;
}

/** Local time, as in 20260131T140509. */
function timeStamp(now = new Date()): string {
  const local = new Date(now.getTime() - now.getTimezoneOffset() * 60_000);
  return local.toISOString().slice(0, 19).replace(/[-:]/g, '');
}

/** A workflow's name may hold anything, and must not lead out of the folder. */
const folderNameOf = (name: string) => name.slice(0, 80).replace(/[\p{Cc}\\/:*?"<>|]|[. ]$/gu, '_');

/** The second log that `--log-path` or `--project-dir` asks for. An existing one is added to. */
export function openLogCopy(
  { logPath, projectDir }: LogOptions,
  workflowName: string,
  ownFiles: string[],
): RunLog | undefined {
  const chosen =
    logPath ?? (projectDir && path.join(projectDir, folderNameOf(workflowName), `${timeStamp()}.log`));
  if (chosen === undefined) return undefined;
  const file = path.resolve(chosen);
  if (ownFiles.map(fileIdentity).includes(fileIdentity(file)))
    throw mistake('The log would be written into a file that the run uses.', 'Name another with --log-path.');
  try {
    mkdirSync(path.dirname(file), { recursive: true });
    appendFileSync(file, '', { mode: 0o600 });
  } catch (error) {
    throw mistake(`The log cannot be written: ${messageOf(error)}`, 'Name another place for it.');
  }
  return new RunLog(file);
}
