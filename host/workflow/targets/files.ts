import path from 'node:path';
import { pathInFolder } from '../../base/path-in-folder.ts';
import type { FileUse } from '../../contract/index.ts';
import type { Errand } from '../../session/actions/outside.ts';
import type { StepContext, Surroundings } from './step-context.ts';

export const resolvePath = ({ cwd }: Pick<Surroundings, 'cwd'>, file: string): string =>
  path.resolve(cwd, file);

export const isOwnFile = ({ ownFolder }: Pick<Surroundings, 'ownFolder'>, file: string): boolean =>
  !!ownFolder && !!pathInFolder(ownFolder, file);

/**
 * Work outside any window. It needs nothing for files in the run's own folder, and no `exec` for those in a folder
 * that is granted in one of the run's applications. `files` is absent for a program, which can touch any.
 */
export function errandOf(
  { around }: StepContext,
  verb: string,
  label: string,
  files?: string[],
  use: FileUse = 'write',
): Errand {
  const others = files?.filter((file) => !isOwnFile(around, file));
  if (others && !others.length) return { verb, label };
  return { verb, label, app: around.execApp, ability: 'exec', files: others && { paths: others, use } };
}
