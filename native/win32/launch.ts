import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { homedir } from 'node:os';
import { DeskhandError, messageOf, type InstalledApp, type ProgramStarter } from '../port/index.ts';

/** The program outlives the host. Node would end a child that is not detached. */
const startDetached: ProgramStarter = async ({ program, args, env, cwd }) => {
  const child = spawn(program, args, { env, cwd, detached: true, stdio: 'ignore' });
  await once(child, 'spawn');
  child.unref();
  return child.pid;
};

export async function launchProgram(
  app: InstalledApp,
  args: readonly string[],
  env: NodeJS.ProcessEnv,
  start = startDetached,
): Promise<number | undefined> {
  try {
    return await start({
      program: app.id,
      args,
      cwd: homedir(),
      env: { ...env, ELECTRON_RUN_AS_NODE: undefined },
    });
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
