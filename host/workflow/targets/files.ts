import path from 'node:path';
import { pathInFolder } from '../../base/path-in-folder.ts';
import type { Errand } from '../../session/actions/outside.ts';
import type { StepContext, Surroundings } from './step-context.ts';

export const resolvePath = ({ cwd }: Pick<Surroundings, 'cwd'>, file: string): string =>
  path.resolve(cwd, file);

/** `files` is absent for a program, which can touch any. */
export function needsExec({ ownFolder }: Pick<Surroundings, 'ownFolder'>, files?: string[]): boolean {
  return !files || !ownFolder || !files.every((file) => pathInFolder(ownFolder, file));
}

/** Work outside any window, under the grant that the run was planned with. */
export function errandOf({ around }: StepContext, verb: string, label: string, files?: string[]): Errand {
  return { verb, label, app: around.execApp, ability: needsExec(around, files) ? 'exec' : undefined };
}
