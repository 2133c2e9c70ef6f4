import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { homedir } from 'node:os';
import {
  DeskhandError,
  messageOf,
  type InstalledApp,
  type ProgramCommand,
  type ProgramStarter,
  type StartedProgram,
} from '../port/index.ts';

/** The program outlives the host. Node would end a child that is not detached. */
async function startDetached({ program, args, env, cwd }: ProgramCommand): Promise<StartedProgram> {
  const child = spawn(program, args, { env, cwd, detached: true, stdio: 'ignore' });
  await once(child, 'spawn');
  child.unref();
  // Many a program is a stub that hands over to another, of which nothing is known here.
  const exit = () =>
    child.exitCode === null ? undefined : { status: child.exitCode, lastWords: '', othersRun: true };
  return { pid: child.pid, exit };
}

export async function launchProgram(
  app: InstalledApp,
  args: readonly string[],
  env: NodeJS.ProcessEnv,
  start?: ProgramStarter,
): Promise<StartedProgram> {
  const command = { program: app.id, args, cwd: homedir(), env: { ...env, ELECTRON_RUN_AS_NODE: undefined } };
  try {
    return start ? { pid: await start(command) } : await startDetached(command);
  } catch (error) {
    const denied = (error as NodeJS.ErrnoException).code === 'EACCES';
    const cause = denied ? 'it must run as administrator, or this account may not run it' : messageOf(error);
    throw notStarted(app.label, cause);
  }
}

export function notStarted(label: string, cause: string): DeskhandError {
  return new DeskhandError('target_unavailable', `Windows did not start ${label}: ${cause}.`, {
    hint: 'Ask the person to start it.',
  });
}
