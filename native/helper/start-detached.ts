import { spawn } from 'node:child_process';
import { once } from 'node:events';
import type { ProgramStarter } from '../port/index.ts';

/** The program outlives the host. On Windows, Node would end a child that is not detached. */
export const startDetached: ProgramStarter = async ({ program, args, env, cwd }) => {
  const child = spawn(program, args, { env, cwd, detached: true, stdio: 'ignore' });
  await once(child, 'spawn');
  child.unref();
  return child.pid;
};
